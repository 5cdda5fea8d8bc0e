"""Drift: the records that changed between two sets of scores, and the inputs that explain each change."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from assay.bench.analysis.audit.contradictions import Check, Contradiction, have_conflicting_scores
from assay.bench.analysis.sources import prism
from assay.bench.analysis.sources.schema import ScoreGroup, ScoreReport, iter_records
from assay.bench.scoring.report_schema import format_record_name, format_scores
from assay.bench.scoring.verdict import get_test_outcome
from assay.runs.diff import Diff, Record, diff_records, find_changed_inputs


def compute_drift(old: ScoreReport, new: ScoreReport) -> tuple[Diff, list[Contradiction]]:
    """Return the changes, and a contradiction for each changed score that no changed input explains."""
    prism_count = [old["engine"], new["engine"]].count(prism.ENGINE)
    old_records, new_records = (
        {record.id: record for record in iter_diff_records(report, against_prism=prism_count == 1)}
        for report in _drop_identical_tasks(old, new)
    )
    changes = diff_records(old_records.values(), new_records.values())
    unexplained_ids = [
        change.record
        for change in changes
        if change.before
        and change.after
        and not find_changed_inputs(old_records[change.record], new_records[change.record])
    ]
    # PRISM does not record its tasks' hashes or its engine's version, so either may have changed.
    contradictions = [] if prism_count else list(_find_conflicts(old, new, unexplained_ids))
    return Diff(changes, list(_describe_input_changes(old, new))), contradictions


def _drop_identical_tasks(old: ScoreReport, new: ScoreReport) -> list[ScoreReport]:
    """Return both reports without the tasks whose records are identical, which is usually most of them."""
    old_groups, new_groups = _index_groups(old), _index_groups(new)
    identical_ids = {task_id for task_id, groups in old_groups.items() if groups == new_groups.get(task_id)}
    return [
        report | {"tasks": [group for group in report["tasks"] if group["task_id"] not in identical_ids]}
        for report in (old, new)
    ]


def _index_groups(report: ScoreReport) -> dict[str, list[ScoreGroup]]:
    groups_by_task = defaultdict(list)
    for group in report["tasks"]:
        groups_by_task[group["task_id"]].append(group)
    return groups_by_task


def iter_diff_records(report: ScoreReport, *, against_prism: bool = False) -> Iterator[Record]:
    """Yield the records of `report` in the form that `diff_records` compares.

    `against_prism` omits what cannot be compared between Assay and PRISM, which records only the stage of a
    failure and uses another hash function for responses.
    """
    rules = report["rules_hash"], report["edition"]
    for key, record in iter_records(report):
        task, outcome = report["bank"][key[0]], record["outcome"]
        label = outcome["stage"] if against_prism else outcome["code"]
        yield Record(
            id=format_record_name(*key),
            outcome=get_test_outcome(outcome["stage"]),
            summary=_format_summary(label, **record["scores"]),
            case_id=key[0],
            subject=None if against_prism else record["response_hash"],
            case=task["hash"],
            rules=rules,
            engine=(record["engine"] or report["engine"], report["engine_versions"].get(task["category"])),
        )


# A large report has tens of thousands of records, but few distinct summaries.
@lru_cache(maxsize=1024)
def _format_summary(label: str, **scores: float | None) -> str:
    return f"{format_scores(scores)} ({label})"


def _find_conflicts(old: ScoreReport, new: ScoreReport, record_ids: list[str]) -> Iterator[Contradiction]:
    if not record_ids:
        return
    old_records, new_records = (
        {format_record_name(*key): record for key, record in iter_records(report)} for report in (old, new)
    )
    for record_id in record_ids:
        old_record, new_record = old_records[record_id], new_records[record_id]
        if have_conflicting_scores(old_record, new_record):
            old_scores, new_scores = format_scores(old_record["scores"]), format_scores(new_record["scores"])
            message = f"{new_scores}; with the same code, task, rules and engine it had {old_scores}"
            yield Contradiction(Check.SAME_CODE_DIFFERS, record_id, message)


def _describe_input_changes(old: ScoreReport, new: ScoreReport) -> Iterator[str]:
    for label, report in ("old", old), ("new", new):
        if not report.get("complete", True):
            yield f"The {label} run is incomplete."
    if old["rules_hash"] != new["rules_hash"]:
        yield "The rules differ."
    if old["edition"] != new["edition"]:
        yield f"The edition was {old['edition']}, and is {new['edition']}."
    if old["engine"] != new["engine"]:
        yield f"The engine was {old['engine']}, and is {new['engine']}."
    else:
        for category, version in new["engine_versions"].items():
            if old["engine_versions"].get(category, version) != version:
                yield f"The engine's version differs in category {category}."
    old_hashes = {task_id: task["hash"] for task_id, task in old["bank"].items()}
    edited_ids = [
        task_id
        for task_id, task in new["bank"].items()
        if task["hash"] and old_hashes.get(task_id) not in (None, task["hash"])
    ]
    if edited_ids:
        yield f"These tasks differ: {', '.join(edited_ids)}."
