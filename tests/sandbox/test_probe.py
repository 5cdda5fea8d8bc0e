import subprocess
import sys

import psutil
import pytest

from assay.core.errors import InputError
from assay.sandbox import Job, JobResult, Limits, SandboxError, kernel, open_sandbox
from assay.sandbox.probe import probe_isolation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sandboxes need Linux")


class Unconfined:
    name = "unconfined"

    def run(self, job):
        completed = subprocess.run(job.command, cwd=job.cwd, capture_output=True, check=False)
        return JobResult(completed.returncode, completed.stdout, completed.stderr, None, 0, 0)


def test_a_sandbox_that_does_not_confine_is_refused():
    with pytest.raises(
        SandboxError, match=r"list a directory outside.*reach the network.*read a file outside"
    ):
        probe_isolation(Unconfined())


@pytest.mark.parametrize("program", [None, "#!/bin/sh\necho 'bwrap: not allowed' >&2; exit 1"])
def test_landlock_takes_over_where_bubblewrap_is_missing_or_not_allowed(tmp_path, monkeypatch, program):
    if program:
        (tmp_path / "bwrap").write_text(program)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxError, match="not allowed" if program else "not on the PATH"):
        open_sandbox("bubblewrap").__enter__()
    try:
        with open_sandbox(trace=True) as (_, isolation):
            assert (isolation.sandbox, isolation.level) == ("landlock", "partial")
    except SandboxError as error:
        if "the kernel refuses Landlock" not in str(error):
            raise
        pytest.skip(str(error))


def test_an_unknown_name_is_bad_input():
    with pytest.raises(InputError, match="did you mean 'landlock'"):
        open_sandbox("landlok").__enter__()


def test_a_supervisor_that_does_not_reply_times_out(need_sandbox, monkeypatch, tmp_path):
    name, earlier_children = need_sandbox("bubblewrap"), set(psutil.Process().children())
    with open_sandbox(name) as (sandbox, _):
        monkeypatch.setattr(kernel, "_REPLY_TIMEOUT_SECONDS", 0.25)
        (supervisor,) = set(psutil.Process().children()) - earlier_children
        supervisor.suspend()
        with pytest.raises(SandboxError, match=r"the supervisor did not reply within 0\.5 s"):
            sandbox.run(Job(["true"], tmp_path, limits=Limits(wall_seconds=0.25)))
    assert not supervisor.is_running()
