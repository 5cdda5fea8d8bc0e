"""Adds useless work to a task's baseline solution, to check that a flattened cost curve does not raise O."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Final

from assay.bench.engines.protocol import Curve, Point
from assay.bench.scoring.measurement import Candidate, Measurer
from assay.bench.scoring.verdict import Measurement, Verdict, judge_answer
from assay.bench.tasks.task import Category, Task
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.syntax.parser import parse_module

# An array is charged a step for each element, and is much faster to create than those steps are to run.
_ARRAY_LENGTH: Final = 100
_STEP_PADDING: Final = (
    "Для AssayIndex = 1 По {count} Цикл AssayPadding = Новый Массив({length}); КонецЦикла; "
)
_QUERY_PADDING: Final = (
    'Для AssayIndex = 1 По {count} Цикл AssayPadding = Новый Запрос("ВЫБРАТЬ ПЕРВЫЕ 1 1{source}"); '
    "AssayPadding.Выполнить(); КонецЦикла; "
)


@dataclass(frozen=True, slots=True)
class _Variant:
    task: Task
    description: str
    # One candidate for the smallest size, and one for the largest.
    candidates: Sequence[Candidate]


def judge_padded_baselines(
    baselines: Sequence[tuple[Task, Measurement]], measurer: Measurer
) -> Iterator[tuple[Task, str, Verdict]]:
    """Yield each task with a description of a padding and the verdict on its baseline with that padding."""
    measurements = {task.id: measurement for task, measurement in baselines}
    factors = measurer.rules.protocol.gate.anchor_padding
    variants = [variant for pair in baselines for variant in _build_variants(*pair, factors)]
    curves = iter(measurer.measure_curves([item for variant in variants for item in variant.candidates]))
    for variant in variants:
        first, last = (next(curves)["points"][0] for _ in variant.candidates)
        if "limit" in first:
            # The padding alone exceeds a budget at the smallest size, so it cannot raise the score.
            continue
        curve = Curve(points=[first, last] if "cost" in first else [first])
        measurement = measurements[variant.task.id]
        reference = measurement.reference
        if reference is not None:
            reference = Curve(points=[reference["points"][0], reference["points"][-1]])
        padded = replace(measurement, curve=curve, reference=reference)
        yield variant.task, variant.description, judge_answer(variant.task, padded, measurer.rules)


def _build_variants(task: Task, baseline: Measurement, factors: Sequence[int]) -> Iterator[_Variant]:
    points = baseline.curve["points"] if baseline.curve else []
    if not points or "cost" not in points[-1]:
        return
    sizes = points[0]["size"], points[-1]["size"]
    for unit, (cost, render_padding) in _list_paddings(task, points[-1]).items():
        for factor in factors:
            amount = factor * cost
            amounts_by_shape = {
                f"{amount:,} useless {unit} at every size": (amount, amount),
                f"useless {unit} in proportion to n, up to {amount:,}": (
                    amount * sizes[0] // sizes[1],
                    amount,
                ),
            }
            for description, amounts in amounts_by_shape.items():
                candidates = [
                    _build_candidate(task, baseline, size, render_padding(size_amount))
                    for size, size_amount in zip(sizes, amounts, strict=True)
                ]
                yield _Variant(task, description, candidates)


def _list_paddings(task: Task, point: Point) -> Mapping[str, tuple[int, Callable[[int], str]]]:
    """Map each unit of work to its count in `point`, and to a function that returns code with that much."""

    def render_steps(step_count: int) -> str:
        return _STEP_PADDING.format(count=step_count // _ARRAY_LENGTH, length=_ARRAY_LENGTH)

    def render_queries(query_count: int) -> str:
        # With `count: register` in perf.yaml, only a query that reads a register is counted.
        registers = [name for name in task.expected_objects if name.lower().startswith("регистр")]
        return _QUERY_PADDING.format(count=query_count, source=f" ИЗ {registers[0]}" if registers else "")

    if task.category is Category.A:
        return {"steps": (point["cost"], render_steps)}
    steps = {"steps": (point["steps"], render_steps)} if "steps" in point else {}
    return {"queries": (point["cost"], render_queries), **steps}


def _build_candidate(task: Task, baseline: Measurement, size: int, padding: str) -> Candidate:
    """Return `baseline` with `padding` at the start of its entry point, to be measured at `size` only."""
    assert task.perf is not None
    code, entry = baseline.code.replace("\r\n", "\n"), baseline.trial["entry_point"]
    methods = parse_module(code, ONESCRIPT if task.category is Category.A else ONEC).module.methods
    start = next(method.body[0].token.start for method in methods if method.name.text == entry)
    # The task's fingerprint is unchanged, so the comment gives each size its own measurement key.
    padded_code = f"{code[:start]}{padding}{code[start:]}\n// n = {size}"
    return Candidate(replace(task, perf=replace(task.perf, sizes=[size])), padded_code)
