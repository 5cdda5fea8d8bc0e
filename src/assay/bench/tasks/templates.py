"""Task templates: one minimal task per category that passes `assay bench check` unchanged."""

import re
from pathlib import Path

from assay.bench.tasks.bank import parse_task, read_task_id
from assay.bench.tasks.schema import ID_PATTERN
from assay.bench.tasks.task import BASELINE_FILE, CANONICAL_FILE, TASK_FILE, Category, Task
from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.files import read_text, write_atomically

_TEMPLATE_DIRECTORY = Path(__file__).with_name("template_files")
_ID_PLACEHOLDER = "NEW-TASK"


def _render_template(category: Category, task_id: str = _ID_PLACEHOLDER) -> dict[str, str]:
    paths = sorted((_TEMPLATE_DIRECTORY / category.lower()).iterdir())
    return {path.name: read_text(path).replace(_ID_PLACEHOLDER, task_id) for path in paths}


def load_template_task(category: Category) -> Task:
    return parse_task(_TEMPLATE_DIRECTORY / category.lower(), _render_template(category))


def create_task(task_id: str, category: str, bank: Path, slug: str | None = None) -> Path:
    """Create `<bank>/category_<x>/<id>[_<slug>]/` from the template, and return that directory."""
    name = f"{task_id}_{slug}" if slug else task_id
    if not (re.fullmatch(ID_PATTERN, task_id) and re.fullmatch(ID_PATTERN, name)):
        raise InputError(
            f"{name!r} is not a valid task name; use letters, digits, dots, hyphens and underscores"
        )
    directory = bank / f"category_{category.lower()}" / name
    if directory.exists():
        raise InputError("the directory already exists", directory)
    for task_file in bank.glob(f"category_*/*/{TASK_FILE}"):
        if read_task_id(task_file.parent).casefold() == task_id.casefold():
            raise InputError(f"this task already has the id {task_id!r}", task_file)
    for file_name, text in _render_template(Category(category.upper()), task_id).items():
        write_atomically(directory / file_name, text.encode())
    return directory


def build_example_bank() -> dict[str, bytes]:
    """Return the files of the example bank, keyed by relative path.

    The bank has one task per category and an experiment whose answers are their reference solutions.
    """
    files: dict[str, str] = {}
    results = []
    for task_id, category in ("MY1", Category.A), ("MY2", Category.B):
        task_files = _render_template(category, task_id)
        files |= {
            f"tasks/category_{category.lower()}/{task_id}/{name}": text for name, text in task_files.items()
        }
        results += [
            {
                "task_id": task_id,
                "model_name": label,
                "runs": [{"run_index": 0, "response": task_files[name]}],
            }
            for label, name in (("sample: fast", CANONICAL_FILE), ("sample: slow", BASELINE_FILE))
        ]
    experiment = {"experiment_name": "example", "task_results": results}
    files["experiment.json"] = exact_json.dumps(experiment, indent=2) + "\n"
    return {name: text.encode() for name, text in files.items()}
