import json
import shutil
from pathlib import Path

import pytest

from assay.codeqa import index
from assay.core.errors import InputError
from assay.pipeline import run

ROUTER_CASE = {"expected": {"router": {"intent": "explanation"}}}


def expect_retrieval(**expected):
    return {"expected": {"retrieval": expected}}


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({"expected": {"router": {"intnet": "tests"}}}, "intnet.*intent"),
        ({"expectde": {}}, "expectde.*expected"),
        ({"expected": {"router": {"intent": "usage"}}}, "usage.*usages"),
        ({"expected": {"pipeline": {"answer_mode": "notfound"}}}, "not_found"),
        (ROUTER_CASE | {"mode": "router_ony"}, "router_only"),
        (ROUTER_CASE | {"runner": "runtme"}, "runtime"),
        ({}, "expected"),
        ({"expected": {}}, "nothing is expected"),
        ({"expected": {"llm": {"contains": []}}}, "nothing is expected"),
        ({"expected": {"llm": {"contains": [" "]}}}, "empty"),
        ({"expected": {"llm": {"patterns": ["("]}}}, "not a valid regular expression"),
        ({"expected": {"llm": {"patterns": [".*"]}}}, "matches any answer"),
        ({"expected": {"llm": {"cited_files": ["shop/order.py"]}}}, "shop/orders.py"),
        (expect_retrieval(k=3), "nothing is expected"),
        (expect_retrieval(min_mrr=0.5), "needs `files`"),
        (expect_retrieval(files=["shop/orders.py"], min_recall=80), "1"),
        (expect_retrieval(files=["orders.py"]), "shop/orders.py"),
        (expect_retrieval(forbid_files=["shop/secret.py"]), "shop/secret.py"),
        (expect_retrieval(files=["shop/orders.py"], forbid_files=["shop/*"]), "both required and forbidden"),
        (expect_retrieval(symbols=["OrderServise"]), "OrderService"),
        (
            expect_retrieval(files=["shop/orders.py"]) | {"mode": "router_only"},
            "never reaches this; use router_rag",
        ),
        ({"mode": "router_rag", "expected": {"llm": {"contains": "a"}}}, "use full_chain"),
        ({"mode": "router_rag", "expected": {"pipeline": {"answer_mode": "normal"}}}, "use full_chain"),
        (ROUTER_CASE | {"id": "../escape"}, "not a safe file name"),
        (ROUTER_CASE | {"id": "nul"}, "not a safe file name"),
        (ROUTER_CASE | {"id": "Summary"}, "collide with the run's summary.md"),
        (ROUTER_CASE | {"id": "report"}, "collide with the run's report.json"),
        (ROUTER_CASE | {"id": "C0"}, r"repeats 'c0' at a\.yaml:\d"),
        (ROUTER_CASE | {"input": {"repo_path": "nowhere"}}, "starts at the case file's directory"),
        (ROUTER_CASE | {"input": {"rag_session_id": "<uuid>"}}, "not a UUID"),
        (ROUTER_CASE | {"input": {"repo_path": ".", "rag_session_id": "a"}}, "not both"),
    ],
)
def test_invalid_case_is_rejected_with_file_and_line_before_the_run(write_cases, case, cause):
    with pytest.raises(InputError, match=rf"(?s)a\.yaml:\d+.*{cause}"):
        run(write_cases(ROUTER_CASE, case))
    assert not Path("results").exists()


def test_run_without_effective_cases_is_rejected(write_cases, tmp_path):
    with pytest.raises(InputError, match="no case file"):
        run(tmp_path)
    with pytest.raises(InputError, match="cases"):
        run(write_cases())
    with pytest.raises(InputError, match="c9"):
        run(write_cases(ROUTER_CASE), cases=["c9"])
    with pytest.raises(InputError, match=r"needs input\.repo_path"):
        run(write_cases(ROUTER_CASE, input={}))
    with pytest.raises(InputError, match="would never be called"):
        run(write_cases(ROUTER_CASE, runner="code_qa_eval"), subject=lambda request: {})


def test_bom_crlf_letter_case_backslashes_and_decimal_commas_are_accepted(write_cases, examples, tmp_path):
    shutil.copytree(examples / "shop", tmp_path / "my shop")
    text = """\ufeffdefaults: {runner: Runtime}
cases:
  - id: 007
    mode: Router_RAG
    query: Where is bulk_discount defined?
    input: {repo_path: ..\\my shop\\}
    expected:
      router: {intent: DEFINITION}
      retrieval:
        files: .\\shop\\pricing.py
        min_mrr: 0,5
"""
    (write_cases(ROUTER_CASE) / "b.YML").write_bytes(text.replace("\n", "\r\n").encode())
    result = run("cases")
    assert [(case["id"], case["outcome"]) for case in result.report["cases"]] == [
        ("c0", "pass"),
        ("007", "pass"),
    ]


def test_repository_is_indexed_once_and_its_snapshot_survives_deletion(write_cases, examples, tmp_path):
    shutil.copytree(examples / "shop", tmp_path / "shop")
    retrieval_case = expect_retrieval(files=["shop/orders.py"])
    session_ids = []
    cases = [
        retrieval_case | {"input": {"repo_path": path}}
        for path in ("../shop", "../shop/", str(tmp_path / "shop"))
    ]
    run(write_cases(*cases), on_indexed=lambda root, result: session_ids.append(result.rag_session_id))
    assert session_ids == [index(tmp_path / "shop").rag_session_id]
    shutil.rmtree(tmp_path / "shop")
    result = run(write_cases(retrieval_case | {"input": {"rag_session_id": session_ids[0]}}))
    assert result.exit_code == 0
    assert json.loads((result.path / "c0.json").read_bytes())["rag_session_id"] == session_ids[0]


def test_case_files_in_subdirectories_are_read(write_cases):
    directory = write_cases(ROUTER_CASE | {"id": "nested"})
    (directory / "team/deep").mkdir(parents=True)
    (directory / "a.yaml").rename(directory / "team/deep/a.yaml")
    (directory / "team/compose.yaml").write_text("services: {}\n")
    nested_file = directory / "team/deep/a.yaml"
    result = run(write_cases(ROUTER_CASE))
    assert [case["id"] for case in result.report["cases"]] == ["c0", "nested"]
    assert json.loads((result.path / "nested.json").read_bytes())["file"] == "team/deep/a.yaml"
    nested_file.write_text(
        nested_file.read_text(encoding="utf-8").replace("cases:", "case:"), encoding="utf-8"
    )
    with pytest.raises(InputError, match="unknown key 'case'"):
        run(directory)
