"""The collect stage: appending each answer and its measurements to a run."""

from collections.abc import Container
from functools import partial

from assay.bench.engines.jobs import Stage
from assay.bench.engines.protocol import Curve, Trial
from assay.bench.scoring.evidence import (
    AnswerSample,
    ExtractedCode,
    MeasurementSample,
    get_record_key,
    partition_samples,
)
from assay.bench.scoring.experiment import Answer, TaskResult
from assay.bench.scoring.extraction import extract_code
from assay.bench.scoring.measurement import (
    Candidate,
    get_reference_candidate,
    has_gap_with_blame,
    select_reusable_results,
)
from assay.bench.scoring.planning import ScorePlan
from assay.bench.scoring.report_schema import RecordKey
from assay.bench.scoring.verdict import Measurement
from assay.bench.tasks.task import Task
from assay.core.hashing import compute_digest
from assay.core.outcome import Blame
from assay.report.terminal import OnProgress
from assay.runs.store import RunWriter

_USAGE_FIELDS = ("tokens_input", "tokens_output", "tokens_total", "cost_total", "elapsed_time")


def collect_evidence(plan: ScorePlan, run: RunWriter, on_progress: OnProgress) -> None:
    """Append the answers and measurements that `run` does not contain yet."""
    stored_answers, stored_measurements = partition_samples(run.iter_samples())
    candidates = _append_answers(plan, run, stored_answers)
    fallback = plan.fallback_measurer
    for measurer in filter(None, (plan.measurer, fallback)):
        measurer.results = select_reusable_results(stored_measurements)
        measurer.on_result = partial(_append_measurement, run, measurer.engine.name)
        measurer.on_progress = on_progress
    measurements = plan.measurer.measure_candidates(candidates)
    if fallback:
        unsupported_candidates = [
            candidate
            for candidate, measurement in zip(candidates, measurements, strict=True)
            if candidate.task.category in fallback.engine.categories and _has_harness_gap(measurement)
        ]
        fallback.measure_candidates(unsupported_candidates)


def _append_answers(plan: ScorePlan, run: RunWriter, stored_keys: Container[RecordKey]) -> list[Candidate]:
    """Append each answer whose key is not in `stored_keys`, and return the code of all answers."""
    candidates = []
    fallback = plan.fallback_measurer

    def add_candidate(task: Task, response: str, axes: list[str] | None) -> ExtractedCode:
        extraction = extract_code(
            response,
            mode=plan.measurer.rules.protocol.extraction,
            entry_point_patterns=task.entry_point_patterns,
        )
        candidate = Candidate(task, extraction.code, axes)
        candidates.append(candidate)
        key = plan.measurer.compute_key(candidate)
        code = ExtractedCode(text=extraction.code, extraction=extraction.rule, key=key)
        reference = get_reference_candidate(task, plan.measurer.rules)
        if reference:
            code["reference_key"] = plan.measurer.compute_key(reference)
        if fallback and task.category in fallback.engine.categories:
            code["fallback_key"] = fallback.compute_key(candidate)
            if reference:
                code["fallback_reference_key"] = fallback.compute_key(reference)
        return code

    for file, result in plan.results:
        task, axes = plan.tasks[result.task_id], file.experiment.axes
        for answer in result.runs:
            sample = _build_answer_sample(result, answer, axes)
            if answer.success:
                sample["code"] = add_candidate(task, answer.response or "", axes)
            else:
                sample["failure"] = answer.error or "no reason was recorded"
            if answer.first_response is not None:
                sample["first"] = add_candidate(task, answer.first_response, axes)
            if get_record_key(sample) not in stored_keys:
                run.append(sample)
    return candidates


def _build_answer_sample(result: TaskResult, answer: Answer, axes: list[str] | None) -> AnswerSample:
    return AnswerSample(
        kind="answer",
        task_id=result.task_id,
        model_id=result.model_id,
        model_name=result.model_name,
        run_index=answer.run_index,
        response_hash=compute_digest(answer.response or ""),
        finish_reason=answer.finish_reason,
        usage={name: value for name in _USAGE_FIELDS if (value := getattr(answer, name)) is not None},
        axes=axes,
    )


def _append_measurement(run: RunWriter, engine: str, stage: Stage, key: str, result: Trial | Curve) -> None:
    run.append(MeasurementSample(kind=stage, key=key, engine=engine, result=result))


def _has_harness_gap(measurement: Measurement) -> bool:
    results = filter(None, (measurement.trial, measurement.curve, measurement.reference))
    return any(has_gap_with_blame(result, Blame.HARNESS) for result in results)
