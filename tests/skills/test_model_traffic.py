"""The built-in agent, the proxy and the judge, against a scripted model on loopback."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest
from scripted_model import serve_script

from assay.models import Model, Price
from assay.skills import AgentSetup

API_KEY = "sk-the-real-key-0123456789"
CLIENT_SCRIPT = """python3 - <<'END'
import json, os, urllib.error, urllib.request
body = {"model": "another-model", "max_tokens": 100, "messages": [{"role": "user", "content": "Write"}],
        "tools": [{"type": "web_search"}]}
headers = {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
request = urllib.request.Request(url, json.dumps(body).encode(), headers)
for _ in range(3):
    try: print(urllib.request.urlopen(request).read().decode())
    except urllib.error.HTTPError as error: print(error.read().decode())
END
env
"""
DONE_STEPS = [{"when": "Write", "answer": "done"}]


@pytest.fixture(autouse=True)
def api_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)


def create_priced_model(url):
    return replace(Model.from_url(url, "m"), price=Price(input=0, output=10_000, date="2027-01-01"))


def read_run_files(run):
    return b"".join(path.read_bytes() for path in run.path.rglob("*") if path.is_file()).decode()


def test_builtin_agent_uses_the_skill(project):
    with serve_script(project.steps) as (url, requests):
        run = project.run_suite(
            AgentSetup(model=create_priced_model(url)),
            project.example_suite,
            scenarios=["syntax-object", "handoff-api"],
        )
    assert set(run.outcomes.values()) == {"pass"}
    assert run.report["summary"]["cost"] == len(requests) == 5
    assert API_KEY not in read_run_files(run)


def test_topic_missing_from_model_input_is_unread(project):
    steps = [
        {
            "when": "Write",
            "run": [f"{project.lookup_command} --mode write --query script | head -c 5"],
            "answer": "x",
        }
    ]
    with serve_script(steps) as (url, _):
        suite = project.write_suite({"lookup": {"topics": "topic: script-layout"}})
        attempt = project.run_attempt(AgentSetup(model=Model.from_url(url, "m")), suite)
    assert attempt["class"] == "main_topic_unread"
    assert "never reached the model" in attempt["reason"]


def test_proxy_replaces_key_and_model_and_enforces_the_budget(project):
    with serve_script(DONE_STEPS) as (url, requests):
        run = project.run_suite(
            replace(project.write_agent(CLIENT_SCRIPT), model=create_priced_model(url)),
            max_cost=Decimal("2.5"),
        )
    sent = [(headers["authorization"], body["model"], body["tools"]) for headers, body in requests]
    assert sent == [(f"Bearer {API_KEY}", "m", [])] * 2
    (case,) = run.report["cases"]
    assert (case["outcome"], run.report["summary"]["cost"]) == ("not_measured", 2)
    assert "OPENAI_API_KEY=attempt-" in case["attempts"][0]["record"]["answer"]


def test_provider_error_is_not_measured_and_the_echoed_key_is_redacted(project):
    with serve_script(DONE_STEPS, status=401) as (url, _):
        run = project.run_suite(
            replace(project.write_agent(f"{CLIENT_SCRIPT} echo done"), model=Model.from_url(url, "m"))
        )
    assert (run.report["cases"][0]["blame"], run.exit_code) == ("environment", 3)
    assert API_KEY not in read_run_files(run)


def test_cli_that_started_no_command_is_not_measured(project):
    call = (
        '{"role": "assistant", "tool_calls": [{"name": "shell", "arguments": {"command": "cat SKILL.md"}}]}'
    )
    script = CLIENT_SCRIPT.replace('"Write"}]', f'"Write"}}, {call}]')
    with serve_script(DONE_STEPS) as (url, _):
        attempt = project.run_attempt(replace(project.write_agent(script), model=Model.from_url(url, "m")))
    assert attempt["outcome"] == "not_measured"
    assert "could run no command" in attempt["reason"]


def test_trigger_is_not_measured_if_the_skill_was_not_listed(project):
    suite = project.write_suite({"trigger": False})
    with serve_script(DONE_STEPS) as (url, _):
        agents = (
            replace(project.write_agent(CLIENT_SCRIPT), model=Model.from_url(url, "m")),
            AgentSetup(model=Model.from_url(url, "m")),
        )
        assert [project.run_attempt(agent, suite)["outcome"] for agent in agents] == ["not_measured", "pass"]


def test_judge_added_on_resume_must_quote_the_evidence(project):
    replies = {
        "cited": {"holds": True, "quote": "grey  kitten", "reason": "named"},
        "denied": {"holds": False, "quote": "", "reason": "it is absent"},
        "misquoted": {"holds": True, "quote": "black dog"},
        "bare": {"holds": True},
        "unstructured": "Probably, yes.",
    }
    suite, agent = (
        project.write_suite(*({"judge": name} for name in replies)),
        project.write_agent("echo A grey kitten."),
    )
    first = project.run_suite(agent, suite)
    assert set(first.outcomes.values()) == {"not_measured"}
    steps = [{"when": name, "answer": json.dumps(reply)} for name, reply in replies.items()]
    with serve_script(steps) as (url, _):
        run = project.run_suite(agent, suite, judge=Model.from_url(url, "judge"), resume=first.path)
    assert list(run.outcomes.values()) == ["pass", "fail", *["not_measured"] * 3]
    assert run.report["judges"] == ["judge"]
    assert (run.path / "samples.jsonl").read_text().count('"start"') == len(replies)


def test_error_inside_a_stream_is_not_measured_and_retries_are_bounded(project):
    script = CLIENT_SCRIPT.replace('"max_tokens"', '"stream": True, "max_tokens"').replace("(3)", "(5)")
    with serve_script([{**DONE_STEPS[0], "fault": "error"}]) as (url, requests):
        agent = replace(project.write_agent(f"{script} echo done"), model=Model.from_url(url, "m"))
        attempt = project.run_attempt(agent, project.write_suite(limits={"model_failures": 3}))
    assert (attempt["outcome"], attempt["blame"], len(requests)) == ("not_measured", "environment", 3)
    assert "overloaded" in attempt["reason"]


def test_truncated_reply_is_graded_alike_for_every_agent(project):
    with serve_script([{**DONE_STEPS[0], "fault": "length"}]) as (url, _):
        model = Model.from_url(url, "m")
        agents = (AgentSetup(model=model), replace(project.write_agent(CLIENT_SCRIPT), model=model))
        verdicts = {(attempt["class"], attempt["reason"]) for attempt in map(project.run_attempt, agents)}
    assert verdicts == {("agent_failure", "attempt: the model's last reply was cut off at its token limit")}


def test_tokens_are_counted_with_and_without_the_skill(project):
    steps = [{"when": "Use the skill", "run": ["true", "true"], "answer": "done"}, *DONE_STEPS]
    with serve_script(steps) as (url, _):
        run = project.run_suite(AgentSetup(model=Model.from_url(url, "m")), baseline=True, repeat=2)
        proxied = project.run_attempt(
            replace(project.write_agent(CLIENT_SCRIPT), model=Model.from_url(url, "m"))
        )
    expected = {"with_skill": {"input": 3000, "output": 300}, "without_skill": {"input": 1000, "output": 100}}
    assert (
        run.report["summary"]["baseline"]["tokens"]
        == run.report["cases"][0]["baseline"]["tokens"]
        == expected
    )
    assert run.report["tokens"] == proxied["record"]["tokens"] == expected["with_skill"]
    assert "1,000 input and 100 output without it" in (run.path / "summary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(("line_count", "outcome"), [(1, "fail"), (100, "pass")])
def test_skill_triggers_only_if_most_of_its_body_reaches_the_model(project, line_count, outcome):
    lines = (project.skill_directory / "SKILL.md").read_text(encoding="utf-8").split("---", 2)[2].splitlines()
    content = "\n".join(["bsl-syntax", *sorted(lines, key=len, reverse=True)[:line_count]])
    script = CLIENT_SCRIPT.replace('"Write"', json.dumps(content))
    with serve_script(DONE_STEPS) as (url, _):
        agent = replace(project.write_agent(script), model=Model.from_url(url, "m"))
        assert project.run_attempt(agent, project.write_suite({"trigger": True}))["outcome"] == outcome


def test_judge_decides_whether_prose_answers_in_a_handoff(project):
    conditions = {"handoff": {"owners": "bsl-api", "reason": "an API"}, "grounded": {"names": r"(\w+)\("}}
    reply = {"holds": False, "quote": "takes a date", "reason": "it describes the function"}
    with serve_script([{"when": "another owner", "answer": json.dumps(reply)}]) as (url, _):
        attempt = project.run_attempt(
            "echo It takes a date. See bsl-api.",
            project.write_suite(conditions),
            judge=Model.from_url(url, "j"),
        )
    assert (attempt["class"], attempt["checks"][-1]["name"]) == ("wrong_route", "judge: hand-off")
