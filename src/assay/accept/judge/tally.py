"""Finds errors, mismatches and rerun differences in one pass over the samples, without keeping any body."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Any

from assay.accept.judge.findings import Findings
from assay.accept.judge.latency import Latencies
from assay.accept.judge.mismatches import MismatchFinder
from assay.accept.judge.reruns import RerunComparer
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import DEFAULT_STATUS, MISMATCHES, RERUN_DIFFS, Criteria
from assay.accept.schema.json_values import format_preview
from assay.accept.schema.report import ErrorDetail
from assay.accept.schema.samples import Sample, parse_sample
from assay.core.errors import InputError

# The case id and the round number.
type _RequestKey = tuple[str, int]
# The index of a case in the table, and its cells.
type _Row = tuple[int, list[str]]

_MAX_PENDING_REQUESTS = 50_000


@dataclass(slots=True)
class Scope:
    """The requests of the whole run, or those of one named request."""

    # 1 at the index of each case in the scope.
    members: bytearray
    latencies: Latencies = field(default_factory=Latencies)
    # The number of failed requests by status.
    error_counts: Counter[str] = field(default_factory=Counter)

    def count_cases(self, flags: bytearray) -> int:
        return sum(compress(flags, self.members))


class Tally:
    def __init__(self, criteria: Criteria, cases: CaseTable) -> None:
        self._criteria = criteria
        self._cases = cases
        names = [cases.get_endpoint(cells).name for _, cells in cases.table]
        self.whole_run = Scope(bytearray([1]) * len(names))
        self.scopes = {name: Scope(bytearray(map(name.__eq__, names))) for name in criteria.requests}
        self.errors = Findings[ErrorDetail](len(names))
        self._mismatch_finder = MismatchFinder(cases, len(names))
        self.mismatches = self._mismatch_finder.findings
        self.rerun_comparer = RerunComparer(criteria, len(names), is_version_1=cases.is_version_1)
        self.rerun_diffs = self.rerun_comparer.findings
        # The findings behind the metrics that count cases.
        self.case_findings: dict[str, Findings[Any]] = {
            MISMATCHES: self.mismatches,
            RERUN_DIFFS: self.rerun_diffs,
        }
        self._planned_requests = self._iter_planned_requests()
        self._pending_rows: dict[_RequestKey, _Row] = {}

    def get_scope(self, request: str | None) -> Scope:
        return self.scopes[request] if request else self.whole_run

    def read_samples(self, path: Path) -> None:
        offset, normalizes = 0, not self._cases.is_version_1
        with path.open("rb") as lines, path.open("rb") as seekable_file:

            def read_at(sample_offset: int) -> tuple[Sample, Any]:
                seekable_file.seek(sample_offset)
                return parse_sample(seekable_file.readline(), normalizes)

            for line_number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    break
                try:
                    sample, fields = parse_sample(line, normalizes)
                    if (row := self._pop_row((sample["id"], sample["round"]))) is None:
                        request = f"round {sample['round']} of case {sample['id']!r}"
                        raise InputError(
                            f"{request} is repeated, or was not sent at this point", path, line_number
                        )
                    self._add_sample(sample, fields, row, offset, read_at)
                except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError) as error:
                    raise InputError(f"the line is not a sample: {error!r}", path, line_number) from error
                offset += len(line)

    def list_flagged_ids(self, *flag_arrays: bytearray) -> list[list[str]]:
        """Return the ids of the cases that each of `flag_arrays` flags, in table order."""
        id_lists: list[list[str]] = [[] for _ in flag_arrays]
        if any(1 in flags for flags in flag_arrays):
            for index, (_, cells) in enumerate(self._cases.table):
                for flags, case_ids in zip(flag_arrays, id_lists, strict=True):
                    if flags[index]:
                        case_ids.append(cells[self._cases.id_column])
        return id_lists

    def _iter_planned_requests(self) -> Iterator[tuple[_RequestKey, _Row]]:
        id_column = self._cases.id_column
        for round_number in range(1, self._criteria.passes + 1):
            for index, (_, cells) in enumerate(self._cases.table):
                yield (cells[id_column], round_number), (index, cells)

    def _pop_row(self, key: _RequestKey) -> _Row | None:
        """Return the row of the request `key`, or None if no such request can have completed here.

        Samples are in table order except among concurrent requests. The table is therefore streamed, and only
        the rows of requests that were still in flight are buffered.
        """
        if key in self._pending_rows:
            return self._pending_rows.pop(key)
        for planned_key, row in self._planned_requests:
            if planned_key == key:
                return row
            if len(self._pending_rows) == _MAX_PENDING_REQUESTS:
                break
            self._pending_rows[planned_key] = row
        return None

    def _add_sample(
        self,
        sample: Sample,
        fields: Any,
        row: _Row,
        offset: int,
        read_at: Callable[[int], tuple[Sample, Any]],
    ) -> None:
        index, cells = row
        endpoint = self._cases.get_endpoint(cells)
        self.whole_run.latencies.add_sample(sample)
        if endpoint.name:
            self.scopes[endpoint.name].latencies.add_sample(sample)
        if sample["status"] not in self._cases.get_expected_statuses(cells):
            self._add_error(sample, row, endpoint.name)
            return
        if endpoint.expectations:
            self._mismatch_finder.add_sample(sample, fields, index, cells, endpoint)
        # This comes last, because it removes the ignored fields.
        if self._criteria.passes > 1:
            self.rerun_comparer.add_sample(sample, fields, index, offset, read_at)

    def _add_error(self, sample: Sample, row: _Row, request: str) -> None:
        status, (index, cells) = sample["status"], row
        self.whole_run.error_counts[str(status)] += 1
        if request:
            self.scopes[request].error_counts[str(status)] += 1
        self.errors.flag_case(index)
        if self.errors.has_room(request):
            text = sample.get("error") or format_preview(sample["body"])
            if (
                "error" not in sample
                and (expected := self._cases.format_expected_statuses(cells)) != DEFAULT_STATUS
            ):
                text = f"expected status {expected}; {text}"
            detail = ErrorDetail(id=sample["id"], round=sample["round"], status=status, detail=text)
            if not self._cases.is_version_1:
                detail["request"] = request
            self.errors.add_detail(request, detail)
