"""The lookup broker. The agent calls a stub, and the broker runs the real script in a second sandbox."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from assay.agents.programs import Program, find_program
from assay.agents.records import decode_lossless, encode_lossless, extract_output
from assay.agents.workspace import write_files
from assay.core import limits
from assay.sandbox import ExceededLimit, Job, Sandbox, SandboxError
from assay.skills.collect.fifo_rpc import build_stub, serve_requests
from assay.skills.evidence import AttemptRecorder, LookupRun
from assay.skills.lookup_arguments import find_private_path, parse_arguments
from assay.skills.plan import Plan

_REFUSED_EXIT_CODE = 2
_NOT_RUN_EXIT_CODE = 125
_SHUTDOWN_MARGIN_SECONDS = 120
_MAX_REQUEST_BYTES = 128 * 1024
_RUNNERS = frozendict({".py": "python", ".sh": "bash", ".js": "node", ".mjs": "node", ".cjs": "node"})


class LookupBroker:
    def __init__(self, plan: Plan, sandbox: Sandbox, staging_directory: Path) -> None:
        """Copy the skill to `staging_directory`, so that every lookup reads the files stored in the run."""
        assert plan.script_path and plan.suite.lookup
        self._plan, self._sandbox, self._staging_directory = plan, sandbox, staging_directory
        self._lookup, self._script = plan.suite.lookup, plan.script_path
        write_files(staging_directory, {path: plan.files[path] for path in plan.skill_files})
        self._language = runner = _RUNNERS.get(PurePosixPath(plan.script_path).suffix)
        self._runner = find_program(runner, staging_directory) if runner else Program([], [])

    @contextmanager
    def open_channel(self, directory: Path, recorder: AttemptRecorder) -> Iterator[bytes]:
        """Serve one attempt's lookups through `directory`, and yield the stub that replaces the script."""
        shutdown_timeout = self._plan.suite.limits.command_wall_seconds + _SHUTDOWN_MARGIN_SECONDS
        with serve_requests(directory, partial(self._handle_request, recorder), shutdown_timeout):
            yield build_stub(self._language, directory)

    def _handle_request(self, recorder: AttemptRecorder, arguments: BinaryIO) -> tuple[int, bytes, bytes]:
        request = arguments.read(_MAX_REQUEST_BYTES + 1)
        if len(recorder.attempt.lookups) >= limits.LOOKUPS_PER_ATTEMPT:
            run = self._refuse_lookup([], f"the limit of {limits.LOOKUPS_PER_ATTEMPT} lookups is reached")
        elif len(request) > _MAX_REQUEST_BYTES:
            run = self._refuse_lookup([], f"the arguments are longer than {_MAX_REQUEST_BYTES} bytes")
        else:
            run = self._run_lookup([decode_lossless(word) for word in request.split(b"\0")[:-1]])
        if len(recorder.attempt.lookups) <= limits.LOOKUPS_PER_ATTEMPT:
            # The recorder stores a write error, and raises it again when the answer is added.
            with suppress(OSError):
                recorder.add(run)
        exit_code = _NOT_RUN_EXIT_CODE if run.exit_code is None else run.exit_code
        return exit_code, encode_lossless(run.stdout), encode_lossless(run.stderr)

    def _refuse_lookup(self, arguments: list[str], cause: str) -> LookupRun:
        command, stderr = [self._script, *arguments], f"lookup refused: {cause}\n"
        return LookupRun(
            command=command, arguments=arguments, stderr=stderr, exit_code=_REFUSED_EXIT_CODE, refused=cause
        )

    def _run_lookup(self, arguments: list[str]) -> LookupRun:
        if argument := find_private_path(self._plan, arguments):
            return self._refuse_lookup(arguments, f"{argument!r} names a private file")
        try:
            parse_arguments(self._lookup, arguments)
        except ValueError as error:
            return self._refuse_lookup(arguments, str(error))
        command = [*self._runner.command, f"./{self._script}", *arguments]
        readable_paths = [self._staging_directory, *self._runner.readable_paths]
        job = Job(
            command, self._staging_directory, readable_paths, limits=self._plan.suite.limits.command_limits
        )
        try:
            result = self._sandbox.run(job)
        except SandboxError as error:
            return LookupRun(command=command, arguments=arguments, problem=str(error))
        problem = "the lookup exceeded its wall-clock limit" if result.stopped is ExceededLimit.WALL else None
        return LookupRun(command=command, arguments=arguments, problem=problem, **extract_output(result))
