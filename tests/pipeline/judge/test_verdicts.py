"""Latency limits, the judge model, Unicode forms and a pipeline's own session."""

import json
import time
import unicodedata
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest

from assay.core.errors import InputError
from assay.models import Client, find_model
from assay.pipeline import connect_pipeline, rejudge, run

ORDERS = "shop/orders.py"
ROUTER = {"router": {"intent": "a"}}


def list_outcomes(result):
    return [case["outcome"] for case in result.report["cases"]]


@pytest.mark.parametrize(("answer_form", "label_form"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_texts_match_in_any_unicode_form(write_cases, answer_form, label_form):
    label, answer = (unicodedata.normalize(form, "мой café") for form in (label_form, answer_form))
    cases = [{"expected": {"llm": {key: label}}} for key in ("contains", "not_contains", "patterns")]
    cases.append({"expected": {"router": {"intent": label}}})
    result = run(write_cases(*cases), subject=lambda request: {"answer": answer, "intent": answer})
    assert list_outcomes(result) == ["pass", "fail", "pass", "pass"]


def answer_slowly(request):
    time.sleep(0.02)
    return {"intent": "a"}


def test_case_latency_limit_overrides_the_default(write_cases):
    cases = [{"expected": ROUTER}, {"expected": ROUTER | {"pipeline": {"max_seconds": 600}}}]
    result = run(write_cases(*cases, mode="router_only", max_seconds=0.01), subject=answer_slowly)
    assert list_outcomes(result) == ["fail", "pass"]
    assert "and the maximum is 0.01 s" in parse(result.path / "junit.xml").find(".//failure").text


@pytest.mark.parametrize(("max_p95", "exit_code"), [(0.01, 1), (600, 0)])
def test_p95_limit_decides_the_exit_code(write_cases, max_p95, exit_code):
    result = run(
        write_cases({"expected": ROUTER}, mode="router_only"), subject=answer_slowly, max_p95=max_p95
    )
    assert (list_outcomes(result), result.exit_code) == (["pass"], exit_code)
    assert len(parse(result.path / "junit.xml").findall(".//failure")) == exit_code
    assert rejudge(result.path, "cases").exit_code == exit_code


def test_p95_limit_without_a_runtime_case_is_an_input_error(write_cases):
    with pytest.raises(InputError, match="would not be measured"):
        run(write_cases({"expected": {"router": {"intent": "tests"}}}, runner="code_qa_eval"), max_p95=1)


def test_restarting_a_pipeline_is_not_part_of_the_timed_call(write_cases, monkeypatch):
    Path("mine.py").write_text(
        "import os\nopen('starts', 'a').write('x')\nanswer = lambda request: os._exit(1)\n"
    )
    directory = write_cases({"expected": ROUTER}, {"expected": ROUTER}, mode="router_only", input={})
    with connect_pipeline("python:mine.py:answer") as pipeline:
        # This clock advances by one second for each start of the pipeline.
        monkeypatch.setattr(time, "perf_counter", lambda: len(Path("starts").read_text()))
        result = run(directory, subject=pipeline, max_p95=0.5)
    assert (Path("starts").read_text(), result.report["latency"]["outcome"]) == ("xx", "pass")


def test_own_session_id_is_sent_unchanged(write_cases, examples):
    expected = {"retrieval": {"files": ORDERS, "symbols": "place_order"}, "llm": {"cited_files": ORDERS}}
    inputs = [{"rag_session_id": "kb-7"}, {"rag_session_id": "kb-8", "repo_path": str(examples / "shop")}]
    session_ids = []

    def answer_request(request):
        session_ids.append(request.rag_session_id)
        return {"hits": [{"path": ORDERS, "symbol": "place_order"}], "answer": "See orders.py:900"}

    result = run(
        write_cases(*({"input": item, "expected": expected} for item in inputs)), subject=answer_request
    )
    assert (session_ids, list_outcomes(result)) == (["kb-7", "kb-8"], ["pass", "fail"])
    assert "No snapshot for 1 case" in (result.path / "summary.md").read_text(encoding="utf-8")
    assert list_outcomes(rejudge(result.path, "cases")) == ["pass", "fail"]


def test_judge_decides_faithfulness_from_the_retrieved_code(write_cases, server):
    def build_reply(body):
        question = json.loads(body["messages"][-1]["content"])
        if question["request"] == "down":
            return 400, {"error": "no"}
        quote = "invented" if question["request"] == "misquote" else "class OrderService"
        verdict = {"holds": question["request"] == "true", "quote": quote, "reason": "because"}
        message = {"role": "assistant", "content": json.dumps(verdict)}
        return 200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}

    server.respond = build_reply
    expected = {"llm": {"faithful": True, "judge": "It names the class."}}
    directory = write_cases(
        *({"query": query, "expected": expected} for query in ("true", "false", "misquote", "down"))
    )

    def answer_request(request):
        return {"hits": [{"path": ORDERS}], "answer": "It places orders."}

    with pytest.raises(InputError, match="need --judge-model"):
        run(directory, subject=answer_request)
    result = run(directory, subject=answer_request, judge=Client(find_model("judge", server.url)))
    assert list_outcomes(result) == ["pass", "fail", "not_measured", "not_measured"]
    assert result.report["figures"]["faithful"] == {"mean": 0.5, "measured": 2, "of": 4}
    assert rejudge(result.path, directory).report["cases"] == result.report["cases"]
    with pytest.raises(InputError, match="the judge was not asked this"):
        rejudge(result.path, write_cases({"query": "true", "expected": {"llm": {"judge": "It is short."}}}))
