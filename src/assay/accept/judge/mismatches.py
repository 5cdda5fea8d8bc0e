"""Compares successful responses with the expected values of their cases."""

from typing import Any

from assay.accept.judge.findings import Findings
from assay.accept.schema import json_values
from assay.accept.schema.cases import EXPECTED_PREFIX, CaseTable, Endpoint
from assay.accept.schema.expectations import STATUS_FIELD, Expectation, Source
from assay.accept.schema.field_paths import ABSENT
from assay.accept.schema.json_values import digest_value, format_preview, map_strings
from assay.accept.schema.report import MismatchDetail
from assay.accept.schema.samples import Sample
from assay.core.secrets import remove_digests


class MismatchFinder:
    def __init__(self, cases: CaseTable, case_count: int) -> None:
        self._cases = cases
        self.findings = Findings[MismatchDetail](case_count)

    def add_sample(
        self, sample: Sample, fields: Any, index: int, cells: list[str], endpoint: Endpoint
    ) -> None:
        cases, findings, is_first_round = self._cases, self.findings, sample["round"] == 1
        if is_first_round:
            findings.compared[index] = 1
        elif cases.is_version_1 or findings.flags[index]:
            return
        for expectation in endpoint.expectations:
            cell, field = expectation.get_expected_text(cells), expectation.field
            value = expectation.get_actual_value(sample, fields)
            if "matches" in sample and field in sample["matches"]:
                is_match = sample["matches"][field]
            elif "digests" in sample and field in sample["digests"]:
                value = sample["digests"][field]
                is_match = value in map(digest_value, cases.list_matching_values(cell))
            elif cases.is_version_1 and "json" in sample:
                is_match = False
            else:
                is_match = cases.is_expectation_met(expectation, cell, value)
            if is_match:
                continue
            findings.flag_case(index, counts_toward_metric=is_first_round)
            if findings.has_room(endpoint.name):
                actual = self._describe_actual_value(expectation, cell, value, sample, fields)
                detail = MismatchDetail(id=sample["id"], path=field, expected=cell, found=actual)
                if not cases.is_version_1:
                    detail["round"], detail["request"] = sample["round"], endpoint.name
                findings.add_detail(endpoint.name, detail)

    def _describe_actual_value(
        self, expectation: Expectation, cell: str, value: Any, sample: Sample, fields: Any
    ) -> str:
        is_version_1 = self._cases.is_version_1
        if expectation.source is Source.FIELD and value is ABSENT:
            if fields is ABSENT:
                return f"a body that is not JSON: {format_preview(sample['body'])}"
            for key in fields if type(fields) is dict else ():
                if key.casefold() == expectation.field.casefold():
                    return f"nothing, but there is a field {key!r}"
            if not is_version_1 and expectation.field.lower() in ("status", "status_code") and cell.isdigit():
                return f"nothing; for the HTTP status, name the column {EXPECTED_PREFIX}{STATUS_FIELD}"
        if not is_version_1 and expectation.field in sample.get("matches", ()):
            return format_preview(map_strings(value, remove_digests))
        if type(value) in json_values.NUMBER_TYPES and self._cases.parse_number(cell) is None:
            return f"{value}, and the cell is not a number"
        return format_preview(value)
