"""Evaluation of a trial: which hidden tests passed, and the errors in those that failed."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.bench.engines.protocol import TESTS_MODULE, Access, Call, Gap, Problem, Script, TestRun, Trial
from assay.bench.scoring.rules import Rules, Taxonomy
from assay.bench.tasks.task import Case, Task
from assay.bench.tasks.values import values_match
from assay.core.outcome import Blame, NotMeasured

_SCRIPT_RESULT = re.compile(r"PASSED=([0-9]{1,9});TOTAL=([0-9]{1,9})(?:;(.*))?", re.DOTALL)


@dataclass(frozen=True, slots=True)
class TestSummary:
    passed: int = 0
    # 0 if tests.bsl ended before it reported a total.
    total: int = 0
    # The 1-based numbers of the failed tests.
    failed: list[int] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    limits: list[Problem] = field(default_factory=list)
    # A wrong result under load, which `total` counts as a failed test.
    load_failure: str | None = None
    # The remaining fields apply to category B only.
    log: str = ""
    platform_errors: list[Problem] = field(default_factory=list)
    platform_error_tests: int = 0
    accesses: int = 0
    # None if the engine cannot observe which objects the answer touched.
    touched: list[str] | None = None
    # True if the engine cannot observe the errors that the answer catches.
    lacks_handled_errors: bool = False

    @property
    def is_passed(self) -> bool:
        return 0 < self.total == self.passed


def convert_gap(gap: Gap) -> NotMeasured:
    return NotMeasured(gap["reason"], Blame(gap["blame"]))


def has_test_results(trial: Trial) -> bool:
    return "calls" in trial or "script" in trial or "tests" in trial


def summarize_tests(task: Task, trial: Trial, rules: Rules) -> TestSummary | NotMeasured:
    taxonomy = rules.taxonomy
    if "gap" in trial:
        return convert_gap(trial["gap"])
    if "calls" in trial:
        summary = _summarize_calls(task, trial["calls"])
    elif "tests" in trial:
        summary = _summarize_test_runs(trial["tests"], rules)
    elif "script" in trial:
        summary = _summarize_script(trial["script"], rules)
    else:
        return TestSummary(
            total=len(task.cases),
            limits=[trial["limit"]] if "limit" in trial else [],
            platform_errors=trial.get("invented", [])
            if rules.protocol.platform.count_suppressed_errors
            else [],
        )
    if isinstance(summary, TestSummary):
        for error in summary.errors:
            if (blame := taxonomy.classify_error(error).blame) is not Blame.SUBJECT:
                return NotMeasured(error["message"], blame)
    return summary


def is_case_passed(case: Case, call: Call) -> bool:
    if case.raises is not None:
        error = call.get("error")
        return error is not None and error["kind"] == "raised" and case.raises in error["message"]
    if "value" not in call or not values_match(case.expected, call["value"]):
        return False
    return not case.keeps_args or call.get("kept_args", False)


def _summarize_calls(task: Task, calls: list[Call]) -> TestSummary | NotMeasured:
    for call in calls:
        if "gap" in call:
            return convert_gap(call["gap"])
    numbered_calls = enumerate(zip(task.cases, calls, strict=True), 1)
    failed_calls = {number: call for number, (case, call) in numbered_calls if not is_case_passed(case, call)}
    return TestSummary(
        passed=len(calls) - len(failed_calls),
        total=len(calls),
        failed=list(failed_calls),
        errors=[call["error"] for call in failed_calls.values() if "error" in call],
        limits=[call["limit"] for call in failed_calls.values() if "limit" in call],
    )


def is_test_run_passed(run: TestRun) -> bool:
    return run.keys().isdisjoint(("error", "limit", "gap", "failure"))


def _summarize_test_runs(runs: list[TestRun], rules: Rules) -> TestSummary | NotMeasured:
    for run in runs:
        if "gap" in run:
            return convert_gap(run["gap"])
    failed_runs = {number: run for number, run in enumerate(runs, 1) if not is_test_run_passed(run)}
    platform_errors = [_list_platform_errors(run, rules) for run in runs]
    return TestSummary(
        passed=len(runs) - len(failed_runs),
        total=len(runs),
        failed=list(failed_runs),
        errors=[run["error"] for run in runs if "error" in run],
        limits=[run["limit"] for run in runs if "limit" in run],
        log="; ".join(f"{run['name']}: {run['failure']}" for run in runs if "failure" in run),
        platform_errors=[error for errors in platform_errors for error in errors],
        platform_error_tests=sum(map(bool, platform_errors)),
        accesses=_count_candidate_accesses(runs),
        touched=_list_touched_objects(runs),
        lacks_handled_errors=any("handled" not in run for run in runs),
    )


def _list_platform_errors(run: TestRun, rules: Rules) -> list[Problem]:
    # An error that a test both raised and caught is a probe of the result's structure.
    errors = [error for error in run.get("caught", ()) if TESTS_MODULE not in error.get("module", "")]
    errors += [run["error"]] if "error" in run else []
    return _select_platform_errors(errors, rules.taxonomy) + _list_handled_errors(run, rules)


def _select_platform_errors(errors: Sequence[Problem], taxonomy: Taxonomy) -> list[Problem]:
    return [error for error in errors if taxonomy.classify_error(error).platform]


def _list_handled_errors(script: Script, rules: Rules) -> list[Problem]:
    """Return the platform errors that the answer caught, if they count under `rules`."""
    handled = script.get("handled", ()) if rules.protocol.platform.count_suppressed_errors else ()
    # The text of the answer's own exception may resemble a marker.
    return _select_platform_errors([error for error in handled if error["kind"] != "raised"], rules.taxonomy)


def list_scripts(trial: Trial) -> Sequence[Script]:
    """Return the executions of tests.bsl in `trial`."""
    return [trial["script"]] if "script" in trial else trial.get("tests", [])


def count_accesses(scripts: Sequence[Script]) -> list[Access]:
    """Return the accesses of all `scripts`, with identical ones added up."""
    counts: Counter[tuple[str, str, str]] = Counter()
    for script in scripts:
        for access in script.get("accesses", ()):
            counts[access["by"], access["kind"], access["target"]] += access["count"]
    return [
        Access(by=by, kind=kind, target=target, count=count) for (by, kind, target), count in counts.items()
    ]


def _count_candidate_accesses(scripts: Sequence[Script]) -> int:
    return sum(access["count"] for access in count_accesses(scripts) if access["by"] == "candidate")


def _list_touched_objects(scripts: Sequence[Script]) -> list[str] | None:
    observed = [script["touched"] for script in scripts if "touched" in script]
    return sorted({name for names in observed for name in names}) if observed else None


def _summarize_script(script: Script, rules: Rules) -> TestSummary | NotMeasured:
    taxonomy = rules.taxonomy
    if "gap" in script:
        return convert_gap(script["gap"])
    passed, total, log = 0, 0, ""
    if "error" not in script and "limit" not in script:
        result = _SCRIPT_RESULT.fullmatch(script.get("result", ""))
        if not result or not 0 < int(result[2]) >= int(result[1]):
            excerpt = script.get("result", "")[:80]
            return NotMeasured(f"tests.bsl returned {excerpt!r}, not PASSED=n;TOTAL=m;<log>", Blame.TASK)
        passed, total, log = int(result[1]), int(result[2]), result[3] or ""
    entries = [
        (number, Problem(kind="other", message=message, line=0))
        for number, message in taxonomy.split_log(log)
    ]
    platform_entries = [
        (number, entry) for number, entry in entries if taxonomy.classify_error(entry).platform
    ]
    # If the engine cannot observe the exceptions that tests.bsl catches, use those in the log.
    errors = [*script.get("caught", [entry for _, entry in platform_entries])]
    errors += [script["error"]] if "error" in script else []
    # Tests may raise errors on purpose to probe a result's structure, so an error raised in the tests module
    # counts only if it failed a test.
    platform_errors = [
        error
        for error in errors
        if taxonomy.classify_error(error).platform
        and (TESTS_MODULE not in error.get("module", "") or _caused_test_failure(error, log, total))
    ]
    # One caught error can fail several tests, and a test that expects an error logs none.
    affected_test_count = (
        max(len(platform_errors), len({number for number, _ in platform_entries})) if platform_errors else 0
    )
    if handled := _list_handled_errors(script, rules):
        # The script does not say which call a test checks, so the share of the calls stands for the tests'.
        affected_call_count = len({error.get("call") for error in handled})
        call_count = script.get("call_count") or total or 1
        affected_test_count = max(affected_test_count, math.ceil(total * affected_call_count / call_count))
    return TestSummary(
        passed=passed,
        total=total,
        failed=list(dict.fromkeys(int(number) for number, _ in entries if number.isdecimal())),
        errors=[
            error for error in errors if error["kind"] != "raised" or _caused_test_failure(error, log, total)
        ],
        limits=[script["limit"]] if "limit" in script else [],
        log=log,
        platform_errors=platform_errors + handled,
        platform_error_tests=min(affected_test_count, total),
        accesses=_count_candidate_accesses([script]),
        touched=_list_touched_objects([script]),
        lacks_handled_errors="handled" not in script,
    )


def _caused_test_failure(error: Problem, log: str, total: int) -> bool:
    """Return True if `error` failed a test, as opposed to being an exception that a test expects."""
    return not total or error["message"][:30] in log
