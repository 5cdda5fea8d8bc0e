import json
from collections import Counter
from pathlib import Path

import pytest

from assay.bench.generation import Order, prepare


def list_scores(report):
    return [run["scores"] for task in report["tasks"] for run in task["runs"]]


def test_run_with_base_url_produces_a_leaderboard(server, bank, assay):
    Path("models.yaml").unlink()
    server.queue = [(400, {"error": {"message": f"not for {server.key}"}})]
    model = ["--model", "local", "--base-url", f"{server.url}/v1"]
    process = assay("bench", "run", "--category", "A", "--bank", bank, *model, "--out", "first", "--jobs", 1)
    assert process.returncode == 3 and "local" in process.stdout and "--resume" in process.stderr
    report = Path("first/report.json").read_text(encoding="utf-8")
    assert Counter(scores["M"] for scores in list_scores(json.loads(report))) == {10: 3, None: 1}
    assert "environment" in report and server.key not in report + process.stderr
    resumed = assay("bench", "run", "--resume", "first", "--json", "--jobs", 1)
    assert resumed.returncode == 0, resumed.stderr
    assert [scores["M"] for scores in list_scores(json.loads(resumed.stdout))] == [10] * 4
    assert len(server.requests) == 5
    assert assay("verify", "first").returncode == 0


def test_repair_has_a_leaderboard_of_first_answers_too(server, bank, assay):
    server.queue = [{"text": server.solution.replace("* 2", "* ")}]
    order = ["--category", "A", "--bank", bank, "--models", "via-openai", "--edition", "repair"]
    report = json.loads(assay("bench", "run", *order, "--json", "--jobs", 1).stdout)
    solved = {row["edition"]: row["solved"] for row in report["leaderboard"]}
    assert solved == {"repair": 1, "repair, first answers": 0.75}


def test_run_reports_cost_and_truncated_answers(server, bank, assay):
    server.queue = [{"text": "Функция", "reason": "cut"}, {"reason": "refused"}]
    process = assay("bench", "run", "--category", "A", "--bank", bank, "--models", "via-openai", "--jobs", 1)
    assert "4 answers, 1 refused, 1 cut at the token limit (--max-tokens); cost $0.0008" in process.stderr


@pytest.mark.parametrize(("mock", "category", "meaning"), [("stub", "A", 0), ("canonical", "A", 10)])
def test_run_with_a_mock(bank, assay, mock, category, meaning):
    process = assay(
        "bench", "run", "--category", category, "--bank", bank, "--mock", mock, "--json", "--jobs", 1
    )
    assert {(scores["S"], scores["M"]) for scores in list_scores(json.loads(process.stdout))} == {
        (10, meaning)
    }


def test_a_dry_run_needs_no_key_and_writes_nothing(bank, assay):
    process = assay(
        "bench", "generate", "--bank", bank, "--tasks", "A1", "A2", "--models", "gpt-4.1", "--dry-run"
    )
    assert process.returncode == 0 and "2 answers" in process.stdout and "OPENAI_API_KEY" in process.stdout
    assert not Path("results").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--mock", "stub"], "--category A or --category B"),
        (["--category", "A"], "name the models"),
        (["--category", "A", "--models", "gpt-4.1"], "OPENAI_API_KEY is not set"),
        (["--category", "A", "--models", "gpt5-mini"], "did you mean 'gpt-5-mini'"),
        (["--category", "A", "--models", "x@ollama", "--max-cost", "1"], "needs a price"),
        (["--category", "A", "--mock", "stub", "--max-cost", "nan"], "expected a number"),
        (["--resume", "nowhere"], "no checkpoint"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(bank, assay, arguments, cause):
    process = assay("bench", "generate", "--bank", bank, *arguments)
    assert process.returncode == 2 and cause in process.stderr
    assert not Path("results").exists()


def test_models_command_includes_the_user_catalogue(server, assay):
    process = assay("bench", "models")
    assert "via-yandex" in process.stdout and "OPENROUTER_API_KEY" in process.stdout
    assert server.key not in process.stdout and not server.requests


def test_ping_tests_each_channel_that_has_a_key(server, assay, monkeypatch):
    monkeypatch.setenv("YANDEX_API_KEY", "wrong-key-0123456789")
    process = assay("bench", "ping", "--json")
    outcomes = {result["channel"]: result["outcome"] for result in json.loads(process.stdout)}
    assert outcomes == {"openai": "pass", "yandex": "fail", "gigachat": "pass"}
    assert process.returncode == 1 and "wrong-key" not in process.stdout


def test_resume_accepts_a_run_or_an_experiment_directory(bank, assay):
    assay("bench", "run", "--tasks", "A1", "--bank", bank, "--mock", "stub", "--jobs", 1)
    (manifest,) = Path("results").glob("*/*/manifest.json")
    for run in (manifest.parent, manifest.parent.parent):
        assert prepare(Order(resume=run, runs=2)).pending == [("A1", "Mock (stub)", 1)]


def test_check_and_doctor_cover_the_catalogue_and_the_editions(bank, assay):
    Path("editions").mkdir()
    Path("editions/mine.yaml").write_text("extends: core\naxis: [S]")
    Path("models.yaml").write_text("model: {}")
    for command in (["doctor"], ["check", "--bank", bank, "--tasks", "A1", "--jobs", 1]):
        process = assay("bench", *command)
        assert process.returncode != 0
        assert "mine.yaml:2" in process.stdout and "models.yaml:1" in process.stdout


def test_generate_reports_possibly_billed_requests(server, bank, assay):
    server.queue = ["drop"]
    process = assay(
        "bench", "generate", "--tasks", "A1", "--bank", bank, "--models", "via-openai", "--retries", 0
    )
    assert process.returncode == 3 and "may add up to $0.01" in process.stderr
