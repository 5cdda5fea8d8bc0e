"""Compares two pipeline runs: the cases that changed, and the paired difference of each figure."""

from collections.abc import Iterator, Sequence

from assay.core.bootstrap import compute_paired_interval
from assay.core.outcome import Outcome
from assay.core.stats import compute_mean
from assay.pipeline.judge.metrics import METRIC_TITLES
from assay.pipeline.judge.verdicts import FIGURE_TITLES
from assay.pipeline.schema.report import CaseVerdict, PipelineReport
from assay.pipeline.schema.rules import JudgingRules
from assay.pipeline.schema.samples import Sample
from assay.pipeline.schema.storage import CaseResult, load_case_results
from assay.report.text import format_count
from assay.runs import Diff, Record, Run, diff_records


def build_record(run: Run, result: CaseResult) -> Record:
    case, sample = result.case, result.sample
    return Record(
        case.id,
        Outcome(result.verdict["outcome"]),
        _format_summary(result),
        case=(case.query, case.runner, case.mode, sample.get("snapshot")) if sample else None,
        rules=(case.expected, JudgingRules.from_settings(run.manifest.settings).version),
        engine=run.manifest.assay_version,
        behavior=_extract_behavior(sample) if sample and "not_measured" not in sample else None,
    )


def diff_runs(old_run: Run, old_report: PipelineReport, new_run: Run, new_report: PipelineReport) -> Diff:
    old_results, new_results = load_case_results(old_run, old_report), load_case_results(new_run, new_report)
    changes = diff_records(
        (build_record(old_run, result) for result in old_results),
        (build_record(new_run, result) for result in new_results),
    )
    new_by_id = {result.case.id: result for result in new_results}
    pairs = [
        (old.verdict, new.verdict)
        for old in old_results
        if (new := new_by_id.get(old.case.id))
        and (old.case.query, old.case.expected) == (new.case.query, new.case.expected)
    ]
    notes = list(_iter_paired_differences(pairs))
    all_ids = new_by_id.keys() | {result.case.id for result in old_results}
    if unpaired_count := len(all_ids) - len(pairs):
        notes.append(
            f"Not paired: {format_count(unpaired_count, 'case')} that changed, or that one run lacks."
        )
    return Diff(changes, notes)


def _format_summary(result: CaseResult) -> str:
    verdict = result.verdict
    stage = verdict["failed_stage"]
    parts: list[str | None] = [f"{verdict['outcome']} at {stage}" if stage else verdict["outcome"]]
    if response := result.response:
        parts += [response["intent"], response.get("answer_mode")]
    for name, value in verdict["figures"].items():
        if name in METRIC_TITLES and value is not None:
            parts.append(f"{METRIC_TITLES[name]} {value:.3f}")
    return ", ".join(filter(None, parts))


def _extract_behavior(sample: Sample) -> tuple[object, ...]:
    """Return the parts of the response that can affect a verdict. A failed call has none."""
    if (response := sample.get("response")) is None:
        return ()
    hits = [(hit["path"], hit["start_line"], hit["end_line"]) for hit in response.get("hits") or ()]
    return hits, *map(response.get, ("intent", "sub_intent", "answer", "answer_mode", "citations"))


def _iter_paired_differences(pairs: Sequence[tuple[CaseVerdict, CaseVerdict]]) -> Iterator[str]:
    for name, title in FIGURE_TITLES.items():
        values = [(old["figures"].get(name), new["figures"].get(name)) for old, new in pairs]
        measured = [(old, new) for old, new in values if old is not None and new is not None]
        if not measured:
            continue
        old_mean, new_mean = map(compute_mean, zip(*measured, strict=True))
        differences = [new - old for old, new in measured]
        interval = compute_paired_interval(differences)
        interval_text = (
            f"95% interval {interval.low:+.3f} to {interval.high:+.3f}" if interval else "no interval"
        )
        yield (
            f"{title}: {old_mean:.3f} -> {new_mean:.3f}, {compute_mean(differences):+.3f} "
            f"({interval_text}, {format_count(len(measured), 'pair')})"
        )
