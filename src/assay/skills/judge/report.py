"""Build report.json: each attempt's record and verdict, and the totals derived from them."""

from collections import Counter
from collections.abc import Sequence

from assay.agents import CommandRun
from assay.agents.transcript import list_blocked_paths, list_command_lines
from assay.core.bootstrap import compute_paired_interval, generate_resamples
from assay.core.outcome import Blame, NotMeasured, Outcome
from assay.core.stats import Interval, compute_mean, compute_wilson_interval
from assay.runs.store import Run
from assay.skills.evidence import Attempt, AttemptKey, read_attempts, sum_costs
from assay.skills.judge.check import Check, build_unmeasured_check
from assay.skills.judge.tokens import compare_tokens, compute_mean_tokens, count_tokens
from assay.skills.judge.verdict import ATTEMPT_CHECK, AttemptJudge, select_decisive_check
from assay.skills.plan import Plan
from assay.skills.report_schema import (
    AttemptEntry,
    AttemptRecord,
    BaselineGain,
    CaseBaseline,
    CaseEntry,
    CheckEntry,
    CommandEntry,
    PassRate,
    SkillReport,
    Summary,
)
from assay.skills.schema import Scenario
from assay.skills.settings import SUITE_NAME, list_attempt_keys, read_settings

_DECIMAL_PLACES = 4
# Stored reports contain intervals from exactly these draws.
_BOOTSTRAP_SEED = 0
_BOOTSTRAP_RESAMPLES = 2000
# Among the repeats of a scenario, a failure takes precedence over an invalid or unmeasured attempt.
_CASE_PRECEDENCE = (Outcome.FAIL, Outcome.INVALID, Outcome.NOT_MEASURED, Outcome.PASS)
_NEVER_STARTED = NotMeasured("the attempt was never made", Blame.HARNESS)


def build_report(run: Run) -> SkillReport:
    plan, settings, attempts = Plan.from_run(run), read_settings(run), read_attempts(run)
    judge = AttemptJudge(run, plan, attempts)
    latest_attempts = {attempt.key: attempt for attempt in attempts}
    entries: dict[tuple[str, bool], list[AttemptEntry]] = {}
    for key in list_attempt_keys(plan, settings):
        if attempt := latest_attempts.get(key):
            entry = _build_attempt_entry(key, judge.check_attempt(attempt), _build_record(plan, attempt))
        else:
            entry = _build_attempt_entry(key, [build_unmeasured_check(ATTEMPT_CHECK, _NEVER_STARTED)], None)
        entries.setdefault((key.scenario, key.baseline), []).append(entry)
    cases = [
        _build_case(plan.scenarios[name], entries[name, False], entries.get((name, True), []))
        for name in settings["scenarios"]
    ]
    report: SkillReport = {
        "suite": SUITE_NAME,
        "name": plan.suite.name,
        "skill": plan.skill_name,
        "agent": settings["agent"],
        "model": settings["model"],
        "platform": settings["platform"],
        "isolation": settings["isolation"],
        "repeat": settings["repeat"],
        "judges": sorted({reply.model for attempt in attempts for reply in attempt.judge_replies}),
        "summary": _build_summary(cases, attempts, has_baseline=settings["baseline"]),
        "cases": cases,
    }
    if tokens := compute_mean_tokens(entry for case in cases for entry in case["attempts"]):
        report["tokens"] = tokens
    return report


def _build_summary(cases: Sequence[CaseEntry], attempts: Sequence[Attempt], *, has_baseline: bool) -> Summary:
    entries = [entry for case in cases for entry in case["attempts"]]
    return {
        "outcomes": {outcome: sum(case["outcome"] == outcome for case in cases) for outcome in Outcome},
        "classes": dict(sorted(Counter(entry["class"] for entry in entries if entry["class"]).items())),
        **_compute_pass_rate([entry["outcome"] for entry in entries]),
        "cost": sum_costs([attempt.cost for attempt in attempts]),
        "baseline": _compute_gain(cases) if has_baseline else None,
    }


def _build_case(
    scenario: Scenario, attempts: list[AttemptEntry], baseline_attempts: list[AttemptEntry]
) -> CaseEntry:
    worst = min(attempts, key=lambda entry: _CASE_PRECEDENCE.index(entry["outcome"]))
    baseline: CaseBaseline = {
        "with_skill": _compute_pass_rate([entry["result"] for entry in attempts]),
        "without_skill": _compute_pass_rate([entry["result"] for entry in baseline_attempts]),
        "attempts": baseline_attempts,
    }
    if baseline_attempts and (tokens := compare_tokens(attempts, baseline_attempts)):
        baseline["tokens"] = tokens
    return {
        "id": scenario.id,
        "outcome": worst["outcome"],
        "class": worst["class"],
        "reason": worst["reason"],
        "blame": worst["blame"],
        "route": scenario.route,
        **_compute_pass_rate([entry["outcome"] for entry in attempts]),
        "attempts": attempts,
        "baseline": baseline if baseline_attempts else None,
    }


def _build_attempt_entry(
    key: AttemptKey, checks: Sequence[Check], record: AttemptRecord | None
) -> AttemptEntry:
    decisive = select_decisive_check(checks)
    comparable = [check for check in checks if check.comparable or check.outcome is Outcome.INVALID]
    return {
        "repeat": key.repeat,
        "outcome": decisive.outcome,
        "class": decisive.failure,
        "reason": None if decisive.outcome is Outcome.PASS else f"{decisive.name}: {decisive.evidence}",
        "blame": decisive.blame,
        "result": select_decisive_check(comparable).outcome if comparable else None,
        "checks": list(map(_build_check_entry, checks)),
        "record": record,
    }


def _build_check_entry(check: Check) -> CheckEntry:
    entry: CheckEntry = {
        "name": check.name,
        "outcome": check.outcome,
        "class": check.failure,
        "evidence": check.evidence,
    }
    if check.actual is not None:
        entry["actual"] = check.actual
    return entry


def _build_record(plan: Plan, attempt: Attempt) -> AttemptRecord:
    start, answer = attempt.start, attempt.answer
    opened = {access["path"] for run in attempt.processes for access in run.accesses if access["granted"]}
    record: AttemptRecord = {
        "attempt": attempt.id,
        "prompt": start.prompt,
        "visible_files": list(start.visible),
        "fact_sources": [
            f"the output of {path}" if path == plan.script_path else path for path in start.visible
        ],
        "files_opened": [path for path in start.visible if f"{start.workspace}/{path}" in opened],
        "lookups": _build_lookup_entries(plan, attempt),
        "commands": list_command_lines(attempt),
        "blocked_paths": list_blocked_paths(attempt),
        "processes": [_build_command_entry(process) for process in attempt.processes],
        "answer": answer.text if answer else None,
        "files": answer.files if answer else {},
        "seal": answer.seal if answer else None,
        "interpreter": _build_interpreter_entry(plan, attempt),
        "model_requests": len(attempt.exchanges),
        "cost": attempt.cost,
        "seconds": answer.seconds if answer else None,
    }
    if not plan.is_legacy:
        record["interpreters"] = list(map(_build_command_entry, attempt.interpreter_runs.values()))
        record["verifiers"] = list(map(_build_command_entry, attempt.verifier_runs.values()))
        record["tokens"] = count_tokens(attempt)
    return record


def _build_lookup_entries(plan: Plan, attempt: Attempt) -> list[CommandEntry]:
    if attempt.lookups:
        return [{**_build_command_entry(run), "refused": run.refused} for run in attempt.lookups]
    if attempt.start.baseline:
        reason = "the baseline has no skill"
    elif handoff := plan.scenarios[attempt.start.scenario].conditions.handoff:
        reason = f"a hand-off: {handoff.reason}"
    elif plan.script_path in attempt.start.visible:
        reason = "the agent did not call it"
    else:
        reason = "the profile has no lookup"
    return [_build_not_run_entry(reason)]


def _build_interpreter_entry(plan: Plan, attempt: Attempt) -> CommandEntry:
    if runs := list(attempt.interpreter_runs.values()):
        return _build_command_entry(runs[-1])
    if not any(item.interpreter for item in plan.scenarios[attempt.start.scenario].conditions.files):
        return _build_not_run_entry("the scenario asks for nothing to run")
    has_answer = attempt.answer and not attempt.answer.problem
    return _build_not_run_entry("the agent produced no file" if has_answer else "there is no answer")


def _build_command_entry(run: CommandRun) -> CommandEntry:
    return {"command": run.command, "stdout": run.stdout, "stderr": run.stderr, "exit_code": run.exit_code}


def _build_not_run_entry(reason: str) -> CommandEntry:
    return {"command": "not run", "reason": reason, "stdout": "", "stderr": "", "exit_code": None}


def _compute_pass_rate(outcomes: Sequence[Outcome | None]) -> PassRate:
    passed = outcomes.count(Outcome.PASS)
    measured = passed + outcomes.count(Outcome.FAIL)
    return {
        "passed": passed,
        "measured": measured,
        "planned": len(outcomes),
        "pass_rate": round(passed / measured, _DECIMAL_PLACES) if measured else None,
        "interval": _round_interval(compute_wilson_interval(passed, measured)),
    }


def _compute_gain(cases: Sequence[CaseEntry]) -> BaselineGain:
    """Average the pass rate differences by scenario, because repeats of one prompt are not independent."""
    baselines = [case["baseline"] for case in cases if case["baseline"]]
    pairs = [(item["with_skill"]["pass_rate"], item["without_skill"]["pass_rate"]) for item in baselines]
    differences = [
        with_skill - without_skill
        for with_skill, without_skill in pairs
        if with_skill is not None and without_skill is not None
    ]
    resamples = generate_resamples(len(differences), seed=_BOOTSTRAP_SEED, count=_BOOTSTRAP_RESAMPLES)
    gain = compute_mean(differences)
    result: BaselineGain = {
        "scenarios": len(differences),
        "planned": len(baselines),
        "gain": None if gain is None else round(gain, _DECIMAL_PLACES),
        "interval": _round_interval(compute_paired_interval(differences, resamples)),
    }
    attempts = [entry for case in cases if case["baseline"] for entry in case["attempts"]]
    if tokens := compare_tokens(attempts, [entry for item in baselines for entry in item["attempts"]]):
        result["tokens"] = tokens
    return result


def _round_interval(interval: Interval | None) -> list[float] | None:
    return [round(bound, _DECIMAL_PLACES) for bound in interval] if interval else None
