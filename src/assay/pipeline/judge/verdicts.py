"""Computes the verdict on each case, and the totals and figures of a run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from assay.core.outcome import Blame, NotMeasured, Outcome, derive_exit_code
from assay.core.stats import compute_mean, compute_percentile
from assay.pipeline.judge.checks import iter_checks
from assay.pipeline.judge.metrics import METRIC_TITLES
from assay.pipeline.judge.retrieval import compute_retrieval_metrics
from assay.pipeline.schema.cases import FAITHFULNESS_STATEMENT, Case, Runner, Stage
from assay.pipeline.schema.report import CaseVerdict, Check, Figure, Latency, PipelineReport, make_check
from assay.pipeline.schema.rules import JudgingRules
from assay.pipeline.schema.samples import NotMeasuredDetail, ResolvedResponse, Sample
from assay.pipeline.schema.storage import load_latest_samples, load_stored_cases
from assay.pipeline.text_matching import map_strings, normalize_text
from assay.runs import Run
lazy from assay.models.judge import JudgeReply, JudgeVerdict, read_verdict

FIGURE_TITLES = frozendict(
    passed="Pass rate",
    intent="Intent accuracy",
    **METRIC_TITLES,
    citations="Sound citations",
    faithful="Faithful answers",
)

_NOT_RUN: NotMeasuredDetail = {"reason": "the run ended before this case", "blame": Blame.HARNESS}


def judge_run(run: Run) -> PipelineReport:
    samples = load_latest_samples(run)
    rules = JudgingRules.from_settings(run.manifest.settings)
    cases = load_stored_cases(run)
    verdicts = [_judge_case(case, samples.get(case.id), rules) for case in cases]
    outcome_counts = Counter(verdict["outcome"] for verdict in verdicts)
    stage_counts = Counter(verdict["failed_stage"] for verdict in verdicts)
    report: PipelineReport = {
        "suite": run.manifest.suite,
        "name": run.manifest.name,
        "pipeline": run.manifest.settings["pipeline"],
        "model": run.manifest.settings["model"],
        "exit_code": int(derive_exit_code(outcome_counts)),
        "totals": {
            "cases": len(verdicts),
            "pass": outcome_counts[Outcome.PASS],
            "fail": outcome_counts[Outcome.FAIL],
            "not_measured": outcome_counts[Outcome.NOT_MEASURED],
        },
        "failed_stages": {str(stage): stage_counts[stage] for stage in Stage},
        "figures": {name: figure for name in FIGURE_TITLES if (figure := _aggregate_figure(name, verdicts))},
        "cases": verdicts,
    }
    if rules.max_p95_seconds is not None:
        case_samples = (samples[case.id] for case in cases if case.id in samples)
        report["latency"] = latency = _judge_latency(case_samples, rules.max_p95_seconds)
        report["exit_code"] = int(derive_exit_code([*outcome_counts, latency["outcome"]]))
    return report


def _judge_latency(samples: Iterable[Sample], max_seconds: Decimal) -> Latency:
    """Compare the p95 of the calls to the pipeline under test with `max_seconds`."""
    durations = sorted(
        sample["seconds"]
        for sample in samples
        if sample["asked"]["runner"] == Runner.RUNTIME and "not_measured" not in sample
    )
    if (p95 := compute_percentile(durations, 95)) is None:
        return {"outcome": Outcome.NOT_MEASURED, "detail": "p95 latency has no sample"}
    return {
        "outcome": Outcome.PASS if p95 <= max_seconds else Outcome.FAIL,
        "detail": f"p95 latency is {p95:.4g} s, and the maximum is {max_seconds} s",
    }


def _aggregate_figure(name: str, verdicts: Sequence[CaseVerdict]) -> Figure | None:
    values = [verdict["figures"][name] for verdict in verdicts if name in verdict["figures"]]
    measured_count = sum(value is not None for value in values)
    return {"mean": compute_mean(values), "measured": measured_count, "of": len(values)} if values else None


def _iter_judge_verdicts(case: Case, sample: Sample) -> Iterator[tuple[str, JudgeVerdict | NotMeasured]]:
    if judgement := sample.get("judgement"):
        replies = {reply["statement"]: JudgeReply(**reply) for reply in judgement["replies"]}
        for statement in case.judge_statements:
            yield statement, read_verdict(replies[statement], judgement["evidence"])


def _run_checks(
    case: Case, sample: Sample, rules: JudgingRules
) -> tuple[ResolvedResponse | None, list[Check], NotMeasuredDetail | None]:
    """Return the response as it was compared, its checks in stage order, and what was not measured."""
    not_measured, response = sample.get("not_measured"), sample.get("response")
    if "error" in sample:
        return (
            None,
            [make_check(Stage.PIPELINE, "call", False, sample["error"].partition("\n")[0])],
            not_measured,
        )
    if response is None:
        return None, [], not_measured
    if rules.normalizes_unicode:
        response = map_strings(response, normalize_text)
    checks = list(iter_checks(case, response, rules, is_partial=bool(not_measured)))
    if not not_measured and case.expected.pipeline and (max_seconds := case.expected.pipeline.max_seconds):
        detail = f"the call took {sample['seconds']:.4g} s, and the maximum is {max_seconds} s"
        checks.append(make_check(Stage.PIPELINE, "max_seconds", sample["seconds"] <= max_seconds, detail))
    for statement, verdict in _iter_judge_verdicts(case, sample):
        if isinstance(verdict, NotMeasured):
            not_measured = {"reason": verdict.reason, "blame": verdict.blame}
        elif statement == FAITHFULNESS_STATEMENT:
            checks.append(make_check(Stage.LLM, "faithful", verdict.holds, verdict.reason))
        else:
            checks.append(make_check(Stage.LLM, "judge", verdict.holds, f"{statement}: {verdict.reason}"))
    return response, sorted(checks, key=lambda check: list(Stage).index(check["stage"])), not_measured


def _judge_case(case: Case, sample: Sample | None, rules: JudgingRules) -> CaseVerdict:
    if rules.normalizes_unicode:
        case = case.normalize_labels()
    response, checks, not_measured = _run_checks(case, sample, rules) if sample else (None, [], _NOT_RUN)
    reason: str | None
    if failure := next((check for check in checks if not check["passed"]), None):
        outcome, reason = Outcome.FAIL, f"{failure['name']}: {failure['detail']}"
    elif not_measured:
        outcome = Outcome.NOT_MEASURED
        reason = f"not measured (blame {not_measured['blame']}): {not_measured['reason']}"
    else:
        outcome, reason = Outcome.PASS, None
    return {
        "id": case.id,
        "outcome": outcome,
        "failed_stage": failure["stage"] if failure else None,
        "reason": reason,
        "not_measured": not_measured,
        "figures": _compute_case_figures(case, response, checks, outcome, rules),
        "checks": checks,
    }


def _compute_case_figures(
    case: Case,
    response: ResolvedResponse | None,
    checks: Sequence[Check],
    outcome: Outcome,
    rules: JudgingRules,
) -> dict[str, float | None]:
    router, retrieval = case.expected.router, case.expected.retrieval
    figures = {"passed": None if outcome is Outcome.NOT_MEASURED else float(outcome is Outcome.PASS)}
    if router and router.intent:
        figures["intent"] = _compute_pass_rate(checks, "intent")
    if retrieval and (retrieval.files or retrieval.relevant):
        hits = response.get("hits") if response else None
        figures |= compute_retrieval_metrics(retrieval, hits, rules) or dict.fromkeys(METRIC_TITLES)
    if (citation_rate := _compute_pass_rate(checks, "citation")) is not None:
        figures["citations"] = citation_rate
    if case.expected.llm and case.expected.llm.faithful:
        figures["faithful"] = _compute_pass_rate(checks, "faithful")
    return figures


def _compute_pass_rate(checks: Sequence[Check], name: str) -> float | None:
    return compute_mean(float(check["passed"]) for check in checks if check["name"] == name)
