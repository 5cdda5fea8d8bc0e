"""The O score: how each cost signal grows, and how it compares with the canonical solution's."""

import math
from collections.abc import Sequence
from decimal import Decimal

from assay.bench.engines.protocol import Curve, Point, Trial
from assay.bench.scoring.axes import AxisDetail, AxisScore, SignalDetail
from assay.bench.scoring.hidden_tests import convert_gap, has_test_results
from assay.bench.scoring.rules import CostRules, RelativeCostRules, Rules, Signal
from assay.bench.tasks.task import CANONICAL_FILE, Category, Task
from assay.core.outcome import Blame, NotMeasured

NO_PERF = NotMeasured("the task has no perf.yaml", Blame.TASK)

SIGNAL_UNITS = frozendict(accesses="data accesses", rows="rows", steps="steps")


def get_cost_skip_reason(task: Task, trial: Trial, meaning: AxisScore, rules: Rules) -> NotMeasured | None:
    """Return the reason for not measuring O, or None if it should be measured."""
    gate = rules.protocol.optimization.gate
    if task.perf is None:
        return NO_PERF
    if isinstance(meaning.score, NotMeasured):
        return meaning.score
    if Decimal(str(meaning.score)) < gate:
        return NotMeasured(f"M is below the gate of {gate}", Blame.SUBJECT)
    if not has_test_results(trial):
        return NotMeasured("the code did not run", Blame.SUBJECT)
    return None


def list_signals(task: Task) -> tuple[Signal, ...]:
    """Return the cost signals of `task`. The first is `Point.cost`, to which `p_opt` applies."""
    return ("steps",) if task.category is Category.A else ("accesses", "rows", "steps")


def get_cost_unit(task: Task) -> str:
    return SIGNAL_UNITS[list_signals(task)[0]]


def score_optimization(
    task: Task, curve: Curve, reference: Curve | None, load_failure: str | None, rules: Rules
) -> AxisScore:
    """Score `curve`. `reference` is the canonical solution's curve, and `load_failure` a wrong result."""
    assert task.perf is not None
    cost_rules, points = rules.protocol.optimization, curve["points"]
    last = points[-1]
    measured_points = [point for point in points if "cost" in point]
    detail: AxisDetail = {
        "growth": None,
        "p_opt": task.perf.p_opt,
        "sizes": [point["size"] for point in measured_points],
        "costs": [point["cost"] for point in measured_points],
    }
    if load_failure:
        return AxisScore(cost_rules.wrong_result, detail | {"note": load_failure})
    if "gap" in last:
        return AxisScore(convert_gap(last["gap"]), detail)
    if cost_rules.needs_reference and (gap := _find_reference_gap(task, reference)):
        return AxisScore(gap, detail)
    if "limit" in last:
        return AxisScore(cost_rules.exhausted, detail | {"note": last["limit"]["message"]})
    if "error" in last:
        reason = f"the call failed at size {last['size']}: {last['error']['message']}"
        return AxisScore(NotMeasured(reason, Blame.SUBJECT), detail)
    if not last["cost"] and "outputs" not in last:
        return AxisScore(NotMeasured("the call did nothing that is counted", Blame.SUBJECT), detail)
    growth = _compute_growth(detail["costs"], detail["sizes"])
    detail["growth"] = round(growth, 3)
    if cost_rules.relative is None or reference is None:
        return AxisScore(_score_growth(growth, task.perf.p_opt, cost_rules), detail)
    return _score_signals(task, points, reference["points"], cost_rules, detail)


def _find_reference_gap(task: Task, reference: Curve | None) -> NotMeasured | None:
    if CANONICAL_FILE not in task.files:
        return NotMeasured(f"the task has no {CANONICAL_FILE} to compare the cost with", Blame.TASK)
    if reference is None:
        return NotMeasured("the run ended before the canonical solution was measured", Blame.ENVIRONMENT)
    last = reference["points"][-1]
    prefix = "the canonical solution fails under load"
    if "gap" in last:
        return NotMeasured(f"{prefix}: {last['gap']['reason']}", Blame(last["gap"]["blame"]))
    problem = last.get("error") or last.get("limit")
    return NotMeasured(f"{prefix}: {problem['message']}", Blame.TASK) if problem else None


def _compute_growth(costs: Sequence[int], sizes: Sequence[int]) -> float:
    """Return the exponent between the first and the last size."""
    return math.log(max(costs[-1], 1) / max(costs[0], 1)) / math.log(sizes[-1] / sizes[0])


def _score_growth(growth: float, optimal_growth: float, cost_rules: CostRules) -> int:
    # Round first, so that floating-point error in the logarithms cannot change the band.
    return cost_rules.get_score(Decimal(f"{growth:.9f}") - Decimal(str(optimal_growth)))


def _list_costs(task: Task, points: Sequence[Point], signal: Signal) -> list[int]:
    """Return the cost at each size, or an empty list if the engine does not count `signal`."""
    if signal == list_signals(task)[0]:
        return [point["cost"] for point in points]
    costs = (point.get("rows") if signal == "rows" else point.get("steps") for point in points)
    return [cost for cost in costs if cost is not None]


def _list_reference_costs(
    task: Task, points: Sequence[Point], signal: Signal, relative_rules: RelativeCostRules
) -> list[int]:
    costs = _list_costs(task, points, signal)
    if signal != "steps":
        return costs
    row_steps = (relative_rules.steps_per_row * point.get("rows", 0) for point in points)
    return [cost + steps for cost, steps in zip(costs, row_steps, strict=False)]


def _score_signals(
    task: Task,
    points: Sequence[Point],
    reference_points: Sequence[Point],
    cost_rules: CostRules,
    detail: AxisDetail,
) -> AxisScore:
    """Return the lowest score of any signal, by growth or by its ratio to the canonical solution's cost."""
    relative_rules, sizes = cost_rules.relative, detail["sizes"]
    assert relative_rules is not None
    signals: dict[str, SignalDetail] = {}
    results: list[tuple[int, Signal, str]] = []
    unmeasured: list[str] = []
    for signal in list_signals(task):
        costs = _list_costs(task, points, signal)
        reference_costs = _list_reference_costs(task, reference_points, signal, relative_rules)
        if not costs or not reference_costs:
            unmeasured.append(signal)
            continue
        min_cost = relative_rules.min_costs.get(signal, 1)
        if signal == list_signals(task)[0]:
            growth, optimal_growth = _compute_growth(costs, sizes), detail["p_opt"]
        else:
            # Costing less than the reference at a small size must not count as faster growth.
            growth = _compute_growth(
                [max(*pair, min_cost) for pair in zip(costs, reference_costs, strict=True)], sizes
            )
            optimal_growth = round(_compute_optimal_growth(task, reference_points, reference_costs, sizes), 9)
        reference_cost = max(reference_costs[-1], min_cost)
        if signal == "steps" and task.category is not Category.A:
            reference_cost += relative_rules.query_text_steps
        ratio = Decimal(costs[-1]) / reference_cost
        growth_score = _score_growth(growth, optimal_growth, cost_rules)
        ratio_score = relative_rules.get_score(ratio)
        signals[signal] = SignalDetail(
            costs=costs,
            reference_costs=reference_costs,
            growth=round(growth, 3),
            optimal_growth=round(optimal_growth, 3),
            cost_ratio=round(float(ratio), 2),
            score=min(growth_score, ratio_score),
        )
        unit = SIGNAL_UNITS[signal]
        growth_text = f"{unit} grow as n^{growth:.2f}, and the optimum is n^{optimal_growth:.2f}"
        ratio_text = f"{costs[-1]:,} {unit} at n = {sizes[-1]} are {ratio:.1f} times the reference cost"
        results += [(growth_score, signal, growth_text), (ratio_score, signal, ratio_text)]
    score, deciding_signal, explanation = min(results, key=lambda result: result[0])
    if cost_rules.check_result and "outputs" not in points[-1]:
        unmeasured.append("result")
    return AxisScore(
        score,
        detail
        | {
            "signal": deciding_signal,
            "decided_by": explanation,
            "signals": signals,
            "unmeasured": unmeasured,
        },
    )


def _compute_optimal_growth(
    task: Task, reference_points: Sequence[Point], reference_costs: Sequence[int], sizes: Sequence[int]
) -> float:
    """Return the canonical solution's growth, or that of its rows if greater: code may visit each row."""
    curves = filter(None, (reference_costs, _list_costs(task, reference_points, "rows")))
    return max(0.0, *(_compute_growth(costs, sizes) for costs in curves))
