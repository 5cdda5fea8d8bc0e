"""The scoring rules: `smop.yaml`, `smop_l1_auto.yaml` and `error_taxonomy.yaml`.

The default of each optional key is the behaviour of version 1 of the rules, which stored runs rely on.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NaiveDatetime, NonNegativeInt, PositiveInt, field_validator, model_validator

from assay.bench.engines.protocol import Conditions, Problem
from assay.bench.tasks.task import Category
from assay.core import limits
from assay.core.errors import InputError, describe_unknown
from assay.core.files import read_text
from assay.core.hashing import compute_fingerprint
from assay.core.loading import Document, StrictModel, parse_yaml
from assay.core.outcome import Blame

DEFAULT_METRICS_DIRECTORY = Path(__file__).parents[1] / "metrics"
PRESETS_DIRECTORY = DEFAULT_METRICS_DIRECTORY / "presets"
CONSTITUTION_FILE, PROTOCOL_FILE, TAXONOMY_FILE = "smop.yaml", "smop_l1_auto.yaml", "error_taxonomy.yaml"

Axis = Literal["S", "M", "O", "P"]
AXES: tuple[Axis, ...] = get_args(Axis)

Signal = Literal["accesses", "rows", "steps"]

Proportion = Annotated[Decimal, Field(ge=0, le=1)]
DecimalPlaces = Annotated[int, Field(ge=0, le=6)]


class AxisDefinition(StrictModel):
    name: str
    question: str
    applies_to: list[Category]


class Constitution(StrictModel):
    version: str
    top_score: PositiveInt
    axes: dict[Axis, AxisDefinition]
    quality_decimals: DecimalPlaces
    quality_requires: list[Axis] = Field(default_factory=list)

    @field_validator("axes")
    @classmethod
    def _validate_axes(cls, axes: dict[Axis, AxisDefinition]) -> dict[Axis, AxisDefinition]:
        if missing := [axis for axis in AXES if axis not in axes]:
            raise ValueError(f"the axis {missing[0]} is missing; to disable it, set its `applies_to` to []")
        if Category.A in axes["P"].applies_to:
            raise ValueError("P cannot apply to category A, which has no platform")
        return axes

    def get_applicable_axes(self, category: Category) -> list[Axis]:
        return [axis for axis in AXES if category in self.axes[axis].applies_to]


class Band(StrictModel):
    up_to: Decimal
    score: NonNegativeInt


class BandedRules(StrictModel):
    """A value gets the score of the first band whose `up_to` it does not exceed, or `otherwise`."""

    bands: Annotated[list[Band], Field(min_length=1)]
    otherwise: NonNegativeInt

    @model_validator(mode="after")
    def _validate_band_order(self) -> Self:
        if any(low.up_to >= high.up_to for low, high in pairwise(self.bands)):
            raise ValueError("`up_to` must increase from each band to the next")
        _require_descending([*(band.score for band in self.bands), self.otherwise])
        return self

    def get_score(self, value: Decimal | int) -> int:
        return next((band.score for band in self.bands if value <= band.up_to), self.otherwise)


def _require_descending(scores: list[int]) -> None:
    if scores != sorted(scores, reverse=True):
        raise ValueError("a worse result would get a higher score")


class SyntaxRules(BandedRules):
    cluster_lines: NonNegativeInt
    unbalanced: NonNegativeInt
    no_code: NonNegativeInt
    ceiling: NonNegativeInt


class RelativeCostRules(BandedRules):
    """The bands of the ratio between an answer's cost and the canonical solution's."""

    min_costs: dict[Signal, PositiveInt]
    steps_per_row: NonNegativeInt
    query_text_steps: NonNegativeInt = 0


class CostRules(BandedRules):
    gate: Annotated[Decimal, Field(ge=0)]
    exhausted: NonNegativeInt
    check_result: bool = False
    wrong_result: NonNegativeInt = 0
    slow_limits: list[str] = Field(default_factory=list)
    relative: RelativeCostRules | None = None

    @property
    def needs_reference(self) -> bool:
        """True if scoring needs the canonical solution's cost curve."""
        return self.check_result or self.relative is not None


class Step(StrictModel):
    at_least: Proportion
    score: NonNegativeInt


class ProportionRules(StrictModel):
    """The rounding of a proportional score, and its mapping to the discrete scale that experts use."""

    decimals: DecimalPlaces
    steps: Annotated[list[Step], Field(min_length=1)]
    otherwise: NonNegativeInt

    @model_validator(mode="after")
    def _validate_step_order(self) -> Self:
        if any(high.at_least <= low.at_least for high, low in pairwise(self.steps)):
            raise ValueError("`at_least` must decrease from each step to the next")
        _require_descending([*(step.score for step in self.steps), self.otherwise])
        return self

    def get_step_score(self, count: int, total: int) -> int:
        if not count:
            return 0
        return next((step.score for step in self.steps if count >= step.at_least * total), self.otherwise)


class PlatformRules(ProportionRules):
    count_suppressed_errors: bool = False
    contact: Literal["any_access", "task_objects"] = "any_access"


class ExecutionRules(StrictModel):
    now: NaiveDatetime
    seed: int
    test_steps: PositiveInt
    test_steps_after_overrun: PositiveInt
    cost_steps: PositiveInt
    depth: PositiveInt
    string_length: PositiveInt
    collection_size: PositiveInt
    cpu_seconds: PositiveInt
    memory_mb: Annotated[int, Field(ge=128)]
    real_steps_per_second: PositiveInt
    run_initializers: bool = False


class GateRules(StrictModel):
    """The requirements that `assay bench check` places on tasks."""

    anchor_at_most: NonNegativeInt
    anchor_padding: list[PositiveInt] = Field(default_factory=list)
    least_tests: PositiveInt
    least_share_with_perf: Proportion
    least_killed_in_task: Proportion
    least_killed_in_bank: Proportion


class AuditRules(StrictModel):
    least_answers: PositiveInt
    zeros_above_median: Annotated[float, Field(gt=0, le=1)]
    zeros_at_least: Annotated[float, Field(gt=0, le=1)]


class RankingRules(StrictModel):
    min_coverage: Proportion
    min_measured_share: Proportion
    min_measured_count: NonNegativeInt


class AutoProtocol(StrictModel):
    version: str
    extraction: Literal["first_block", "final_solution"] = "first_block"
    syntax: SyntaxRules = Field(alias="S")
    meaning: ProportionRules = Field(alias="M")
    optimization: CostRules = Field(alias="O")
    platform: PlatformRules = Field(alias="P")
    execution: ExecutionRules
    gate: GateRules
    audit: AuditRules
    ranking: RankingRules | None = None


class ErrorClass(StrictModel):
    code: str
    title: str
    platform: bool = False
    blame: Blame = Blame.SUBJECT
    markers: list[Annotated[str, Field(min_length=1)]] = Field(default_factory=list)
    kinds: list[str] = Field(default_factory=list)


class Taxonomy(StrictModel):
    version: str
    failed_test: re.Pattern[str]
    classes: Annotated[list[ErrorClass], Field(min_length=1)]

    @field_validator("failed_test")
    @classmethod
    def _require_one_group(cls, pattern: re.Pattern[str]) -> re.Pattern[str]:
        if pattern.groups != 1:
            raise ValueError("the pattern needs exactly one group, for the test's number")
        return pattern

    def split_log(self, log: str) -> list[tuple[str, str]]:
        """Return the test number and the message of each failure in a tests.bsl `log`."""
        parts = self.failed_test.split(log)
        return [(number, text.strip(" :;")) for number, text in zip(parts[1::2], parts[2::2], strict=True)]

    def classify_error(self, error: Problem) -> ErrorClass:
        """Return the first class that matches by marker, else the first by kind, else the last class."""
        text = error["message"].casefold()
        by_marker = (
            error_class
            for error_class in self.classes
            if any(marker.casefold() in text for marker in error_class.markers)
        )
        by_kind = (error_class for error_class in self.classes if error["kind"] in error_class.kinds)
        return next(by_marker, None) or next(by_kind, self.classes[-1])


@dataclass(frozen=True, slots=True)
class Rules:
    constitution: Constitution
    protocol: AutoProtocol
    taxonomy: Taxonomy
    conditions: Conditions
    # `files` maps file names to their text. `fingerprint` hashes the parsed content, so it ignores comments
    # and formatting.
    files: Mapping[str, str]
    fingerprint: str


def resolve_metrics_directory(metrics: Path) -> Path:
    """Return the directory of the preset that `metrics` names, unless `metrics` itself has rule files."""
    is_preset = str(metrics) in {path.name for path in PRESETS_DIRECTORY.iterdir()}
    has_rules = any((metrics / path.name).is_file() for path in DEFAULT_METRICS_DIRECTORY.glob("*.yaml"))
    return PRESETS_DIRECTORY / metrics if is_preset and not has_rules else metrics


def load_rules(metrics: Path | None = None) -> Rules:
    """Load the rules from the directory or preset `metrics`, with the default for each missing file."""
    paths = [DEFAULT_METRICS_DIRECTORY / name for name in (CONSTITUTION_FILE, PROTOCOL_FILE, TAXONOMY_FILE)]
    if metrics is not None:
        metrics = resolve_metrics_directory(metrics)
        custom_names = {path.name for path in metrics.glob("*.y*ml")}
        if not custom_names & {path.name for path in paths}:
            raise InputError(
                f"expected a directory with {CONSTITUTION_FILE}, {PROTOCOL_FILE} or {TAXONOMY_FILE}, "
                f"or a preset: {', '.join(sorted(path.name for path in PRESETS_DIRECTORY.iterdir()))}",
                metrics,
            )
        known_names = [path.name for path in DEFAULT_METRICS_DIRECTORY.glob("*.yaml")]
        if unknown_names := custom_names.difference(known_names):
            raise InputError(describe_unknown("rules file", min(unknown_names), known_names), metrics)
        paths = [metrics / path.name if path.name in custom_names else path for path in paths]
    return _parse_rules(*((path, read_text(path, limits.YAML_FILE_BYTES)) for path in paths))


@lru_cache(maxsize=8)
def _parse_rules(*sources: tuple[Path, str]) -> Rules:
    documents = [parse_yaml(text, path) for path, text in sources]
    constitution_document, protocol_document, taxonomy_document = documents
    constitution = constitution_document.validate_as(Constitution)
    protocol = protocol_document.validate_as(AutoProtocol)
    _validate_scale(protocol, constitution.top_score, protocol_document)
    return Rules(
        constitution,
        protocol,
        taxonomy_document.validate_as(Taxonomy),
        Conditions(**dict(protocol.execution), record_outputs=protocol.optimization.check_result),
        {path.name: text for path, text in sources},
        compute_fingerprint(*(document.data for document in documents)),
    )


def _validate_scale(protocol: AutoProtocol, top_score: int, document: Document) -> None:
    """Raise an error located in `document` if the scores in `protocol` are inconsistent with `top_score`."""
    syntax, cost = protocol.syntax, protocol.optimization
    best_scores = {
        "S": syntax.bands[0].score,
        "M": protocol.meaning.steps[0].score,
        "O": cost.bands[0].score,
        "P": protocol.platform.steps[0].score,
    }
    for axis, best_score in best_scores.items():
        if best_score != top_score:
            message = f"the best score must be {top_score}, the top score in {CONSTITUTION_FILE}"
            raise document.make_error(message, axis)
    if cost.relative and cost.relative.bands[0].score != top_score:
        message = f"the best score must be {top_score}, the top score in {CONSTITUTION_FILE}"
        raise document.make_error(message, "O", "relative")
    if cost.wrong_result > cost.otherwise:
        raise document.make_error("`wrong_result` cannot exceed `otherwise`", "O", "wrong_result")
    if max(syntax.ceiling, syntax.unbalanced, syntax.no_code) >= top_score:
        raise document.make_error(f"a module that does not compile must score below {top_score}", "S")
    if cost.gate > top_score or cost.exhausted > top_score:
        raise document.make_error(f"`gate` and `exhausted` cannot exceed the top score, {top_score}", "O")
