"""An on-disk cache of 1C infobases. Each is built once per machine and copied for every answer."""

import json
import os
import shutil
import time
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO, Final

from assay.bench.engines.onec.dump import build_module_files
from assay.bench.engines.onec.installation import Installation
from assay.bench.engines.onec.modules import build_modules
from assay.bench.engines.onec.workspace import SetupError, open_workspace
from assay.bench.engines.protocol import Conditions
from assay.core import system
from assay.core.hashing import compute_fingerprint

DIRECTORY_VARIABLE: Final = "ASSAY_1C_BASES"

_LOCK_POLL_SECONDS: Final = 0.2
# How long a worker waits for another process that is building the same infobase.
_LOCK_TIMEOUT_SECONDS: Final = 3_600


def get_or_build_infobase(
    installation: Installation,
    conditions: Conditions,
    metadata: Mapping[str, str],
    fixture_code: str,
    logs: dict[str, str],
) -> Path:
    """Return the cached infobase file, building it first if needed. Raise SetupError on failure.

    `fixture_code` is the BSL that populates it. Answers run only in copies of this file.
    """
    directory = Path(os.environ.get(DIRECTORY_VARIABLE) or "~/.cache/assay/1c-bases").expanduser()
    infobase_file = (
        directory / f"{compute_fingerprint(installation.version, json.dumps(metadata), fixture_code)}.1CD"
    )
    if infobase_file.exists():
        return infobase_file
    directory.mkdir(parents=True, exist_ok=True)
    with infobase_file.with_suffix(".lock").open("wb") as lock:
        _acquire_lock(lock)
        if not infobase_file.exists():
            _build_infobase(installation, conditions, metadata, fixture_code, logs, infobase_file)
    return infobase_file


def _acquire_lock(lock: BinaryIO) -> None:
    deadline = time.monotonic() + _LOCK_TIMEOUT_SECONDS
    while not system.try_lock(lock):
        if time.monotonic() >= deadline:
            raise SetupError(
                f"timed out after {_LOCK_TIMEOUT_SECONDS} s waiting for the lock {lock.name};"
                " stop the process that holds it, then use --resume"
            )
        time.sleep(_LOCK_POLL_SECONDS)


def _build_infobase(
    installation: Installation,
    conditions: Conditions,
    metadata: Mapping[str, str],
    fixture_code: str,
    logs: dict[str, str],
    infobase_file: Path,
) -> None:
    modules = build_modules(conditions.now, "СоздатьФикстуры();", fixture_code=fixture_code)
    with open_workspace(installation, conditions, logs) as workspace:
        workspace.create_infobase()
        workspace.load_configuration({**metadata, **build_module_files(modules)})
        # This also runs if `fixture_code` is empty, because the first session creates the predefined items.
        run = workspace.run_session(modules.key)
        if "result" not in run.report:
            cause = run.report["error"]["message"] if run.report else "it passed a limit"
            raise SetupError(f"1C did not load the task's data: {cause}")
        partial = infobase_file.with_suffix(".partial")
        shutil.copyfile(workspace.infobase_file, partial)
        partial.replace(infobase_file)
    logs.clear()
