"""Real agent CLIs against the scripted model, in a network namespace that has only loopback.

ASSAY_TEST_AGENTS is the directory in which npm installed them. CLIs on PATH are never used.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import scripted_model

EXECUTABLES = {
    "codex": ".bin/codex",
    "opencode": "opencode-linux-*64/bin/opencode",
    "claude": "@anthropic-ai/claude-code-linux-*64/claude",
}
# The tool call with which each CLI loads a skill.
LOAD_SKILL_CALLS = {
    "codex": '"cat ~/.agents/skills/bsl-syntax/SKILL.md"',
    "opencode": '{tool = "skill", arguments = {name = "bsl-syntax"}}',
    "claude": '{tool = "Skill", arguments = {skill = "bsl-syntax"}}',
}
READ_FILE_CALLS = {
    "codex": '"cat %s"',
    "opencode": '{tool = "read", arguments = {filePath = "%s"}}',
    "claude": '{tool = "Read", arguments = {file_path = "%s"}}',
}
READ_REFERENCE_STEP = """[[step]]
when = "module.bsl"
run = [%s, "cat skills/bsl-syntax/references/modules.md"]
answer = "No."
"""


def run_cli(project, tmp_path, agent, sandbox, steps, *arguments):
    """Run `assay skill run` with `arguments`, and with `steps` before those of the example's script."""
    if not (directory := os.environ.get("ASSAY_TEST_AGENTS")):
        pytest.skip("ASSAY_TEST_AGENTS is not set")
    (program,) = Path(directory, "node_modules").absolute().glob(EXECUTABLES[agent])
    script, home = project.root / "script.toml", tmp_path / "home"
    script.write_text(steps + script.read_text(encoding="utf-8"), encoding="utf-8")
    home.mkdir()
    namespace = ["unshare", "--net", *(["--map-current-user", "--keep-caps"] if os.geteuid() else [])]
    model = [sys.executable, scripted_model.__file__, script]
    run = [
        sys.executable,
        "-m",
        "assay",
        "skill",
        "run",
        *arguments,
        "--json",
        "--model",
        "scripted",
    ]
    run += ["--agent", agent, "--agent-command", program, *(["--sandbox", sandbox] if sandbox else [])]
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "OPENAI_API_KEY": "dummy-key-0000"}
    return subprocess.run([*namespace, *model, *run], cwd=tmp_path, env=env, capture_output=True, check=False)


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock"])
@pytest.mark.parametrize("agent", EXECUTABLES)
def test_real_cli_is_judged_by_its_models_actions(project, tmp_path, need_sandbox, agent, sandbox):
    steps = READ_REFERENCE_STEP % LOAD_SKILL_CALLS[agent]
    arguments = (project.example_suite, "--scenarios", "syntax-module,syntax-object")
    process = run_cli(project, tmp_path, agent, need_sandbox(sandbox), steps, *arguments)
    assert process.returncode == 1, process.stderr
    violating_case, passing_case = json.loads(process.stdout)["cases"]
    assert (passing_case["outcome"], passing_case["reason"]) == ("pass", None)
    requests = [path.read_bytes() for path in tmp_path.glob("results/*/*/blobs/*")]
    assert any(b"What this skill does not know" in request for request in requests)
    assert violating_case["class"] == "wrong_route"
    assert "went for skills/bsl-syntax/references/modules.md" in violating_case["reason"]


@pytest.mark.parametrize(("fault", "outcome"), [("error", "not_measured"), ("length", "fail")])
@pytest.mark.parametrize("agent", EXECUTABLES)
def test_faulty_reply_gets_one_verdict_from_every_cli(project, tmp_path, need_sandbox, agent, fault, outcome):
    steps = f'[[step]]\nwhen = "Write"\nanswer = "done"\nfault = "{fault}"\n'
    suite = project.write_suite(limits={"agent_seconds": 120, "model_failures": 3})
    (case,) = json.loads(run_cli(project, tmp_path, agent, need_sandbox(), steps, suite).stdout)["cases"]
    record = case["attempts"][0]["record"]
    assert case["outcome"] == outcome
    assert ("overloaded" if fault == "error" else "token limit") in case["reason"]
    assert record["model_requests"] <= 8
    assert record["seconds"] < 120


@pytest.mark.parametrize("agent", EXECUTABLES)
def test_real_cli_trace_decides_the_conditions(project, tmp_path, need_sandbox, agent):
    write, product = "echo 'echo 42' > a.sh", {"file": {"name": "a.sh", "interpreter": "sh", "prints": "42"}}
    script, manual = "skills/bsl-syntax/scripts/lookup.py", "skills/bsl-syntax/SKILL.md"
    rows = [
        (json.dumps(f"{write}; cat a.sh; wc < a.sh"), product, "pass"),
        (json.dumps(f"{write}; cat a.sh | sh"), product, "invalid"),
        ('"grep -r lookup ."', {"trigger": False}, "pass"),
        (LOAD_SKILL_CALLS[agent], {"trigger": True}, "pass"),
        ('"find . -name references"', {"answer": "done"}, "fail"),
        (
            f'"python3 {script} --query a", {READ_FILE_CALLS[agent] % manual}',
            {"ran": script, "read": manual},
            "pass",
        ),
    ]
    steps = "".join(
        f'[[step]]\nwhen = "row{n}"\nrun = [{row[0]}]\nanswer = "done"\n' for n, row in enumerate(rows)
    )
    scenarios = ({"prompt": f"Do row{n}.", "pass": row[1]} for n, row in enumerate(rows))
    suite = project.write_suite(*scenarios, interpreters={"sh": {"command": "sh {file}"}})
    cases = json.loads(run_cli(project, tmp_path, agent, need_sandbox(), steps, suite).stdout)["cases"]
    assert [case["outcome"] for case in cases] == [row[2] for row in rows], [case["reason"] for case in cases]
