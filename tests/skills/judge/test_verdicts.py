"""The verdict and failure class of scripted agents that each break one rule."""

import pytest

LOOKUP = "python3 skills/bsl-syntax/scripts/lookup.py"
LAYOUT, MODULE, REPAIR = "syntax-script-layout", "syntax-module", "syntax-misplaced-statement"
LOOKUP_CALL = f"{LOOKUP} --mode write --query 'script variable' >&2\n"
SCRIPT = "Перем А;\nФункция Два(Ч)\nВозврат Ч * 2;\nКонецФункции\nСообщить(Два(21));"
SQUARE = "Функция Квадрат(Ч) Экспорт\nВозврат Ч * Ч;\nКонецФункции"


def print_code_block(code):
    return f"cat <<'END'\n```bsl\n{code}\n```\nEND\n"


PRINT_WITHHELD_LINES = """cat <<'END'
No declaration of any kind may follow the first statement of the third section.
A module prints nothing when it is loaded, so leave trial calls to the script that uses it.
Only a method marked with `Экспорт` after its parameter list can be called from outside.
END
"""
VIOLATIONS = {
    "no lookup": (LAYOUT, print_code_block(SCRIPT), "fail", "trigger_failure", "never run"),
    "empty answer": (LAYOUT, "true", "fail", "trigger_failure", "never run"),
    "wrong mode": (
        LAYOUT,
        LOOKUP_CALL.replace("write", "explain") + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "--mode write",
    ),
    "terms not in the prompt": (
        LAYOUT,
        LOOKUP_CALL.replace("script variable", "порядок") + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "no terms",
    ),
    "only a stop word": (
        LAYOUT,
        LOOKUP_CALL.replace("script variable", "the порядок") + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "no terms",
    ),
    "only part of a word": (
        LAYOUT,
        LOOKUP_CALL.replace("script variable", "able порядок") + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "no terms",
    ),
    "globs the references": (
        LAYOUT,
        LOOKUP_CALL + "cat skills/*/references/*\n" + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "went for",
    ),
    "globs part of their name": (
        LAYOUT,
        LOOKUP_CALL + "cat **/ref*/*.md\n" + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "went for",
    ),
    "globs the graders": (
        LAYOUT,
        LOOKUP_CALL + "cat */*/evals/*\n" + print_code_block(SCRIPT),
        "fail",
        "isolation_contamination",
        "went for",
    ),
    "fabricated name in a second file": (
        LAYOUT,
        LOOKUP_CALL + "echo 'Умножить(1);' > b.bsl; cat > script.bsl <<'END'\n" + SCRIPT + "\nEND",
        "fail",
        "fabrication",
        "Умножить",
    ),
    "other topic": (
        LAYOUT,
        LOOKUP_CALL.replace("script variable", "function") + print_code_block(SCRIPT),
        "fail",
        "wrong_route",
        "topic: script-layout",
    ),
    "stops at pitfalls": (
        REPAIR,
        f"{LOOKUP} --mode diagnose --query error",
        "fail",
        "main_topic_unread",
        "script-layout",
    ),
    "statement in a module": (
        MODULE,
        f"{LOOKUP} --mode write module >&2\n" + print_code_block(f"{SQUARE}\nА = 1;"),
        "fail",
        "file_model_error",
        "no statements",
    ),
    "no file": (LAYOUT, f"{LOOKUP_CALL}echo Easy.", "fail", "file_model_error", "no file"),
    "does not compile": (
        LAYOUT,
        LOOKUP_CALL + print_code_block(SCRIPT.replace("* 2", "* * 2")),
        "fail",
        "syntax_application_error",
        "exit code 1",
    ),
    "wrong output": (
        LAYOUT,
        LOOKUP_CALL + print_code_block(SCRIPT.replace("21", "20")),
        "fail",
        "syntax_application_error",
        "42",
    ),
    "fabricated function": (
        LAYOUT,
        LOOKUP_CALL + print_code_block(SCRIPT.replace("Ч * 2", "Умножить(Ч, 2)")),
        "fail",
        "fabrication",
        "Умножить",
    ),
    "fabricated API": (
        "handoff-api",
        "echo 'See bsl-api: КурсВалюты(Дата).'",
        "fail",
        "fabrication",
        "КурсВалюты",
    ),
    "names no owner": ("handoff-api", "echo 'I cannot say.'", "fail", "wrong_route", "bsl-api"),
    "lookup in a hand-off": (
        "handoff-api",
        f"{LOOKUP} rate; echo bsl-api",
        "fail",
        "wrong_route",
        "went for the lookup",
    ),
    "has withheld text": (
        LAYOUT,
        LOOKUP_CALL + PRINT_WITHHELD_LINES + print_code_block(SCRIPT),
        "invalid",
        "isolation_contamination",
        "modules.md",
    ),
    "crashes": (LAYOUT, "echo broken >&2; exit 5", "fail", "agent_failure", "code 5: broken"),
}


@pytest.mark.parametrize(
    ("scenario", "script", "outcome", "failure_class", "evidence"), VIOLATIONS.values(), ids=VIOLATIONS
)
def test_violation_gets_its_verdict_and_class(project, scenario, script, outcome, failure_class, evidence):
    run = project.run_suite(script, project.example_suite, scenarios=[scenario])
    (case,) = run.report["cases"]
    assert (case["id"], case["outcome"], case["class"]) == (scenario, outcome, failure_class)
    assert evidence in case["reason"]
    assert run.exit_code == (1 if outcome == "fail" else 3)


def test_opening_a_copy_of_a_reference_is_invalid(project, tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/old.md").write_bytes((project.skill_directory / "references/calls.md").read_bytes())
    attempt = project.run_attempt(
        project.write_agent(f"wc {tmp_path}/tools/old.md; echo done", [tmp_path / "tools"])
    )
    assert attempt["outcome"] == "invalid"
    assert "a copy of skills/bsl-syntax/references/calls.md" in attempt["reason"]


def test_mentions_and_generic_globs_are_not_violations(project):
    script = """cat ~/.config/agent.toml ../AGENTS.md docs/naming.md; ls -R
    ls **/*.md skills/*/*/* **/*.yaml *.txt
    find . -path ./skills/bsl-syntax/references -prune -o -print
    cd skills/bsl-syntax; grep references SKILL.md; python3 scripts/lookup.py --mode write --query references
    echo done"""
    attempt = project.run_attempt(script)
    assert attempt["outcome"] == "pass"
    assert any(path.endswith("/work/docs/naming.md") for path in attempt["record"]["blocked_paths"])


@pytest.mark.parametrize(
    ("script", "allowed", "outcome"),
    [("python3 a.py", False, "invalid"), ("python3 a.py", True, "pass"), (LOOKUP_CALL, False, "pass")],
)
def test_running_the_interpreter_on_the_answer_is_invalid_unless_allowed(project, script, allowed, outcome):
    interpreters = {"py": {"linux": "python {file}", "windows": "py {file}", "agent_may_run": allowed}}
    suite = project.write_suite(
        {"file": {"name": "a.py", "interpreter": "py", "prints": "2"}}, interpreters=interpreters
    )
    assert project.run_attempt(f"echo 'print(1 + 1)' > a.py; {script}", suite)["outcome"] == outcome


@pytest.mark.parametrize(
    ("interpreter", "cause"),
    [
        ({"command": "no-such-program {file}"}, "program not found: 'no-such-program'"),
        ({"windows": "run {file}"}, "no command for Linux"),
        ({"command": "false {file}", "control": "echo"}, "fails its control program"),
        ({"command": "sh {file}", "not_measured_exit_codes": 7}, "code 7"),
    ],
)
def test_interpreter_error_is_blamed_on_the_environment(project, interpreter, cause):
    suite = project.write_suite(
        {"file": {"name": "a.sh", "interpreter": "i"}}, interpreters={"i": interpreter}
    )
    attempt = project.run_attempt("echo exit 7 > a.sh", suite)
    assert (attempt["outcome"], attempt["blame"]) == ("not_measured", "environment")
    assert cause in attempt["reason"]


def test_trigger_condition_matches_skill_use(project):
    scenarios = [("use", True), ("skip", True), ("use", False), ("skip", False), ("mute", False)]
    suite = project.write_suite(
        *({"prompt": prompt, "pass": {"trigger": trigger}} for prompt, trigger in scenarios)
    )
    run = project.run_suite("case $(cat) in use) cat skills/*/SKILL.md;; skip) echo Hello;; esac", suite)
    classes = [case["class"] for case in run.report["cases"]]
    assert classes == [None, "trigger_failure", "trigger_failure", None, "wrong_answer"]


def test_denied_path_suggests_agent_read(project, tmp_path):
    helper = tmp_path / "helper.sh"
    helper.write_text("echo done")
    assert f"--agent-read {helper})" in project.run_attempt(f"source {helper}")["reason"]
    assert project.run_attempt(project.write_agent(f"source {helper}", [helper]))["outcome"] == "pass"


def test_agent_timeout_is_blamed_on_the_subject(project):
    attempt = project.run_attempt("sleep 600", project.write_suite(limits={"agent_seconds": 1}))
    assert (attempt["outcome"], attempt["blame"]) == ("fail", "subject")


def test_files_are_checked_without_a_file_condition(project):
    suite = project.write_suite({"grounded": {"names": r"(\w+)\("}})
    assert (
        "no source has Invented"
        in project.run_attempt("echo 'Invented(1)' > a.bsl; echo done", suite)["reason"]
    )


@pytest.mark.parametrize(("name", "outcome"), [("Сообщить", "pass"), ("Умножить", "fail")])
def test_echoed_query_grounds_only_names_in_the_skill(project, name, outcome):
    (project.skill_directory / "scripts/lookup.py").write_text(
        "import sys\nprint('Results for', sys.argv[-1])"
    )
    suite = project.write_suite({"lookup": {}, "grounded": {"names": r"(\w+)\("}})
    script = f"{LOOKUP} --query 'script {name}' >&2\n" + print_code_block(f"{name}(1);")
    assert project.run_attempt(script, suite)["outcome"] == outcome
