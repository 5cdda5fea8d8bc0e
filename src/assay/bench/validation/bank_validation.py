"""Validation of a bank as a whole: loading its tasks, and thresholds on test strength and perf.yaml files."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path

from assay.bench.scoring.rules import Rules
from assay.bench.tasks.bank import (
    DEFAULT_BANK,
    TAGS_FILE,
    add_to_index,
    filter_by_category,
    find_task_directories,
    load_task,
)
from assay.bench.tasks.task import Task
from assay.bench.validation.findings import Finding, Level
from assay.bench.validation.mutation.strength import Strength
from assay.core.errors import InputError, select_names

BANK_SUBJECT = "bank"


def load_valid_tasks(
    bank: Path, requested_ids: Sequence[str] | None, category: str | None
) -> tuple[list[Task], list[Finding]]:
    """Return the selected tasks that load, and a finding for each task that does not."""
    index: dict[str, Path] = {}
    findings: list[Finding] = []
    for directory in find_task_directories(bank):
        try:
            add_to_index(index, directory)
        except InputError as error:
            findings.append(Finding.from_error(error, directory.name))
    # A requested id that is not in `index` may belong to an unreadable task, so it is not rejected.
    if findings and requested_ids:
        selected_ids = [task_id for task_id in index if task_id in requested_ids]
    else:
        selected_ids = select_names("task", requested_ids, index, bank)
    tasks = []
    for task_id in selected_ids:
        try:
            tasks.append(load_task(index[task_id]))
        except InputError as error:
            findings.append(Finding.from_error(error, task_id))
    if not findings:
        return filter_by_category(tasks, category, bank), []
    return [task for task in tasks if category is None or task.category == category.upper()], findings


def find_tags_file(bank: Path) -> Path:
    """Return the bank's tags.yaml, or else the bundled one. `bank` may be a category or task directory."""
    resolved = bank.resolve()
    roots = [
        bank,
        *(path.parent for path in (resolved, resolved.parent) if path.name.startswith("category_")),
    ]
    return next(root / TAGS_FILE for root in (*roots, DEFAULT_BANK) if (root / TAGS_FILE).is_file())


def validate_kill_rates(
    strengths: Iterable[Strength], tasks: Iterable[Task], rules: Rules
) -> Iterator[Finding]:
    """Report each task whose tests kill too few of its mutants."""
    min_rate = rules.protocol.gate.least_killed_in_task
    directories = {task.id: task.directory for task in tasks}
    for strength in strengths:
        if cause := _describe_low_kill_rate(strength.killed, strength.mutant_count, min_rate):
            yield Finding(Level.ADVICE, strength.task_id, cause, directories[strength.task_id])


def validate_bank_totals(
    tasks: Sequence[Task], strengths: Sequence[Strength], rules: Rules, bank: Path
) -> Iterator[Finding]:
    """Report if too few tasks have a perf.yaml, or if the bank's tests kill too few mutants overall."""
    gate = rules.protocol.gate
    perf_count, min_share = sum(task.perf is not None for task in tasks), gate.least_share_with_perf
    if perf_count < min_share * len(tasks):
        cause = f"{perf_count} of {len(tasks)} tasks have a perf.yaml, and {min_share:.0%} should"
        yield Finding(Level.ADVICE, BANK_SUBJECT, cause, bank)
    killed_count = sum(strength.killed for strength in strengths)
    mutant_count = sum(strength.mutant_count for strength in strengths)
    if cause := _describe_low_kill_rate(killed_count, mutant_count, gate.least_killed_in_bank):
        yield Finding(Level.ADVICE, BANK_SUBJECT, cause, bank)


def _describe_low_kill_rate(killed_count: int, mutant_count: int, min_rate: Decimal) -> str:
    """Return an empty string if the kill rate is at least `min_rate`."""
    if killed_count >= min_rate * mutant_count:
        return ""
    return f"the tests kill {killed_count} of {mutant_count} mutants, and should kill {min_rate:.0%}"
