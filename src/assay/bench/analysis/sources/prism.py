"""Conversion of PRISM's `*_auto_l1.json` to the report.json schema. Missing information stays unknown."""

from typing import NotRequired, TypedDict

from assay.bench.analysis.sources.schema import (
    Outcome,
    ScoreGroup,
    ScoreRecord,
    ScoreReport,
    Scores,
    Signals,
    TaskInfo,
)
from assay.bench.scoring.verdict import FunnelStage
from assay.core.outcome import Blame

ENGINE = "PRISM"

_COMPILES_BY_STATUS = frozendict(ok=True, candidate_error=False)
_NO_ENTRY = "no_entry"
# PRISM's log markers for a OneScript compile error, and for an exception in a category A or B test.
_COMPILE_ERROR_MARKER, _EXCEPTION_MARKER_A, _EXCEPTION_MARKER_B = "compile_error", "PRISM_ERR", "ИСКЛЮЧЕНИЕ"


class _TestDetail(TypedDict, total=False):
    passed: int
    total: int
    entry_point: str | None
    # Category A.
    executed: bool
    errors: list[str]
    # Category B.
    status: str
    log: str
    platform_errors: list[str]


class _Detail(TypedDict):
    M: NotRequired[_TestDetail]
    P: NotRequired[dict[str, object]]


class _Run(TypedDict):
    run_index: int
    response_hash: str
    scores: Scores
    bands: NotRequired[dict[str, int | None]]
    detail: _Detail


class _RunGroup(TypedDict):
    task_id: str
    model_id: NotRequired[str]
    model_name: str
    runs: list[_Run]


class PrismFile(TypedDict):
    experiment_id: str
    edition: NotRequired[str]
    protocol_version: NotRequired[str]
    tasks: list[_RunGroup]


def convert_prism_file(file: PrismFile) -> ScoreReport:
    platform_task_ids = {
        group["task_id"]
        for group in file["tasks"]
        if any("status" in run["detail"].get("M", {}) or run["detail"].get("P") for run in group["runs"])
    }
    bank = {
        task_id: TaskInfo(
            name=task_id,
            category="B" if task_id in platform_task_ids else "A",
            difficulty=None,
            tags={},
            hash=None,
        )
        for task_id in dict.fromkeys(group["task_id"] for group in file["tasks"])
    }
    return ScoreReport(
        experiment_id=file["experiment_id"],
        edition=file.get("edition", "core"),
        engine=ENGINE,
        engine_versions={},
        rules_hash=f"PRISM protocol {file.get('protocol_version', 'unknown')}",
        bank=bank,
        tasks=[
            ScoreGroup(
                task_id=group["task_id"],
                model_id=group.get("model_id", ""),
                model_name=group["model_name"],
                runs=[_convert_run(run, group["task_id"] in platform_task_ids) for run in group["runs"]],
            )
            for group in file["tasks"]
        ],
    )


def _convert_run(run: _Run, has_platform: bool) -> ScoreRecord:
    tests, scores = run["detail"].get("M", {}), run["scores"]
    compiles = _infer_compile_verdict(tests)
    outcome = _infer_outcome(run, compiles)
    detail = Signals(M={"passed": tests.get("passed", 0), "total": tests.get("total", 0)})
    # PRISM does not count data accesses, but code that never ran made none.
    if has_platform and not compiles:
        detail["P"] = {"accesses": 0, "platform_errors": tests.get("platform_errors", [])}
    measured_count = sum(score is not None for axis, score in scores.items() if axis != "Q")
    return ScoreRecord(
        run_index=run["run_index"],
        response_hash=run["response_hash"],
        code_hash=run["response_hash"],
        engine=ENGINE,
        compiles=compiles,
        scores=scores,
        bands=run.get("bands", {}),
        coverage={"measured": measured_count, "applicable": 4 if has_platform else 3},
        outcome=outcome,
        not_measured={},
        detail=detail,
        usage={},
    )


def _infer_compile_verdict(tests: _TestDetail) -> bool | None:
    """Return whether the code compiled, or None if PRISM never passed it to an engine."""
    if "executed" not in tests:
        return _COMPILES_BY_STATUS.get(tests.get("status", ""))
    if tests.get("entry_point") is None:
        return None
    return not any(error.startswith(_COMPILE_ERROR_MARKER) for error in tests.get("errors", ()))


def _infer_outcome(run: _Run, compiles: bool | None) -> Outcome:
    tests, scores = run["detail"].get("M", {}), run["scores"]
    was_executed = "executed" in tests or tests.get("status") in (*_COMPILES_BY_STATUS, _NO_ENTRY)
    if scores["M"] is None or not was_executed:
        return Outcome(stage=FunnelStage.NOT_MEASURED, code=FunnelStage.NOT_MEASURED, blame=Blame.ENVIRONMENT)
    if 0 < tests.get("total", 0) == tests.get("passed"):
        return Outcome(stage=FunnelStage.SOLVED, code=FunnelStage.SOLVED, blame=None)
    has_exception = _EXCEPTION_MARKER_B in tests.get("log", "") or any(
        _EXCEPTION_MARKER_A in error for error in tests.get("errors", ())
    )
    conditions = {
        # An empty answer has no hash. In category A, any other answer without an entry point may be a valid
        # module that has only procedures.
        FunnelStage.NO_CODE: compiles is None and ("status" in tests or not run["response_hash"]),
        FunnelStage.NO_ENTRY_POINT: compiles is None,
        FunnelStage.COMPILE_ERROR: not compiles,
        FunnelStage.LIMIT: tests.get("executed") is False,
        FunnelStage.PLATFORM_ERROR: bool(tests.get("platform_errors")),
        FunnelStage.RUNTIME_ERROR: has_exception,
    }
    stage = next((stage for stage, applies in conditions.items() if applies), FunnelStage.WRONG_ANSWER)
    return Outcome(stage=stage, code=stage, blame=Blame.SUBJECT)
