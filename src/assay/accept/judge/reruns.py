"""Compares the successful responses to one case between rounds."""

from array import array
from collections import Counter
from collections.abc import Callable
from typing import Any

from assay.accept.judge.findings import Findings
from assay.accept.schema.criteria import Criteria
from assay.accept.schema.field_paths import ABSENT, FieldSelector, format_path
from assay.accept.schema.json_values import format_preview, iter_differences, normalize_text
from assay.accept.schema.report import RerunDiffDetail
from assay.accept.schema.samples import Sample

_MAX_PATHS_PER_CASE = 5
_MAX_COUNTED_PATHS = 1000
_NO_OFFSET = -1


class _Baselines:
    """For each case, the file offset of its first sample and a hash of that body.

    The sample is read again only if another round's hash differs.
    """

    def __init__(self, case_count: int) -> None:
        self.offsets = array("q", [_NO_OFFSET]) * case_count
        self.hashes = array("q", [0]) * case_count


def select_comparable_body(sample: Sample, fields: Any, ignored_fields: FieldSelector) -> Any:
    """Return the value to compare between responses. `ignored_fields` are removed from `fields` in place."""
    if fields is ABSENT:
        return f"not JSON: {sample['body']}"
    ignored_fields.remove_from(fields)
    return fields


class RerunComparer:
    def __init__(self, criteria: Criteria, case_count: int, *, is_version_1: bool) -> None:
        self._is_version_1 = is_version_1
        self.ignored_patterns = [
            text if is_version_1 else normalize_text(text) for text in criteria.ignore_fields
        ]
        self.ignored_fields = FieldSelector(self.ignored_patterns)
        self.findings = Findings[RerunDiffDetail](case_count)
        self.diff_counts_by_path: Counter[str] = Counter()
        # The metric compares rounds 1 and 2. Any further rounds are compared with the first success.
        self._baselines = [(_Baselines(case_count), True)]
        if criteria.passes > 2 and not is_version_1:
            self._baselines.append((_Baselines(case_count), False))

    def add_sample(
        self,
        sample: Sample,
        fields: Any,
        index: int,
        offset: int,
        read_at: Callable[[int], tuple[Sample, Any]],
    ) -> None:
        """`read_at` returns the sample at a file offset, with its fields."""
        if self._is_version_1 and sample["round"] > 2:
            return
        body = select_comparable_body(sample, fields, self.ignored_fields)
        # Unlike ==, repr distinguishes true from 1.
        body_hash = hash(repr(body))
        for baselines, is_metric in self._baselines:
            if is_metric and sample["round"] > 2:
                continue
            if baselines.offsets[index] == _NO_OFFSET:
                baselines.offsets[index], baselines.hashes[index] = offset, body_hash
                continue
            if is_metric:
                self.findings.compared[index] = 1
            if body_hash != baselines.hashes[index] and (
                is_metric or not self.findings.all_round_flags[index]
            ):
                other, other_fields = read_at(baselines.offsets[index])
                other_body = select_comparable_body(other, other_fields, self.ignored_fields)
                # With concurrency, a later round of a case can complete before an earlier one.
                bodies = dict(sorted({other["round"]: other_body, sample["round"]: body}.items()))
                self._record_differences(sample, index, bodies, is_metric=is_metric)

    def _record_differences(
        self, sample: Sample, index: int, body_by_round: dict[int, Any], *, is_metric: bool
    ) -> None:
        if not (differences := list(iter_differences(*body_by_round.values()))):
            return
        counts, findings, request = self.diff_counts_by_path, self.findings, sample.get("request", "")
        for pattern in dict.fromkeys(format_path(path, any_index=True) for path, _, _ in differences):
            if is_metric and (pattern in counts or len(counts) < _MAX_COUNTED_PATHS):
                counts[pattern] += 1
        findings.flag_case(index, counts_toward_metric=is_metric)
        for path, first, second in differences[:_MAX_PATHS_PER_CASE] if findings.has_room(request) else ():
            detail = RerunDiffDetail(
                id=sample["id"],
                path=format_path(path),
                first=format_preview(first),
                second=format_preview(second),
            )
            if not self._is_version_1:
                detail["rounds"], detail["request"] = list(body_by_round), request
            findings.add_detail(request, detail)
