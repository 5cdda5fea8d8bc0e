"""Input past a limit is refused, by the real command, in 1 GB of memory."""

import json
import sys
from functools import partial
from pathlib import Path

import pytest

from assay.core import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")

ROOT = Path(__file__).resolve().parents[2]
SCORE = ("bench", "score", "--experiment", "input.json")
CASES = ("pipeline", "run", "--cases-dir", "input.yaml")
ACCEPT = ("accept", "--base-url", "http://127.0.0.1:9", "--criteria", ROOT / "examples/accept/criteria.json")
ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
ONE_RUN = '{"experiment_name": "x", "task_results": [{"task_id": "T", "model_name": "m", "runs": [%s]}]}'
GIGABYTE = 1024 * limits.MEGABYTE


@pytest.fixture
def capped(assay):
    import resource

    def run(*arguments):
        cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (GIGABYTE, GIGABYTE))
        result = assay(*arguments, preexec_fn=cap)
        assert "Traceback" not in result.stderr and "fault in Assay" not in result.stderr, result.stderr
        return result

    return run


REFUSED = {
    "a large JSON file": (SCORE, 4 * GIGABYTE, "limit of 256 MB"),
    "a large YAML file": (CASES, 4 * GIGABYTE, "limit of 16 MB"),
    "a large table": ((*ACCEPT, "--cases", "input.csv"), 4 * GIGABYTE, "limit of 64 MB"),
    "deep JSON": (SCORE, "[" * 1_000_000, "limit of 100"),
    "deep YAML": (("skill", "run", "input.yaml"), "[" * 1_000_000, "limit of 100"),
    "aliases of aliases": (CASES, ALIASES, "aliases expand past the limit"),
    "aliases of a long text": (CASES, f"a: &a {'x' * 1_000_000}\nb: [{'*a,' * 5000}]", "aliases expand"),
    "a long exponent": (SCORE, ONE_RUN % '{"run_index": 1e999999999, "response": ""}', "limit of 1,000"),
    "a million mistakes": (SCORE, ONE_RUN % ("{}," * 1_000_000 + "{}"), ":1: task_results[0].runs[0]"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_past_a_limit_is_refused(capped, tmp_path, name):
    arguments, content, expected_message = REFUSED[name]
    with (tmp_path / arguments[-1]).open("w") as file:
        (file.truncate if isinstance(content, int) else file.write)(content)
    result = capped(*arguments)
    assert (result.returncode, expected_message in result.stderr, arguments[-1] in result.stderr) == (
        2,
        True,
        True,
    ), result.stderr


def test_an_experiment_past_the_limit_is_refused(capped):
    result = capped(
        "bench", "generate", "--mock=canonical", "--category=A", "--runs=1000", "--models=gpt-4.1,gpt-5-mini"
    )
    assert (result.returncode, "limit of 50,000" in result.stderr) == (2, True), result.stderr


def send_endless_body(request):
    request.send_response(200)
    request.end_headers()
    while True:
        request.wfile.write(b" " * limits.MEGABYTE)


def test_an_endless_response_fails_its_request(capped, serve, tmp_path):
    (tmp_path / "cases.csv").write_text("id,expected_total\nA,1\n")
    result = capped(
        *ACCEPT, "--cases", "cases.csv", "--base-url", serve(send_endless_body).url, "--out", "run"
    )
    assert result.returncode == 1
    assert (tmp_path / "run/samples.jsonl").read_text().count("too_large") == 2


def test_an_endless_reply_of_a_model_is_not_an_answer(capped, serve):
    model = ("--models", "m", "--base-url", serve(send_endless_body).url, "--retries", 0)
    result = capped("bench", "generate", "--tasks", "ALG01", *model)
    assert (result.returncode, "limit of 32 MB" in result.stderr + result.stdout) == (3, True), result.stderr


def test_endless_output_of_a_pipeline_fails_its_case(capped, tmp_path):
    case = {"id": "a", "query": "q", "mode": "router_only", "expected": {"router": {"intent": "x"}}}
    (tmp_path / "input.yaml").write_text(json.dumps({"defaults": {"runner": "runtime"}, "cases": [case]}))
    result = capped(*CASES, "--pipeline", "command:cat /dev/zero")
    assert (result.returncode, "limit of 16 MB" in result.stdout) == (1, True), result.stdout + result.stderr


@pytest.mark.parametrize(
    ("agent", "expected_message"), [("yes", "limit of output"), ("truncate -s 4G file", "limit of 16 MB")]
)
def test_an_agent_that_writes_without_end_does_not_pass(capped, need_sandbox, agent, expected_message):
    need_sandbox()
    suite = (ROOT / "examples/skill/suite.yaml", "--scenarios", "handoff-api")
    result = capped("skill", "run", *suite, "--agent-command", agent, "--json")
    assert (result.returncode != 0, expected_message in result.stdout) == (True, True), (
        result.stdout + result.stderr
    )


def test_the_page_of_limits_states_each_one():
    page = (ROOT / "docs/limits.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.isupper():
            stated = f"{value // limits.MEGABYTE} MB" if value % limits.MEGABYTE == 0 else f"{value:,}"
            assert f" {stated} " in page, name
