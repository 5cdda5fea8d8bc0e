"""The Python API of `assay pipeline`."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from assay.core.errors import InputError
from assay.pipeline.collect.planning import BUILTIN_NAME, PipelineOptions, Subject, validate_output_directory
from assay.pipeline.collect.snapshot_cache import OnIndexed, SnapshotCache
from assay.pipeline.schema.case_files import (
    LoadedCase,
    find_case_files,
    select_cases,
    validate_builtin_labels,
    validate_snapshot_labels,
)
from assay.pipeline.schema.contract import Pipeline
from assay.pipeline.schema.report import PipelineReport
from assay.pipeline.schema.rules import JUDGING_VERSION, JudgingRules
from assay.pipeline.schema.samples import Sample, get_request_key
from assay.pipeline.schema.storage import CASES_FILE, dump_cases, load_latest_samples
from assay.pipeline.suite import PipelineSuite
from assay.report.terminal import OnProgress
from assay.runs import Run, RunResult, RunSpec, execute_run, open_intact_run, rejudge_run
lazy from assay.models import Client


def run(
    cases_dir: Path | str,
    run_name: str | None = None,
    *,
    subject: Subject | Pipeline | None = None,
    cases: Sequence[str] | None = None,
    out: Path | str | None = None,
    resume: Path | str | None = None,
    jobs: int = 1,
    judge: Client | None = None,
    max_p95: Decimal | float | None = None,
    on_progress: OnProgress | None = None,
    on_indexed: OnIndexed | None = None,
) -> RunResult[PipelineReport]:
    """Run the cases in `cases_dir`, or only those whose ids are in `cases`.

    `judge` decides `llm.faithful` and `llm.judge`. `max_p95` limits the p95 latency, in seconds.
    Bad input raises InputError before the pipeline is called.
    """
    subject = subject if isinstance(subject, Subject) else Subject(subject)
    options = PipelineOptions(
        Path(cases_dir), run_name, subject, cases, jobs, on_indexed, judge, _parse_latency_limit(max_p95)
    )
    return execute_run(PipelineSuite(), options, out=out, resume=resume, on_progress=on_progress)


def rejudge(
    run_path: Path | str,
    cases_dir: Path | str,
    *,
    cases: Sequence[str] | None = None,
    out: Path | str | None = None,
) -> RunResult[PipelineReport]:
    """Judge the responses in `run_path` against the current expectations in `cases_dir`, as a new run."""
    source = open_intact_run(run_path, PipelineSuite.name)
    loaded_cases = select_cases(find_case_files(Path(cases_dir)), cases, Path(cases_dir))
    validate_output_directory(None if out is None else Path(out), loaded_cases)
    _validate_samples_apply(source, loaded_cases)
    inputs = {name: (source.inputs_directory / name).read_bytes() for name in source.manifest.inputs}
    inputs[CASES_FILE] = dump_cases([loaded.case for loaded in loaded_cases])
    rules = replace(JudgingRules.from_settings(source.manifest.settings), version=JUDGING_VERSION)
    spec = RunSpec(source.manifest.name, inputs, {**source.manifest.settings, **rules.to_settings()})
    return rejudge_run(PipelineSuite(), source, spec, out=out)


def _parse_latency_limit(seconds: Decimal | float | None) -> Decimal | None:
    if seconds is None:
        return None
    limit = Decimal(str(seconds))
    if not (limit.is_finite() and limit > 0):
        raise InputError(f"the p95 limit must be a positive number of seconds, not {seconds}")
    return limit


def _validate_answer_evidence(loaded: LoadedCase, sample: Sample) -> None:
    """Raise InputError if an `llm` expectation needs the judge model, or the text that was redacted."""
    llm, response = loaded.case.normalize_labels().expected.llm, sample.get("response")
    if not (llm and response and (response.get("answer") or "").strip()):
        return
    replies = sample["judgement"]["replies"] if "judgement" in sample else ()
    if not set(loaded.case.judge_statements) <= {reply["statement"] for reply in replies}:
        raise loaded.make_error("the judge was not asked this; run the case again", "expected", "llm")
    if (matches := response.get("original_matches")) and not (
        {*llm.contains, *llm.not_contains} <= matches["texts"].keys()
        and set(llm.patterns) <= matches["patterns"].keys()
    ):
        cause = "a new text cannot be checked, because the stored answer is redacted; run the case again"
        raise loaded.make_error(cause, "expected", "llm")


def _validate_samples_apply(source: Run, loaded_cases: Sequence[LoadedCase]) -> None:
    """Raise InputError unless each case has a sample for the same request in `source`, and valid labels."""
    samples = load_latest_samples(source)
    with SnapshotCache() as snapshot_cache:
        for loaded in loaded_cases:
            sample = samples.get(loaded.case.id)
            if sample is None or sample["asked"] != get_request_key(loaded.case):
                cause = f"{source.path} has no response for this case's query, runner, mode and k"
                raise loaded.make_error(f"{cause}; run it again")
            _validate_answer_evidence(loaded, sample)
            if source.manifest.settings["pipeline"] == BUILTIN_NAME:
                validate_builtin_labels(loaded)
            if "rag_session_id" in sample:
                validate_snapshot_labels(loaded, snapshot_cache.open_snapshot(sample["rag_session_id"]))
