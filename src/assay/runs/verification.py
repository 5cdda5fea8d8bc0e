"""Checking a stored run against its hashes, and its report against its evidence."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.hashing import compute_file_digest
from assay.runs.store import INPUTS_DIRECTORY, REPORT_FILE, Run
from assay.runs.suite import Suite

_MAX_DIFFERENCES = 50
_MAX_VALUE_LENGTH = 120
_ABSENT = sentinel("_ABSENT")


def verify_run(run: Run, suite: Suite[Any, Any, Any]) -> list[str]:
    """Return each file that is missing or changed, and each value that the evidence does not give."""
    problems = _check_hashes(run)
    if not run.is_sealed:
        return problems
    try:
        stored = run.read_report(exact=True)
        recomputed = exact_json.loads(exact_json.dumps(suite.judge(run)))
    except (InputError, LookupError, TypeError, ValueError, AttributeError) as error:
        # Edited evidence can have any shape.
        cause = str(error) if isinstance(error, InputError) else repr(error)
        return [*problems, f"the report cannot be recomputed: {cause}"]
    return [*problems, *islice(_iter_differences(stored, recomputed, ""), _MAX_DIFFERENCES)]


def open_intact_run(path: Path | str, suite_name: str) -> Run:
    """Open a run whose evidence is to be reused. Raise InputError if a file does not match its hash."""
    run = Run.open(Path(path), suite_name)
    if problems := _check_hashes(run):
        raise InputError(f"the run does not verify: {problems[0]}", run.path)
    return run


def _check_hashes(run: Run) -> list[str]:
    if not run.is_sealed:
        return ["the run was interrupted before its evidence was sealed, so it has no report"]
    manifest = run.manifest
    inputs = {f"{INPUTS_DIRECTORY}/{name}": digest for name, digest in manifest.inputs.items()}
    problems = []
    for name, expected_digest in (inputs | manifest.evidence | manifest.outputs).items():
        if not (run.path / name).is_file():
            problems.append(f"{name} is missing")
        elif compute_file_digest(run.path / name) != expected_digest:
            problems.append(f"{name} does not match its hash in the manifest")
    return problems


def _iter_differences(stored: Any, recomputed: Any, key_path: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(recomputed, dict):
        for key in recomputed | stored:
            yield from _iter_differences(
                stored.get(key, _ABSENT), recomputed.get(key, _ABSENT), f"{key_path}.{key}"
            )
    elif isinstance(stored, list) and isinstance(recomputed, list):
        if len(stored) != len(recomputed):
            yield _describe_difference(key_path, f"has {len(stored)} items", str(len(recomputed)))
            return
        for index, pair in enumerate(zip(stored, recomputed, strict=True)):
            yield from _iter_differences(*pair, f"{key_path}[{index}]")
    elif stored != recomputed or isinstance(stored, bool) != isinstance(recomputed, bool):
        yield _describe_difference(key_path, f"is {_format_value(stored)}", _format_value(recomputed))


def _describe_difference(key_path: str, stored: str, recomputed: str) -> str:
    return f"{REPORT_FILE}: {key_path.removeprefix('.')} {stored}, but the evidence gives {recomputed}"


def _format_value(value: object) -> str:
    return "nothing" if value is _ABSENT else exact_json.dumps(value)[:_MAX_VALUE_LENGTH]
