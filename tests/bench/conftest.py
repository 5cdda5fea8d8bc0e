import json
import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from assay import bench
from assay.bench.engines.jobs import execute_job
from assay.bench.scoring.rules import DEFAULT_METRICS_DIRECTORY
from assay.bench.tasks.task import BASELINE_FILE, CANONICAL_FILE, Category
from assay.bench.tasks.templates import create_task, load_template_task

FILES_A, FILES_B = (load_template_task(category).files for category in Category)
FAST_A, SLOW_A = FILES_A[CANONICAL_FILE], FILES_A[BASELINE_FILE]
FAST_B, SLOW_B = FILES_B[CANONICAL_FILE], FILES_B[BASELINE_FILE]
WRONG = "Функция Ф(А)\nВозврат 1;\nКонецФункции"
MARKUP = "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1><!--"
HOSTILE = f"=<b>Evil</b> | {MARKUP}"
THROWS = f'// {MARKUP}\nФункция Ф(А)\n\tВызватьИсключение "{MARKUP}";\nКонецФункции'
BROKEN = "Функция Ф(А)\n\tБ = 1;\n\tА += 1;\nКонецФункции"
# Each model's cost per answer, then its answers to T1 and T2 (category A) and to T3 (category B).
MODELS = {
    "Falcon 2": (0.01, f"// Written by falcon\n{FAST_A}", FAST_A, FAST_B),
    "Heron": (0.02, SLOW_A, FAST_A, SLOW_B),
    "Wren": (0.001, FAST_A, WRONG, FAST_B.replace("Тара.Масса >=", "Тара.Вес >=")),
    HOSTILE: (0, THROWS, BROKEN, ""),
}


@pytest.fixture
def bank(tmp_path):
    """A bank with the category A template as task T1, which counts duplicates in an array and has 6 tests."""
    create_task("T1", "A", tmp_path / "bank")
    return tmp_path / "bank"


@pytest.fixture
def write_answers(tmp_path):
    """Return a function that writes an experiment from {model: response text or complete run}."""

    def write_experiment_file(responses, task="T1", name="experiment.json", **fields):
        results = [
            {
                "task_id": task,
                "model_name": model,
                "model_id": f"id/{model}",
                "runs": [{"run_index": 0} | (run if isinstance(run, dict) else {"response": run})],
            }
            for model, run in responses.items()
        ]
        path = tmp_path / name
        path.write_text(json.dumps({"experiment_name": "e", "task_results": results} | fields), "utf-8")
        return path

    return write_experiment_file


@pytest.fixture
def replace_in():
    def replace_text(path: Path, old: str, new: str):
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")

    return replace_text


@pytest.fixture
def edit_rules(tmp_path, replace_in):
    """Return a function that edits a rule file and returns the directory to pass as `metrics`."""

    def edit_rule_file(old, new, name="smop_l1_auto.yaml"):
        path = tmp_path / "metrics" / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes((DEFAULT_METRICS_DIRECTORY / name).read_bytes())
        replace_in(path, old, new)
        return path.parent

    return edit_rule_file


@pytest.fixture(scope="session")
def score_prism_experiment(shared, tmp_path_factory):
    """Return a function that scores a category's recorded answers and compares them with PRISM's scores."""

    def score_category(category):
        prism, run = shared / "prism", tmp_path_factory.mktemp("agreement") / "run"
        bench.score(
            prism / f"experiment_{category}.json", bank=prism / "tasks", metrics="prism", out=run, cache=False
        )
        assert bench.audit(run, metrics="prism").contradictions == []
        published = json.loads((prism / f"published_{category}.json").read_text("utf-8"))
        report = json.loads((run / "report.json").read_text("utf-8"))
        agreement = runpy.run_path(str(prism / "agreement.py"))
        totals, disagreements = agreement["compare"](published, report)
        print(agreement["totals_line"](totals))
        return SimpleNamespace(
            published_runs=agreement["runs"](published),
            runs=agreement["runs"](report),
            verdict_counts={name: compared_count for name, (_, compared_count) in totals.items()},
            disagreements=disagreements,
        )

    return score_category


class InProcessExecutor:
    def map(self, function, items):
        for index, item in enumerate(items):
            yield index, execute_job(item)


def write_experiment(path, models):
    results = [
        {
            "task_id": task,
            "model_name": model,
            "model_id": f"vendor/m{number}-{len(model)}",
            "runs": [{"run_index": 0, "response": response, "cost_total": price, "endpoint": "private"}],
        }
        for number, (model, (price, *responses)) in enumerate(models.items())
        for task, response in zip(("T1", "T2", "T3"), responses, strict=False)
    ]
    path.write_text(json.dumps({"experiment_name": "reference", "task_results": results}), "utf-8")
    return path


@pytest.fixture(scope="session")
def reference_run(tmp_path_factory):
    """A read-only run of MODELS, with a function that scores other answers on the same bank."""
    directory = tmp_path_factory.mktemp("reference")
    bank = directory / "bank"
    for name, category in ("T1", "A"), ("T2", "A"), ("T3", "B"):
        create_task(name, category, bank)
    second = bank / "category_a/T2/task.yaml"
    text = second.read_text("utf-8").replace("difficulty: easy", "difficulty: hard")
    second.write_text(text.replace("[коллекции]", "[коллекции, строки]"), "utf-8")

    def score_answers(answers, out, **options):
        experiment = write_experiment(out.with_suffix(".answers"), answers)
        options = {"bank": bank, "cache": directory / "cache", "executor": InProcessExecutor()} | options
        return bench.score(experiment, out=out, **options).path

    path = score_answers(MODELS, directory / "run")
    return SimpleNamespace(
        path=path, bank=bank, score=score_answers, models=MODELS, hostile=HOSTILE, markup=MARKUP
    )


@pytest.fixture
def run(reference_run, tmp_path, monkeypatch):
    """A writable copy of the reference run, in the working directory."""
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(reference_run.path, tmp_path / "run")


@pytest.fixture
def edit_json():
    def edit_file(path, change):
        data = json.loads(path.read_bytes())
        change(data)
        path.write_text(json.dumps(data), "utf-8")

    return edit_file


@pytest.fixture
def scores_file(reference_run, tmp_path):
    """Return a function that writes a report from {model: space-separated outcomes, one group per task}.

    Each letter is one answer: s is solved, w is a wrong answer, z has M = 0, and - is not measured.
    """
    report = json.loads((reference_run.path / "report.json").read_text("utf-8"))
    real_records = {(group["task_id"], group["model_name"]): group["runs"][0] for group in report["tasks"]}
    del report["leaderboard"]
    wrong_record = real_records["T2", "Wren"]
    not_measured_record = wrong_record | {
        "scores": dict.fromkeys("SMOPQ"),
        "coverage": {"measured": 0, "applicable": 3},
        "outcome": {"stage": "not_measured", "code": "not_measured", "blame": "environment"},
    }
    records = {
        "s": real_records["T1", "Wren"],
        "w": wrong_record,
        "z": real_records["T2", HOSTILE],
        "-": not_measured_record,
    }

    def write_report(models, name="scores.json"):
        groups = [
            {
                "task_id": f"X{number}",
                "model_id": "",
                "model_name": model,
                "runs": [
                    records[letter] | {"run_index": i, "code_hash": letter}
                    for i, letter in enumerate(outcomes)
                ],
            }
            for model, task_outcomes in models.items()
            for number, outcomes in enumerate(task_outcomes.split())
        ]
        bank = {group["task_id"]: report["bank"]["T1"] for group in groups}
        (tmp_path / name).write_text(json.dumps(report | {"bank": bank, "tasks": groups}), "utf-8")
        return tmp_path / name

    return write_report
