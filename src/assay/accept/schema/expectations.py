"""What a response is expected to contain: a field, a header or a whole body."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import Any

from assay.accept.schema.bodies import get_media_type
from assay.accept.schema.field_paths import ABSENT, FieldPath, get_value, parse_path
from assay.accept.schema.samples import Sample

STATUS_FIELD, BODY_FIELD, HEADER_PREFIX = "http_status", "http_body", "http_header."


class Source(Enum):
    FIELD = auto()
    HEADER = auto()
    BODY = auto()


@dataclass(frozen=True, slots=True)
class Expectation:
    # The name after `expected_`.
    field: str
    source: Source
    # For a header, its name in lower case is the only step.
    path: FieldPath
    # The column with the expected value, or None if it is `constant` for every case.
    column: int | None = None
    constant: str = ""

    def get_expected_text(self, cells: list[str]) -> str:
        return self.constant if self.column is None else cells[self.column]

    def get_actual_value(self, sample: Sample, fields: Any) -> Any:
        """Return the value in `sample`, whose body has `fields`, or ABSENT."""
        if self.source is Source.FIELD:
            if type(fields) is dict and self.field in fields:
                return fields[self.field]
            return (
                _get_repeatable_value(fields, self.path)
                if "format" in sample
                else get_value(fields, self.path)
            )
        if self.source is Source.HEADER:
            return get_value(sample.get("headers"), self.path)
        body = sample["body"]
        return body.replace("\r\n", "\n").strip() if "json" in sample and type(body) is str else body

    def header_matches(self, expected: str, actual: Any) -> bool:
        """`*` matches any text, "" only a missing header, and a bare media type also one with parameters."""
        if actual is ABSENT or not expected:
            return actual is ABSENT and not expected
        if self.path == ("content-type",):
            expected, actual = (text.lower().replace(" ", "") for text in (expected, actual))
            actual = actual if ";" in expected else get_media_type(actual)
        return fnmatchcase(actual, re.sub(r"[?\[]", r"[\g<0>]", expected))


def _get_repeatable_value(value: Any, path: FieldPath) -> Any:
    """Like `get_value`, but an XML element or form field that occurs once is also item 0."""
    for step in path:
        if step != 0 or type(value) is list:
            value = get_value(value, (step,))
    return value


def create_expectation(field: str, column: int | None = None, constant: str = "") -> Expectation:
    if field.lower() == BODY_FIELD:
        return Expectation(field, Source.BODY, (), column)
    if field.lower().startswith(HEADER_PREFIX):
        return Expectation(field, Source.HEADER, (field[len(HEADER_PREFIX) :].lower(),), column, constant)
    return Expectation(field, Source.FIELD, parse_path(field), column)
