"""An infobase in a temporary directory, and the 1C commands that run on it, each in its own container."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

from assay.bench.engines.onec import techlog
from assay.bench.engines.onec.installation import PROGRAM, Installation
from assay.bench.engines.protocol import CANDIDATE_MODULE, Conditions, Ending, Problem
from assay.bench.engines.sandboxing import (
    MAX_LOG_LENGTH,
    format_process_log,
    get_sandbox,
    make_limit_ending,
    make_stack_overflow_ending,
)
from assay.bsl import ONEC
from assay.bsl.classification import classify_error
from assay.core.limits import MEGABYTE
from assay.sandbox import Job, JobResult, Limits, SandboxError

INFOBASE_FILE: Final = "1Cv8.1CD"

# The allowance for 1C itself, in addition to the answer's limits.
_PLATFORM_CPU_SECONDS: Final = 60
_PLATFORM_MEMORY_MB: Final = 2_048
# Setup steps have no step budget, so only `Conditions.cpu_seconds` limits them.
_SETUP_STEPS: Final = 1 << 62
# A modal dialog uses no CPU time, so a wall-time limit is needed too.
_WALL_PER_CPU_SECOND: Final = 5
_MAX_PROCESSES: Final = 64
_MAX_FILE_BYTES: Final = 256 * MEGABYTE
_FLAGS: Final = ("/DisableStartupDialogs", "/DisableStartupMessages", "/L", "ru", "/VL", "ru_RU")
_EXIT_CODE_COMPILE_ERRORS: Final = 101
_COMPILE_ERROR: Final = re.compile(r"^\{([^{}()\n]+)\((\d+)(?:, ?(\d+))?\)\}: *(.*?)\r?$", re.MULTILINE)
# Marks the error position in the source line that 1C echoes after each message.
_ERROR_POSITION_MARKER: Final = "<<?>>"
_STACK_OVERFLOW: Final = "Переполнение стека"


class SetupError(Exception):
    """A failure of 1C or its environment, which is never attributed to the answer."""


@dataclass(frozen=True, slots=True)
class SessionResult:
    # The report of harness.bsl and server.bsl. It is empty if `ending` is set.
    report: dict[str, Any]
    accesses: techlog.AccessCounts
    ending: Ending


def parse_compile_errors(output: str) -> list[tuple[str, Problem]]:
    """Return (module, problem) for each error in the output of `/CheckModules`."""
    errors = []
    for match in _COMPILE_ERROR.finditer(output):
        if _ERROR_POSITION_MARKER not in match[0]:
            module, line, column, message = match.groups("0")
            kind = str(classify_error(message, ONEC))
            errors.append((module, Problem(kind=kind, message=message, line=int(line), column=int(column))))
    return errors


def is_candidate_module(module: str) -> bool:
    return CANDIDATE_MODULE in module.split(".")


@dataclass(frozen=True, slots=True)
class Workspace:
    """Every method raises SetupError if its 1C command fails."""

    installation: Installation
    conditions: Conditions
    directory: Path
    # Maps each step to its raw output.
    logs: dict[str, str] = field(default_factory=dict)

    @property
    def infobase_file(self) -> Path:
        return self.directory / "base" / INFOBASE_FILE

    def create_infobase(self) -> None:
        self._run_setup_step(
            "CREATEINFOBASE", ["CREATEINFOBASE", f"File={self.infobase_file.parent};Locale=ru_RU"]
        )
        if not self.infobase_file.is_file():
            raise SetupError("CREATEINFOBASE made no infobase")

    def load_configuration(self, files: Mapping[str, str]) -> None:
        dump = self.directory / "dump"
        for name, text in files.items():
            (dump / name).parent.mkdir(parents=True, exist_ok=True)
            (dump / name).write_text(text, encoding="utf-8-sig", errors="replace", newline="\r\n")
        # The dump directory must be writable, because 1C may create ConfigDumpInfo.xml in it.
        self._run_setup_step(
            "/LoadConfigFromFiles",
            self._build_designer_arguments("/LoadConfigFromFiles", str(dump), "/UpdateDBCfg"),
        )
        shutil.rmtree(dump)

    def check_modules(self) -> list[Problem]:
        """Return the compile errors in the candidate's module."""
        result, output = self._run_setup_step(
            "/CheckModules",
            self._build_designer_arguments("/CheckModules", "-Server"),
            _EXIT_CODE_COMPILE_ERRORS,
        )
        errors = parse_compile_errors(output)
        candidate_errors = [problem for module, problem in errors if is_candidate_module(module)]
        if not candidate_errors and errors:
            module, first = errors[0]
            raise SetupError(f"1C does not compile {module}: {first['message']}")
        if not candidate_errors and result.exit_code:
            raise SetupError(f"/CheckModules found errors and named none: {_get_first_line(output)}")
        return candidate_errors

    def run_session(self, key: str, steps: int = _SETUP_STEPS) -> SessionResult:
        """Run the tests module with a CPU time limit derived from `steps`. `key` is `Modules.key`."""
        nonce, log_directory = secrets.token_hex(16), self.directory / "techlog"
        log_directory.mkdir()
        (self.directory / "order.txt").write_text(f"{nonce}\n{key}\n", encoding="utf-8-sig")
        (self.directory / "logcfg.xml").write_text(techlog.render_log_config(log_directory), encoding="utf-8")
        infobase_directory, directory = str(self.infobase_file.parent), str(self.directory)
        job = self._create_job(
            ["ENTERPRISE", "/F", infobase_directory, "/RunModeManagedApplication", "/C", directory], steps
        )
        result, output = self._execute_job("ENTERPRISE", job)
        started = self._read_authenticated("started.txt", nonce)
        report = self._read_authenticated("report.txt", nonce)
        failure = self._read_authenticated("failure.txt", nonce)
        if failure:
            self.logs["ENTERPRISE"] += f"\nfailure:\n{failure[:MAX_LOG_LENGTH]}"
        if started is None:
            raise SetupError(f"1C did not get as far as the tests: {_describe_failure(result, output)}")
        if result.stopped:
            return SessionResult({}, techlog.AccessCounts(), make_limit_ending(job, result.stopped))
        if report is None:
            if _STACK_OVERFLOW in self.logs["ENTERPRISE"]:
                return SessionResult({}, techlog.AccessCounts(), make_stack_overflow_ending())
            raise SetupError(f"1C ended without a report: {_describe_failure(result, failure or output)}")
        try:
            parsed_report = json.loads(report)
        except ValueError:
            raise SetupError("the report of 1C is cut short") from None
        accesses = techlog.count_accesses(
            map(_read_output_file, sorted(log_directory.glob("*/*.log"))), parsed_report["tables"]
        )
        if accesses is None:
            raise SetupError("the technological log does not cover the run")
        return SessionResult(parsed_report, accesses, {})

    def run_session_on_copy(self, key: str, steps: int, label: str) -> SessionResult:
        """Like `run_session`, on a copy of the infobase. `label` is appended to the names of its logs."""
        logs: dict[str, str] = {}
        try:
            with open_workspace(self.installation, self.conditions, logs, self.infobase_file) as copy:
                return copy.run_session(key, steps)
        finally:
            self.logs.update({f"{step}, {label}": log for step, log in logs.items()})

    def _read_authenticated(self, file_name: str, nonce: str) -> str | None:
        """Return the text that follows `nonce` in the file, or None if the file does not start with it."""
        text = _read_output_file(self.directory / file_name)
        return text.removeprefix(nonce) if text.startswith(nonce) else None

    def _build_designer_arguments(self, *command: str) -> list[str]:
        return ["DESIGNER", "/F", str(self.infobase_file.parent), *command]

    def _run_setup_step(
        self, step: str, arguments: Sequence[str], accepted_exit_code: int = 0
    ) -> tuple[JobResult, str]:
        result, output = self._execute_job(step, self._create_job(arguments, _SETUP_STEPS))
        if result.stopped or result.exit_code not in (0, accepted_exit_code):
            raise SetupError(f"{step} failed: {_describe_failure(result, output)}")
        return result, output

    def _create_job(self, arguments: Sequence[str], steps: int) -> Job:
        conditions = self.conditions
        cpu_seconds = _PLATFORM_CPU_SECONDS + min(
            steps / conditions.real_steps_per_second, conditions.cpu_seconds
        )
        memory = (_PLATFORM_MEMORY_MB + conditions.memory_mb) * MEGABYTE
        return Job(
            [PROGRAM, *arguments, *_FLAGS, "/Out", str(self.directory / "out.txt")],
            cwd=self.directory,
            write=[self.directory],
            env={"HOME": str(self.directory / "home"), "LANG": "ru_RU.UTF-8", "TZ": "UTC"},
            limits=Limits(cpu_seconds * _WALL_PER_CPU_SECOND, cpu_seconds, memory, _MAX_PROCESSES),
            image=self.installation.image,
        )

    def _execute_job(self, step: str, job: Job) -> tuple[JobResult, str]:
        output_file = self.directory / "out.txt"
        output_file.unlink(missing_ok=True)
        try:
            result = get_sandbox(self.installation.sandbox).run(job)
        except SandboxError as error:
            raise SetupError(str(error)) from None
        output = _read_output_file(output_file).replace(str(self.directory), "")
        log = f"{format_process_log(result)}\n/Out:\n{output[:MAX_LOG_LENGTH]}"
        self.logs[step] = log.replace(str(self.directory), "")
        return result, output


@contextmanager
def open_workspace(
    installation: Installation,
    conditions: Conditions,
    logs: dict[str, str],
    infobase_file: Path | None = None,
) -> Iterator[Workspace]:
    """Yield a temporary workspace, with a copy of `infobase_file` if that is not None."""
    with TemporaryDirectory(prefix="assay-") as name:
        workspace = Workspace(installation, conditions, Path(name).resolve(), logs)
        for directory in (workspace.infobase_file.parent, workspace.directory / "home"):
            directory.mkdir()
        if infobase_file is not None:
            shutil.copyfile(infobase_file, workspace.infobase_file)
        yield workspace


def _read_output_file(path: Path) -> str:
    # The container can write to this directory, so symlinks are not followed.
    if path.resolve() != path or not path.is_file():
        return ""
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise SetupError(f"1C wrote more than {_MAX_FILE_BYTES // MEGABYTE} MB to {path.name}")
    return path.read_text("utf-8-sig", errors="replace")


def _get_first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:300]


def _describe_failure(result: JobResult, output: str) -> str:
    if result.stopped:
        return f"it passed its limit of {result.stopped}"
    return (
        _get_first_line(output or result.stderr.decode(errors="replace")) or f"exit code {result.exit_code}"
    )
