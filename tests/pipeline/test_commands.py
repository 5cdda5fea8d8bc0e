import json
import re
import shutil
from pathlib import Path

import pytest

from assay.codeqa import Snapshot, index
from assay.pipeline import run, synthesize_cases


def test_example_covers_all_runners_and_modes_and_verifies_without_its_index(assay, examples):
    process = assay("pipeline", "run", "--cases-dir", examples / "cases", "--run-name", "smoke")
    assert process.returncode == 0, process.stdout + process.stderr
    (directory,) = Path("results/smoke").iterdir()
    ids = [case["id"] for case in json.loads((directory / "report.json").read_bytes())["cases"]]
    artifacts = [json.loads((directory / f"{name}.json").read_bytes()) for name in ids]
    assert {artifact["runner"] for artifact in artifacts} == {"runtime", "code_qa_eval"}
    assert {artifact["mode"] for artifact in artifacts} == {"router_only", "router_rag", "full_chain"}
    assert {"path", "start_line", "end_line", "score"} <= artifacts[0]["retrieval"]["hits"][0].keys()
    shutil.rmtree("indexes")
    assert assay("verify", directory).returncode == 0
    samples = directory / "samples.jsonl"
    samples.write_bytes(samples.read_bytes().replace(b'"open_file"', b'"usages"'))
    process = assay("verify", directory)
    assert (process.returncode, "but the evidence gives" in process.stdout) == (1, True)


def test_ask_accepts_a_repository_path_or_a_session_id(assay, examples):
    stdout = assay("pipeline", "index", "--repo-path", examples / "shop", "--project-id", "shop").stdout
    session = re.fullmatch(r"rag_session_id=([0-9a-f-]{36})\n", stdout)[1]
    answer = assay("pipeline", "ask", "--repo-path", examples / "shop", "Как работает OrderService?").stdout
    assert re.search(r"`shop/orders\.py:\d+-\d+`\n```py\nclass OrderService", answer)
    as_json = assay("pipeline", "ask", "--rag-session-id", session, "--json", "Where is GiftWrap?").stdout
    assert json.loads(as_json)["pipeline"] == {"answer_mode": "not_found"}


def test_bad_input_exits_2_without_a_traceback(assay, write_cases):
    process = assay("pipeline", "run", "--cases-dir", write_cases({"expected": {"ruoter": {}}}))
    assert (process.returncode, "Traceback" in process.stderr, "router" in process.stderr) == (2, False, True)


SOURCE = Path(__file__).parents[2] / "src" / "assay" / "core"


def test_synthesized_cases_pass_when_stored_inside_their_repository(assay):
    shutil.copytree(SOURCE, "code")
    assert assay("pipeline", "synth", "--repo-path", "code", "--out", "code/cases").returncode == 0
    report = run("code/cases").report
    assert (report["totals"]["pass"], report["totals"]["cases"]) == (60, 60)
    assert {case["id"].split("-")[1] for case in report["cases"]} >= {
        "definition",
        "usages",
        "open",
        "absent",
    }
    assert assay("pipeline", "synth", "--repo-path", "code", "--out", "code/cases").returncode == 2
    with Snapshot(index("code").rag_session_id) as snapshot:
        assert synthesize_cases(snapshot, "..") == Path("code/cases/synthetic.yaml").read_text(
            encoding="utf-8"
        )


def test_diff_reports_paired_differences_with_intervals(assay, write_cases):
    cases = [{"query": str(number), "expected": {"router": {"intent": "yes"}}} for number in range(20)]
    directory = write_cases(*cases, mode="router_only")
    old = run(directory, subject=lambda request: {"intent": "yes" if int(request.query) < 8 else "no"})
    new = run(directory, subject=lambda request: {"intent": "yes" if int(request.query) < 18 else "no"})
    text = assay("diff", old.path, new.path).stdout
    line = r"Intent accuracy: 0.400 -> 0.900, \+0.500 \(95% interval \+(\S+) to \+(\S+), 20 pairs\)"
    assert tuple(map(float, re.search(line, text).groups())) == pytest.approx((0.3, 0.7), abs=0.051)
    assert len(re.findall(r"c\d+ .*subject", text)) == 10


def make_chat_responder(text):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    return lambda request: (200, {"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}})


def test_model_replies_are_recorded_and_replayed_and_their_citations_are_checked(
    assay, write_cases, examples, server
):
    shutil.copytree(examples / "shop", "shop")
    Path("llm_prompts.yaml").write_text("default: {user: 'Mine: {query} {context}'}")
    normal = {"expected": {"pipeline": {"answer_mode": "normal"}}}
    absent = {"query": "Where is GiftWrap?", "expected": {"pipeline": {"answer_mode": "not_found"}}}
    directory = write_cases(
        normal, absent, normal | {"runner": "code_qa_eval"}, input={"repo_path": "../shop"}
    )
    command = [
        "pipeline",
        "run",
        "--cases-dir",
        directory,
        "--json",
        "--model",
        "m",
        "--base-url",
        server.url,
    ]
    server.respond = make_chat_responder("See shop/orders.py:900.")
    recorded = json.loads(assay(*command, "--record", "shop/replies.jsonl").stdout)
    assert [case["failed_stage"] for case in recorded["cases"]] == ["llm", None, None]
    assert json.loads(assay(*command, "--replay", "shop/replies.jsonl").stdout) == recorded
    (request,) = (json.loads(received["body"]) for received in server.seen)
    assert request["messages"][0]["content"].startswith("Mine: How does OrderService work? shop/orders.py:")


@pytest.mark.parametrize(
    ("respond", "status", "reason"),
    [
        (make_chat_responder("INSUFFICIENT_EVIDENCE"), 1, "got insufficient_evidence"),
        (lambda request: (401, {"error": {"message": "no key"}}), 3, "blame environment"),
    ],
)
def test_model_abstention_fails_and_model_error_is_not_measured(
    assay, write_cases, server, respond, status, reason
):
    server.respond = respond
    directory = write_cases({"expected": {"pipeline": {"answer_mode": "normal"}}})
    process = assay("pipeline", "run", "--cases-dir", directory, "--model", "m", "--base-url", server.url)
    assert (process.returncode, reason in process.stdout) == (status, True), process.stdout
