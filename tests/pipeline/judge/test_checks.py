import json

import pytest

from assay.pipeline import run

ORDERS, PRICING, DOCS = "shop/orders.py", "shop/pricing.py", "docs/discounts.md"


@pytest.fixture
def response(examples):
    lines = (examples / "shop" / PRICING).read_text(encoding="utf-8").split("\n")
    start = next(number for number, line in enumerate(lines, 1) if line.startswith("def bulk_discount"))
    hits = [{"path": ORDERS}, {"path": ORDERS}, {"path": PRICING, "start_line": start}, {"path": DOCS}]
    answer = f"It takes  TEN percent, see {PRICING}:{start}."
    return {"intent": "find", "sub_intent": "name", "hits": hits, "answer": answer, "answer_mode": "normal"}


EXPECTATIONS = [
    ("router", {"intent": "find", "sub_intent": "name"}, None),
    ("router", {"intent": "tell"}, "intent: expected tell, got find"),
    ("router", {"sub_intent": "file"}, "sub_intent: expected file, got name"),
    ("retrieval", {"k": 3, "files": [ORDERS, PRICING], "symbols": ["bulk_discount", "place_order"]}, None),
    ("retrieval", {"k": 2, "files": [PRICING]}, f"files: {PRICING} is hit 3, not among the first 2"),
    ("retrieval", {"files": ["README.md"]}, "files: README.md was not retrieved"),
    ("retrieval", {"symbols": ["basket_total"]}, "symbols: basket_total was not retrieved"),
    ("retrieval", {"k": 3, "forbid_files": ["docs"]}, None),
    ("retrieval", {"forbid_files": ["*.md"]}, f"forbid_files: {DOCS} is hit 4"),
    ("retrieval", {"files": [ORDERS, "README.md"], "min_recall": 0.5}, None),
    ("retrieval", {"files": [ORDERS, "README.md"], "min_recall": 0.6}, "min_recall: Recall@10 is 0.5"),
    ("retrieval", {"files": [PRICING], "min_mrr": 0.5, "min_ndcg": 0.63}, None),
    ("retrieval", {"relevant": [DOCS], "min_mrr": 0.5}, "min_mrr: MRR@10 is 0.3333"),
    ("retrieval", {"relevant": [DOCS], "min_ndcg": 0.51}, "min_ndcg: NDCG@10 is 0.5"),
    (
        "llm",
        {"contains": "takes ten", "not_contains": "five", "patterns": "T.N", "cited_files": PRICING},
        None,
    ),
    ("llm", {"contains": "five"}, "contains: the answer lacks 'five'"),
    ("llm", {"not_contains": "percent"}, "not_contains: the answer has 'percent'"),
    ("llm", {"patterns": "^See"}, "patterns: the answer does not match"),
    ("llm", {"cited_files": ORDERS}, f"cited_files: {ORDERS} is not cited"),
    ("pipeline", {"answer_mode": "normal"}, None),
    ("pipeline", {"answer_mode": "not_found"}, "answer_mode: expected not_found, got normal"),
]


def test_every_expectation_can_pass_and_can_fail(write_cases, response):
    directory = write_cases(*({"expected": {stage: expected}} for stage, expected, _ in EXPECTATIONS))
    result = run(directory, subject=lambda request: response)
    for (stage, _, reason), verdict in zip(EXPECTATIONS, result.report["cases"], strict=True):
        assert verdict["failed_stage"] == (stage if reason else None), verdict
        assert (verdict["reason"] or "").startswith(reason or ""), verdict
    assert result.exit_code == 1


def test_artifacts_name_the_first_failed_stage(write_cases, response):
    expected = {
        "retrieval": {"files": ["README.md"]},
        "llm": {"contains": "five"},
        "router": {"intent": "find"},
    }
    directory = run(write_cases({"expected": expected}), subject=lambda request: response).path
    artifact = json.loads((directory / "c0.json").read_bytes())
    assert artifact["failed_stage"] == "retrieval"
    assert [hit["path"] for hit in artifact["retrieval"]["hits"]] == [ORDERS, ORDERS, PRICING, DOCS]
    assert "first at the retrieval stage" in (directory / "c0.md").read_text(encoding="utf-8")
    assert "| fail | retrieval |" in (directory / "summary.md").read_text(encoding="utf-8")


def test_empty_response_does_not_satisfy_negative_expectations(write_cases):
    cases = [
        {"expected": {"llm": {"not_contains": "x"}}},
        {"expected": {"retrieval": {"forbid_files": DOCS}}},
    ]
    result = run(write_cases(*cases), subject=lambda request: {})
    assert [case["failed_stage"] for case in result.report["cases"]] == ["llm", "retrieval"]
