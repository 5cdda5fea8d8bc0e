"""Locate and read the host files that a suite makes visible or withholds."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from assay.core import limits
from assay.core.files import read_bytes
from assay.core.loading import Document
from assay.core.strict_yaml import KeyPath
from assay.runs.store import MANIFEST_FILE, SAMPLES_FILE
from assay.skills.plan import Plan, is_within

AGENTS_FILE = "AGENTS.md"
_EXCLUDED_NAME = re.compile(r"\.git|\.venv|__pycache__|\.env(?!\.(?:example|sample|template)$)(?:\..+)?")


@dataclass(frozen=True)
class SourceLocator:
    """Maps paths in the workspace to their sources on the host."""

    root: Path
    skill_directory: Path

    def locate_source(self, path: str) -> Path:
        skill_prefix = f"skills/{self.skill_directory.name}"
        if is_within(path, [skill_prefix]):
            return self.skill_directory / path.removeprefix(skill_prefix).lstrip("/")
        if path == AGENTS_FILE:
            candidates = (directory / path for directory in (self.root, *self.root.parents))
            return next(filter(Path.is_file, candidates), self.root / path)
        return self.root / path


def read_files(
    plan: Plan, document: Document, requested: Mapping[str, KeyPath], locator: SourceLocator
) -> dict[str, bytes]:
    """Read the requested, the withheld and the verifiers' files, keyed by path in the workspace.

    A withheld file is included only under its withheld path, even if a symlink or a profile also leads to it.
    """
    withheld = [*plan.private_directories, *plan.suite.withheld]
    withheld_files = {
        file.resolve() for entry in withheld for file in _iter_files(locator.locate_source(entry))
    }
    evals_directory = locator.locate_source(plan.evals_directory).resolve()
    files: dict[str, bytes] = {}
    total_size = 0
    verifier_paths = [path for verifier in plan.verifiers for path in verifier.files]
    for entry in (*requested, *plan.suite.withheld, *verifier_paths):
        start, location = locator.locate_source(entry), requested.get(entry, ("withheld",))
        if entry in requested and not start.exists():
            raise document.make_error(f"path does not exist: {start}", *location)
        if entry in requested and (
            is_within(entry, [*withheld, plan.evals_directory]) or start.resolve() in withheld_files
        ):
            raise document.make_error(f"{entry} is withheld from agents, so it cannot be visible", *location)
        # The input files of evals.json are in evals/ too, and are visible only if requested explicitly.
        is_eval_input = start.resolve().is_relative_to(evals_directory)
        for file in _iter_files(start):
            name, resolved = Path(entry, file.relative_to(start)).as_posix(), file.resolve()
            is_hidden = resolved in withheld_files or (
                resolved.is_relative_to(evals_directory) and not is_eval_input
            )
            is_alias = is_hidden and not is_within(name, [*withheld, plan.evals_directory])
            if name in files or is_alias or file.samefile(document.path):
                continue
            files[name] = read_bytes(file)
            total_size += len(files[name])
            if total_size > limits.SKILL_BYTES or len(files) > limits.SKILL_FILES:
                limit = f"{limits.SKILL_FILES:,} files or {limits.SKILL_BYTES // limits.MEGABYTE} MB"
                raise document.make_error(f"the suite's files exceed the limit of {limit}", *location)
    return files


def _filter_names(names: list[str]) -> list[str]:
    return sorted(name for name in names if not _EXCLUDED_NAME.fullmatch(name))


def _iter_files(start: Path) -> Iterator[Path]:
    """Yield the files at or under `start`, skipping excluded names and run directories."""
    if start.is_file():
        yield start
    for directory, subdirectories, names in os.walk(start, followlinks=True):
        if {MANIFEST_FILE, SAMPLES_FILE} <= set(names):
            subdirectories.clear()
            continue
        subdirectories[:] = _filter_names(subdirectories)
        yield from (path for name in _filter_names(names) if (path := Path(directory, name)).is_file())
