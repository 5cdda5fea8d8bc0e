"""Records, and the explanation of how two runs' records differ."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from assay.core.outcome import Outcome


class Cause(StrEnum):
    SUBJECT = "subject"
    CASE = "case"
    RULES = "rules"
    ENGINE = "engine"


@dataclass(frozen=True, slots=True)
class Record:
    """One verdict of a run, in the terms that all suites share.

    `subject`, `case`, `rules` and `engine` identify the inputs of the verdict, and `behavior` what the
    subject was observed to do. They are only compared for equality, and None means unknown.
    """

    id: str
    outcome: Outcome
    # The verdict as one line of text. The record has changed if this differs.
    summary: str
    # Set where several records share a case, such as the answers of several models to one task.
    case_id: str | None = None
    subject: object = None
    case: object = None
    rules: object = None
    engine: object = None
    behavior: object = None


@dataclass(frozen=True, slots=True)
class Change:
    """One record that differs. `before` or `after` is None where only one run has it."""

    record: str
    before: str | None
    after: str | None
    causes: tuple[Cause, ...]


@dataclass(frozen=True, slots=True)
class Diff:
    changes: Sequence[Change]
    # Statements about the runs as a whole, such as a paired difference with its interval.
    notes: Sequence[str] = ()


def diff_records(
    old_records: Iterable[Record], new_records: Iterable[Record], *, absence_cause: Cause = Cause.CASE
) -> list[Change]:
    """Return a change for each record whose summary differs, or that only one side has.

    The latter is attributed to `absence_cause`, or to the subject if both sides have the record's case.
    """
    old, new = ({record.id: record for record in records} for records in (old_records, new_records))
    old_cases, new_cases = ({record.case_id for record in side.values()} for side in (old, new))
    common_cases = (old_cases & new_cases) - {None}
    changes = []
    for record_id, record in (old | new).items():
        before, after = old.get(record_id), new.get(record_id)
        if before is None or after is None:
            cause = Cause.SUBJECT if record.case_id in common_cases else absence_cause
            old_summary, new_summary = (record.summary, None) if after is None else (None, record.summary)
            changes.append(Change(record_id, old_summary, new_summary, (cause,)))
        elif before.summary != after.summary:
            # With equal inputs and equal behavior, only Assay itself can have changed the verdict.
            causes = find_changed_inputs(before, after) or (Cause.ENGINE,)
            changes.append(Change(record_id, before.summary, after.summary, causes))
    return changes


def find_changed_inputs(before: Record, after: Record) -> tuple[Cause, ...]:
    """Return the inputs that are known to differ between two versions of a record."""
    case_differs = _is_different(before.case, after.case)
    # A different response to a different question says nothing about the subject.
    behavior_differs = not case_differs and _is_different(before.behavior, after.behavior)
    differences = {
        Cause.SUBJECT: behavior_differs or _is_different(before.subject, after.subject),
        Cause.CASE: case_differs,
        Cause.RULES: _is_different(before.rules, after.rules),
        Cause.ENGINE: _is_different(before.engine, after.engine),
    }
    return tuple(cause for cause, differs in differences.items() if differs)


def _is_different(before: object, after: object) -> bool:
    return before is not None and after is not None and before != after
