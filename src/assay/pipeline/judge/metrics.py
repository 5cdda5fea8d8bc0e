"""Recall, reciprocal rank and NDCG over distinct files, with binary relevance, as trec_eval defines them."""

import math
from collections.abc import Collection, Iterable

METRIC_TITLES = frozendict(recall="Recall", mrr="MRR", ndcg="NDCG")

# Logarithms may differ in the last digit between machines. Rounding keeps verdicts reproducible.
_DIGITS = 9


def compute_ranking_metrics(
    paths: Iterable[str], relevant: Collection[str], k: int, *, matched: Collection[str] | None = None
) -> dict[str, float]:
    """`relevant` has the path of each label, and `matched` that of each label that a hit satisfies.

    By default, any hit in its file satisfies a label. Recall counts labels, and the others count files.
    """
    matched = relevant if matched is None else matched
    top_paths = list(dict.fromkeys(paths))[:k]
    ranks = [rank for rank, path in enumerate(top_paths, 1) if path in matched]
    values = {
        "recall": sum(path in top_paths for path in matched) / len(relevant),
        "mrr": 1 / ranks[0] if ranks else 0.0,
        "ndcg": _compute_dcg(ranks) / _compute_dcg(range(1, min(k, len(set(relevant))) + 1)),
    }
    return {name: round(value, _DIGITS) for name, value in values.items()}


def _compute_dcg(ranks: Iterable[int]) -> float:
    return math.fsum(1 / math.log2(rank + 1) for rank in ranks)
