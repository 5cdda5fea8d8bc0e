"""Compares the response bodies of two runs, case by case."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import takewhile, zip_longest
from typing import Any

from assay.accept.judge.reruns import select_comparable_body
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.field_paths import ABSENT, FieldPath, FieldSelector, format_path
from assay.accept.schema.json_values import format_preview, iter_differences, normalize_text
from assay.accept.schema.report import MAX_DETAILS
from assay.accept.schema.samples import parse_sample
from assay.core.secrets import remove_digests
from assay.report.text import format_count
from assay.runs import Cause, Change, Diff, Run
from assay.runs.store import SAMPLES_FILE

_MAX_PATHS_PER_CASE = 5
_MAX_SUMMARIZED_PATHS = 20
_CONTEXT_LENGTH = 20
_WHOLE_BODY = "the whole body"


def index_first_successes(run: Run, cases: CaseTable) -> dict[str, int]:
    """Return the file offset of the first successful sample of each case, in table order."""
    statuses = {cells[cases.id_column]: cases.get_expected_statuses(cells) for _, cells in cases.table}
    offsets, offset = dict[str, int](), 0
    with (run.path / SAMPLES_FILE).open("rb") as lines:
        for line, sample in zip(lines, run.iter_samples(), strict=False):
            if sample["status"] in statuses.get(sample["id"], ()):
                offsets.setdefault(sample["id"], offset)
            offset += len(line)
    return {case_id: offsets[case_id] for case_id in statuses if case_id in offsets}


def diff_bodies(
    runs: tuple[Run, Run],
    offset_pairs: dict[str, tuple[int, int]],
    ignore_fields: Collection[str],
    cause: Cause,
) -> Diff:
    """Return a change for each field that differs between a case's two samples, and a summary by field."""
    ignored_fields = FieldSelector(map(normalize_text, ignore_fields))
    old_bodies, new_bodies = (
        _iter_bodies(run, [pair[side] for pair in offset_pairs.values()], ignored_fields)
        for side, run in enumerate(runs)
    )
    changes: list[Change] = []
    case_counts: Counter[str] = Counter()
    difference_count = changed_case_count = 0
    for case_id, old_body, new_body in zip(offset_pairs, old_bodies, new_bodies, strict=True):
        if not (differences := list(_iter_item_differences(old_body, new_body))):
            continue
        difference_count += len(differences)
        changed_case_count += 1
        patterns = (format_path(path, any_index=True) or _WHOLE_BODY for path, _, _ in differences)
        case_counts.update(list(dict.fromkeys(patterns)))
        for path, old, new in differences[:_MAX_PATHS_PER_CASE] if changed_case_count <= MAX_DETAILS else ():
            record = f"case {case_id}: {format_path(path) or _WHOLE_BODY}"
            changes.append(Change(record, *_format_pair(old, new), (cause,)))
    compared = format_count(len(offset_pairs), "compared case")
    notes = [
        f"{pattern} differs in {count} of {compared}."
        for pattern, count in case_counts.most_common(_MAX_SUMMARIZED_PATHS)
    ]
    if len(changes) < difference_count:
        notes.append(f"Only {len(changes)} of {difference_count} differences in the bodies are listed.")
    return Diff(changes, notes)


def _iter_bodies(run: Run, offsets: list[int], ignored_fields: FieldSelector) -> Iterator[Any]:
    with (run.path / SAMPLES_FILE).open("rb") as file:
        for offset in offsets:
            file.seek(offset)
            sample, fields = parse_sample(remove_digests(file.readline().decode()).encode())
            yield select_comparable_body(sample, fields, ignored_fields)


def _iter_item_differences(
    old: Any, new: Any, prefix: FieldPath = ()
) -> Iterator[tuple[FieldPath, Any, Any]]:
    """Like `iter_differences`, but lists of different lengths are also compared item by item."""
    for path, old_value, new_value in iter_differences(old, new, prefix):
        if type(old_value) is list and type(new_value) is list:
            for index, items in enumerate(zip_longest(old_value, new_value, fillvalue=ABSENT)):
                yield from _iter_item_differences(*items, (*path, index))
        else:
            yield path, old_value, new_value


def _format_pair(old: Any, new: Any) -> tuple[str, str]:
    """Return previews of two values, which for long texts start shortly before the first difference."""
    if type(old) is str and type(new) is str:
        start = sum(takewhile(bool, map(str.__eq__, old, new, strict=False))) - _CONTEXT_LENGTH
        if start > _CONTEXT_LENGTH:
            old, new = f"…{old[start:]}", f"…{new[start:]}"
    return format_preview(old), format_preview(new)
