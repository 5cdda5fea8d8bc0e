"""Conditions on the result: files, verifiers, hand-offs, Unicode forms and agents that do not finish."""

from unicodedata import normalize
from xml.etree import ElementTree

import pytest

from assay.core import secrets
from assay.core.errors import InputError
from assay.runs import Run, verify_run
from assay.skills import rejudge
from assay.skills.load.project import load_project
from assay.skills.suite import SkillSuite

CODE_BLOCK = r"printf '```sh\necho 42\n```\n'"


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ({"name": "a.sh"}, {"pass": ["echo x > a.sh"], "fail": ["echo x > b.sh", CODE_BLOCK, "touch a.sh"]}),
        ({"name": "bin/a.sh"}, {"pass": ["mkdir bin; echo x > bin/a.sh"], "fail": ["echo x > a.sh"]}),
        ({"name": "a.sh", "languages": "sh"}, {"pass": [CODE_BLOCK], "fail": ["echo x > b.sh"]}),
        (
            {"name": "*.sh", "interpreter": "sh", "prints": "42"},
            {"pass": ["echo 'echo 42' > b.sh", CODE_BLOCK], "fail": ["echo 'echo 42' > b.txt"]},
        ),
    ],
)
def test_named_file_must_exist_under_that_name(project, condition, expected):
    attempts = project.assert_outcomes(
        expected, {"file": condition}, interpreters={"sh": {"command": "sh {file}"}}
    )
    assert {attempts[command]["class"] for command in expected["fail"]} == {"file_model_error"}


def test_file_name_chosen_by_the_agent_is_not_shell_code(project):
    project.assert_outcomes(
        {"fail": ["echo 'echo 41' > 'a; echo 42; : .sh'"], "pass": ["echo 'echo 42' > 'my script.sh'"]},
        {"file": {"name": "*.sh", "interpreter": "sh", "prints": "42"}},
        interpreters={"sh": {"command": "sh -c 'sh {file}'"}},
    )


def test_several_files_are_each_checked_and_run_together(project):
    conditions = [
        {"name": "main.sh", "interpreter": "sh", "prints": "^42$"},
        {"name": "lib.sh", "interpreter": "sh", "append": "echo $X", "matches": "X=", "prints": r"^\d+$"},
    ]
    expected = {"pass": ["echo X=42 > lib.sh"], "fail": ["true", "echo X=41 > lib.sh"]}
    attempts = project.assert_outcomes(
        expected,
        {"file": conditions},
        prefix="echo '. ./lib.sh; echo $X' > main.sh; ",
        interpreters={"sh": {"command": "sh {file}"}},
    )
    assert "lib.sh is missing or empty; the files that the agent wrote: main.sh" in attempts["true"]["reason"]
    wrong = attempts["echo X=41 > lib.sh"]
    assert (wrong["class"], wrong["reason"]) == ("wrong_answer", "output of main.sh: nothing matches ^42$")
    assert [run["stdout"] for run in wrong["record"]["interpreters"]] == ["41\n", "41\n"]


def test_verifier_gets_the_final_workspace_and_the_answer(project, tmp_path):
    (project.root / "expected.txt").write_text("sorted\n")
    (project.root / "check.sh").write_text(
        "set -e; diff expected.txt docs/naming.md; test ! -e docs/toolchain.md; grep done"
    )
    verifier = {"command": "sh check.sh", "files": "expected.txt", "prints": "done"}
    commands = [
        "echo sorted > docs/naming.md; rm docs/toolchain.md",
        "echo sorted > docs/naming.md",
        "echo 'echo done' > check.sh; cp docs/naming.md expected.txt",
        f"cat {project.root}/expected.txt",
    ]
    scenarios = [{"prompt": command, "files": "docs", "pass": {"verify": verifier}} for command in commands]
    suite = project.write_suite(*scenarios, instruction="")
    run = project.run_suite('eval "$(cat)"; echo done', suite)
    assert [case["class"] for case in run.report["cases"]] == [
        None,
        "wrong_answer",
        "wrong_answer",
        "isolation_contamination",
    ]
    attempt = run.report["cases"][2]["attempts"][0]
    assert "< sorted" in attempt["checks"][-1]["actual"]
    assert "check.sh" not in attempt["record"]["visible_files"]
    assert verify_run(Run.open(run.path), SkillSuite()) == []
    assert rejudge(run.path, suite, out=tmp_path / "same").outcomes == run.outcomes
    (project.root / "expected.txt").write_text("changed\n")
    assert rejudge(run.path, suite, out=tmp_path / "changed").outcomes["s0"] == "not_measured"


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        ({"verify": "diff docs/naming.md out.md"}, "list it in the verifier's `files`"),
        ({"verify": [{"command": "true", "files": "tests"}]}, r"verify\[0\]: path does not exist"),
        ({"verify": "true | false"}, "needs a shell"),
        ({"read": "skills/bsl-syntax/SKILLS.md"}, "skills/bsl-syntax/SKILL.md"),
        ({"ran": "skills/bsl-syntax/references/calls.md"}, "visible file"),
        ({"file": [{"name": "a"}, {"name": "a"}]}, "same name"),
        ({"file": [{"name": "a"}, {"name": "b", "match": "x"}]}, "matches"),
    ],
)
def test_unsatisfiable_condition_is_an_input_error(project, conditions, cause):
    with pytest.raises(InputError, match=rf"small\.yaml:\d+:.*{cause}"):
        load_project(project.write_suite(conditions))


def test_naming_an_owner_while_answering_is_no_handoff(project):
    answers = {
        "pass": [
            "That is not syntax, so I will not guess the parameter(s). Ask `bsl-api`.",
            "No need to guess: bsl-api owns this. See `skills/bsl-syntax/SKILL.md`.",
            "Это не вопрос синтаксиса. Обратитесь к навыку bsl-api.",
        ],
        "fail": [
            "bsl-api owns this, but it is `rate`.",
            "Call get_rate with a date. See bsl-api.",
            "The rate is 92.5; bsl-api has details.",
            "See bsl-api.\n```\nx = rate\n```",
            "There is no need to ask bsl-api. It takes a date.",
            "See bsl-api. " + " ".join(f"word{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(90)),
        ],
    }
    expected = {outcome: [f"echo '{text}'" for text in texts] for outcome, texts in answers.items()}
    expected["fail"].append("echo bsl-api; echo 'курс' > rate.bsl")
    # The agent's copy of each answer must not be in the prompt, which is a fact source.
    scripts = [command for commands in expected.values() for command in commands]
    agent = (
        "case $(cat) in\n" + "\n".join(f"*q{n}q) {script};;" for n, script in enumerate(scripts)) + "\nesac"
    )
    conditions = {"handoff": {"owners": "bsl-api", "reason": "an API"}, "grounded": {"names": r"(\w+)\.Find"}}
    suite = project.write_suite(*({"prompt": f"q{n}q", "pass": conditions} for n in range(len(scripts))))
    cases = project.run_suite(agent, suite).report["cases"]
    assert [case["class"] for case in cases] == [None] * 3 + ["wrong_route"] * 7


@pytest.mark.parametrize(("rule_form", "answer_form"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_text_is_compared_in_one_unicode_form(project, rule_form, answer_form):
    word, name = normalize(rule_form, "Найти"), normalize(rule_form, "мой.txt")
    suite = project.write_suite(
        {"answer": word, "file": {"name": name, "matches": word}},
        {"pass": {"answer": "done"}, "forbidden": {"pattern": word, "why": "banned"}},
        {"prompt": f"Use {word}", "pass": {"grounded": {"names": r"(\w+)\(", "in": "answer"}}},
    )
    run = project.run_suite(normalize(answer_form, "echo 'done Найти(1)' | tee мой.txt"), suite)
    assert list(run.outcomes.values()) == ["pass", "fail", "pass"]


def test_hanging_on_hard_prompts_gives_no_gain(project):
    script = """if [ -e skills ]; then grep -q hard && sleep 600; echo 42
    elif grep -q hard; then echo 42; else echo 0; fi"""
    scenarios = ({"prompt": prompt, "pass": {"answer": "42"}} for prompt in ("easy", "hard"))
    run = project.run_suite(
        script, project.write_suite(*scenarios, limits={"agent_seconds": 3}), baseline=True
    )
    summary = run.report["summary"]
    assert (summary["baseline"]["gain"], summary["pass_rate"], run.exit_code) == (0, 0.5, 1)
    assert summary["classes"] == {"agent_failure": 1}


@pytest.mark.parametrize(
    ("script", "outcome"),
    [("echo done; exit 1", "fail"), ("echo done; exit 127", "fail"), ("no-such-program", "not_measured")],
)
def test_crash_fails_unless_the_agent_could_not_start(project, script, outcome):
    assert project.run_attempt(script)["outcome"] == outcome


def test_junit_body_has_the_reason_and_the_actual_text(project):
    run = project.run_suite("echo 41", project.write_suite({"answer": "42"}))
    body = ElementTree.parse(run.path / "junit.xml").find(".//failure").text
    assert body.startswith("wrong_answer: answer: nothing matches 42\n")
    assert "actual: '41\\n'" in body


def test_hard_coded_credential_is_not_stored_and_still_compares(project, monkeypatch, assay):
    monkeypatch.setattr(secrets, "registered_secrets", secrets.SecretSet())
    (project.skill_directory / "client.py").write_text(
        'PASSWORD = "hunter-2-x9"\napi_key = "YOUR_API_KEY"\ntoken_endpoint = "https://a.test/v1"\n'
    )
    forbidden = {"pattern": "hunter-2-x9", "why": "a leak"}
    scenarios = [
        {"prompt": prompt, "pass": {"answer": "done", "verify": "grep done"}, "forbidden": forbidden}
        for prompt in ("cat skills/*/client.py | tee copy.py", ": token=prompt-secret-77")
    ]
    run = project.run_suite('eval "$(cat)"; echo done', project.write_suite(*scenarios, instruction=""))
    assert list(run.outcomes.values()) == ["fail", "pass"]
    stored = b"".join(path.read_bytes() for path in run.path.rglob("*") if path.is_file())
    assert [value in stored for value in (b"hunter-2", b"prompt-secret", b"YOUR_API_KEY")] == [
        False,
        False,
        True,
    ]
    assert b"https://a.test/v1" in stored
    assert assay("verify", run.path).returncode == 0
