"""Test strength: how many mutants of each canonical solution the hidden tests kill."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import unified_diff
from itertools import compress

from assay.bench.scoring.measurement import Candidate, Measurer
from assay.bench.scoring.verdict import FunnelStage, Verdict
from assay.bench.tasks.task import CANONICAL_FILE, Task
from assay.bench.validation.mutation.code import generate_code_edits
from assay.bench.validation.mutation.edits import Edit

_MEANING_ONLY = ("M",)
# Many mutants never terminate, so the step budget is divided by the largest of these divisors that still
# leaves `_HEADROOM` times the steps of the canonical solution.
_BUDGET_DIVISORS = (500, 50, 5)
_HEADROOM = 10


@dataclass(frozen=True, slots=True)
class Survivor:
    line: int
    operator: str
    in_query: bool
    diff: str


@dataclass(frozen=True, slots=True)
class Strength:
    task_id: str
    killed: int
    survivors: list[Survivor]
    # The number of mutants that did not compile, had an invalid query, or were not measured.
    discarded: int

    @property
    def mutant_count(self) -> int:
        return self.killed + len(self.survivors)


def generate_mutants(source: str) -> dict[str, Edit]:
    """Map the source of each distinct mutant to the edit that produces it."""
    mutants = {edit.apply_to(source): edit for edit in generate_code_edits(source)}
    mutants.pop(source, None)
    return mutants


def _reduce_budget(measurer: Measurer, divisor: int) -> Measurer:
    rules = measurer.rules
    steps = max(rules.conditions.test_steps // divisor, 1)
    # Exceeding the budget once kills a mutant, so its remaining tests need not run.
    conditions = replace(rules.conditions, test_steps=steps, test_steps_after_overrun=1)
    return replace(measurer, rules=replace(rules, conditions=conditions))


def _group_by_budget(tasks: Sequence[Task], measurer: Measurer) -> Iterator[tuple[int, Sequence[Task]]]:
    """Yield each budget divisor with the tasks that it applies to."""
    for divisor in _BUDGET_DIVISORS:
        canonicals = [Candidate(task, task.files[CANONICAL_FILE], _MEANING_ONLY) for task in tasks]
        verdicts = _reduce_budget(measurer, divisor * _HEADROOM).judge_candidates(canonicals)
        fits = [verdict["outcome"]["stage"] is FunnelStage.SOLVED for verdict in verdicts]
        yield divisor, list(compress(tasks, fits))
        tasks = [task for task, fit in zip(tasks, fits, strict=True) if not fit]
    yield 1, tasks


def measure_strength(tasks: Sequence[Task], measurer: Measurer) -> list[Strength]:
    mutants = {task.id: generate_mutants(task.files[CANONICAL_FILE]) for task in tasks}
    verdicts: dict[tuple[str, str], Verdict] = {}
    for divisor, group in _group_by_budget(tasks, measurer):
        candidates = [Candidate(task, code, _MEANING_ONLY) for task in group for code in mutants[task.id]]
        group_verdicts = _reduce_budget(measurer, divisor).judge_candidates(candidates)
        verdicts |= {
            (candidate.task.id, candidate.code): verdict
            for candidate, verdict in zip(candidates, group_verdicts, strict=True)
        }
    strengths = []
    for task in tasks:
        valid = {
            code: edit for code, edit in mutants[task.id].items() if _is_valid_mutant(verdicts[task.id, code])
        }
        survivors = [
            _describe_survivor(task.files[CANONICAL_FILE], edit)
            for code, edit in valid.items()
            if verdicts[task.id, code]["outcome"]["stage"] is FunnelStage.SOLVED
        ]
        strengths.append(
            Strength(task.id, len(valid) - len(survivors), survivors, len(mutants[task.id]) - len(valid))
        )
    return strengths


def _is_valid_mutant(verdict: Verdict) -> bool:
    if verdict["outcome"]["stage"] in (FunnelStage.COMPILE_ERROR, FunnelStage.NOT_MEASURED):
        return False
    return all(error["kind"] != "query" for error in verdict["detail"].get("M", {}).get("errors", ()))


def _describe_survivor(source: str, edit: Edit) -> Survivor:
    lines = unified_diff(source.split("\n"), edit.apply_to(source).split("\n"), n=0, lineterm="")
    diff = "\n".join(list(lines)[2:])
    return Survivor(source.count("\n", 0, edit.start) + 1, edit.operator, edit.in_query, diff)
