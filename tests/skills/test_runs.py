"""The stored record, and verifying, rejudging, comparing and resuming runs."""

import json
import shutil
import signal
import subprocess
import sys
import time

import pytest

from assay.core.errors import InputError
from assay.runs import Run, verify_run
from assay.skills import AgentSetup, rejudge
from assay.skills.suite import SkillSuite

SUITE = SkillSuite()
BINARY_OUTPUT_SCRIPTS = {
    "py": "import os, sys\nos.write(1, b'\\xff\\0a\\r\\n' + os.fsencode(sys.argv[2]))\n"
    "os.write(2, b'\\xfe'); sys.exit(3)",
    "js": "process.stdout.write(Buffer.from([255, 0])); process.stdout.write('a\\r\\n' + process.argv[3]);"
    "process.stderr.write(Buffer.from([254])); process.exitCode = 3",
    "sh": "printf '\\377\\0a\\r\\n%s' \"$2\"; printf '\\376' >&2; exit 3",
}


@pytest.mark.parametrize(("suffix", "runner"), [("py", "python3"), ("py", ""), ("sh", "sh"), ("js", "node")])
def test_lookup_output_is_recorded_and_forwarded_byte_for_byte(project, suffix, runner):
    if runner == "node" and not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    (project.skill_directory / f"find.{suffix}").write_text(BINARY_OUTPUT_SCRIPTS[suffix])
    suite = project.write_suite(lookup={"script": f"find.{suffix}", "arguments": {"-q": "text"}})
    run = project.run_suite(f"{runner} skills/bsl-syntax/find.{suffix} -q 'я  $x'; echo $?", suite)
    record = Run.open(run.path).read_report()["cases"][0]["attempts"][0]["record"]
    (lookup,), expected_stdout = record["lookups"], b"\xff\0a\r\n" + "я  $x".encode()
    raw = [
        text.encode("utf-8", "surrogateescape")
        for text in (lookup["stdout"], lookup["stderr"], record["answer"])
    ]
    assert (raw, lookup["exit_code"]) == ([expected_stdout, b"\xfe", expected_stdout + b"3\n"], 3)
    assert verify_run(Run.open(run.path), SUITE) == []


def test_concurrent_and_abandoned_lookups_are_all_recorded(project):
    (project.skill_directory / "scripts/lookup.py").write_text("import sys; print(sys.argv[2] * 200_000)")
    script = f"""for n in a b c; do {project.lookup_command} --query $n | tr -d $n | wc -c & done; wait
    {project.lookup_command} --query d | head -c 1"""
    record = project.run_attempt(script)["record"]
    assert record["answer"] == "1\n1\n1\nd"
    assert sorted(run["stdout"] for run in record["lookups"]) == [
        letter * 200_000 + "\n" for letter in "abcd"
    ]


def test_cli_reports_the_record_of_a_handoff(project, assay, need_sandbox):
    need_sandbox()
    agent = project.write_agent("echo 'Ask bsl-api <b>'").command
    process = assay(
        "skill",
        "run",
        project.example_suite,
        "--agent-command",
        agent,
        "--scenarios",
        "handoff-api",
        "--out",
        "r",
        "--json",
    )
    report = json.loads(process.stdout)
    record = report["cases"][0]["attempts"][0]["record"]
    assert (process.returncode, report["agent"]["name"], report["platform"][:5]) == (0, "command", "Linux")
    assert record["visible_files"] == record["fact_sources"] == ["skills/bsl-syntax/SKILL.md"]
    not_run = {"command": "not run", "stdout": "", "stderr": "", "exit_code": None}
    assert record["lookups"] == [
        not_run | {"reason": "a hand-off: library functions belong to the skill bsl-api"}
    ]
    assert record["interpreter"] == not_run | {"reason": "the scenario asks for nothing to run"}
    assert "bsl-api &lt;b&gt;" in (project.root.parent / "r/report.html").read_text(encoding="utf-8")
    assert assay("verify", "r").returncode == 0


def test_an_agents_command_may_use_the_shell(project):
    line = f"cat >/dev/null; {project.write_agent('echo DONE').command}|tr A-Z a-z"
    assert project.run_attempt(AgentSetup(command=line))["record"]["answer"] == "done\n"


def test_the_answer_is_sealed_before_the_interpreter_runs(project):
    interpreters = {"sh": {"command": "sh {file}"}}
    suite = project.write_suite({"file": {"name": "a.sh", "interpreter": "sh"}}, interpreters=interpreters)
    run = project.run_suite("echo 'echo first' > a.sh", suite)
    log = run.path / "samples.jsonl"
    kinds = [json.loads(line)["kind"] for line in log.read_text().splitlines()]
    assert kinds == ["start", "process", "answer", "interpreter"]
    log.write_text(log.read_text().replace("echo first", "echo second"))
    assert "not the one that was sealed" in SUITE.judge(Run.open(run.path))["cases"][0]["reason"]
    with pytest.raises(InputError, match="does not verify"):
        rejudge(run.path, suite)


def test_rejudge_needs_no_agent_and_diff_attributes_the_change_to_rules(project, tmp_path):
    old = project.run_suite("echo done")
    new = rejudge(old.path, project.write_suite({"answer": "finished"}), out=tmp_path / "new")
    assert (old.outcomes, new.outcomes) == ({"s0": "pass"}, {"s0": "fail"})
    assert verify_run(Run.open(new.path), SUITE) == []
    (change,) = SUITE.diff_runs(Run.open(old.path), Run.open(new.path)).changes
    assert change.causes == ("rules",)
    with pytest.raises(InputError, match="needs a new run"):
        rejudge(old.path, project.write_suite({"prompt": "Another.", "pass": {"answer": "done"}}))


def test_repeats_and_baseline_give_pass_rates_and_gain(project):
    suite = project.write_suite({"answer": "SKILL"}, {"answer": "done"})
    run = project.run_suite("ls skills/*; grep -c bsl-syntax; echo done", suite, repeat=3, baseline=True)
    skill_dependent, skill_independent = run.report["cases"]
    assert (skill_dependent["passed"], skill_dependent["measured"], skill_dependent["interval"]) == (
        3,
        3,
        [0.4385, 1.0],
    )
    assert [case["baseline"]["without_skill"]["passed"] for case in (skill_dependent, skill_independent)] == [
        0,
        3,
    ]
    assert skill_dependent["baseline"]["attempts"][0]["record"]["answer"] == "0\ndone\n"
    assert (run.report["summary"]["baseline"]["gain"], run.exit_code) == (0.5, 0)


def test_resume_retries_only_interrupted_attempts(project, tmp_path, need_sandbox):
    (tmp_path / "gate").mkdir()
    suite = project.write_suite({"answer": "done"}, {"prompt": "wait", "pass": {"answer": "done"}})
    agent = project.write_agent(
        f"grep -q wait || exit 0; [ -e {tmp_path}/gate/open ] || sleep 600; echo done", [tmp_path / "gate"]
    )
    need_sandbox()
    out = tmp_path / "run"
    line = [
        "skill",
        "run",
        suite,
        "--agent-command",
        agent.command,
        "--agent-read",
        agent.read[0],
        "--jobs",
        "1",
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "assay", *line, "--out", out], stderr=subprocess.PIPE
    ) as process:
        log = out / "samples.jsonl"
        while process.poll() is None and not (log.exists() and '"s1"' in log.read_text()):
            time.sleep(0.02)
        process.send_signal(
            signal.SIGTERM if signal.getsignal(signal.SIGINT) is signal.SIG_IGN else signal.SIGINT
        )
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    interrupted = Run.open(out)
    assert [case["outcome"] for case in interrupted.read_report()["cases"]] == ["fail", "not_measured"]
    assert verify_run(interrupted, SUITE) == []
    for name in ("summary.md", "report.html"):
        assert "The run is incomplete" in (out / name).read_text(encoding="utf-8")
    (tmp_path / "gate/open").touch()
    assert project.run_suite(agent, suite, resume=out).outcomes == {"s0": "fail", "s1": "pass"}
    assert log.read_text().count('"s0"') == 1


def test_command_line_credentials_reach_programs_but_are_not_stored(project):
    (project.skill_directory / ".env.local").write_text("TOKEN=hidden-in-a-file")
    interpreters = {"sh": {"command": "LICENSE_KEY=hidden-licence sh {file}"}}
    conditions = {"answer": "^15 15$", "file": {"name": "a.sh", "interpreter": "sh", "prints": "^14$"}}
    suite = project.write_suite(conditions, interpreters=interpreters)
    script = project.write_agent("echo 'echo ${#LICENSE_KEY}' > a.sh; echo ${#MY_TOKEN} ${#2}; env").command
    agent = AgentSetup(command=f"MY_TOKEN=hidden-variable {script} --api-key hidden-argument")
    run = project.run_suite(agent, suite)
    assert run.exit_code == 0
    assert project.run_suite(agent, suite, resume=run.path).exit_code == 0
    assert not [file for file in run.path.rglob("*") if file.is_file() and b"hidden-" in file.read_bytes()]
    assert subprocess.run([sys.executable, "-m", "assay", "verify", run.path], check=False).returncode == 0
