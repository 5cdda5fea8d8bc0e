"""Calls the pipeline for each case, and appends the samples to the run."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from dataclasses import replace

from assay.pipeline.collect.model_judge import collect_judgement
from assay.pipeline.collect.planning import CasePlan
from assay.pipeline.collect.redaction import Redactor
from assay.pipeline.collect.resolution import resolve_response
from assay.pipeline.schema.cases import Case
from assay.pipeline.schema.contract import (
    Pipeline,
    PipelineError,
    Preparable,
    Request,
    Response,
    UnavailableError,
    format_crash,
    parse_response,
)
from assay.pipeline.schema.samples import Sample, get_request_key
from assay.pipeline.schema.storage import load_latest_samples
from assay.report.terminal import OnProgress
from assay.runs import RunWriter


def collect_samples(plan: CasePlan, run: RunWriter, on_progress: OnProgress) -> None:
    """Append a sample for each case that `run` has not measured yet. Only the calling thread appends."""
    measured_ids = {case_id for case_id, sample in load_latest_samples(run).items() if _is_measured(sample)}
    pending_cases = [case for case in plan.cases if case.id not in measured_ids]
    samples: Iterable[Sample]
    with ExitStack() as exit_stack:
        if plan.job_count > 1:
            pool = ThreadPoolExecutor(plan.job_count)
            # On Ctrl-C, do not wait for the calls in flight: a pipeline may hang until its timeout.
            exit_stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            futures = [pool.submit(_collect_sample, plan, case) for case in pending_cases]
            samples = (future.result() for future in as_completed(futures))
        else:
            samples = (_collect_sample(plan, case) for case in pending_cases)
        for completed_count, sample in enumerate(samples, len(plan.cases) - len(pending_cases) + 1):
            run.append(sample)
            on_progress(completed_count, len(plan.cases))


def _is_measured(sample: Sample) -> bool:
    judge_replies = sample["judgement"]["replies"] if "judgement" in sample else ()
    return "not_measured" not in sample and not any(reply["problem"] for reply in judge_replies)


def _collect_sample(plan: CasePlan, case: Case) -> Sample:
    sample: Sample = {"case": case.id, "asked": get_request_key(case), "seconds": 0}
    request = Request(case.query, case.mode, case.k)
    if snapshot := plan.snapshots.get(case.id):
        request = Request(case.query, case.mode, case.k, str(snapshot.root), snapshot.project_id, snapshot.id)
        sample["rag_session_id"], sample["snapshot"] = snapshot.id, snapshot.digest
    if source := plan.own_sessions.get(case.id):
        request = replace(request, project_id=source.project_id, rag_session_id=source.rag_session_id)
        sample["own_session_id"] = str(source.rag_session_id)
    response = _call_pipeline(plan.pipelines[case.runner], request, sample)
    if response is not None and response.error is not None:
        sample["error"] = response.error.strip() or "the pipeline reported an error"
    if response is None or "error" in sample:
        if "error" in sample:
            sample["error"] = Redactor(snapshot, ()).redact_text(sample["error"])
        return sample

    sample["response"] = resolved = resolve_response(response, case.query, case.mode, snapshot)
    # Hits alone store no text of the repository.
    if "answer" in resolved or "trace" in resolved:
        spans = [*(resolved.get("hits") or ()), *resolved.get("citations", ())]
        redactor = Redactor(snapshot, (span["path"] for span in spans))
        redactor.redact_response(resolved, case.expected.llm)
        if plan.judge and case.judge_statements and (resolved.get("answer") or "").strip():
            sample["judgement"] = collect_judgement(
                plan.judge, case, resolved, snapshot, redactor.redact_text
            )
    return sample


def _call_pipeline(pipeline: Pipeline, request: Request, sample: Sample) -> Response | None:
    """Return the response, if any. Record the latency and any failure in `sample`."""
    start_time = time.perf_counter()
    try:
        if isinstance(pipeline, Preparable):
            pipeline.prepare_call()
            start_time = time.perf_counter()
        return parse_response(pipeline(request))
    except UnavailableError as error:
        sample["not_measured"] = {"reason": error.not_measured.reason, "blame": error.not_measured.blame}
        return error.partial_response
    except PipelineError as error:
        sample["error"] = str(error)
    except (Exception, SystemExit) as error:
        sample["error"] = format_crash(error)
    finally:
        sample["seconds"] = round(time.perf_counter() - start_time, 6)
    return None
