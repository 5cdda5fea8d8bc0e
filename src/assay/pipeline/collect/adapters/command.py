"""Calls a pipeline in a subprocess, with one JSON line per request on stdin and per response on stdout."""

import os
import queue
import re
import shutil
import subprocess
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

from assay.core import exact_json, limits
from assay.core.errors import InputError
from assay.core.outcome import Blame, NotMeasured
from assay.core.processes import ChildProcess
from assay.core.secrets import read_secret
from assay.pipeline.schema.contract import PipelineError, Request, Response, UnavailableError, parse_response

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH", re.IGNORECASE)
_PASSWORD_IN_URL = re.compile(r"://[^/\s]*:[^/\s]*@")
_MAX_STDERR_LINES, _MAX_STDERR_LINE_BYTES = 30, 2000
_GRACE_SECONDS = 2
_MIN_STARTUP_TIMEOUT_SECONDS = 300


def _build_environment(pass_env: Sequence[str]) -> dict[str, str]:
    """Return the environment of the pipeline, which has only the secrets that `pass_env` names."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not (_SECRET_NAME.search(name) or _PASSWORD_IN_URL.search(value))
    }
    for name in pass_env:
        if (value := read_secret(name)) is None:
            raise InputError(f"{name} is not set; put it in the environment or in .env")
        variables[name] = value
    return variables | {"PYTHONUTF8": "1", "PYTHONUNBUFFERED": "1"}


class _ProcessExitedError(PipelineError):
    def __init__(self, status: int, stderr: str) -> None:
        last_line = f": {stderr.splitlines()[-1]}" if stderr else ""
        super().__init__(f"the pipeline ended with status {status}{last_line}\n{stderr}".strip())
        self.status = status


class _PipelineProcess:
    """A running pipeline. Threads perform its I/O, because Windows cannot wait on a pipe with a timeout."""

    def __init__(self, arguments: Sequence[str], environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self._child = ChildProcess(arguments, stdin=pipe, stdout=pipe, stderr=pipe, env=environment)
        self._requests: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stderr_tail: deque[bytes] = deque(maxlen=_MAX_STDERR_LINES)
        self._stderr_thread = threading.Thread(target=self._read_stderr, daemon=True)
        self._stderr_thread.start()
        threading.Thread(target=self._relay_requests, daemon=True).start()
        self.has_responded = False

    def _read_stderr(self) -> None:
        assert self._child.stderr
        with self._child.stderr as stream:
            while line := stream.readline(_MAX_STDERR_LINE_BYTES):
                self._stderr_tail.append(line)

    def _relay_requests(self) -> None:
        assert self._child.stdin and self._child.stdout
        with suppress(OSError), self._child.stdout as replies, self._child.stdin as requests:
            while (request := self._requests.get()) is not None:
                with suppress(OSError):
                    requests.write(request)
                    requests.flush()
                self._replies.put(replies.readline(limits.PIPELINE_RESPONSE_BYTES + 1))

    def send_request(self, request: bytes, timeout: float) -> bytes:
        self._requests.put(request)
        try:
            line = self._replies.get(timeout=timeout)
        except queue.Empty:
            raise PipelineError(f"no response in {timeout:g} s; is each one a flushed line?") from None
        if len(line) > limits.PIPELINE_RESPONSE_BYTES:
            limit = limits.PIPELINE_RESPONSE_BYTES // limits.MEGABYTE
            raise PipelineError(f"the response is larger than the limit of {limit} MB")
        if not line:
            status = self.terminate_group(_GRACE_SECONDS)
            raise _ProcessExitedError(
                status, b"".join(list(self._stderr_tail)).decode(errors="replace").strip()
            )
        return line

    def terminate_group(self, grace_seconds: float = 0) -> int:
        """Close stdin, kill the process and its descendants after `grace_seconds`, and return its status."""
        self._requests.put(None)
        status = self._child.kill_group(grace_seconds)
        self._stderr_thread.join(_GRACE_SECONDS)
        return status


class CommandAdapter:
    """Uses one process per concurrent request. A process is reused, unless its request failed."""

    def __init__(
        self, arguments: Sequence[str], timeout: float, pass_env: Sequence[str], *, signals_ready: bool
    ) -> None:
        """If `signals_ready`, a process writes an empty line once it has loaded the pipeline."""
        if (program := shutil.which(arguments[0])) is None:
            raise InputError(f"the pipeline's program {arguments[0]!r} was not found, or is not executable")
        self._arguments = [program, *arguments[1:]]
        self._environment = _build_environment(pass_env)
        self._timeout = timeout
        self._signals_ready = signals_ready
        self._idle_processes: deque[_PipelineProcess] = deque()
        self._busy_processes: set[_PipelineProcess] = set()
        self._reserved_processes: dict[int, _PipelineProcess] = {}
        self._is_closed = False
        try:
            self._idle_processes.append(self._start_process())
        except (PipelineError, OSError) as error:
            raise InputError(f"cannot start the pipeline: {error}") from None

    def prepare_call(self) -> None:
        """Reserve a started process for the current thread, unless it has one."""
        if threading.get_ident() in self._reserved_processes:
            return
        try:
            process = self._idle_processes.pop()
        except IndexError:
            process = self._start_process()
        self._busy_processes.add(process)
        self._reserved_processes[threading.get_ident()] = process

    def __call__(self, request: Request) -> Response:
        self.prepare_call()
        process = self._reserved_processes.pop(threading.get_ident())
        try:
            line = process.send_request(
                exact_json.encode_text(exact_json.dumps(request)) + b"\n", self._timeout
            )
            response = parse_response(line)
        except PipelineError as error:
            # The process is out of sync: its next line could be mistaken for the next request's response.
            process.terminate_group()
            self._busy_processes.discard(process)
            if self._is_closed:
                raise UnavailableError(NotMeasured("the run was stopped", Blame.HARNESS)) from None
            # A program may respond once and exit with status 0. A crash is not retried, which would hide it.
            if isinstance(error, _ProcessExitedError) and process.has_responded and error.status == 0:
                return self(request)
            raise
        process.has_responded = True
        self._idle_processes.append(process)
        self._busy_processes.discard(process)
        return response

    def close(self) -> None:
        self._is_closed = True
        for process in list(self._busy_processes):
            process.terminate_group()
        while self._idle_processes:
            self._idle_processes.pop().terminate_group(_GRACE_SECONDS)

    def _start_process(self) -> _PipelineProcess:
        process = _PipelineProcess(self._arguments, self._environment)
        if self._signals_ready:
            try:
                process.send_request(b"", max(self._timeout, _MIN_STARTUP_TIMEOUT_SECONDS))
            except BaseException:
                process.terminate_group()
                raise
        return process
