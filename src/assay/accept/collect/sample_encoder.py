"""Encodes responses as lines of samples.jsonl, with secrets and `redact_fields` removed."""

import re
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

from assay.accept.collect.redaction import Redactor, create_redacted_field_selector
from assay.accept.collect.response import Response, parse_body
from assay.accept.collect.templates import Cells
from assay.accept.schema.bodies import BodyFormat
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import Criteria
from assay.accept.schema.expectations import Expectation, Source
from assay.accept.schema.field_paths import ABSENT, FieldSelector, get_value
from assay.accept.schema.json_values import canonicalize_value, map_strings, normalize_text
from assay.accept.schema.samples import Sample, parse_body_fields
from assay.core import exact_json

# JSON allows these characters in strings, but `str.splitlines` would split the sample at them.
_UNICODE_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def _escape_character(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


class SampleEncoder:
    def __init__(self, criteria: Criteria, cases: CaseTable, redactor: Redactor) -> None:
        self._cases = cases
        self._redactor = redactor
        self._redacted_fields = create_redacted_field_selector(criteria)
        self._ignored_fields = FieldSelector(map(normalize_text, criteria.ignore_fields))
        self._header_names = {
            name: [str(item.path[0]) for item in endpoint.expectations if item.source is Source.HEADER]
            for name, endpoint in cases.endpoints.items()
        }
        self.needs_headers = any(self._header_names.values())
        self._can_copy_json = not (self.needs_headers or self._redacted_fields or redactor.may_change_cells)

    def encode(self, cells: Cells, round_number: int, response: Response) -> str:
        cases, content = self._cases, response.content
        request = (
            ""
            if cases.endpoint_column is None
            else f'"request":{encode_basestring(cells[cases.endpoint_column])},'
        )
        if isinstance(content, str):
            members = f'"{response.status}","body":null,"error":{encode_basestring(content)}'
        else:
            members = f'{response.status},"body":{self._encode_body(cells, response, content)}'
        line = (
            f'{{"id":{encode_basestring(cells[cases.id_column])},"round":{round_number},{request}'
            f'"ms":{response.micros / 1000:.3f},"status":{members}}}'
        )
        return line if line.isascii() else _UNICODE_LINE_BREAKS.sub(_escape_character, line)

    def _encode_body(self, cells: Cells, response: Response, content: bytes) -> str:
        """Return the JSON of a sample's `body`, followed by its optional members."""
        text, body_format, fields = parse_body(content, response.content_type)
        has_secrets = True
        if body_format is BodyFormat.JSON:
            # An escape may hide the name of a credential.
            has_secrets = self._redactor.may_have_secrets(exact_json.dumps(fields) if "\\u" in text else text)
            # In valid JSON, line breaks occur only between tokens.
            text = text.replace("\n", " ").replace("\r", " ")
            if self._can_copy_json and not has_secrets:
                return text
        original = Sample(id="", round=0, ms=Decimal(), status=response.status, body=fields)
        if body_format is not BodyFormat.JSON:
            original["body"], original["json"] = text, False
            if fields is not ABSENT:
                original["format"] = body_format
        if names := self._header_names[self._cases.get_endpoint(cells).name]:
            headers = response.combine_headers()
            original["headers"] = {name: headers[name] for name in names if name in headers}
        stored = self._redact_sample(original, fields, has_secrets=has_secrets)
        if matches := self._compare_redacted_values(cells, original, fields, stored):
            stored["matches"] = matches
        is_unchanged_json = body_format is BodyFormat.JSON and stored["body"] is fields
        body = text if is_unchanged_json else exact_json.dumps(stored["body"])
        optional_members = (
            f',"{key}":{exact_json.dumps(value)}'
            for key, value in stored.items()
            if key in Sample.__optional_keys__
        )
        return body + "".join(optional_members)

    def _redact_sample(self, original: Sample, fields: Any, *, has_secrets: bool) -> Sample:
        stored, redactor = original.copy(), self._redactor
        if "headers" in original:
            stored["headers"] = redactor.redact_data(original["headers"])
        redacted_fields = fields
        if fields is not ABSENT:
            if has_secrets:
                redacted_fields = redactor.redact_data(fields)
            if self._redacted_fields:
                redacted_fields = self._mask_fields(redacted_fields, self._redacted_fields)
        if redacted_fields != fields:
            stored["body"] = redacted_fields
        elif fields is ABSENT and self._redacted_fields:
            # The redacted fields cannot be located in such a body, so all of it is hashed.
            stored["body"] = redactor.mask_text(original["body"])
        elif "json" in original:
            stored["body"] = redactor.redact_text(original["body"])
        return stored

    def _mask_fields(self, body: Any, selector: FieldSelector) -> Any:
        """Return a copy of `body` in which each field that `selector` matches is an HMAC."""
        if not (paths := selector.find_paths(body)):
            return body
        # Ignored fields are removed before hashing, so that they cannot cause a rerun diff.
        masked, comparable = map_strings(body, str), map_strings(body, normalize_text)
        self._ignored_fields.remove_from(comparable)
        for path in paths:
            if type(parent := get_value(masked, path[:-1])) in (dict, list):
                value = get_value(comparable, tuple(map_strings(list(path), normalize_text)))
                text = canonicalize_value(get_value(body, path) if value is ABSENT else value)
                parent[path[-1]] = self._redactor.mask_text(text)
        return masked

    def _compare_redacted_values(
        self, cells: Cells, original: Sample, fields: Any, stored: Sample
    ) -> dict[str, bool]:
        """Return the result of each expectation that the stored table and `stored` could not reproduce."""
        redactor, is_redacted = self._redactor, stored != original
        stored_fields = parse_body_fields(stored) if is_redacted else fields
        matches = {}
        for expectation in self._cases.get_endpoint(cells).expectations:
            cell, column = expectation.get_expected_text(cells), expectation.column
            is_cell_redacted = (
                column is not None
                and redactor.may_change_cells
                and redactor.redact_cell(column, cell) != cell
            )
            if not is_redacted and not is_cell_redacted:
                continue
            value = _get_normalized_value(expectation, original, fields)
            if is_cell_redacted or value != _get_normalized_value(expectation, stored, stored_fields):
                matches[expectation.field] = self._cases.is_expectation_met(expectation, cell, value)
        return matches


def _get_normalized_value(expectation: Expectation, sample: Sample, fields: Any) -> Any:
    if not expectation.field.isascii():
        fields = map_strings(fields, normalize_text)
    return map_strings(expectation.get_actual_value(sample, fields), normalize_text)
