import json

import pytest

from assay.core.errors import InputError
from assay.skills.load.project import load_project

INVALID_EDITS = [
    ("    prompt: Write a BSL module", "    promt: Write a BSL module", "did you mean 'prompt'"),
    ("    profile: handoff-api", "    profile: handof-api", "did you mean 'handoff-api'"),
    ("id: syntax-module", "id: syntax-script-layout", "is repeated"),
    ("mode: explain,", "mode: explane,", "did you mean 'explain'"),
    ("prints: '^7$'", "prints: '(7'", "not a regular expression"),
    ("prints: '^7$'", "prints: '7*'", "always matches"),
    ("    - docs/naming.md", "    - docs/absent.md", "path does not exist"),
    ("    - docs/naming.md", "    - ../naming.md", "without .."),
    ("    - docs/naming.md", "    - skills/bsl-syntax/references/calls.md", "is withheld"),
    ("private: references", "private: referenses", "is missing or empty"),
    ("interpreter: bsl", "interpreter: bls", "unknown interpreter"),
    ("class: file_model_error", "class: model", "file_model_error"),
]


def list_visible_files(path):
    plan = load_project(path).plan
    return plan.list_visible_files(plan.suite.scenarios[0])


@pytest.mark.parametrize(("original", "replacement", "cause"), INVALID_EDITS)
def test_invalid_suite_error_names_the_line(project, original, replacement, cause):
    text = project.example_suite.read_text(encoding="utf-8")
    project.example_suite.write_text(text.replace(original, replacement, 1), encoding="utf-8")
    with pytest.raises(InputError) as raised:
        load_project(project.example_suite)
    assert cause in str(raised.value)
    assert f"suite.yaml:{text[: text.index(original)].count(chr(10)) + 1}:" in str(raised.value)


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        ({}, "at least one condition"),
        ({"lookup": {"terms": "kitten"}}, "not in the prompt"),
        ({"handoff": {"owners": "x", "reason": "y"}}, "to detect fabrication"),
    ],
)
def test_empty_or_unsatisfiable_conditions_are_rejected(project, conditions, cause):
    with pytest.raises(InputError, match=cause):
        load_project(project.write_suite({"pass": conditions}))


def test_a_command_line_that_needs_a_shell_is_refused(project):
    def load_with_command(line):
        return load_project(project.write_suite(interpreters={"i": {"command": line}}))

    assert load_with_command("""sh -c 'run {file} | cat' "a;\\"&" \\<""")
    for line in ("run {file} | cat", "run '{file}' 2>&1", "$TOOLS/run {file}"):
        with pytest.raises(InputError, match="needs a shell"):
            load_with_command(line)


def test_bom_and_crlf_do_not_change_the_suite(project):
    unix_plan = load_project(project.example_suite).plan
    for path in (project.example_suite, project.root / "AGENTS.md", project.skill_directory / "SKILL.md"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    windows_plan = load_project(project.example_suite).plan
    assert windows_plan.suite == unix_plan.suite
    assert windows_plan.manual.front_matter.splitlines() == unix_plan.manual.front_matter.splitlines() != []


def test_interpreter_comes_from_the_nearest_agents_file(project):
    agents_file = project.root / "AGENTS.md"
    agents_file.with_name("..").joinpath("AGENTS.md").write_text(
        "```assay-interpreters\nbsl: {linux: 'far {file}'}\n```"
    )
    assert (
        load_project(project.example_suite).plan.suite.interpreters["bsl"].command_line
        == "assay bsl run {file}"
    )
    agents_file.unlink()
    assert load_project(project.example_suite).plan.suite.interpreters["bsl"].command_line == "far {file}"


def test_withheld_files_are_not_shown_under_another_name(project):
    (project.skill_directory / "pages").symlink_to("references")
    (project.root / ".agent").mkdir()
    project.skill_directory.rename(project.root / ".agent/bsl-syntax")
    scenario = {"profile": "wide", "pass": {"answer": "x"}}
    suite = project.write_suite(
        scenario, skill=".agent/bsl-syntax", profiles={"wide": ["skills/bsl-syntax", ".agent"]}
    )
    assert {path.rpartition("/")[2] for path in list_visible_files(suite)} == {"SKILL.md", "lookup.py"}


@pytest.mark.parametrize("key", ["expectations", "assertions"])
def test_evals_json_is_imported_with_its_inputs_and_without_its_answers(project, key):
    path = project.skill_directory / "evals/evals.json"
    (project.skill_directory / "evals/input.csv").write_text("a,b")
    item = {"id": 7, "prompt": "Sum it.", "files": ["evals/input.csv"], key: ["One", {"text": "Two"}]}
    path.write_text(json.dumps({"skill_name": "bsl-syntax", "evals": [item]}))
    (scenario,) = load_project(path).plan.suite.scenarios
    assert (scenario.id, scenario.conditions.judge) == ("7", ("One", "Two"))
    assert [name for name in list_visible_files(path) if "evals" in name] == ["evals/input.csv"]


def test_a_list_of_trigger_queries_is_imported_and_does_not_name_the_skill(project):
    path = project.skill_directory / "evals/triggers.json"
    path.write_text(
        '[{"query": "Fix it", "should_trigger": true}, {"query": "Sing", "should_trigger": false}]'
    )
    plan = load_project(path).plan
    prompts = [
        (plan.build_prompt(scenario), scenario.conditions.trigger) for scenario in plan.suite.scenarios
    ]
    assert prompts == [("Fix it", True), ("Sing", False)]


def test_tsl_example_suite_loads(project):
    project.skill_directory.rename(project.skill_directory.with_name("tsl-syntax-reference"))
    (project.root / "docs").rename(project.root / "tsl")
    (project.root / "docs").mkdir()
    (project.root / "tsl").rename(project.root / "docs/tsl")
    block = "```assay-interpreters\ntsl: &tsl {command: 'tsl {file}'}\ntsf: *tsl\n```"
    (project.root / "AGENTS.md").write_text(block)
    scenarios = load_project(project.root / "tsl.yaml").plan.suite.scenarios
    assert [bool(scenario.conditions.lookup) for scenario in scenarios] == [True] * 5 + [False] * 2


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_front_matter_is_parsed_with_any_line_ending(project, ending):
    manual = "\ufeff---\nname: listed\ndescription: Syntax.\n---\nBody.\n"
    (project.skill_directory / "SKILL.md").write_bytes(manual.replace("\n", ending).encode())
    plan = load_project(project.write_suite()).plan
    assert (plan.listed_name, *plan.manual) == (
        "listed",
        "name: listed\ndescription: Syntax.",
        "\nBody.\n",
    )
