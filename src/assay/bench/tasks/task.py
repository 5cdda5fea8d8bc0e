"""The task model. Worker processes import this module, so it must have no heavy imports."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Final

from assay.bench.tasks.project import Project

TASK_FILE, TESTS_FILE, PERF_FILE = "task.yaml", "tests.yaml", "perf.yaml"
CANONICAL_FILE, BASELINE_FILE = "canonical.bsl", "perf_baseline.bsl"
SCRIPT_FILE, CONFIG_FILE, FIXTURES_FILE = "tests.bsl", "config_spec.yaml", "fixtures.yaml"
# The hash of a task's project. A run stores it in place of the project.
PROJECT_LOCK_FILE = "project.lock"

# Keys that mark the BSL types which JSON lacks, in tests.yaml and in the evidence.
DATE_MARKER: Final = "__date__"
TABLE_MARKER: Final = "__table__"
MAP_MARKER: Final = "__map__"
OTHER_MARKER: Final = "__other__"


class Category(StrEnum):
    A = "A"
    B = "B"


@dataclass(frozen=True, slots=True)
class Case:
    """One hidden test of category A."""

    args: Sequence[Any]
    expected: Any
    name: str = ""
    # If set, the call must execute ВызватьИсключение with a message that contains this text.
    raises: str | None = None
    # If True, the call must not modify its arguments.
    keeps_args: bool = False


@dataclass(frozen=True, slots=True)
class PerfSpec:
    """The contents of perf.yaml. Only category A uses `gen`; only category B uses `grow` and `count`."""

    p_opt: float
    sizes: Sequence[int]
    call: str
    gen: str = ""
    grow: Mapping[str, Any] | None = None
    count: str = "sdbl"


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    name: str
    category: Category
    difficulty: str
    prompt: str
    signature: str | None
    entry_point_patterns: Sequence[str]
    tags: Mapping[str, Sequence[str]]
    expected_objects: Sequence[str]
    cases: Sequence[Case]
    perf: PerfSpec | None
    # For error messages only. A worker may run on another machine, so it reads `files` instead.
    directory: Path
    files: Mapping[str, str]
    # A hash of everything that can affect a score. It excludes the prompt and the reference solutions.
    fingerprint: str
    # The configuration of a category B task that has no config_spec.yaml.
    project: Project | None = None
    # The module of `project` that the answer goes into, or None for a new common module.
    module: str | None = None
    # The method of `module` that the answer replaces.
    entry_point: str | None = None

    def select_entry_point(self, method_names: Sequence[str]) -> str | None:
        """Return the first method that matches a pattern, in pattern order, or else the first method."""
        for pattern in self.entry_point_patterns:
            for name in method_names:
                if re.fullmatch(pattern, name, re.IGNORECASE):
                    return name
        return method_names[0] if method_names else None
