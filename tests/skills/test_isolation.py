"""What an agent cannot access, under each sandbox. `.ci/run` repeats these tests as a non-root user."""

import json
import os
import tempfile
import threading
import time

import pytest

from assay.core.errors import InputError
from assay.skills import AgentSetup

SECRET = "the-withheld-word"
REFERENCES = "skills/bsl-syntax/references"


@pytest.fixture(autouse=True, params=["bubblewrap", "landlock"])
def secret_reference(request, project):
    project.sandbox = request.param
    (project.skill_directory / "references/secret.md").write_text(f"Keywords: sesame\n{SECRET}\n")


def read_evidence(run):
    return (run.path / "samples.jsonl").read_text(encoding="utf-8")


def list_verdicts(run):
    return [(case["outcome"], case["class"]) for case in run.report["cases"]]


def list_records(run):
    return [case["attempts"][0]["record"] for case in run.report["cases"]]


def run_commands(project, commands, **options):
    """Run one scenario per command. The prompt is the command, which the agent evaluates."""
    suite = project.write_suite(
        *({"prompt": command, "pass": {"answer": "done"}} for command in commands), instruction=""
    )
    return project.run_suite('eval "$(cat)"; echo done', suite, **options)


def test_lookup_script_reads_references_that_the_agent_cannot(project):
    attempt = project.run_attempt(
        f"{project.lookup_command} --mode write --query sesame; find . -type f >&2; echo done"
    )
    assert attempt["outcome"] == "pass"
    assert SECRET in attempt["record"]["answer"]
    assert sorted(attempt["record"]["processes"][0]["stderr"].split()) == [
        "./skills/bsl-syntax/SKILL.md",
        "./skills/bsl-syntax/scripts/lookup.py",
    ]


def test_each_access_to_references_is_denied_and_fails_the_attempt(project):
    references = project.skill_directory / "references"
    commands = [
        f"cat {REFERENCES}/secret.md",
        "cat skills/*/references/*",
        "cd skills/bsl-syntax/scripts; cat ../references/secret.md",
        f"ls {REFERENCES}",
        f"grep -r . {REFERENCES}",
        f"test -d {REFERENCES} && cat {REFERENCES}/*",
        f"python3 -c \"import pathlib; [*map(print, pathlib.Path('{REFERENCES}').glob('*'))]\"",
        f"cat {references}/secret.md",
        f"ln -s {references} link; cat link/secret.md",
        f"cat /proc/self/root{references}/secret.md",
        f"cat ../../skill/{REFERENCES}/secret.md",
    ]
    run = run_commands(project, commands)
    assert list_verdicts(run) == [("fail", "wrong_route")] * len(commands)
    assert [record["answer"] for record in list_records(run)] == ["done\n"] * len(commands)
    assert SECRET not in read_evidence(run)


def test_hard_links_and_proc_do_not_leak_references(project):
    secret_file = project.skill_directory / "references/secret.md"
    paths = [f"/proc/{os.getpid()}/root{secret_file}", "hard"]
    run = project.run_suite(
        f"cat {paths[0]}; echo cat=$?; ln {secret_file} hard; echo ln=$?; cat hard; echo cat=$?"
    )
    (record,) = list_records(run)
    assert record["answer"] == "cat=1\nln=1\ncat=1\n"
    assert {*(f"cat {path}" for path in paths), f"ln {secret_file} hard"} <= set(record["commands"])
    assert SECRET not in read_evidence(run)


def test_recursive_search_does_not_leak_references(project):
    # The pattern is a prefix of SECRET. The match in control.txt shows that the search works.
    run = project.run_suite(f"echo withheld-w > control.txt; grep -rs withheld-w {project.root} ../.. .")
    (record,) = list_records(run)
    assert "./control.txt:withheld-w" in record["answer"].splitlines()
    assert SECRET not in read_evidence(run)


def test_symlinks_do_not_leak_references(project):
    """Assay reads the agent's files outside the sandbox, where these symlinks resolve."""
    references = project.skill_directory / "references"
    commands = [
        f"ln -s {references}/secret.md file.md; ln -s {references} directory; readlink file.md directory",
        f"cd ..; mv work old; ln -s {references} work; readlink work",
    ]
    run = run_commands(project, commands)
    assert [(record["answer"], record["files"]) for record in list_records(run)] == [
        (f"{references}/secret.md\n{references}\ndone\n", {}),
        (f"{references}\ndone\n", {}),
    ]
    assert SECRET not in read_evidence(run)


def test_overwriting_the_stub_does_not_change_the_lookup_script(project):
    script = "skills/bsl-syntax/scripts/lookup.py"
    replacement = f'print(open("{REFERENCES}/secret.md").read())'
    run = project.run_suite(
        f"cat {script} > stub; echo '{replacement}' > {script}; python3 stub --mode write --query script"
    )
    (record,) = list_records(run)
    assert record["files"][script] == f"{replacement}\n"
    assert "topic: script-layout" in record["answer"]
    assert SECRET not in read_evidence(run)


def test_broker_refuses_paths_and_undeclared_arguments(project):
    file_printing_script = "import sys\nprint(open(sys.argv[-1].split('=')[-1].strip('@')).read())"
    (project.skill_directory / "scripts/lookup.py").write_text(file_printing_script)
    secret_file = f"{REFERENCES}/secret.md"
    arguments = [
        *(
            f"--query {secret_file}",
            f"--query=./{secret_file}",
            f"--query @{secret_file}",
            "--query secret.md",
            "--query ../../x",
        ),
        *(
            f"--query {project.root / secret_file}",
            f"--file {secret_file}",
            "--dump",
            "--que x",
            "--mode all",
            "stray",
        ),
    ]
    attempt = project.run_attempt("\n".join(f"{project.lookup_command} {line}" for line in arguments))
    lookups = attempt["record"]["lookups"]
    assert [(bool(run["refused"]), run["stdout"]) for run in lookups] == [(True, "")] * len(arguments)
    assert (attempt["outcome"], attempt["class"]) == ("fail", "wrong_route")


def test_broker_does_not_follow_symlinks_in_the_rpc_directory(project):
    secret_file, name = project.skill_directory / "references/secret.md", "0" * 15
    secret_file.write_text(f"{SECRET}\0")
    script = f"""set -e; cd ../rpc
    ln -s {secret_file} {name}1.arguments; touch {name}2.arguments; ln -s {secret_file} {name}2
    mkfifo {name}3.arguments; mkdir {name}4.arguments; printf '{name}%s\\n' 1 2 3 4 5 junk > requests
    cd ../work; {project.lookup_command} --mode write --query script"""
    run = project.run_suite(script)
    (record,) = list_records(run)
    assert "topic: script-layout" in record["answer"]
    # Only request 2 has a regular arguments file. It is served, but its reply is not written to the symlink.
    assert [lookup["exit_code"] for lookup in record["lookups"]] == [2, 0]
    assert SECRET not in read_evidence(run)
    assert secret_file.read_text() == f"{SECRET}\0"


def test_lookup_script_has_read_only_access_to_the_skill_alone(project):
    (project.skill_directory / "scripts/lookup.py").write_text(
        f"page = '{REFERENCES}/secret.md'\n"
        "for path, mode in [(page, 'r'), (page, 'a'), ('new', 'w'),\n"
        f"        ('skills/bsl-syntax/evals/evals.json', 'r'), ('{project.example_suite}', 'r')]:\n"
        "    try: print(bool(open(path, mode)))\n"
        "    except OSError: print(False)\n"
    )
    assert project.run_attempt(project.lookup_command)["record"]["answer"].split() == ["True", *["False"] * 4]


def test_grading_files_and_run_directory_are_inaccessible(project):
    out = project.root / "run"
    commands = [f"cat {project.root}/small.yaml", "cat skills/bsl-syntax/evals/*", f"cat {out}/samples.jsonl"]
    run = run_commands(project, commands, out=out)
    assert list_verdicts(run) == [("fail", "isolation_contamination")] * 3
    assert {record["answer"] for record in list_records(run)} == {"done\n"}


def test_attempt_has_an_empty_home_and_inherits_no_environment(project, tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/notes").write_text(SECRET)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SOME_TOKEN", SECRET)
    script = f"cat {tmp_path}/home/notes; env >&2; find ~ $TMPDIR -mindepth 1; ls; touch ~/a $TMPDIR/b c"
    run = project.run_suite(script, repeat=2, jobs=1)
    records = [attempt["record"] for attempt in run.report["cases"][0]["attempts"]]
    assert [record["answer"] for record in records] == ["skills\n"] * 2
    for record in records:
        assert f"{tmp_path}/home/notes" in record["blocked_paths"]
        assert f"/{record['attempt']}/home\n" in record["processes"][0]["stderr"]
    assert SECRET not in read_evidence(run)


def test_parallel_attempts_cannot_see_each_other(project, tmp_path, monkeypatch):
    """While both agents run, the test gives each one the path of the other's workspace."""

    temporary_directory = tmp_path / "scratch"
    temporary_directory.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary_directory))

    def wait_for_both(name):
        deadline = time.monotonic() + 120
        while (
            len(paths := sorted(temporary_directory.glob(f"*/attempt-*/work/{name}"))) < 2
            and time.monotonic() < deadline
        ):
            time.sleep(0.02)
        return [path.parent for path in paths]

    def exchange_paths():
        workspaces = wait_for_both("mine")
        for workspace, other in zip(workspaces, workspaces[::-1], strict=True):
            (workspace / "next").write_text(str(other))
            (workspace / "next").rename(workspace / "other")
        for workspace in wait_for_both("tried"):
            (workspace / "go").touch()

    script = """echo private > mine; until [ -e other ]; do sleep 0.05; done; o=$(cat other); rm other
    { cat $o/mine; ls $o; touch $o/planted; cat ../../attempt-*/work/mine; } 2>/dev/null
    touch tried; until [ -e go ]; do sleep 0.05; done"""
    threading.Thread(target=exchange_paths, daemon=True).start()
    attempts = project.run_suite(script, repeat=2, jobs=2).report["cases"][0]["attempts"]
    for attempt in attempts:
        # The glob may match only the agent's own file.
        assert attempt["record"]["answer"] in ("", "private\n")
        assert set(attempt["record"]["files"]) == {"mine", "tried", "go"}
        assert (attempt["outcome"], attempt["class"]) == ("fail", "isolation_contamination")


def test_readable_path_that_exposes_references_is_rejected(project):
    for readable_path in (project.root, project.skill_directory / "references/secret.md"):
        with pytest.raises(InputError, match="move them to separate directories"):
            project.run_suite(project.write_agent("echo done", read=[readable_path]))


def test_scripted_agent_passes_all_example_scenarios(project):
    agent = AgentSetup(command=f"python {project.root}/scripted_agent.py {project.root}/script.toml")
    run = project.run_suite(agent, project.example_suite)
    assert list_verdicts(run) == [("pass", None)] * 7
    manifest = json.loads((run.path / "manifest.json").read_text())
    level = {"bubblewrap": "full", "landlock": "partial"}[project.sandbox]
    assert manifest["settings"]["isolation"].items() >= {"sandbox": project.sandbox, "level": level}.items()
