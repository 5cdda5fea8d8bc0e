"""Loading a task bank: a directory with `category_a/<task>/`, `category_b/<task>/` and `tags.yaml`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from assay.bench.tasks.project import Project, compute_project_digest
from assay.bench.tasks.schema import AlgorithmPerfFile, ModulePerfFile, PlatformPerfFile, TaskFile, TestsFile
from assay.bench.tasks.task import (
    BASELINE_FILE,
    CANONICAL_FILE,
    CONFIG_FILE,
    FIXTURES_FILE,
    PERF_FILE,
    PROJECT_LOCK_FILE,
    SCRIPT_FILE,
    TASK_FILE,
    TESTS_FILE,
    Case,
    Category,
    PerfSpec,
    Task,
)
from assay.core import limits
from assay.core.errors import InputError, select_names
from assay.core.files import read_text
from assay.core.hashing import compute_fingerprint
from assay.core.loading import StrictModel, parse_yaml

DEFAULT_BANK = Path(__file__).parent
TAGS_FILE = "tags.yaml"

REQUIRED_FILES = frozendict(
    {
        Category.A: (TASK_FILE, TESTS_FILE),
        Category.B: (TASK_FILE, SCRIPT_FILE, CONFIG_FILE, FIXTURES_FILE),
    }
)
OPTIONAL_FILES = (PERF_FILE, CANONICAL_FILE, BASELINE_FILE)
_ALL_FILES = (
    TASK_FILE,
    TESTS_FILE,
    SCRIPT_FILE,
    CONFIG_FILE,
    FIXTURES_FILE,
    PROJECT_LOCK_FILE,
    *OPTIONAL_FILES,
)


def natural_sort_key(name: str) -> list[str | int]:
    """Return a sort key that orders A2 before A10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", name))]


def find_task_directories(bank: Path | None = None) -> list[Path]:
    """List the task directories in `bank`, which may also be a category or task directory."""
    bank = bank or DEFAULT_BANK
    if not bank.is_dir():
        raise InputError("the task bank is not a directory", bank)
    if (bank / TASK_FILE).is_file():
        return [bank]
    category_directories = [path for path in bank.glob("category_*") if path.is_dir()] or [bank]
    directories = [
        directory
        for parent in category_directories
        for directory in parent.iterdir()
        if any((directory / name).is_file() for name in _ALL_FILES)
    ]
    if not directories:
        raise InputError(f"there are no tasks here; expected category_a/<task>/{TASK_FILE}", bank)
    return sorted(directories, key=lambda directory: natural_sort_key(directory.as_posix()))


def read_task_id(directory: Path) -> str:
    return _parse_task_file(
        directory / TASK_FILE, read_text(directory / TASK_FILE, limits.YAML_FILE_BYTES)
    ).id


def add_to_index(index: dict[str, Path], directory: Path) -> None:
    """Add the task in `directory` to `index` under its id. Raise InputError if that id is taken."""
    task_id = read_task_id(directory)
    if index.setdefault(task_id, directory) != directory:
        raise InputError(f"the id {task_id!r} is already used by {index[task_id]}", directory / TASK_FILE)


def index_bank(bank: Path | None = None) -> dict[str, Path]:
    """Map each task id to its directory."""
    index: dict[str, Path] = {}
    for directory in find_task_directories(bank):
        add_to_index(index, directory)
    return index


def load_bank(
    bank: Path | None = None, tasks: Sequence[str] | None = None, category: str | None = None
) -> dict[str, Task]:
    """Load the selected tasks, keyed by id. `bank` defaults to the bundled bank."""
    index = index_bank(bank)
    loaded = (load_task(index[task_id]) for task_id in select_names("task", tasks, index, bank))
    return {task.id: task for task in filter_by_category(loaded, category, bank)}


def filter_by_category(tasks: Iterable[Task], category: str | None, bank: Path | None) -> list[Task]:
    selected = [task for task in tasks if category is None or task.category == category.upper()]
    if not selected:
        raise InputError(f"none of the selected tasks is of category {category}", bank)
    return selected


def load_task(directory: Path) -> Task:
    file_names = [name for name in _ALL_FILES if name == TASK_FILE or (directory / name).exists()]
    return parse_task(
        directory, {name: read_text(directory / name, limits.YAML_FILE_BYTES) for name in file_names}
    )


@lru_cache(maxsize=1024)
def _parse_task_file(path: Path, text: str) -> TaskFile:
    return parse_yaml(text, path).validate_as(TaskFile)


def _load_project(directory: Path, task_file: TaskFile, files: Mapping[str, str]) -> Project | None:
    if task_file.project is None:
        return None
    document = parse_yaml(files[TASK_FILE], directory / TASK_FILE)
    if CONFIG_FILE in files:
        raise document.make_error(f"a task has either a `project` or {CONFIG_FILE}, not both", "project")
    names = [task_file.project, *task_file.extensions]
    directories = tuple((directory / name.replace("\\", "/")).resolve() for name in names)
    if PROJECT_LOCK_FILE in files:
        if not re.fullmatch("[0-9a-f]{64}", digest := files[PROJECT_LOCK_FILE].strip()):
            raise InputError("expected a SHA-256 hash in hexadecimal", directory / PROJECT_LOCK_FILE)
        return Project(digest, directories)
    for index, path in enumerate(directories):
        if not path.is_dir():
            key_path = ("extensions", index - 1) if index else ("project",)
            raise document.make_error(f"{path} is not a directory", *key_path)
    return Project(compute_project_digest(directories), directories)


def parse_task(directory: Path, files: Mapping[str, str]) -> Task:
    task_file = _parse_task_file(directory / TASK_FILE, files[TASK_FILE])
    required = REQUIRED_FILES[task_file.category]
    if project := _load_project(directory, task_file, files):
        files = {**files, PROJECT_LOCK_FILE: f"{project.digest}\n"}
        required = tuple(PROJECT_LOCK_FILE if name == CONFIG_FILE else name for name in required)
    for name in required:
        if name not in files:
            raise InputError(f"a task of category {task_file.category} needs this file", directory / name)
        if not files[name].strip():
            hint = "; for an empty infobase, write {}" if name == FIXTURES_FILE else ""
            raise InputError(f"the file is empty{hint}", directory / name)
    patterns = list(task_file.entry_point_patterns)
    cases: list[Case] = []
    if task_file.category is Category.A:
        tests = parse_yaml(files[TESTS_FILE], directory / TESTS_FILE).validate_as(TestsFile)
        patterns += tests.entry_point_patterns
        cases = [Case(**dict(test)) for test in tests.tests]
    if not patterns and task_file.entry_point:
        patterns = [re.escape(task_file.entry_point)]
    perf = None
    if PERF_FILE in files:
        schema: type[StrictModel] = (
            AlgorithmPerfFile if task_file.category is Category.A else PlatformPerfFile
        )
        schema = ModulePerfFile if task_file.module else schema
        perf = PerfSpec(**dict(parse_yaml(files[PERF_FILE], directory / PERF_FILE).validate_as(schema)))
    scored_files = {name: files[name].rstrip() for name in required if name not in (TASK_FILE, TESTS_FILE)}
    if task_file.module:
        scored_files["module"] = f"{task_file.module}.{task_file.entry_point}"
    return Task(
        id=task_file.id,
        name=task_file.name,
        category=task_file.category,
        difficulty=task_file.difficulty,
        prompt=task_file.prompt,
        signature=task_file.signature,
        entry_point_patterns=patterns,
        tags=task_file.tags,
        expected_objects=task_file.expected_objects,
        cases=cases,
        perf=perf,
        directory=directory,
        files={name: files[name] for name in (*required, *OPTIONAL_FILES) if name in files},
        fingerprint=compute_fingerprint(task_file.category, patterns, cases, perf, scored_files),
        project=project,
        module=task_file.module,
        entry_point=task_file.entry_point,
    )
