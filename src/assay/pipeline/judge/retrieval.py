"""Checks that the hits exist, and compares them with the labels of a case."""

from collections.abc import Iterator, Sequence

from assay.pipeline.judge.citations import find_span_problem, get_covered_lines
from assay.pipeline.judge.metrics import METRIC_TITLES, compute_ranking_metrics
from assay.pipeline.schema.cases import RetrievalExpected, Stage, path_matches
from assay.pipeline.schema.labels import CodeLabel
from assay.pipeline.schema.report import Check, make_check
from assay.pipeline.schema.rules import JudgingRules
from assay.pipeline.schema.samples import ResolvedHit, format_span


def check_hits_exist(hits: Sequence[ResolvedHit]) -> Iterator[Check]:
    for rank, hit in enumerate(hits, 1):
        if problem := find_span_problem(hit):
            yield make_check(Stage.RETRIEVAL, "hit", False, f"hit {rank}, {format_span(hit)}, {problem}")


def _matches_label(hit: ResolvedHit, label: CodeLabel, rules: JudgingRules) -> bool:
    return (
        label.path in (None, hit["path"])
        and label.overlaps_lines(*get_covered_lines(hit))
        and (label.symbol is None or any(map(label.matches_symbol, hit["symbols"])))
        and not (rules.checks_hits and find_span_problem(hit))
    )


def compute_retrieval_metrics(
    expected: RetrievalExpected, hits: Sequence[ResolvedHit] | None, rules: JudgingRules
) -> dict[str, float]:
    """Return the ranking metrics, or an empty dict if `hits` is None or no file is labelled as relevant."""
    labels = set(map(rules.parse_file_label, (*expected.files, *expected.relevant)))
    if hits is None or not labels:
        return {}
    matched_labels = [label for label in labels if any(_matches_label(hit, label, rules) for hit in hits)]
    return compute_ranking_metrics(
        (hit["path"] for hit in hits),
        [str(label.path) for label in labels],
        expected.k,
        matched=[str(label.path) for label in matched_labels],
    )


def check_retrieval(
    expected: RetrievalExpected, hits: Sequence[ResolvedHit], rules: JudgingRules
) -> Iterator[Check]:
    # With `min_recall`, only that fraction of `files` is required, so they are not checked individually.
    if expected.min_recall is None:
        for text in expected.files:
            yield _check_rank("files", rules.parse_file_label(text), hits, expected.k, rules)
    for text in expected.symbols:
        yield _check_rank("symbols", rules.parse_symbol_label(text), hits, expected.k, rules)
    for pattern in expected.forbid_files:
        top_hits = enumerate(hits[: expected.k], 1)
        violations = (
            f"{hit['path']} is hit {rank}" for rank, hit in top_hits if path_matches(hit["path"], pattern)
        )
        violation = next(violations, None)
        yield make_check(Stage.RETRIEVAL, "forbid_files", not violation, violation or f"{pattern} is absent")
    minimums = {"recall": expected.min_recall, "mrr": expected.min_mrr, "ndcg": expected.min_ndcg}
    for name, value in compute_retrieval_metrics(expected, hits, rules).items():
        if (minimum := minimums[name]) is not None:
            detail = f"{METRIC_TITLES[name]}@{expected.k} is {value:.4g}, and the minimum is {minimum}"
            yield make_check(Stage.RETRIEVAL, f"min_{name}", value >= float(minimum), detail)


def _check_rank(
    name: str, label: CodeLabel, hits: Sequence[ResolvedHit], k: int, rules: JudgingRules
) -> Check:
    """Check that one of the first `k` hits matches `label`."""
    rank = next((rank for rank, hit in enumerate(hits, 1) if _matches_label(hit, label, rules)), None)
    if rank is None:
        return make_check(Stage.RETRIEVAL, name, False, f"{label.text} was not retrieved")
    detail = f"{label.text} is hit {rank}" + (f", not among the first {k}" if rank > k else "")
    return make_check(Stage.RETRIEVAL, name, rank <= k, detail)
