"""Compares two acceptance runs by criterion, by case and by field."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from assay.accept.body_diff import diff_bodies, index_first_successes
from assay.accept.render.formatting import build_criterion_rows, format_metric
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import ERROR_RATE, MISMATCHES, RERUN_DIFFS, Criteria
from assay.accept.schema.report import AcceptReport, get_all_rounds, read_report
from assay.accept.schema.stored_inputs import load_stored_inputs
from assay.core.outcome import Outcome
from assay.runs import Cause, Diff, Record, Run, diff_records
from assay.runs.store import SAMPLES_FILE

# The keys of the criteria file that define how the metrics are measured.
_CONDITIONS = tuple(key for key in Criteria.model_fields if key not in ("name", "criteria"))
# The conditions that affect only one metric. The others affect all.
_METRIC_BY_CONDITION = frozendict(
    ignore_fields=RERUN_DIFFS, decimal_mark=MISMATCHES, expected_headers=MISMATCHES
)
_METRIC_BY_PROBLEM = frozendict({"error": ERROR_RATE, "mismatch": MISMATCHES, "rerun diff": RERUN_DIFFS})
_REQUEST_KEYS = ("request", "requests", "setup", "redact_fields")
_NOT_FINISHED = "not finished"


@dataclass(frozen=True, slots=True)
class _JudgedRun:
    run: Run
    report: AcceptReport
    criteria: Criteria
    cases: CaseTable
    # Both are keyed by case id. A case without problems is absent from `problems`.
    row_hashes: dict[str, int]
    problems: dict[str, list[str]]

    def select_conditions(self, metrics: Collection[str]) -> list[object]:
        """Return the values of the conditions that affect any of `metrics`."""
        return [
            getattr(self.criteria, key)
            for key in _CONDITIONS
            if any(_METRIC_BY_CONDITION.get(key, metric) == metric for metric in metrics)
        ]

    def build_record(
        self, record_id: str, outcome: Outcome, summary: str, case: object, rules: object
    ) -> Record:
        manifest = self.run.manifest
        return Record(
            record_id,
            outcome,
            summary,
            case=case,
            rules=rules,
            engine=manifest.assay_version,
            behavior=manifest.evidence[SAMPLES_FILE],
        )


def list_criterion_records(run: Run, report: AcceptReport) -> list[Record]:
    return _list_criterion_records(_load_judged_run(run, report))


def diff_runs(old_run: Run, new_run: Run) -> Diff:
    old, new = (_load_judged_run(run, read_report(run)) for run in (old_run, new_run))
    # A criterion is a rule, so adding or removing one is not a change of case.
    criterion_changes = diff_records(
        _list_criterion_records(old), _list_criterion_records(new), absence_cause=Cause.RULES
    )
    case_changes = diff_records(_iter_changed_case_records(old, new), _iter_changed_case_records(new, old))
    body_diff = _diff_bodies(old, new)
    return Diff(
        [*criterion_changes, *case_changes, *body_diff.changes], [*_iter_notes(old, new), *body_diff.notes]
    )


def _diff_bodies(old: _JudgedRun, new: _JudgedRun) -> Diff:
    """Compare the bodies of the cases that have the same request cells and a success in both runs."""
    old_offsets, new_offsets = (index_first_successes(side.run, side.cases) for side in (old, new))
    old_hashes, new_hashes = (_hash_request_cells(side.cases) for side in (old, new))
    offset_pairs = {
        case_id: (offset, new_offsets[case_id])
        for case_id, offset in old_offsets.items()
        if case_id in new_offsets and old_hashes[case_id] == new_hashes[case_id]
    }
    ignored = [*old.criteria.ignore_fields, *new.criteria.ignore_fields]
    # A field that changes between the rounds of each run says nothing about the builds.
    volatile = sorted({*old.report["volatile_fields"]} & {*new.report["volatile_fields"]} - {*ignored})
    is_same_request = all(getattr(old.criteria, key) == getattr(new.criteria, key) for key in _REQUEST_KEYS)
    cause = Cause.SUBJECT if is_same_request else Cause.RULES
    body_diff = diff_bodies((old.run, new.run), offset_pairs, [*ignored, *volatile], cause)
    notes = [f"Not compared, because they change in every rerun: {', '.join(volatile)}."] if volatile else []
    return Diff(body_diff.changes, [*body_diff.notes, *notes])


def _hash_request_cells(cases: CaseTable) -> dict[str, int]:
    names = cases.table.columns
    columns = [
        index for index in range(len(names)) if index not in (*cases.expectations, cases.status_column)
    ]
    return {
        cells[cases.id_column]: hash(
            frozenset((names[index], cells[index]) for index in columns if cells[index])
        )
        for _, cells in cases.table
    }


def _load_judged_run(run: Run, report: AcceptReport) -> _JudgedRun:
    criteria, cases = load_stored_inputs(run)
    columns = cases.table.columns
    row_hashes = {
        cells[cases.id_column]: hash(frozenset(zip(columns, cells, strict=True))) for _, cells in cases.table
    }
    problems: dict[str, list[str]] = {}
    if not report["complete"]:
        finished_ids = {sample["id"] for sample in run.iter_samples() if sample["round"] == criteria.passes}
        problems = {case_id: [_NOT_FINISHED] for case_id in row_hashes if case_id not in finished_ids}
    all_rounds = get_all_rounds(report)
    id_lists = (report["error_cases"], all_rounds["mismatched_cases"], all_rounds["rerun_diff_cases"])
    for problem, case_ids in zip(_METRIC_BY_PROBLEM, id_lists, strict=True):
        for case_id in case_ids:
            problems.setdefault(case_id, []).append(problem)
    return _JudgedRun(run, report, criteria, cases, row_hashes, problems)


def _list_criterion_records(side: _JudgedRun) -> list[Record]:
    """Return a record per criterion. Summaries omit the observed value, which differs between all runs."""
    records: dict[str, Record] = {}
    for row in build_criterion_rows(side.report):
        name = row.title if row.name in records else row.name
        summary = f"{row.verdict} (agreed {row.limit})"
        rules = (row.limit, side.select_conditions([row.metric]))
        records[name] = side.build_record(f"criterion {name}", row.outcome, summary, side.row_hashes, rules)
    return list(records.values())


def _iter_changed_case_records(side: _JudgedRun, other: _JudgedRun) -> Iterator[Record]:
    """Yield a record for each case of `side` that `other` lacks or that has other problems there.

    The record's rules are only the conditions that affect the problems that differ.
    """
    for case_id, row_hash in side.row_hashes.items():
        problems, other_problems = side.problems.get(case_id, []), other.problems.get(case_id, [])
        if problems == other_problems and case_id in other.row_hashes:
            continue
        changed_problems = set(problems).symmetric_difference(other_problems) - {_NOT_FINISHED}
        rules = side.select_conditions([_METRIC_BY_PROBLEM[problem] for problem in changed_problems])
        outcome = Outcome.FAIL if problems else Outcome.PASS
        yield side.build_record(f"case {case_id}", outcome, ", ".join(problems) or "ok", row_hash, rules)


def _iter_notes(old: _JudgedRun, new: _JudgedRun) -> Iterator[str]:
    old_build, new_build = (side.run.manifest.settings.get("build") for side in (old, new))
    if old_build != new_build:
        yield f"Build: {old_build or 'not named'} -> {new_build or 'not named'}"
    if changed := [key for key in _CONDITIONS if getattr(old.criteria, key) != getattr(new.criteria, key)]:
        yield f"Conditions that changed: {', '.join(changed)}."
    for metric in new.report["metrics"]:
        if metric in old.report["metrics"]:
            before, after = (format_metric(metric, side.report["metrics"][metric]) for side in (old, new))
            if before != after:
                yield f"{metric}: {before} -> {after}"
