"""Lower bounds on the quality figures that benchmarks/pipeline measures in full."""

import json
from pathlib import Path
from statistics import fmean

import _pytest

from assay.codeqa import CodeQA, Snapshot, index
from assay.codeqa.query.question import parse_question
from assay.codeqa.query.router import classify_question
from assay.pipeline.judge.metrics import compute_ranking_metrics

QUERIES = Path(__file__).parents[2] / "benchmarks" / "data" / "intent_queries.json"


def test_router_accuracy_on_held_out_queries():
    queries = json.loads(QUERIES.read_text(encoding="utf-8"))
    accuracy = fmean(
        classify_question(parse_question(item["query"])).intent == item["intent"] for item in queries
    )
    assert accuracy >= 0.9


def test_retrieval_ndcg_on_the_installed_pytest(shared):
    """pytest's own tests are not installed, so questions about them are excluded."""
    queries = json.loads((shared / "retrieval" / "sweqa_pytest.json").read_text(encoding="utf-8"))["queries"]
    queries = [item for item in queries if all(path.startswith("src/_pytest/") for path in item["relevant"])]
    scores = []
    with Snapshot(index(Path(_pytest.__file__).parent).rag_session_id) as snapshot:
        pipeline = CodeQA(snapshot)
        for item in queries:
            paths = [f"src/_pytest/{hit.path}" for hit in pipeline.retrieve(item["query"]).hits]
            scores.append(compute_ranking_metrics(paths, set(item["relevant"]), 10)["ndcg"])
    assert len(scores) >= 20
    assert fmean(scores) >= 0.84
