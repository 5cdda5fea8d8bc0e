import functools
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from assay.cli import main

pytest_plugins = ["browsing", "loopback"]

# Sandboxes, and so the skills suite, need Linux.
collect_ignore = [] if sys.platform == "linux" else ["sandbox", "skills"]
RECURSION_LIMIT = sys.getrecursionlimit()
# A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

# pyproject.toml's `filterwarnings` covers this process; this covers the commands and workers that it starts.
os.environ["PYTHONWARNINGS"] = r"error::DeprecationWarning:/assay(\.|$)/"

# Seeded and without deadlines, so that a busy machine cannot change a result.
settings.register_profile(
    "assay", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("assay")


@pytest.fixture(autouse=True)
def usual_recursion_limit():
    """Running BSL raises the limit, which later tests must not inherit."""
    sys.setrecursionlimit(RECURSION_LIMIT)


@pytest.fixture(scope="session")
def shared():
    """Third-party reference data, kept beside the checkout because it is not ours to ship."""
    directory = Path(__file__).resolve().parents[2] / "shared"
    if not (directory / "prism").is_dir():
        pytest.skip("../shared is absent")
    return directory


@pytest.fixture
def assay(tmp_path):
    """Runs the real command in `tmp_path`, and returns the finished process with its text output."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "assay", *map(str, arguments)]
        options = {"cwd": tmp_path, "timeout": 600} | options
        return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)

    return run


@pytest.fixture
def cli(capsys):
    """The command line, in this process."""

    def run_cli(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=exit_info.value.code, out=out, err=err)

    return run_cli


@pytest.fixture(scope="session")
def need_sandbox():
    """Skips the test where a sandbox does not work, or fails it if ASSAY_TEST_SANDBOXES names that one."""
    from assay.sandbox import SandboxError, open_sandbox

    @functools.cache
    def find_sandbox_error(name):
        try:
            with open_sandbox(name):
                return None
        except SandboxError as error:
            return str(error)

    def require_sandbox(name=None):
        if cause := find_sandbox_error(name):
            (pytest.fail if name in os.environ.get("ASSAY_TEST_SANDBOXES", "").split() else pytest.skip)(
                cause
            )
        return name

    return require_sandbox


@pytest.fixture(scope="session", autouse=True)
def _no_real_container_engine(tmp_path_factory):
    """No test reaches this machine's daemon, unless ASSAY_TEST_SANDBOXES names its program."""
    directory = tmp_path_factory.mktemp("refusals")
    for name in {"docker", "podman"} - set(os.environ.get("ASSAY_TEST_SANDBOXES", "").split()):
        (directory / name).write_text("#!/bin/sh\necho 'ASSAY_TEST_SANDBOXES does not name it' >&2; exit 1\n")
        (directory / name).chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(directory), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def _use_temporary_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASSAY_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def container_engines(tmp_path_factory, need_sandbox):
    """Puts stand-ins for `docker` and `podman` first on the PATH, and gives the directory of their state."""
    need_sandbox("bubblewrap")
    home, script = tmp_path_factory.mktemp("engines"), Path(__file__).parent / "stand_ins/container_engine.py"
    for name in ("docker", "podman"):
        line = shlex.join([sys.executable, "-IS", str(script), str(home), name])
        (home / name).write_text(f'#!/bin/sh\nexec {line} "$@"\n')
        (home / name).chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(home), prepend=os.pathsep)
        yield home
