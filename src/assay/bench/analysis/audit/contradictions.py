"""Detection of scores that contradict their own record, other records or the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import Any

from assay.bench.analysis.sources import prism
from assay.bench.analysis.sources.schema import ScoreRecord, ScoreReport, iter_records
from assay.bench.scoring.report_schema import RecordKey, format_record_name, format_scores
from assay.bench.scoring.rules import AXES, Rules
from assay.bench.scoring.verdict import FunnelStage
from assay.bench.tasks.task import Category
from assay.core.outcome import Blame

# Allows for floating-point representation error.
_FLOAT_TOLERANCE = 1e-9


class Check(StrEnum):
    OUT_OF_SCALE = "out_of_scale"
    M_WITHOUT_COMPILING = "m_without_compiling"
    M_AGAINST_TESTS = "m_against_tests"
    S_ABOVE_CEILING = "s_above_ceiling"
    S_WITHOUT_CODE = "s_without_code"
    O_PAST_GATE = "o_past_gate"
    P_WITHOUT_ACCESS = "p_without_access"
    Q_NOT_THE_MEAN = "q_not_the_mean"
    WRONG_COVERAGE = "wrong_coverage"
    SCORED_THOUGH_UNMEASURED = "scored_though_unmeasured"
    ZERO_NOT_THE_MODELS = "zero_not_the_models"
    MISSING_RECORD = "missing_record"
    DOUBLED_RECORD = "doubled_record"
    REPORT_MODIFIED = "report_modified"
    SAME_CODE_DIFFERS = "same_code_differs"


@dataclass(frozen=True, slots=True)
class Contradiction:
    check: Check
    record: str
    message: str


type Violations = Iterator[tuple[Check, str]]


class _RecordChecker:
    """Checks single records. Thresholds are computed once, since a report may have many thousands."""

    def __init__(self, rules: Rules, from_prism: bool) -> None:
        protocol, constitution = rules.protocol, rules.constitution
        self.top_score = constitution.top_score
        self.ceiling = protocol.syntax.ceiling
        self.gate = float(protocol.optimization.gate)
        self.axes = {category.value: constitution.get_applicable_axes(category) for category in Category}
        self.meaning_tolerance = 0.5 * 10.0**-protocol.meaning.decimals + _FLOAT_TOLERANCE
        self.quality_requires = [] if from_prism else constitution.quality_requires
        # PRISM has written Q with one decimal as well as with two.
        quality_decimals = 1 if from_prism else constitution.quality_decimals
        self.quality_tolerance = 0.5 * 10.0**-quality_decimals + _FLOAT_TOLERANCE

    def check_record(self, record: ScoreRecord, category: str) -> Violations:
        scores: Any = record["scores"]
        measured = {axis: scores[axis] for axis in AXES if scores[axis] is not None}
        for axis, score in measured.items():
            if axis not in self.axes.get(category, AXES):
                yield Check.OUT_OF_SCALE, f"{axis} is {score:g}, but does not apply to category {category}"
            elif not 0 <= score <= self.top_score:
                yield Check.OUT_OF_SCALE, f"{axis} is {score:g}, outside 0 to {self.top_score}"
        yield from self._check_signals(record)
        yield from self._check_totals(record, list(measured.values()))
        yield from _check_blame(record, measured)

    def _check_signals(self, record: ScoreRecord) -> Violations:
        scores, stage = record["scores"], record["outcome"]["stage"]
        syntax, meaning, cost, platform = scores["S"], scores["M"], scores["O"], scores["P"]
        if record["compiles"] is False or stage in (FunnelStage.NO_CODE, FunnelStage.COMPILE_ERROR):
            no_code = stage == FunnelStage.NO_CODE
            reason = "the answer has no code" if no_code else "the code did not compile"
            if meaning:
                yield Check.M_WITHOUT_COMPILING, f"M is {meaning:g}, but {reason}"
            if syntax is not None and syntax > self.ceiling:
                check = Check.S_WITHOUT_CODE if no_code else Check.S_ABOVE_CEILING
                yield check, f"S is {syntax:g}, above the ceiling of {self.ceiling}, but {reason}"
        tests = record["detail"].get("M", {})
        if meaning is not None and (total := tests.get("total")):
            passed = tests.get("passed", 0)
            if abs(meaning - self.top_score * passed / total) > self.meaning_tolerance:
                yield Check.M_AGAINST_TESTS, f"M is {meaning:g}, but {passed} of {total} tests passed"
            elif stage == FunnelStage.SOLVED and passed < total:
                yield Check.M_AGAINST_TESTS, f"it counts as solved, but {passed} of {total} tests passed"
        # If the edition excludes M, the gate cannot be checked.
        is_below_gate = meaning < self.gate if meaning is not None else stage == FunnelStage.NOT_MEASURED
        if cost is not None and is_below_gate:
            reason = (
                "M is not measured"
                if meaning is None
                else f"M is {meaning:g}, below the gate of {self.gate:g}"
            )
            yield Check.O_PAST_GATE, f"O is {cost:g}, but {reason}"
        signals = record["detail"].get("P", {})
        has_contact = signals.get("accesses") != 0 or signals.get("touched")
        if platform is not None and not has_contact and not signals.get("platform_errors"):
            yield (
                Check.P_WITHOUT_ACCESS,
                f"P is {platform:g}, with neither a data access nor a platform error",
            )

    def _check_totals(self, record: ScoreRecord, measured: list[float]) -> Violations:
        quality, reported_coverage = record["scores"]["Q"], record["coverage"]["measured"]
        if not measured:
            if quality is not None:
                yield Check.Q_NOT_THE_MEAN, f"Q is {quality:g}, but no axis is measured"
        elif missing_axes := [axis for axis in self.quality_requires if record["scores"][axis] is None]:
            if quality is not None:
                yield Check.Q_NOT_THE_MEAN, f"Q is {quality:g}, but {missing_axes[0]} is not measured"
        elif quality is None or abs(quality - sum(measured) / len(measured)) > self.quality_tolerance:
            quality_text = "missing" if quality is None else f"{quality:g}"
            mean = sum(measured) / len(measured)
            yield (
                Check.Q_NOT_THE_MEAN,
                f"Q is {quality_text}, but the mean of the measured axes is {mean:.2f}",
            )
        if reported_coverage != len(measured):
            yield (
                Check.WRONG_COVERAGE,
                f"its coverage is {reported_coverage} axes, but {len(measured)} have a score",
            )


def _check_blame(record: ScoreRecord, measured: dict[Any, float]) -> Violations:
    gaps, outcome_blame = record["not_measured"], record["outcome"]["blame"]
    for axis, score in measured.items():
        blame = gaps[axis]["blame"] if axis in gaps else outcome_blame
        if score == 0 and blame not in (None, Blame.SUBJECT):
            yield Check.ZERO_NOT_THE_MODELS, f"{axis} is 0, but the blame is on the {blame}"
        elif axis in gaps:
            yield Check.SCORED_THOUGH_UNMEASURED, f"{axis} is {score:g}, and is also listed as not measured"


def _check_completeness(report: ScoreReport) -> Iterator[Contradiction]:
    """Check that, within a category, each model has each of its run indexes exactly once per task."""
    counts = Counter(key for key, _ in iter_records(report))
    repeats: dict[tuple[str, str], set[int]] = defaultdict(set)
    for key, count in counts.items():
        task_id, model, run_index = key
        repeats[report["bank"][task_id]["category"], model].add(run_index)
        if count > 1:
            yield Contradiction(
                Check.DOUBLED_RECORD, format_record_name(*key), f"the record occurs {count} times"
            )
    task_ids = defaultdict(list)
    for task_id, task in report["bank"].items():
        task_ids[task["category"]].append(task_id)
    for (category, model), run_indexes in repeats.items():
        for key in product(task_ids[category], [model], sorted(run_indexes)):
            if key not in counts:
                reason = f"there is no record, though the model has others in category {category}"
                yield Contradiction(Check.MISSING_RECORD, format_record_name(*key), reason)
    # A model or run index that is missing entirely can be detected only from the leaderboard's counts.
    answer_counts = {
        (row["category"], row["model_name"]): row["answers"] for row in report.get("leaderboard", ())
    }
    for (category, model), answer_count in answer_counts.items():
        if (missing_count := answer_count - len(repeats[category, model]) * len(task_ids[category])) > 0:
            reason = (
                f"{missing_count} of the {answer_count} answers scored in category {category} have no record"
            )
            yield Contradiction(Check.MISSING_RECORD, model, reason)


def have_conflicting_scores(first: ScoreRecord, second: ScoreRecord) -> bool:
    """Return True if two records of the same code have scores that cannot both be correct.

    An axis that is scored in only one record conflicts only if the other record blames the model for its
    absence, not if it could not be measured or the edition excludes it.
    """
    first_scores: Any = first["scores"]
    second_scores: Any = second["scores"]
    if first_scores == second_scores:
        return False
    for axis in AXES:
        if first_scores[axis] is not None and second_scores[axis] is not None:
            if first_scores[axis] != second_scores[axis]:
                return True
        elif first_scores[axis] != second_scores[axis]:
            gap = (first if first_scores[axis] is None else second)["not_measured"].get(axis)
            if gap and gap["blame"] == Blame.SUBJECT:
                return True
    return False


def _check_identical_code(report: ScoreReport) -> Iterator[Contradiction]:
    """Compare each record with the record of the same task and code that has the most measured axes."""
    references: dict[tuple[str, str], tuple[RecordKey, ScoreRecord]] = {}
    by_coverage = sorted(iter_records(report), key=lambda item: -item[1]["coverage"]["measured"])
    for key, record in by_coverage:
        if record["code_hash"] is None:
            continue
        reference_key, reference = references.setdefault((key[0], record["code_hash"]), (key, record))
        if reference is not record and have_conflicting_scores(record, reference):
            message = (
                f"{format_scores(record['scores'])}; {format_record_name(*reference_key)} has the same code "
                f"and {format_scores(reference['scores'])}"
            )
            yield Contradiction(Check.SAME_CODE_DIFFERS, format_record_name(*key), message)


def find_contradictions(report: ScoreReport, rules: Rules) -> list[Contradiction]:
    checker, bank = _RecordChecker(rules, report["engine"] == prism.ENGINE), report["bank"]
    record_contradictions = [
        Contradiction(check, format_record_name(*key), message)
        for key, record in iter_records(report)
        for check, message in checker.check_record(record, bank[key[0]]["category"])
    ]
    return [*record_contradictions, *_check_completeness(report), *_check_identical_code(report)]
