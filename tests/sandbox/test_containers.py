"""What is particular to containers and to `none`. The container engines here are stand-ins."""

import json
import os
import sys
from pathlib import Path

import pytest

from assay.core.errors import InputError
from assay.sandbox import ANY_CONTAINER, Job, Limits, SandboxError, open_sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="containers need Linux")


def read_last_run_call(home):
    calls = map(json.loads, (home / "calls.jsonl").read_text().splitlines())
    return [call for call in calls if call[1] == "run"][-1]


@pytest.fixture(scope="module")
def docker(container_engines):
    with open_sandbox("docker") as (sandbox, _):
        yield sandbox


@pytest.mark.parametrize(
    ("name", "rootless", "flags"),
    [
        ("docker", True, ["--user=0:0"]),
        ("podman", False, ["--user={own}"]),
        ("podman", True, ["--user={own}", "--userns=keep-id"]),
    ],
)
def test_files_belong_to_the_user_however_ids_are_mapped(container_engines, name, rootless, flags):
    if rootless:
        (container_engines / "rootless").touch()
    with open_sandbox(name) as (_, isolation):
        (container_engines / "rootless").unlink(missing_ok=True)
    own = f"{os.getuid()}:{os.getgid()}"
    assert isolation.level == "full"
    assert [word for word in read_last_run_call(container_engines) if word.startswith("--user")] == [
        flag.format(own=own) for flag in flags
    ]


def test_podman_takes_over_where_docker_does_not_answer(container_engines):
    (container_engines / "docker.down").touch()
    try:
        with pytest.raises(SandboxError, match="Is it running"):
            open_sandbox("docker").__enter__()
        with open_sandbox(ANY_CONTAINER) as (sandbox, _):
            assert sandbox.name == "podman"
    finally:
        (container_engines / "docker.down").unlink()


def test_a_path_with_commas_and_quotes_stays_one_path(docker, tmp_path):
    own = tmp_path / 'папка, "a",readonly'
    own.mkdir()
    docker.run(Job(["touch", "made"], own, write=[own]))
    assert (own / "made").exists()


def test_job_cannot_kill_or_impersonate_supervisor(docker, tmp_path):
    script = """echo '{"error": "forged"}' > /proc/1/fd/1; kill -INT 1; kill -KILL 1; sleep 0.1; exit 5"""
    assert docker.run(Job(["sh", "-c", script], tmp_path)).exit_code == 5


def test_a_job_sees_neither_the_tasks_nor_its_secrets_on_a_command_line(docker, container_engines, tmp_path):
    job = Job(
        ["sh", "-c", "find /tmp -name bench"], tmp_path, env={"KEY": "hush"}, limits=Limits(60, 9, 1 << 30)
    )
    assert docker.run(job).stdout == b""
    line = read_last_run_call(container_engines)
    assert "hush" not in str(line)
    assert {"--pull=never", f"--memory={(1 << 30) + (256 << 20)}"} <= set(line)


@pytest.mark.skipif(not Path("/usr/bin/python3").exists(), reason="needs the system's own Python")
def test_the_supervisor_runs_on_the_older_python_of_an_image(docker, container_engines, tmp_path):
    image = container_engines / "images/system-python"
    (image / "usr/local/bin").mkdir(parents=True)
    (image / "shown.json").write_text("[]")
    job = Job(["sh", "-c", "echo ok"], tmp_path, limits=Limits(60, processes=5), trace=True, image=image.name)
    assert docker.run(job).stdout == b"ok\n"


def test_missing_image_reports_engine_error(docker, tmp_path):
    with pytest.raises(SandboxError, match="No such image: absent"):
        docker.run(Job(["true"], tmp_path, image="absent"))


def test_no_other_sandbox_ignores_an_image(tmp_path):
    with open_sandbox("none") as (sandbox, _), pytest.raises(SandboxError, match="needs docker or podman"):
        sandbox.run(Job(["true"], tmp_path, image="any"))


def test_unconfined_sandbox_is_labelled_and_refused_for_agents():
    with open_sandbox("none") as (_, isolation):
        assert (isolation.sandbox, isolation.level) == ("none", "none")
    with pytest.raises(InputError, match="an agent is never run in it"):
        open_sandbox("none", trace=True).__enter__()


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_other_systems_have_only_none_and_only_by_name(monkeypatch, tmp_path, platform):
    from assay.sandbox.portable import PortableSandbox

    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(SandboxError, match="isolation needs Linux"):
        open_sandbox().__enter__()
    with open_sandbox("none") as (sandbox, _):
        assert isinstance(sandbox, PortableSandbox)
