"""The schema of the evidence: a line of samples.jsonl, and the record of a set-up step."""

from decimal import Decimal
from typing import Any, Literal, NotRequired, TypedDict

from assay.accept.schema.bodies import parse_fields
from assay.accept.schema.json_values import map_strings, normalize_text
from assay.core import exact_json

# An HTTP status code, or the name of a transport failure such as "timeout".
type Status = int | str


class Sample(TypedDict):
    id: str
    round: int
    # The key in `requests`, if the run has named requests.
    request: NotRequired[str]
    ms: Decimal
    status: Status
    # The parsed JSON value, the text of a body that is not JSON, or None after a transport failure.
    body: Any
    # Present only if the body is not JSON.
    json: NotRequired[Literal[False]]
    # "xml" or "form". If such a body had a secret, `body` has its redacted fields instead of its text.
    format: NotRequired[str]
    # The headers that have an expectation, by lower-case name.
    headers: NotRequired[dict[str, str]]
    error: NotRequired[str]
    # Whether each expectation was met whose expected or actual value is redacted.
    matches: NotRequired[dict[str, bool]]
    # Version 1 stored the SHA-256 of each such actual value instead.
    digests: NotRequired[dict[str, str]]


class SetupRecord(TypedDict):
    # The method and the path template.
    request: str
    status: Status
    ms: Decimal
    captured: list[str]
    # Why the step failed, or None.
    error: str | None


def parse_body_fields(sample: Sample) -> Any:
    """Return the JSON value that field paths refer to, or ABSENT if the body is only text."""
    body = sample["body"]
    return parse_fields(body, sample.get("format")) if "json" in sample and type(body) is str else body


def parse_sample(line: bytes, normalizes: bool = True) -> tuple[Sample, Any]:
    """Return the sample on `line` and the fields of its body, with their text in NFC if `normalizes`."""
    sample: Sample = exact_json.loads(line)
    fields = parse_body_fields(sample)
    # The escapes of XML and forms can spell any character in ASCII.
    if normalizes and (not line.isascii() or b"\\u" in line or "format" in sample):
        is_same = fields is sample["body"]
        sample["body"] = map_strings(sample["body"], normalize_text)
        fields = sample["body"] if is_same else map_strings(fields, normalize_text)
        if "headers" in sample:
            sample["headers"] = map_strings(sample["headers"], normalize_text)
    return sample, fields
