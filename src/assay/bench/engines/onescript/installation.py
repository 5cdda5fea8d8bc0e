"""Locates OneScript, and probes it for its version and the files that it needs."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from assay.core.errors import InputError
from assay.sandbox import list_program_paths

PATH_VARIABLE: Final = "ASSAY_OSCRIPT"
_MAJOR_VERSION: Final = "2"
_PROBE_TIMEOUT_SECONDS: Final = 120
# The launcher may be a script or a symlink, and .NET may be installed anywhere, so the process itself lists
# the files that it has mapped.
_PROBE_SCRIPT: Final = """
Message("version " + New SystemInfo().Version);
Maps = New File("/proc/self/maps");
If Maps.Exists() Then Message(New TextReader(Maps.FullName, "utf-8",,, False).Read()); EndIf;
"""
_MAPPED_FILE: Final = re.compile(r" (/.*/(?:dotnet|oscript|[^/\n]*\.(?:dll|so[.0-9]*)))$", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Installation:
    program: Path
    version: str
    readable_paths: tuple[Path, ...]
    environment: dict[str, str]


@cache
def find_installation(program_path: str | None) -> Installation:
    """Probe OneScript at `program_path`, or else at $ASSAY_OSCRIPT, or else on the PATH."""
    configured_path = program_path or os.environ.get(PATH_VARIABLE)
    resolved_path = shutil.which(configured_path or "oscript")
    if resolved_path is None:
        where = (
            f"{PATH_VARIABLE} names {configured_path}, which is not a program"
            if configured_path
            else "oscript is not on the PATH"
        )
        raise InputError(f"{where}; install OneScript {_MAJOR_VERSION}, or set {PATH_VARIABLE} to its path")
    program = Path(resolved_path).absolute()
    environment = {name: value for name in ("DOTNET_ROOT", "LD_LIBRARY_PATH") if (value := os.getenv(name))}
    with TemporaryDirectory() as directory:
        script = Path(directory, "probe.os")
        script.write_text(_PROBE_SCRIPT, encoding="utf-8-sig")
        try:
            process = subprocess.run(
                [program, script],
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_PROBE_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"OneScript does not start: {error}", program) from None
    version = re.search(r"^version (\S+)", process.stdout, re.MULTILINE)
    if version is None:
        raise InputError(
            f"OneScript does not start: {(process.stderr or process.stdout).strip()[:500]}", program
        )
    if version[1].partition(".")[0] != _MAJOR_VERSION:
        raise InputError(f"this is OneScript {version[1]}, and category A needs {_MAJOR_VERSION}", program)
    library_directories = sorted({Path(file).parent for file in _MAPPED_FILE.findall(process.stdout)})
    return Installation(
        program, version[1], (program, *list_program_paths(program), *library_directories), environment
    )
