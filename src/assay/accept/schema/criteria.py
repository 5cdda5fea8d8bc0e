"""The criteria file: the agreed thresholds and the conditions under which they are measured."""

import operator
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from assay.accept.schema.field_paths import Wildcard, parse_path, parse_pattern
from assay.core import exact_json, limits
from assay.core.errors import describe_unknown
from assay.core.loading import Document, StrictModel, read_document

OPERATORS: Mapping[str, Callable[[Any, Any], bool]] = frozendict(
    {
        "<": operator.lt,
        "<=": operator.le,
        "==": operator.eq,
        ">=": operator.ge,
        ">": operator.gt,
    }
)
ERROR_RATE, MISMATCHES, RERUN_DIFFS = "error_rate", "mismatches", "rerun_diffs"
STANDARD_METRICS = ("p50_ms", "p95_ms", "p99_ms", "max_ms", "mean_ms", ERROR_RATE, MISMATCHES, RERUN_DIFFS)
DEFAULT_STATUS = "200"

_PERCENTILE = re.compile(r"p(100|[1-9][0-9]?(?:\.[0-9]{1,6})?)_ms")
_STATUS = re.compile(r"([1-5])(?:xx|([0-9]{2})(?:\.0+)?)", re.IGNORECASE)
_DAY_MS = 24 * 60 * 60 * 1000


def parse_percentile(metric: str) -> Decimal | None:
    """Return 95 for `p95_ms`, or None if `metric` is not a percentile."""
    match = _PERCENTILE.fullmatch(metric)
    return Decimal(match[1]) if match else None


@lru_cache(maxsize=256)
def parse_statuses(text: str) -> frozenset[int]:
    """Return the HTTP statuses that text such as `201`, `200, 204` or `2xx` stands for."""
    statuses: set[int] = set()
    for word in re.split(r"[\s,;|/]+", text.strip()):
        if not (match := _STATUS.fullmatch(word)):
            raise ValueError(f"expected HTTP statuses such as 201 or 2xx, found {text[:40]!r}")
        first = int(match[1]) * 100
        statuses.update([first + int(match[2])] if match[2] else range(first, first + 100))
    return frozenset(statuses)


def _validate_statuses(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    parse_statuses(text)
    return text


def _validate_plain_number(value: object) -> object:
    if not re.fullmatch(r"[0-9.eE+-]+", str(value)):
        preview = exact_json.dumps(value)[:60]
        raise ValueError(f"expected a plain number such as 300 or 0.01 (for 1%), found {preview}")
    return value


def _validate_field_pattern(text: str) -> str:
    if all(isinstance(step, Wildcard) and not step.text.strip("*") for step in parse_pattern(text)):
        raise ValueError(f"{text!r} matches every field; name the fields")
    return text


def _validate_header_name(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII):
        raise ValueError("not a valid header name")
    return name


def _coerce_boolean_to_text(value: object) -> object:
    return str(value).lower() if isinstance(value, bool) else value


Number = Annotated[Decimal, BeforeValidator(_validate_plain_number)]
Count = Annotated[int, BeforeValidator(_validate_plain_number), Field(ge=1)]
type FieldPatterns = tuple[Annotated[str, AfterValidator(_validate_field_pattern)], ...]
Text = Annotated[str, BeforeValidator(_coerce_boolean_to_text)]
Statuses = Annotated[str, BeforeValidator(_validate_statuses)]
HeaderName = Annotated[str, AfterValidator(_validate_header_name)]


class Criterion(StrictModel):
    metric: str
    op: str
    threshold: Annotated[Number, Field(ge=0, le=10**12)]
    source: str
    # The key in `requests` to which the criterion is limited.
    request: str | None = None
    # Judge a latency or `error_rate` over all named requests together, instead of over each.
    pooled: bool = False

    @field_validator("metric")
    @classmethod
    def _validate_metric(cls, metric: str) -> str:
        if metric not in STANDARD_METRICS and parse_percentile(metric) is None:
            raise ValueError(
                f"{describe_unknown('metric', metric, STANDARD_METRICS)} (any percentile works: p99.9_ms)"
            )
        return metric

    @field_validator("op")
    @classmethod
    def _validate_op(cls, op: str) -> str:
        if op not in OPERATORS:
            raise ValueError(f"unknown op {op!r}; expected one of: {', '.join(OPERATORS)}")
        return op

    @field_validator("source")
    @classmethod
    def _validate_source(cls, source: str) -> str:
        if not source.strip():
            raise ValueError("quote the customer's words that this criterion comes from")
        return source

    @model_validator(mode="after")
    def _validate_error_rate(self) -> Self:
        if self.metric == ERROR_RATE and self.threshold > 1:
            raise ValueError(
                f"error_rate is a fraction from 0 to 1; {self.threshold}% is {self.threshold / 100}"
            )
        return self


class RequestTemplate(StrictModel):
    method: Annotated[str, Field(pattern=r"^[A-Za-z]+$"), AfterValidator(str.upper)] | None = None
    path: str = ""
    query: dict[str, Text | tuple[Text, ...]] | None = None
    headers: dict[HeaderName, Text] = Field(default_factory=dict)
    body: Any = None


class NamedRequest(RequestTemplate):
    expected_status: Statuses | None = None
    expected_headers: dict[HeaderName, Text] = Field(default_factory=dict)


class Capture(StrictModel):
    """The location of a value in a response. `regex` searches the other source, or else the body's text."""

    field: str | None = None
    header: HeaderName | None = None
    cookie: str | None = None
    regex: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand_field_path(cls, value: object) -> object:
        return {"field": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _validate_sources(self) -> Self:
        source_count = sum(map(bool, (self.field, self.header, self.cookie)))
        if source_count > 1 or not (source_count or self.regex):
            raise ValueError("give one of field, header and cookie, or a regex")
        if self.field:
            parse_path(self.field)
        try:
            re.compile(self.regex or "")
        except re.PatternError as error:
            raise ValueError(f"regex is not valid: {error}") from None
        return self


class SetupStep(RequestTemplate):
    # A login form usually responds with a redirect.
    expected_status: Statuses = "2xx, 3xx"
    capture: dict[str, Capture] = Field(default_factory=dict)


class Criteria(StrictModel):
    name: str | None = None
    timeout_ms: Annotated[Count, Field(le=_DAY_MS)]
    passes: Count
    ignore_fields: FieldPatterns = ()
    redact_fields: FieldPatterns = ()
    concurrency: Annotated[Count, Field(le=limits.CONCURRENT_REQUESTS)] | None = None
    rate: Annotated[Number, Field(ge=Decimal("0.001"), le=10**6)] | None = None
    keep_alive: bool = True
    decimal_mark: Literal[".", ","] | None = None
    request: RequestTemplate = Field(default_factory=lambda: RequestTemplate())
    requests: dict[str, NamedRequest] = Field(default_factory=dict)
    setup: tuple[SetupStep, ...] = ()
    expected_status: Statuses = DEFAULT_STATUS
    expected_headers: dict[HeaderName, Text] = Field(default_factory=dict)
    criteria: tuple[Criterion, ...]

    @property
    def max_in_flight(self) -> int:
        """`concurrency` if it is set, or else 1 or, with `rate`, the number that the schedule can require."""
        if self.concurrency or not self.rate:
            return self.concurrency or 1
        return min(int(self.rate * self.timeout_ms / 1000) + 2, limits.CONCURRENT_REQUESTS)

    def uses_metric(self, metric: str) -> bool:
        return any(criterion.metric == metric for criterion in self.criteria)

    def resolve_request(self, name: str) -> NamedRequest:
        """Return `requests[name]` with the run's defaults applied, or only the defaults if `name` is ""."""
        own = self.requests[name] if name else NamedRequest()
        defaults = dict(self.request) | {"expected_status": self.expected_status}
        merged_headers = {
            "headers": _merge_headers(self.request.headers, own.headers),
            "expected_headers": _merge_headers(self.expected_headers, own.expected_headers),
        }
        inherited = {key: value for key, value in defaults.items() if key not in own.model_fields_set}
        return own.model_copy(update=inherited | merged_headers)

    def expand_criteria(self) -> list[Criterion]:
        """Return the criteria, with each general latency or `error_rate` repeated for every named request.

        Over all requests together, a rarely used endpoint could break the limit every time unnoticed.
        """
        overridden = {(criterion.metric, criterion.request) for criterion in self.criteria}
        expanded = []
        for criterion in self.criteria:
            counts_cases = criterion.metric in (MISMATCHES, RERUN_DIFFS)
            if not self.requests or criterion.request or criterion.pooled or counts_cases:
                expanded.append(criterion)
            else:
                names = (name for name in self.requests if (criterion.metric, name) not in overridden)
                expanded += (criterion.model_copy(update={"request": name}) for name in names)
        return expanded


def _merge_headers(defaults: dict[str, str], overrides: dict[str, str]) -> dict[str, str]:
    overridden_names = {name.lower() for name in overrides}
    return {
        name: value for name, value in defaults.items() if name.lower() not in overridden_names
    } | overrides


def read_criteria(path: Path) -> tuple[Criteria, Document]:
    document = read_document(path)
    criteria = document.validate_as(Criteria)
    if not criteria.criteria:
        raise document.make_error("the list is empty, so nothing would be checked", "criteria")
    if criteria.passes < 2 and criteria.uses_metric(RERUN_DIFFS):
        raise document.make_error(
            "rerun_diffs compares rounds 1 and 2, so it needs at least 2 passes", "passes"
        )
    if "" in criteria.requests:
        raise document.make_error("a request's name is empty", "requests")
    for index, criterion in enumerate(criteria.criteria):
        if criterion.request is not None and criterion.request not in criteria.requests:
            cause = describe_unknown("request", criterion.request, criteria.requests)
            raise document.make_error(cause, "criteria", index, "request")
        if criterion.request and criterion.pooled:
            raise document.make_error("`pooled` covers all requests; omit it or `request`", "criteria", index)
    return criteria, document
