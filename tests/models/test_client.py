import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from email.utils import formatdate
from itertools import count
from pathlib import Path

import pytest

from assay.core.errors import InputError
from assay.models import (
    Budget,
    Catalogue,
    Client,
    Failure,
    Message,
    Mock,
    Model,
    ModelError,
    Parameters,
    Price,
    Recording,
    Retries,
    Usage,
    find_model,
)
from assay.models.transport import Response

HELLO = [Message.user("Привет")]


def send_concurrently(client, request_count, **options):
    def send_chat(_):
        try:
            return client.chat(HELLO, **options)
        except ModelError as error:
            return error.failure

    with ThreadPoolExecutor(8) as executor:
        return list(executor.map(send_chat, range(request_count)))


def reply_slowly(request):
    time.sleep(0.02)
    return {"text": "ok"}


def test_retry_after_is_obeyed(server, create_client):
    server.queue = [(429, {}, {"Retry-After": "0.3"})]
    create_client().chat(HELLO)
    assert server.requests[1].received_at - server.requests[0].received_at >= 0.3


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after-ms": "500"}, 0.5),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after_header_formats(headers, seconds):
    assert Response(429, headers, b"").to_error().retry_after == seconds


def test_retry_after_as_a_date():
    headers = {"retry-after": formatdate(time.time() + 1000, usegmt=True)}
    assert 900 < Response(503, headers, b"").to_error().retry_after <= 1000


def test_long_retry_after_stops_the_client(server, create_client):
    server.queue = [(429, {}, {"Retry-After": "7200"})]
    client = create_client()
    assert send_concurrently(client, 1) + send_concurrently(client, 1) == [Failure.RATE_LIMIT] * 2
    assert len(server.requests) == 1


def test_backoff_doubles_up_to_the_maximum():
    error = ModelError(Failure.SERVER, "")
    delays = [Retries(8).compute_delay(attempt, error) for attempt in range(1, 10)]
    assert delays.pop() is None
    assert all(
        upper_bound / 2 <= delay <= upper_bound
        for delay, upper_bound in zip(delays, [1, 2, 4, 8, 16, 32, 60, 60], strict=True)
    )


def test_a_channels_concurrency_limit_holds(server, create_client):
    server.script = reply_slowly
    send_concurrently(create_client("gigachat"), 8)
    assert server.max_active == 1


def test_the_budget_counts_requests_in_flight(server, create_client):
    server.script = reply_slowly
    budget = Budget(Decimal("0.001"))
    results = send_concurrently(create_client(budget=budget), 16, parameters=Parameters(max_tokens=200))
    # A request may cost about $0.0005 and costs $0.0002, so a fourth could pass the limit.
    assert (len(server.requests), results.count(Failure.BUDGET)) == (3, 13)
    assert budget.spent == Decimal("0.0006")


def test_malformed_reply_is_charged_max_cost_and_http_error_nothing(server, create_client):
    client = create_client(budget=Budget(Decimal(1)), retries=0)
    server.queue = [(500, {}), (200, b"{")]
    send_concurrently(client, 1)
    assert client.budget.spent == 0
    send_concurrently(client, 1)
    assert client.budget.spent > Decimal(server.requests[1].body["max_completion_tokens"] * 2) / 10**6


def test_cost_limit_requires_a_price(server):
    with pytest.raises(InputError, match="needs a price"):
        Client(Model.from_url(server.url, "any"), budget=Budget(Decimal(1)))


def test_cached_input_has_its_own_price():
    price = Price(input=2, cached_input="0.5", output=8, date="2026-01-01")
    assert price.compute_cost(Usage(input=1_000_000, output=500_000, cached=400_000)) == Decimal("5.4")


def test_a_recording_replays_in_order_without_a_key(server, create_client, monkeypatch):
    numbers = count()
    server.script = lambda request: {"text": f"reply {next(numbers)}"}
    with Recording(Path("recording.jsonl")) as recording:
        recorded = [create_client(recording=recording).chat(HELLO) for _ in range(2)]
    monkeypatch.delenv("OPENAI_API_KEY")
    with Recording(Path("recording.jsonl"), replay=True) as recording:
        client = create_client(recording=recording)
        assert [client.chat(HELLO) for _ in range(2)] == recorded
        assert send_concurrently(client, 1) == [Failure.NOT_RECORDED]
    assert [reply.text for reply in recorded] == ["reply 0", "reply 1"]
    assert len(server.requests) == 2


def test_a_mock_runs_its_script():
    client = Client(find_model("mock"), adapter=Mock(lambda request: request.messages[-1].content.upper()))
    assert client.chat(HELLO).text == "ПРИВЕТ"


def test_a_model_takes_the_first_channel_that_has_a_key(monkeypatch):
    assert find_model("gpt-5-mini").channel_name == "openai"
    Path(".env").write_text("OPENROUTER_API_KEY=sk-or-0123456789")
    assert find_model("gpt-5-mini").id == "openai/gpt-5-mini"
    assert find_model("gpt-5-mini@openai").id == "gpt-5-mini"
    assert find_model("qwen3:8b@ollama").id == "qwen3:8b"


def test_user_catalogue_overrides_only_the_given_fields():
    Path("models.yaml").write_text(
        "models:\n  gpt-5-mini:\n    parameters: {max_tokens: 99}\n"
        "    channels: {openrouter: {price: {input: 1, output: 3, date: 2026-05-01}}}\n"
        "  gpt-4.1: {tools: false}"
    )
    model = find_model("gpt-5-mini")
    assert (model.name, model.id) == ("GPT-5 mini", "openai/gpt-5-mini")
    assert (model.price.output, model.price.cached_input) == (3, None)
    assert model.parameters.with_defaults(Parameters(temperature=1)).to_json() == {"max_tokens": 99}
    assert (find_model("gpt-4.1").tools, find_model("gpt-4.1").price.output) == (False, 8)


def test_every_built_in_price_is_dated_and_sourced():
    prices = [model.price for model in Catalogue.load().list_models() if model.price]
    assert prices and all(price.source for price in prices)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("channels:\n  openai:\n    verify: false", r"models.yaml:3: .*unknown key 'verify'"),
        ("channels:\n  openai:\n    ca_bundle: no.pem", r"models.yaml:3: .*no file"),
        ("channels:\n  openai:\n    proxy: office:3128", r"models.yaml:3: .*http://"),
        ("channels:\n  openai:\n    key_env: sk-abc123", r"models.yaml:3: .*not its value$"),
        ("channels:\n  own: {adapter: openai}", r"models.yaml:2: .*needs the key 'base_url'"),
        ("channels:\n  own: {adapter: openai, base_url: 'localhost:80'}", r"models.yaml:2: .*an address"),
        ("models:\n  a:\n    name: A\n    channels: {olama: {id: a}}", r":4: .*did you mean 'ollama'"),
        ("models:\n  a: {name: Mock, channels: {mock: {id: a}}}", r":2: .*has this name too"),
        (
            "models:\n  a: {name: A, channels: {mock: {id: a, price: {input: 1, output: 1}}}}",
            "'date' is missing",
        ),
    ],
)
def test_invalid_catalogue_error_names_the_line(text, error):
    Path("models.yaml").write_text(text)
    with pytest.raises(InputError, match=error):
        Catalogue.load()
