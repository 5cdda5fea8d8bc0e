"""The case table: each row defines one request and the expected values in its response."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.accept.schema import json_values
from assay.accept.schema.criteria import DEFAULT_STATUS, MISMATCHES, Criteria, NamedRequest, parse_statuses
from assay.accept.schema.expectations import (
    HEADER_PREFIX,
    STATUS_FIELD,
    Expectation,
    Source,
    create_expectation,
)
from assay.accept.schema.field_paths import ABSENT, parse_path
from assay.accept.schema.json_values import normalize_text
from assay.core.cell_numbers import parse_by_decimal_mark, parse_number
from assay.core.csv_reader import read_table
from assay.core.errors import InputError, describe_unknown

ID_COLUMN, REQUEST_COLUMN, EXPECTED_PREFIX = "id", "request", "expected_"
# The version of the judging rules, which a run stores. Version 1 compares only rounds 1 and 2, does not
# normalize Unicode, and reads every expected column as a field of a JSON body.
JUDGING_VERSION = 2

# Spreadsheets save booleans in the language of their user interface.
BOOLEAN_WORDS = frozendict({"true": True, "false": False, "истина": True, "ложь": False})

_TOTALS_ROW_ID = re.compile(r"((grand )?totals?|sum|итого|всего):?", re.IGNORECASE)


def _has_expected_prefix(name: str) -> bool:
    """Return True if the column `name` starts with EXPECTED_PREFIX or a near miss of it.

    An undetected misspelling would send the column to the service and leave its field unchecked.
    """
    prefix, correct_prefix = re.split(r"[_ .:-]", name.lower())[0], EXPECTED_PREFIX.rstrip("_")
    is_similar = sorted(prefix) == sorted(correct_prefix) or get_close_matches(
        prefix, [correct_prefix], cutoff=0.9
    )
    return bool(is_similar) or name.lower().startswith("expect_")


@dataclass(frozen=True, slots=True)
class Endpoint:
    """One request of the run, with the parts of the table that apply to it."""

    # The key in `requests`, or "" if the run has only one request.
    name: str
    template: NamedRequest
    statuses: frozenset[int]
    expectations: tuple[Expectation, ...]
    # The index of each column that is sent unless the template says otherwise, by name.
    request_columns: dict[str, int]


class CaseTable:
    def __init__(
        self, path: Path, criteria: Criteria, version: int = JUDGING_VERSION, *, is_workbook: bool = False
    ) -> None:
        """`is_workbook` is True for the CSV copy of a workbook."""
        self.table = read_table(path, [ID_COLUMN])
        self.is_workbook = is_workbook or self.table.is_workbook
        self.is_version_1 = version == 1
        self.id_column = self.table.find_column(ID_COLUMN) or 0
        self.endpoint_column = self.table.find_column(REQUEST_COLUMN) if criteria.requests else None
        self.status_column: int | None = None
        # The expectations that have a column, by its index.
        self.expectations: dict[int, Expectation] = {}
        self._request_columns: dict[str, int] = {}
        self._criteria = criteria
        for index, name in enumerate(self.table.columns):
            if name.lower() == EXPECTED_PREFIX + STATUS_FIELD and not self.is_version_1:
                self.status_column = index
            elif _has_expected_prefix(name):
                self.expectations[index] = self._parse_expectation(index, name)
            elif index not in (self.id_column, self.endpoint_column):
                self._request_columns[name] = index
        self.endpoints = {
            name: self._build_endpoint(name, columns) for name, columns in self._find_used_columns().items()
        }
        if criteria.uses_metric(MISMATCHES) and not any(
            item.expectations for item in self.endpoints.values()
        ):
            cause = "the criteria count mismatches, but no column is named expected_<field>"
            raise InputError(cause, path, self.table.header_line)
        for criterion in criteria.criteria:
            name = criterion.request or ""
            if name and criterion.metric == MISMATCHES and not self.endpoints[name].expectations:
                raise InputError(
                    f"the criteria count mismatches of {name!r}, but it has no expected value", path
                )

    def get_endpoint(self, cells: list[str]) -> Endpoint:
        return self.endpoints["" if self.endpoint_column is None else cells[self.endpoint_column]]

    def get_expected_statuses(self, cells: list[str]) -> frozenset[int]:
        if self.status_column is not None and (cell := cells[self.status_column]):
            return parse_statuses(cell)
        return self.get_endpoint(cells).statuses

    def format_expected_statuses(self, cells: list[str]) -> str:
        cell = "" if self.status_column is None else cells[self.status_column]
        return cell or self.get_endpoint(cells).template.expected_status or self._criteria.expected_status

    @property
    def expects_only_default_status(self) -> bool:
        default = parse_statuses(DEFAULT_STATUS)
        return self.status_column is None and all(
            item.statuses == default for item in self.endpoints.values()
        )

    def _parse_expectation(self, index: int, name: str) -> Expectation:
        field = name[len(EXPECTED_PREFIX) :]
        try:
            # `Expected_Total` is ambiguous: the service's field could be `Total` or `total`.
            if not name.startswith(EXPECTED_PREFIX) and not (
                name.lower().startswith(EXPECTED_PREFIX) and field.islower()
            ):
                raise ValueError("write it as expected_<field>, with the field in the service's letter case")
            if self.is_version_1:
                return Expectation(field, Source.FIELD, parse_path(field), index)
            return create_expectation(normalize_text(field), index)
        except ValueError as error:
            raise InputError(f"column {name!r}: {error}", self.table.path, self.table.header_line) from None

    def _find_used_columns(self) -> dict[str, set[int]]:
        """Return the columns that apply to each request: with named requests, those that its cases fill."""
        table, requests = self.table, self._criteria.requests
        if not requests:
            return {"": set(range(len(table.columns)))}
        if self.endpoint_column is None:
            cause = (
                f"the criteria have `requests`, so a column {REQUEST_COLUMN!r} must name one for each case"
            )
            raise InputError(cause, table.path, table.header_line)
        used_columns: dict[str, set[int]] = {name: set() for name in requests}
        for line, cells in table:
            if (name := cells[self.endpoint_column]) not in requests:
                raise InputError(describe_unknown("request", name, requests), table.path, line)
            used_columns[name].update(index for index, cell in enumerate(cells) if cell)
        for name, columns in used_columns.items():
            if not columns:
                raise InputError(f"no case uses the request {name!r}", table.path)
        return used_columns

    def _build_endpoint(self, name: str, columns: set[int]) -> Endpoint:
        template = self._criteria.resolve_request(name)
        expectations = [expectation for index, expectation in self.expectations.items() if index in columns]
        column_headers = {item.path for item in expectations if item.source is Source.HEADER}
        expectations += (
            create_expectation(HEADER_PREFIX + header, constant=value)
            for header, value in template.expected_headers.items()
            if (header.lower(),) not in column_headers
        )
        return Endpoint(
            name,
            template,
            parse_statuses(template.expected_status or self._criteria.expected_status),
            tuple(expectations),
            {column: index for column, index in self._request_columns.items() if index in columns},
        )

    def _requires_expected_value(self, endpoint: Endpoint) -> bool:
        """Return True if a case of `endpoint` whose expected cells are all empty would check nothing."""
        criteria, name = self._criteria, endpoint.name
        if endpoint.template.expected_headers or (name and criteria.requests[name].expected_status):
            return False
        return any(item.metric == MISMATCHES and item.request in (None, name) for item in criteria.criteria)

    def validate_rows(self, number_columns: Mapping[str, Iterable[int]] = frozendict()) -> int:
        """Raise InputError if the table cannot be run or judged. Return the number of cases.

        `number_columns` has the columns that are sent as numbers, by the name of the request.
        """
        path, status_column = self.table.path, self.status_column
        expected_columns = [*self.expectations, *([] if status_column is None else [status_column])]
        field_columns = [index for index, item in self.expectations.items() if item.source is Source.FIELD]
        checks = {
            name: (self._requires_expected_value(endpoint), [*field_columns, *number_columns.get(name, ())])
            for name, endpoint in self.endpoints.items()
        }
        # Hashes need less memory than the ids, of which there can be a million.
        id_hashes: set[int] = set()
        case_count = 0
        for line, cells in self.table:
            case_count += 1
            case_id = cells[self.id_column]
            if not case_id:
                raise InputError("the case has no id", path, line)
            if hash(case_id) in id_hashes:
                first_line = next(row_line for row_line, row in self.table if row[self.id_column] == case_id)
                if first_line != line:
                    raise InputError(f"the id {case_id!r} is already used on line {first_line}", path, line)
            id_hashes.add(hash(case_id))
            requires_expected_value, numeric_columns = checks[self.get_endpoint(cells).name]
            if requires_expected_value and not any(map(cells.__getitem__, expected_columns)):
                raise InputError(f"case {case_id!r} has no expected value", path, line)
            for column in numeric_columns:
                if not cells[column].isdigit():
                    self._reject_ambiguous_number(cells[column], column, line)
            if status_column is not None:
                try:
                    self.get_expected_statuses(cells)
                except ValueError as error:
                    raise InputError(f"{self.table.columns[status_column]}: {error}", path, line) from None
        if not case_count:
            raise InputError("the table has no cases", path)
        if case_count > 1 and _TOTALS_ROW_ID.fullmatch(case_id):
            raise InputError(
                f"{case_id!r} looks like a row of sums; delete it, or rename the case", path, line
            )
        return case_count

    def _reject_ambiguous_number(self, cell: str, column: int, line: int) -> None:
        values = parse_by_decimal_mark(cell)
        if len(set(values.values())) > 1 and self._resolve_decimal_mark(cell) is None:
            cause = f"{self.table.columns[column]} {cell!r} could be {values['.']} or {values[',']}"
            hint = 'set "decimal_mark" to "." or "," in the criteria'
            raise InputError(f"{cause}; {hint}", self.table.path, line)

    @cached_property
    def _inferred_decimal_mark(self) -> str | None:
        """The decimal mark that all unambiguous expected numbers use, or None if there is no single one."""
        marks: set[str] = set()
        for _, cells in self.table:
            for cell in map(cells.__getitem__, self.expectations):
                if not cell.isdigit() and len(values := parse_by_decimal_mark(cell)) == 1:
                    marks.update(values)
        return marks.pop() if len(marks) == 1 else None

    def _resolve_decimal_mark(self, cell: str) -> str | None:
        if self.is_workbook and "," not in cell:
            # A workbook's numeric cells are read with a decimal point, whichever mark the user sees.
            return "."
        if mark := self._criteria.decimal_mark or self._inferred_decimal_mark:
            return mark
        return "." if self.table.separator == "," and "," not in cell else None

    def parse_number(self, cell: str) -> Any:
        return parse_number(cell, "." if cell.isdigit() else self._resolve_decimal_mark(cell) or ".")

    def is_expectation_met(self, expectation: Expectation, cell: str, value: Any) -> bool:
        """Return True if `cell` matches `value`, which is in NFC unless the run is of version 1."""
        if not cell.isascii() and not self.is_version_1:
            cell = normalize_text(cell)
        if expectation.source is Source.HEADER:
            return expectation.header_matches(cell, value)
        return self.cell_matches(cell, value)

    def cell_matches(self, cell: str, value: Any) -> bool:
        """Return True if `cell` equals the JSON `value`, whose type determines how `cell` is parsed."""
        value_type = type(value)
        if value_type is str:
            return bool(value == cell)
        if value_type in json_values.NUMBER_TYPES:
            return bool(str(value) == cell or self.parse_number(cell) == value)
        if value_type is bool:
            return BOOLEAN_WORDS.get(cell.casefold()) is value
        if value is None:
            return cell.casefold() in ("", "null")
        if value is ABSENT:
            return not cell
        expected = json_values.parse_json(cell)
        if not self.is_version_1:
            expected = json_values.map_strings(expected, normalize_text)
        return next(json_values.iter_differences(expected, value), None) is None

    def list_matching_values(self, cell: str) -> list[Any]:
        """Return each JSON value, at most one per type, for which `cell_matches` is True."""
        values = (cell, self.parse_number(cell), True, False, None, json_values.parse_json(cell))
        return [value for value in values if value is not ABSENT and self.cell_matches(cell, value)]
