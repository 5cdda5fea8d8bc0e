"""Schemas of a task's YAML files and of a bank's tags.yaml."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from assay.bench.tasks.task import DATE_MARKER, MAP_MARKER, TABLE_MARKER, Category
from assay.core.errors import describe_unknown
from assay.core.loading import StrictModel

# A task id is also used as a directory name in each run.
ID_PATTERN = r"\w[\w.-]*"

NonBlankText = Annotated[str, StringConstraints(pattern=r"\S")]


def _validate_pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"not a valid regular expression: {error}") from None
    return text


def _validate_date(text: Any) -> dict[str, str]:
    try:
        date = datetime.fromisoformat(str(text))
    except ValueError:
        raise ValueError(f"{text!r} is not a date; write 2024-01-31 or 2024-01-31T09:30:00") from None
    if date.tzinfo is not None:
        raise ValueError(f"{text!r} has a time zone, and BSL dates have none")
    return {DATE_MARKER: date.isoformat()}


def _validate_table(table: Any) -> dict[str, Any]:
    has_required_lists = isinstance(table, dict) and all(
        isinstance(table.get(key), list) for key in ("columns", "rows")
    )
    if not has_required_lists:
        raise ValueError(f"{TABLE_MARKER} needs the lists `columns` and `rows`")
    for key in table.keys() - {"columns", "rows", "ordered"}:
        raise ValueError(describe_unknown("key", key, ("columns", "rows", "ordered")))
    if not isinstance(table.get("ordered", False), bool):
        raise ValueError("`ordered` must be true or false")
    _check_names(table["columns"], "column")
    for row_number, row in enumerate(table["rows"], 1):
        if not isinstance(row, list) or len(row) != len(table["columns"]):
            raise ValueError(f"row {row_number} of the table must list {len(table['columns'])} values")
    return {TABLE_MARKER: {**table, "rows": _validate_value(table["rows"])}}


def _validate_map(pairs: Any) -> dict[str, Any]:
    if not isinstance(pairs, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in pairs):
        raise ValueError(f"{MAP_MARKER} needs a list of [key, value] pairs")
    return {MAP_MARKER: _validate_value(pairs)}


def _check_names(names: list[Any], kind: str) -> None:
    for name in names:
        if not isinstance(name, str) or not name.isidentifier():
            raise ValueError(f"{name!r} is not a valid BSL {kind} name")
    if len({name.lower() for name in names}) < len(names):
        raise ValueError(f"{kind} names must be unique, ignoring case")


_MARKER_VALIDATORS = frozendict(
    {DATE_MARKER: _validate_date, TABLE_MARKER: _validate_table, MAP_MARKER: _validate_map}
)


def _validate_value(value: Any) -> Any:
    """Validate the type markers in `value`, and return it with its dates in ISO format."""
    if isinstance(value, list):
        return [_validate_value(item) for item in value]
    if not isinstance(value, dict):
        return value
    for key in value:
        if key.startswith("__"):
            if key not in _MARKER_VALIDATORS:
                raise ValueError(describe_unknown("marker", key, _MARKER_VALIDATORS))
            if len(value) > 1:
                raise ValueError(f"{key} must be the only key of its value")
            return _MARKER_VALIDATORS[key](value[key])
    _check_names(list(value), "structure key")
    return {key: _validate_value(item) for key, item in value.items()}


Value = Annotated[Any, AfterValidator(_validate_value)]
Patterns = list[Annotated[str, AfterValidator(_validate_pattern)]]


class TaskFile(StrictModel):
    id: Annotated[str, StringConstraints(pattern=f"^{ID_PATTERN}$")]
    name: NonBlankText
    category: Annotated[Category, BeforeValidator(lambda text: str(text).upper())]
    difficulty: Annotated[Literal["easy", "medium", "hard"], BeforeValidator(lambda text: str(text).lower())]
    prompt: NonBlankText
    entry_point: str | None = None
    signature: str | None = None
    entry_point_patterns: Patterns = Field(default_factory=list)
    expected_objects: list[str] = Field(default_factory=list)
    tags: dict[str, list[str]] = Field(default_factory=dict)
    # Directories, relative to the task's.
    project: NonBlankText | None = None
    extensions: list[NonBlankText] = Field(default_factory=list)
    module: NonBlankText | None = None

    @model_validator(mode="after")
    def _check_project_keys(self) -> Self:
        if self.project is None and (self.extensions or self.module):
            raise ValueError("`extensions` and `module` require `project`")
        if self.module and not self.entry_point:
            raise ValueError("`module` requires `entry_point`, the method that the answer replaces")
        if self.project is not None and self.category is not Category.B:
            raise ValueError("only a task of category B can have a `project`")
        return self


class CaseEntry(StrictModel):
    name: str = ""
    args: list[Value]
    expected: Value = None
    raises: str | None = None
    keeps_args: bool = False

    @model_validator(mode="after")
    def _require_one_expectation(self) -> Self:
        if ("expected" in self.model_fields_set) == (self.raises is not None):
            raise ValueError("a test needs either `expected` or `raises`")
        return self


class TestsFile(StrictModel):
    entry_point_patterns: Patterns = Field(default_factory=list)
    tests: Annotated[list[CaseEntry], Field(min_length=1, fail_fast=True)]


def _validate_sizes(sizes: list[int]) -> list[int]:
    if len(sizes) < 2 or sizes[0] < 1 or sizes != sorted(set(sizes)):
        raise ValueError("list at least two positive sizes, in ascending order")
    return sizes


def _require_placeholder(placeholder: str) -> AfterValidator:
    def validate_call(call: str) -> str:
        if placeholder not in call:
            raise ValueError(f"the call must name the entry point as {placeholder}")
        return call

    return AfterValidator(validate_call)


class _PerfFile(StrictModel):
    p_opt: Annotated[float, Field(ge=0)]
    sizes: Annotated[list[int], AfterValidator(_validate_sizes)]


class AlgorithmPerfFile(_PerfFile):
    gen: str = ""
    call: Annotated[str, _require_placeholder("{entry}")]

    @model_validator(mode="after")
    def _require_size_placeholder(self) -> Self:
        if "{n}" not in self.gen + self.call:
            raise ValueError("neither `gen` nor `call` uses {n}, so the input never grows")
        return self


class PlatformPerfFile(_PerfFile):
    # The engine validates `grow` when it builds the infobase, as it does the fixtures.
    grow: dict[str, Any]
    count: Literal["sdbl", "register"] = "sdbl"
    call: Annotated[str, _require_placeholder("{{ENTRY}}")]


class ModulePerfFile(PlatformPerfFile):
    # The configuration may call the entry point itself, as it does an event handler.
    call: NonBlankText


class TagDimension(StrictModel):
    values: Annotated[list[str], Field(min_length=1)]
    multi: bool = True
    applies_to: list[Category] = Field(default_factory=lambda: list(Category))


class TagsFile(StrictModel):
    dimensions: dict[str, TagDimension]
    meta: dict[str, Any] = Field(default_factory=dict)
