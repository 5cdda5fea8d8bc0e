"""Runs each page's commands and Python examples, in order, among the files that the page assumes."""

import os
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest
from command_tree import iter_commands, parse_command
from manual import PAGES, ROOT, find_blocks, list_blocks, read_page

from assay import bench
from assay.accept.practice import PracticeConfig, PracticeServer
from assay.bench.commands.demo import load_sample_experiment
from assay.bench.scoring.experiment import read_experiment, write_experiment
from assay.bench.tasks.templates import create_task
from assay.cli.options import PRACTICE_PORT
from assay.core import exact_json

SHELLS = ("sh", "bash", "console")
PRACTICE_URL = f"http://127.0.0.1:{PRACTICE_PORT}"
MODEL_NAMES = {"sample: careful": "My model", "sample: hasty": "Their model"}
TASKS = ("ALG01", "ALG02", "ALG03", "ALG04", "PLT01")
REPLY = {"choices": [{"message": {"content": "Функция Ф()\nКонецФункции"}, "finish_reason": "stop"}]}
# What a page's examples must print, besides ending well.
EXPECTED_OUTPUT = {
    "docs/accept.md": "mismatches 0 pass",
    "docs/audit.md": "True [] [] []",
    "docs/bsl.md": "0.1 + 0.2 = 0.3",
    "docs/experts.md": "Anna S 10",
    "docs/generation.md": "This is a mock reply. stop",
    "docs/results.md": "1 My model",
}


def split_commands(script):
    lines = (line.removeprefix("$ ") for line in script.replace("\\\n", " ").splitlines())
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def is_only_parsed(path, options):
    """Commands that need a key, a real engine or a cluster, or that serve until they are stopped."""
    models = options.get("model") or (path[1:] in [("run",), ("generate",)] and options.get("models"))
    uses_mock_server = path[:1] == ("bench",) and options.get("base_url")
    return (
        path in [("bench", "ping"), ("bench", "crosscheck"), ("accept", "practice"), ()]
        or (models and not (options.get("dry_run") or uses_mock_server))
        or "://" in (options.get("pipeline") or "")
        or any(options.get(name) for name in ("engine", "fallback_engine", "cluster", "agent", "proxy"))
    )


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory):
    """The examples, an experiment, its runs and a task, under the names that the pages use."""
    directory = tmp_path_factory.mktemp("reader")
    shutil.copytree(ROOT / "examples", directory / "examples")
    samples = load_sample_experiment()
    results = [
        entry.model_copy(update={"model_name": MODEL_NAMES[entry.model_name]})
        for entry in samples.task_results
        if entry.model_name in MODEL_NAMES and entry.task_id in TASKS
    ]
    experiment = directory / "results/experiment_A.json"
    write_experiment(experiment, samples.model_copy(update={"task_results": results}))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(directory)
        scored = bench.score(experiment, out="results/monday")
    for name in "tuesday", "league":
        shutil.copytree(directory / scored.path, directory / "results" / name)
    (directory / "experiment_A_auto_l1.json").write_text(exact_json.dumps(scored.report), encoding="utf-8")
    return directory


def create_page_fixtures(page):
    match Path(page).stem:
        case "scoring":
            shutil.rmtree("results/monday")
            create_task("MY1", "A", Path("my-tasks"))
        case "from-prism":
            answers = read_experiment(Path(shutil.copy("results/experiment_A.json", ".")))
            for task in bench.load_bank(tasks=[entry.task_id for entry in answers.task_results]).values():
                shutil.copytree(task.directory, Path("tasks", task.directory.parent.name, task.id))
        case "figures":
            create_task("T", "A", Path("DIR"))
        case "infobase":
            shutil.copytree(ROOT / "tests/infobase/workshop", "DIR")
            Path("script.bsl").write_text("Сообщить(Справочники.Детали.ПустаяСсылка());", encoding="utf-8")
        case "writing-tasks":
            shutil.copy(create_task("T", "A", Path("drafts")) / "canonical.bsl", "solution.bsl")
        case "pipeline" | "codeqa":
            shutil.copytree("examples/pipeline/shop", "shop")
            Path("cases").mkdir()
            Path("cases/a.yaml").write_text(find_blocks("docs/pipeline.md", "yaml")[0], encoding="utf-8")


@pytest.mark.parametrize("page", sorted(PAGES))
def test_examples_of_page_run(
    page, readers_files, cli, capsys, serve, serving, need_sandbox, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "папка читателя"))
    for name in list(os.environ):
        if re.search("KEY|TOKEN|CREDENTIALS|^ASSAY_(?!TEST)", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASSAY_INDEX_DIR", str(tmp_path / "indexes"))
    monkeypatch.setattr("webbrowser.open", lambda address: True)
    create_page_fixtures(page)
    practice = serving(PracticeServer(PracticeConfig())).url
    model = serve(lambda request: REPLY).url

    def run(words):
        match words:
            case ["echo", text, ">" | ">>", name]:
                Path(name).write_text(f"{text}\n", encoding="utf-8")
            case ["assay" | ".venv/bin/assay", *arguments]:
                path, options = parse_command(arguments)
                if is_only_parsed(path, options):
                    return ""
                if path == ("skill", "run"):
                    need_sandbox()
                if path == ("bench", "review"):
                    # In place of the page, which waits for a person.
                    arguments.append("--prepare")
                if address := options.get("base_url"):
                    local_url = practice if path == ("accept",) else model
                    arguments = [word.replace(address, local_url) for word in arguments]
                result = cli(*arguments)
                assert result.code == 0, f"{shlex.join(words)}\n{result.out}{result.err}"
                if path == ("bench", "review") and not options["export"]:
                    fill_review(options)
                return result.out
        return ""

    printed = ""
    for language, text in list_blocks(page):
        if language in SHELLS:
            printed += "".join(map(run, split_commands(text)))
        elif language == "python":
            exec(text.replace(PRACTICE_URL, practice), {})
            printed += capsys.readouterr().out
    assert EXPECTED_OUTPUT.get(page, "") in printed


def fill_review(options):
    with bench.review(options["source"], options["expert"], out=options["out"]) as editor:
        rows = "".join(f"{item.id},8\n" for item in editor.review.items)
        Path("scores.csv").write_text(f"item,S,M,O,P\n{rows}", encoding="utf-8")
        bench.import_csv(editor, "scores.csv")


def test_inline_commands_and_options_exist():
    known, invalid = dict(iter_commands()), []
    for page in PAGES:
        for span in re.findall(r"(?<!`)`assay ([^`\n]+)`", read_page(page)):
            words = span.split()
            path = next(tuple(words[:n]) for n in (2, 1, 0) if tuple(words[:n]) in known)
            rest, command = words[len(path) :], known[path]
            flags = {flag for entry in command.params for flag in entry.opts} | {"--help"}
            misnamed = hasattr(command, "commands") and rest and re.fullmatch("[a-z][a-z-]*", rest[0])
            if misnamed or set(re.findall(r"(?<![\w-])--[a-z-]+", span)) - flags:
                invalid.append((page, span))
    assert invalid == []


def test_links_resolve_to_files_and_headings():
    def list_anchors(file):
        headings = re.findall(r"^#+ (.+)", file.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", read_page(page)):
            file = (ROOT / page).parent / name if name else ROOT / page
            if not file.exists() or (anchor and anchor not in list_anchors(file)):
                broken.append((page, name, anchor))
    assert broken == []


def test_every_documented_python_name_can_be_imported():
    names = {name for page in PAGES for name in re.findall(r"`(assay(?:\.\w+)+)[`(]", read_page(page))}
    assert "assay.runs.RunResult" in names
    # The name of an entry point group, and of a file.
    for name in sorted(names - {"assay.suites", "assay.yaml"}):
        assert pkgutil.resolve_name(name), name
