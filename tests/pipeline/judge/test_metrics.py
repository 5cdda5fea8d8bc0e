import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.pipeline.judge.metrics import compute_ranking_metrics

NAMES = st.sampled_from([f"f{number}" for number in range(15)])


@given(st.lists(NAMES, min_size=1, max_size=30), st.sets(NAMES, min_size=1), st.integers(1, 12))
def test_metrics_match_ir_measures(paths, relevant, k):
    ranked = {"q": {path: -float(paths.index(path)) for path in paths}}
    measures = {"recall": ir_measures.R @ k, "mrr": ir_measures.RR @ k, "ndcg": ir_measures.nDCG @ k}
    reference = ir_measures.calc_aggregate(measures.values(), {"q": dict.fromkeys(relevant, 1)}, ranked)
    expected = {name: reference[measure] for name, measure in measures.items()}
    assert compute_ranking_metrics(paths, relevant, k) == pytest.approx(expected, abs=1e-8)
