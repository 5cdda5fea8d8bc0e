import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path

import pytest

from assay.bench.generation import Order, generate, prepare
from assay.core.errors import InputError
from assay.models import Parameters, Retries

ONE_MODEL = ["via-openai"]


@pytest.fixture
def run_generation(bank):
    def run(concurrency=4, **order):
        defaults = {} if "resume" in order else {"bank": bank, "category": "A", "models": ONE_MODEL}
        plan = prepare(Order(**defaults | order))
        generated = generate(plan, concurrency=concurrency, retries=Retries(1, initial_backoff=0.001))
        return generated, json.loads(generated.path.read_text(encoding="utf-8"))

    return run


def list_runs(experiment):
    return [run for result in experiment["task_results"] for run in result["runs"]]


def start_command(name, *arguments):
    command = [sys.executable, "-m", "assay", "bench", name, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def read_stored_replies():
    lines = [line for path in Path("results").glob("*.jsonl") for line in path.read_bytes().split(b"\n")[:-1]]
    return [event for event in map(json.loads, lines) if event["event"] == "reply"]


def test_killed_run_resumes_without_duplicate_or_lost_answers(server, bank, assay, tmp_path):
    """Requests are identified by their task and model, and replies by a serial number."""
    rng, lock = random.Random(1), threading.Lock()
    served, fault_counts = [], Counter()
    reply_limit = 0
    fault_responses = [
        (429, {}, {"Retry-After": "0"}),
        (500, b"oops", {"Retry-After": "0"}),
        (200, b'{"cho'),
        "hang",
    ]

    def respond_to(request):
        with lock:
            if len(served) >= reply_limit:
                return "hang"
            if fault_counts[request.protocol] < len(fault_responses) and (not served or rng.random() < 0.7):
                fault_counts[request.protocol] += 1
                return fault_responses[fault_counts[request.protocol] - 1]
            served.append(f"{request.protocol} {request.text.split('Задача-')[1][0]} #{len(served)}")
            return {"text": served[-1]}

    server.script = respond_to
    options = ["--concurrency", 6, "--retries", 20, "--timeout", 3]
    initial = ["--category", "A", "--bank", bank, "--runs", 3, "--out", "results/experiment_x.json"]
    resume = ["--resume", "experiment_x"]
    output = ""
    for reply_limit, arguments in ((9, initial), (25, resume)):
        with start_command("generate", *arguments, *options) as process:
            try:
                wait_until(lambda: len(read_stored_replies()) == reply_limit or process.poll() is not None)  # noqa: B023
            finally:
                process.kill()
            output += process.stdout.read()
        assert len(read_stored_replies()) == reply_limit, output
    with Path("results/experiment_x.jsonl").open("ab") as journal:
        journal.write(b'{"event":"reply","task":"A')
    reply_limit = 1000
    completed = assay("bench", "generate", *resume, *options)
    assert completed.returncode == 0, completed.stderr

    experiment = json.loads(Path("results/experiment_x.json").read_text(encoding="utf-8"))
    results = experiment["task_results"]
    pairs = [
        (result["task_id"], result["model_name"], run["run_index"])
        for result in results
        for run in result["runs"]
    ]
    assert len(pairs) == len(set(pairs)) == 36
    assert sorted(run["response"] for run in list_runs(experiment)) == sorted(served)
    for result in results:
        prefix = f"{result['model_name'].removeprefix('Via ')} {result['task_id'][1]} "
        assert all(run["response"].startswith(prefix) for run in result["runs"])
    assert (experiment["total_tokens"], experiment["total_cost"]) == (36 * 150, 0.0072)
    assert experiment["unconfirmed_cost"] > 0
    assert fault_counts == dict.fromkeys(("openai", "yandex", "gigachat"), len(fault_responses))
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    for secret in (server.key, *server.tokens):
        assert secret.encode() not in files and secret not in output + completed.stdout + completed.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
@pytest.mark.parametrize("command", ["generate", "run"])
def test_ctrl_c_saves_in_flight_replies_and_exits_130(server, bank, command):
    release = threading.Event()
    server.script = lambda request: release.wait(300) and {"text": "late"}
    with start_command(
        command, "--category", "A", "--bank", bank, "--models", *ONE_MODEL, "--concurrency", 2
    ) as process:
        try:
            wait_until(lambda: server.active == 2)
            process.send_signal(signal.SIGINT)
            next(line for line in process.stdout if "in flight" in line)
        finally:
            release.set()
        assert "--resume results" in process.stdout.read()
    assert (process.returncode, len(read_stored_replies()), len(server.requests)) == (130, 2, 2)
    (path,) = Path("results").glob("*.json")
    assert [run["response"] for run in list_runs(json.loads(path.read_bytes()))] == ["late", "late", "", ""]


def test_experiment_file_has_all_prism_keys(server, run_generation, shared):
    prism_experiment = json.loads((shared / "prism/experiment_A.json").read_text(encoding="utf-8"))
    _, experiment = run_generation()
    for select in (
        lambda data: data,
        lambda data: data["task_results"][0],
        lambda data: data["task_results"][0]["determinism"],
        lambda data: list_runs(data)[0],
    ):
        assert select(prism_experiment).keys() <= select(experiment).keys()


def test_prompt_excludes_hidden_tests_and_solution(server, run_generation):
    _, experiment = run_generation(tasks=["A2"], runs=2, parameters=Parameters(seed=5))
    assert "Задача-2. Удвоить число за $5." in server.requests[0].text
    assert "43210" not in server.requests[0].text and "* 2" not in server.requests[0].text
    assert experiment["prompts"]["A2"] == server.requests[0].body["messages"]
    assert (
        sorted(request.body["seed"] for request in server.requests)
        == [run["seed"] for run in list_runs(experiment)]
        == [5, 6]
    )
    assert (list_runs(experiment)[0]["cost_input"], list_runs(experiment)[0]["cost_output"]) == (
        0.0001,
        0.0001,
    )


def test_resume_retries_failures_but_not_refusals_or_truncations(server, run_generation):
    server.queue = [{"reason": "refused"}, {"text": "Фун", "reason": "cut"}, {}, (500, {}), (500, {})]
    generated, experiment = run_generation(concurrency=1)
    outcomes = [(run["success"], run["finish_reason"]) for run in list_runs(experiment)]
    assert outcomes == [(True, "refusal"), (True, "length"), (True, "empty"), (False, None)]
    assert generated.exit_code == 3 and "HTTP 500" in list_runs(experiment)[3]["error"]
    generated, experiment = run_generation(resume=generated.path)
    assert (generated.exit_code, len(server.requests), experiment["total_cost"]) == (0, 6, 0.0008)


def test_resume_adds_models_tasks_and_runs(server, run_generation, monkeypatch):
    first, _ = run_generation(tasks=["A1"])
    monkeypatch.delenv("OPENAI_API_KEY")
    run_generation(resume=first.path, models=[*ONE_MODEL, "via-yandex"])
    monkeypatch.setenv("OPENAI_API_KEY", server.key)
    last, experiment = run_generation(resume=first.path, tasks=["A1", "A2"], runs=2)
    assert (last.path, last.exit_code, len(server.requests)) == (first.path, 0, 8)
    assert (experiment["models_used"], experiment["total_cost"]) == (["Via openai", "Via yandex"], 0.0016)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"parameters": Parameters(temperature=1)}, "temperature of Via openai was 0.1 and is now 1"),
        ({"parameters": Parameters(temperature=1), "models": ["via-yandex"]}, "parameter temperature"),
        ({"edition": "repair"}, "the edition"),
        ({"mock": "stub"}, "--mock"),
        ({"runs": 1}, "not drop"),
    ],
)
def test_resume_rejects_changed_options(server, run_generation, change, cause):
    generated, _ = run_generation(runs=2)
    with pytest.raises(InputError, match=cause):
        run_generation(resume=generated.path, **change)


@pytest.mark.parametrize("narrowed", [{}, {"tasks": ["A2"], "models": ["via-yandex"]}])
def test_resume_rejects_changed_prompt_or_model(server, run_generation, bank, narrowed):
    generated, _ = run_generation()
    Path("models.yaml").write_text(Path("models.yaml").read_text().replace("openai-id", "newer"))
    with pytest.raises(InputError, match="the id of Via openai"):
        run_generation(resume=generated.path)
    task = bank / "category_a/A2/task.yaml"
    task.write_text(task.read_text(encoding="utf-8").replace("Удвоить число", "Утроить"), encoding="utf-8")
    with pytest.raises(InputError, match="of A2 has changed"):
        run_generation(resume=generated.path, **narrowed)


def test_max_cost_applies_across_resumes(server, run_generation):
    parameters = Parameters(max_tokens=1000)
    generated, experiment = run_generation(max_cost=Decimal("0.004"), parameters=parameters, runs=5)
    request_count = len(server.requests)
    assert 0 < request_count < 20 and experiment["total_cost"] <= 0.004
    assert all(reason.startswith("budget") for _, reason in generated.failures)
    run_generation(resume=generated.path)
    assert len(server.requests) == request_count
    assert run_generation(resume=generated.path, max_cost=Decimal(1))[0].exit_code == 0
    assert len(server.requests) == 20


def test_invalid_key_stops_only_its_model(server, run_generation, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "wrong-key-0123456789")
    generated, _ = run_generation(models=[*ONE_MODEL, "via-yandex"], concurrency=1)
    assert Counter(request.protocol for request in server.requests) == {"openai": 1, "yandex": 4}
    assert [(model, count) for (model, _), count in generated.failures.items()] == [("Via openai", 4)]


def test_concurrency_limit_applies_across_channels(server, run_generation):
    server.script = lambda request: time.sleep(0.02) or {"text": "ok"}
    run_generation(models=None, concurrency=2)
    assert len(server.requests) == 12 and server.max_active <= 2


def open_books_catalog(request):
    return {"text": "done"} if request.has_results else {"calls": [("get_structure", {"name": "Книги"})]}


def test_core_explores_the_metadata_through_tools(server, run_generation, protocol):
    server.script = open_books_catalog
    _, experiment = run_generation(category="B", models=[f"via-{protocol}"])
    assert "ЦенаОбложки" not in server.requests[0].text
    assert "ЦенаОбложки: Число(10, 2)" in server.requests[1].text
    (result,) = experiment["task_results"]
    assert (result["context_objects"], result["context_analysis_cost"]) == (["Справочник.Книги"], 0.0002)
    assert (result["total_cost"], result["runs"][0]["tool_calls"][0]["name"]) == (0.0004, "get_structure")


def test_resume_continues_in_the_middle_of_a_dialogue(server, run_generation):
    server.script = lambda request: (500, {}) if request.has_results else open_books_catalog(request)
    generated, experiment = run_generation(category="B")
    assert (generated.exit_code, experiment["total_cost"]) == (3, 0.0002)
    server.script = open_books_catalog
    _, experiment = run_generation(resume=generated.path)
    assert [request.has_results for request in server.requests] == [False, True, True, True]
    assert server.requests[-1].body == server.requests[-2].body
    assert (list_runs(experiment)[0]["response"], experiment["total_cost"]) == ("done", 0.0004)


def test_tool_calls_are_limited_to_tool_rounds(server, run_generation):
    server.script = lambda request: {"calls": [("list_objects", {})]}
    _, experiment = run_generation(category="B")
    assert (len(server.requests), server.requests[-1].body["tool_choice"]) == (16, "none")
    assert list_runs(experiment)[0]["finish_reason"] == "tool_calls"


def test_schema_puts_the_metadata_in_the_prompt(server, run_generation):
    catalogue = server.build_catalogue()
    catalogue["models"]["via-openai"]["tools"] = False
    Path("models.yaml").write_text(json.dumps(catalogue))
    with pytest.raises(InputError, match="--edition schema"):
        run_generation(category="B")
    _, experiment = run_generation(category="B", edition="schema")
    assert "Фамилия: Строка(30)" in server.requests[0].text and "tools" not in server.requests[0].body
    assert (experiment["edition"], experiment["task_results"][0]["context_loaded"]) == ("schema", True)


def test_repair_shows_compile_errors_and_keeps_the_first_answer(server, run_generation):
    broken = server.solution.replace("* 2", "* ")
    wrong = server.solution.replace("* 2", "* 3")
    server.queue = [{"text": text} for text in (broken, server.solution, wrong, broken, broken, broken)]
    _, experiment = run_generation(edition="repair", concurrency=1, tasks=["A1", "A2", "A3"])
    assert [(run["first_response"], run["response"], run["repairs"]) for run in list_runs(experiment)] == [
        (broken, server.solution, 1),
        (wrong, wrong, 0),
        (broken, broken, 2),
    ]
    assert "не компилируется:\n\nСтрока " in server.requests[1].body["messages"][-1]["content"]
    assert not any("43210" in request.text or "86420" in request.text for request in server.requests)


def test_mock_answers_are_not_attributed_to_real_model(server, run_generation):
    _, experiment = run_generation(mock="canonical", category="B", max_cost=Decimal(0))
    (result,) = experiment["task_results"]
    assert (result["model_name"], result["model_id"]) == ("Mock (canonical) for Via openai", "mock/canonical")
    assert result["context_objects"] == ["Справочник.Книги"] and not server.requests


def test_overwriting_and_concurrent_writing_are_rejected(server, bank):
    order = Order(bank=bank, category="A", models=ONE_MODEL, tasks=["A1"])
    errors = []

    def resume_concurrently(note):
        with pytest.raises(InputError, match="another process") as caught:
            generate(prepare(Order(resume=Path("x.json"))))
        errors.append(caught)

    generate(prepare(order), out=Path("x.json"), on_note=resume_concurrently)
    with pytest.raises(InputError, match="never overwritten"):
        generate(prepare(order), out=Path("x.json"))
    assert (len(errors), len(server.requests)) == (1, 1)


@pytest.mark.parametrize(
    ("model", "sent"),
    [("via-yandex", {"temperature": 0}), ("via-gigachat", {"temperature": 0.001, "top_p": 1})],
)
def test_parameters_are_recorded_as_they_were_sent(server, run_generation, model, sent):
    parameters = Parameters(seed=5, temperature=0, top_p=1, max_tokens=9)
    generated, experiment = run_generation(models=[model], tasks=["A1"], parameters=parameters)
    assert [entry["parameters"] for entry in experiment["models"].values()] == [sent | {"max_tokens": 9}]
    assert [(run["seed"], run["temperature"]) for run in list_runs(experiment)] == [
        (None, sent["temperature"])
    ]
    assert not prepare(Order(resume=generated.path)).pending


def test_total_cost_is_null_if_any_cost_is_unknown(server, run_generation):
    _, experiment = run_generation(models=["via-openai", "unlisted@openai"], tasks=["A1"])
    assert [result["total_cost"] for result in experiment["task_results"]] == [0.0002, None]
    assert (experiment["total_cost"], experiment["total_tokens"]) == (None, 300)
