"""Runs driver.bsl and a generated program in one OneScript process, and parses its reports."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Final

from assay.bench.engines.onescript.installation import Installation
from assay.bench.engines.protocol import Conditions, Ending, Problem
from assay.bench.engines.sandboxing import (
    format_process_log,
    get_sandbox,
    make_limit_ending,
    make_stack_overflow_ending,
)
from assay.core.limits import MEGABYTE
from assay.sandbox import Job, JobResult, Limits

_DRIVER_PATH: Final = Path(__file__).with_name("driver.bsl")
_CODESTAT_FILE: Final = "codestat.json"
_STARTUP_CPU_SECONDS: Final = 3
# The wall-time limit is reached only if the program sleeps or the machine is oversubscribed by this factor.
_WALL_PER_CPU_SECOND: Final = 30
_MAX_PROCESSES: Final = 4
_MAX_OUTPUT_BYTES: Final = 64 * MEGABYTE
_ENVIRONMENT: Final = frozendict(
    {
        "TZ": "UTC",
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_TieredPGO": "0",
        "DOTNET_gcConcurrent": "0",
    }
)


@dataclass(frozen=True, slots=True)
class DriverResult:
    # Each report is a list of its kind and three fields.
    reports: list[list[Any]]
    # How the process ended. It explains any report that is missing.
    ending: Ending
    log: str
    # Maps a module's file name to the execution count of each line.
    line_counts: dict[str, dict[int, int]]


@dataclass(frozen=True, slots=True)
class Driver:
    installation: Installation
    sandbox: str | None
    conditions: Conditions

    def run(
        self,
        program: str,
        modules: Mapping[str, str],
        input_data: Any,
        steps: int,
        *,
        count_lines: bool = False,
    ) -> DriverResult:
        """Run `program` with a CPU time limit derived from `steps`. It reads `input_data` from `Задание`."""
        conditions, nonce = self.conditions, secrets.token_hex(16)
        cpu_seconds = min(
            _STARTUP_CPU_SECONDS + steps / conditions.real_steps_per_second, conditions.cpu_seconds
        )
        limits = Limits(
            cpu_seconds * _WALL_PER_CPU_SECOND,
            cpu_seconds,
            conditions.memory_mb * MEGABYTE,
            _MAX_PROCESSES,
            _MAX_OUTPUT_BYTES,
        )
        with TemporaryDirectory(prefix="assay-") as directory:
            root = Path(directory).resolve()
            module_directory, output_directory = root / "modules", root / "out"
            module_directory.mkdir()
            output_directory.mkdir()
            for file, text in {**modules, "driver.os": _DRIVER_PATH.read_text("utf-8") + program}.items():
                (module_directory / file).write_text(text, encoding="utf-8-sig", errors="replace", newline="")
            flags = [f"-codestat={output_directory / _CODESTAT_FILE}"] if count_lines else []
            job = Job(
                [str(self.installation.program), *flags, "driver.os"],
                cwd=module_directory,
                read=[module_directory, *self.installation.readable_paths],
                write=[output_directory] if count_lines else [],
                env=self.installation.environment | _ENVIRONMENT,
                stdin=f"{nonce}\n{json.dumps(input_data)}\n".encode(),
                limits=limits,
            )
            result = get_sandbox(self.sandbox).run(job)
            line_counts = _read_line_counts(output_directory / _CODESTAT_FILE)
        # The last element is either empty or a line that was truncated by a limit.
        lines = result.stdout.decode(errors="replace").split("\n")[:-1]
        reports = [json.loads(line.removeprefix(nonce)) for line in lines if line.startswith(nonce)]
        log = format_process_log(result).replace(nonce, "").replace(directory, "")
        return DriverResult(reports, _classify_exit(job, result), log, line_counts)


def _classify_exit(job: Job, result: JobResult) -> Ending:
    if result.stopped:
        return make_limit_ending(job, result.stopped)
    if b"Stack overflow" in result.stderr:
        return make_stack_overflow_ending()
    message = f"the program ended OneScript, with exit code {result.exit_code}"
    return {"error": Problem(kind="other", message=message, line=0)}


def _read_line_counts(path: Path) -> dict[str, dict[int, int]]:
    # The candidate can write to this directory, so symlinks are not followed.
    if path.is_symlink() or not path.is_file():
        return {}
    try:
        return {
            Path(module).name: {
                int(line): int(entry["count"])
                for name, lines in methods.items()
                if name != "#path"
                for line, entry in lines.items()
            }
            for module, methods in json.loads(path.read_bytes()).items()
        }
    except ValueError, KeyError, TypeError, AttributeError:
        return {}
