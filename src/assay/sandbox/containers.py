"""Docker and Podman. Each job gets a container, whose first process is the supervisor."""

import os
import pickle
import secrets
import select
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from assay.sandbox.container_command import build_empty_image, build_run_arguments
from assay.sandbox.deadline import call_after
from assay.sandbox.protocol import Job, JobResult, SandboxError
from assay.sandbox.supervisor.container_init import parse_reply
from assay.sandbox.supervisor.relay import Relay

# For the container engine's own work: a query, or starting and removing a container.
_ENGINE_TIMEOUT_SECONDS = 120
# Only these are mounted, since the whole package includes the tasks' hidden tests. The packages above them
# become namespace packages, so their `__init__.py` is not run.
_SUPERVISOR_SOURCES = (
    "sandbox/supervisor/*.py",
    "sandbox/protocol.py",
    "sandbox/filesystem.py",
    "core/limits.py",
)

_Client = subprocess.Popen[bytes]


class ContainerSandbox:
    def __init__(self, name: str) -> None:
        self.name = name
        if (program := shutil.which(name)) is None:
            raise SandboxError(f"{name} is not on the PATH")
        self._program = program
        self._identity = self._get_identity_flags()
        self._empty_image, archive = build_empty_image()
        try:
            self._run_engine_command("image", "inspect", self._empty_image)
        except SandboxError:
            self._run_engine_command("import", "-", self._empty_image, stdin=archive)
        self._directory = TemporaryDirectory(prefix="assay-")
        self._supervisor_directory = Path(self._directory.name).resolve() / "supervisor"
        package = Path(__file__).parents[1]
        for source in (path for pattern in _SUPERVISOR_SOURCES for path in package.glob(pattern)):
            copy = self._supervisor_directory / "assay" / source.relative_to(package)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
        self._changed = threading.Condition()
        self._running: set[_Client] = set()
        self._closed = False

    def _get_identity_flags(self) -> list[str]:
        """Return flags under which the job's files belong to the user, however the engine maps ids."""
        user_flag = f"--user={os.getuid()}:{os.getgid()}"
        if self.name == "podman":
            rootless = (
                self._run_engine_command("info", "--format={{.Host.Security.Rootless}}").strip() == "true"
            )
            return [user_flag, "--userns=keep-id"] if rootless else [user_flag]
        rootless = "name=rootless" in self._run_engine_command("info", "--format={{json .SecurityOptions}}")
        return ["--user=0:0" if rootless else user_flag]

    def _run_engine_command(self, *arguments: str, stdin: bytes = b"") -> str:
        try:
            completed = subprocess.run(
                [self._program, *arguments], input=stdin, capture_output=True, timeout=_ENGINE_TIMEOUT_SECONDS
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SandboxError(f"`{self.name} {arguments[0]}` failed: {error}") from None
        if completed.returncode:
            raise SandboxError(f"`{self.name} {arguments[0]}` failed: {_decode_tail(completed.stderr)}")
        return _decode_tail(completed.stdout)

    def list_gaps(self) -> Sequence[str]:
        return []

    def run(self, job: Job) -> JobResult:
        name = f"assay-{secrets.token_hex(8)}"
        channel = self._supervisor_directory.with_name(name)
        if job.image is None and (program := Path(job.command[0])) in job.read:
            # Mounting dereferences a symlink, and a program finds its files relative to its real path.
            job = replace(job, command=[str(_resolve_program(program, job)), *job.command[1:]])
        with ExitStack() as exit_stack:
            listener = exit_stack.enter_context(_listen_on(channel)) if job.ports else None
            arguments = build_run_arguments(
                job, job.image or self._empty_image, self._supervisor_directory, channel
            )
            stderr_file = exit_stack.enter_context(TemporaryFile())
            client = exit_stack.enter_context(self._start_client(name, arguments, stderr_file.fileno()))
            assert client.stdin and client.stdout
            timeout = job.limits.wall_seconds and job.limits.wall_seconds + _ENGINE_TIMEOUT_SECONDS
            timed_out = exit_stack.enter_context(
                call_after(timeout, partial(self._remove_container, name, client))
            )
            # stdin stays open: end-of-file tells the supervisor that Assay has exited.
            with suppress(OSError, ValueError):
                client.stdin.write(pickle.dumps(job))
                client.stdin.flush()
            if (
                listener
                and listener.fileno() in select.select([listener.fileno(), client.stdout.fileno()], [], [])[0]
            ):
                relay = Relay(job.ports)
                relay.start(listener.accept()[0])
                exit_stack.callback(relay.stop)
            if (result := parse_reply(client.stdout.read())) is not None:
                return result
            if timed_out.is_set():
                raise SandboxError(f"the {self.name} container did not reply within {timeout:g} s")
            with call_after(_ENGINE_TIMEOUT_SECONDS, client.kill):
                code = client.wait()
            stderr_file.seek(0)
            cause = _decode_tail(stderr_file.read()) or f"exit code {code}"
        if self._closed:
            raise SandboxError("the sandbox was stopped from outside")
        raise SandboxError(f"cannot start {job.command[0]} in {self.name}: {cause}")

    @contextmanager
    def _start_client(self, name: str, arguments: Sequence[str], stderr: int) -> Iterator[_Client]:
        with self._changed:
            if self._closed:
                raise SandboxError("the sandbox is closed")
            client = subprocess.Popen(
                [self._program, "run", f"--name={name}", *self._identity, *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
            self._running.add(client)
        try:
            yield client
        finally:
            assert client.stdout
            _close_stdin(client)
            client.stdout.close()
            with suppress(subprocess.TimeoutExpired):
                client.wait(_ENGINE_TIMEOUT_SECONDS)
            if client.returncode != 0:
                self._remove_container(name, client)
            with self._changed:
                self._running.remove(client)
                self._changed.notify_all()

    def _remove_container(self, name: str, client: _Client) -> None:
        with suppress(SandboxError):
            self._run_engine_command("rm", "--force", name)
        client.kill()
        client.wait()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for client in self._running:
                _close_stdin(client)
            self._changed.wait_for(lambda: not self._running, _ENGINE_TIMEOUT_SECONDS)
        self._directory.cleanup()


def _resolve_program(program: Path, job: Job) -> Path:
    is_in_mounted_directory = any(directory in program.parents for directory in (*job.read, *job.write))
    return program if is_in_mounted_directory else program.resolve()


def _close_stdin(client: _Client) -> None:
    assert client.stdin
    with suppress(OSError):
        client.stdin.close()


@contextmanager
def _listen_on(path: Path) -> Iterator[socket.socket]:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(path))
        listener.listen()
        try:
            yield listener
        finally:
            path.unlink()


def _decode_tail(data: bytes) -> str:
    return data.decode(errors="replace").strip()[-2_000:]
