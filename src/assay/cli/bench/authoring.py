"""`assay bench tasks` and `new-task`."""

from pathlib import Path
from typing import Annotated

import typer

from assay.bench.tasks import templates
from assay.bench.tasks.bank import load_bank
from assay.bench.tasks.task import Category, Task
from assay.cli.bench.options import Bank, CategoryOption
from assay.cli.options import Json, Tasks
from assay.core.system import format_command_line
from assay.report.terminal import print_json, print_table, print_text
from assay.report.text import format_count

_DEFAULT_USER_BANK = Path("tasks")


def _serialize_task(task: Task) -> dict[str, object]:
    return {
        "id": task.id,
        "name": task.name,
        "category": task.category,
        "difficulty": task.difficulty,
        "tags": task.tags,
        "signature": task.signature,
        "prompt": task.prompt,
        "folder": task.directory,
        "perf": task.perf is not None,
    }


def tasks_command(
    bank: Bank = None, task_ids: Tasks = None, category: CategoryOption = None, as_json: Json = False
) -> None:
    """List the tasks of a bank. With --json, the output includes prompts and directories.

    Example: assay bench tasks --category A
    """
    selected = load_bank(bank, task_ids, category).values()
    if as_json:
        print_json([_serialize_task(task) for task in selected])
        return
    rows = [
        (
            *(task.id, task.category, task.difficulty, task.name, "yes" if task.perf else "no"),
            ", ".join(tag for tags in task.tags.values() for tag in tags),
        )
        for task in selected
    ]
    print_table(("Id", "Category", "Difficulty", "Name", "Has O", "Tags"), rows)
    print_text(f"{format_count(len(rows), 'task')}.")


def new_task_command(
    task_id: Annotated[str, typer.Argument(metavar="ID", help="The new task's id.")],
    category: Annotated[
        Category, typer.Option("--category", case_sensitive=False, help="A: algorithm. B: platform.")
    ] = Category.A,
    bank: Annotated[
        Path, typer.Option("--bank", metavar="DIR", help="The bank to add it to.")
    ] = _DEFAULT_USER_BANK,
    slug: Annotated[
        str | None, typer.Option("--slug", help="A suffix for the directory name, after the id.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Create a minimal task from a template. It passes `check` and is ready to edit.

    Example: assay bench new-task MY1 --category B --bank my-tasks
    """
    directory = templates.create_task(task_id, category, bank, slug)
    if as_json:
        print_json({"folder": directory})
        return
    print_text(f"Wrote {directory}")
    print_text(
        f"Edit it, then run: assay bench check --bank {format_command_line(bank)} --tasks {task_id} --mutate"
    )
