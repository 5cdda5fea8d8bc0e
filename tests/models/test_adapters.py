import json
import shutil
import ssl
import subprocess
from contextlib import suppress
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.core import exact_json, limits
from assay.core.errors import InputError
from assay.models import Client, Failure, Finish, Message, Model, ModelError, Parameters, Retries, Tool, Usage

HELLO = [Message.system("Кратко."), Message.user("Привет")]
TOOL = Tool("find", "Finds.", {"type": "object", "properties": {"word": {"type": "string"}}})


def capture_error(client):
    with pytest.raises(ModelError) as caught:
        client.chat(HELLO)
    return caught.value


def test_a_reply_has_text_tokens_and_cost(server, create_client, protocol):
    reply = create_client(protocol).chat(HELLO)
    assert (reply.text, reply.finish, reply.served_by) == (server.solution, Finish.STOP, "v1")
    assert (reply.usage, reply.cost) == (Usage(100, 50), Decimal("0.0002"))


def test_each_protocol_gets_its_own_field_names(server, create_client):
    for protocol in ("openai", "yandex", "gigachat"):
        create_client(protocol).chat(HELLO[1:], parameters=Parameters(temperature=0, max_tokens=9, seed=7))
    messages = [{"role": "user", "content": "Привет"}]
    assert [request.body for request in server.requests] == [
        {"model": "openai-id", "messages": messages, "temperature": 0, "max_completion_tokens": 9, "seed": 7},
        {
            "modelUri": "gpt://folder1/yandex-id",
            "completionOptions": {"stream": False, "temperature": 0, "maxTokens": 9},
            "messages": [{"role": "user", "text": "Привет"}],
        },
        {"model": "gigachat-id", "messages": messages, "temperature": 0.001, "max_tokens": 9},
    ]


@pytest.mark.parametrize(
    ("action", "finish"),
    [
        ({"text": "Не могу.", "reason": "refused"}, Finish.REFUSAL),
        ({"text": "Функц", "reason": "cut"}, Finish.LENGTH),
        ({"text": "", "reason": "cut"}, Finish.LENGTH),
        ({"text": " \n"}, Finish.EMPTY),
    ],
)
def test_refused_truncated_and_empty_answers_are_replies(server, create_client, protocol, action, finish):
    server.queue = [action]
    assert create_client(protocol).chat(HELLO).finish is finish
    assert len(server.requests) == 1


def test_tool_call_is_sent_back_with_its_result(server, create_client, protocol):
    server.queue = [{"calls": [("find", {"word": "да"})]}]
    client = create_client(protocol)
    reply = client.chat(HELLO, tools=[TOOL])
    (call,) = reply.tool_calls
    assert (reply.finish, call.name, call.parse_arguments()) == (Finish.TOOL_CALLS, "find", {"word": "да"})
    client.chat([*HELLO, reply.message, Message.tool_result(call, "found")], tools=[TOOL], forbid_calls=True)
    body = server.requests[1].body
    declaration = {"name": "find", "description": "Finds.", "parameters": TOOL.parameters}
    call_message, result = body["messages"][2:]
    function_call = {"name": "find", "arguments": {"word": "да"}}
    if protocol == "openai":
        assert (body["tools"], body["tool_choice"]) == (
            [{"type": "function", "function": declaration}],
            "none",
        )
        assert json.loads(call_message["tool_calls"][0]["function"]["arguments"]) == {"word": "да"}
        assert result == {"role": "tool", "tool_call_id": "c0", "content": "found"}
    elif protocol == "yandex":
        assert (body["tools"], body["toolChoice"]) == ([{"function": declaration}], {"mode": "NONE"})
        assert call_message == {
            "role": "assistant",
            "toolCallList": {"toolCalls": [{"functionCall": function_call}]},
        }
        function_result = {"functionResult": {"name": "find", "content": "found"}}
        assert result["toolResultList"] == {"toolResults": [function_result]}
    else:
        assert (body["functions"], body["function_call"]) == ([declaration], "none")
        assert (call_message["function_call"], call_message["functions_state_id"]) == (function_call, "s1")
        assert result == {"role": "function", "name": "find", "content": '{"result":"found"}'}


@pytest.mark.parametrize(
    ("action", "failure"),
    [
        ((429, {}), Failure.RATE_LIMIT),
        ((503, b"<html>down</html>"), Failure.SERVER),
        ((200, b'{"choices": [{"mess'), Failure.MALFORMED),
        ((200, b"\xff\xfe"), Failure.MALFORMED),
        ((200, b"[" * 100_000), Failure.MALFORMED),
        ((200, {"choices": [], "result": {"alternatives": []}}), Failure.MALFORMED),
        ("drop", Failure.CONNECTION),
    ],
    ids=lambda value: str(value)[:20],
)
def test_transient_failures_are_retried(server, create_client, protocol, action, failure):
    server.queue = [action] * 2
    assert capture_error(create_client(protocol, retries=0)).failure is failure
    assert create_client(protocol).chat(HELLO).attempts == 2


def test_dropped_request_is_not_resent_by_libcurl(server, create_client):
    client = create_client(retries=0)
    client.chat(HELLO)
    server.queue = ["drop"]
    assert capture_error(client).failure is Failure.CONNECTION
    assert len(server.requests) == 2


@pytest.mark.parametrize("action", ["hang", "drip"])
def test_timeout_covers_the_whole_request(server, create_client, action):
    server.queue = [action]
    assert capture_error(create_client(retries=0, timeout=1)).failure is Failure.TIMEOUT


@pytest.mark.parametrize(("status", "failure"), [(402, "no_balance"), (404, "not_found"), (307, "not_found")])
def test_fatal_failure_stops_the_client(server, create_client, protocol, status, failure):
    server.queue = [(status, {}, {"Location": f"{server.url}/v1/chat/completions"})]
    client = create_client(protocol)
    assert [capture_error(client).failure for _ in range(3)] == [failure] * 3
    assert len(server.requests) == 1


def test_a_bad_key_is_reported_without_the_key(server, create_client, protocol, monkeypatch):
    for name in ("OPENAI_API_KEY", "YANDEX_API_KEY", "GIGACHAT_CREDENTIALS"):
        monkeypatch.setenv(name, "wrong-key-0123456789")
    error = capture_error(create_client(protocol))
    assert error.failure is Failure.BAD_KEY
    assert "[redacted]" in str(error) and "wrong-key" not in f"{error} {error!r}"
    assert error.not_measured.blame == "environment"


def test_rejected_request_is_not_retried_and_not_fatal(server, create_client, protocol):
    server.queue = [(400, {"error": {"message": "the context is too long"}})]
    client = create_client(protocol)
    assert "too long" in str(capture_error(client))
    assert client.chat(HELLO).attempts == 1


@pytest.mark.parametrize(
    "code", ["insufficient_quota", "credit_balance_exhausted", "project_spend_limit_exceeded"]
)
def test_openai_quota_error_is_no_balance(server, create_client, code):
    server.queue = [(429, {"error": {"type": "error", "code": code}})]
    assert capture_error(create_client()).failure is Failure.NO_BALANCE


def test_openrouter_moderation_errors_and_billing(server, create_client):
    usage = {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.125}
    server.queue = [
        (403, {"error": {"code": 403, "message": "flagged", "metadata": {"reasons": ["x"]}}}),
        (200, {"error": {"code": 502, "message": "the provider is down"}}),
        (200, {"choices": [{"message": {"content": "part"}, "finish_reason": "error"}]}),
        (200, {"choices": [{"message": {"content": "whole"}}], "usage": usage}),
    ]
    client = create_client()
    assert client.chat(HELLO).finish is Finish.REFUSAL
    reply = client.chat(HELLO)
    assert (reply.text, reply.attempts, reply.cost) == ("whole", 3, Decimal("0.125"))


def test_reasoning_is_echoed_and_invalid_arguments_are_replaced(server, create_client):
    call = {"id": "c", "function": {"name": "find", "arguments": '{"wo'}, "extra_content": {"sign": "x"}}
    message = {"content": None, "tool_calls": [call], "reasoning_details": [{"data": "y"}]}
    server.queue = [(200, {"choices": [{"message": message}]})]
    client = create_client()
    reply = client.chat(HELLO, tools=[TOOL])
    assert (reply.tool_calls[0].parse_arguments(), reply.usage, reply.cost) == (None, None, None)
    client.chat([*HELLO, reply.message])
    echoed_message = server.requests[1].body["messages"][2]
    assert echoed_message["reasoning_details"] == [{"data": "y"}]
    assert echoed_message["tool_calls"] == [
        call | {"type": "function", "function": {"name": "find", "arguments": "{}"}}
    ]


def test_gigachat_keeps_its_token_until_it_expires_or_is_refused(server, create_client):
    client = create_client("gigachat")
    client.chat(HELLO)
    create_client("gigachat").chat(HELLO)
    assert len(server.tokens) == 1
    server.tokens.clear()
    server.token_seconds = 30
    assert client.chat(HELLO).attempts == 1
    client.chat(HELLO)
    assert len(server.tokens) == 2


def test_gigachat_takes_its_scope_from_the_sdks_variable(server, create_client, monkeypatch):
    monkeypatch.setenv("GIGACHAT_SCOPE", "GIGACHAT_API_CORP")
    server.scope = "GIGACHAT_API_CORP"
    assert create_client("gigachat", timeout=101).chat(HELLO).finish is Finish.STOP


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=4,
)


def iter_locations(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from iter_locations(value[key])


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.integers(0, 1000), JSON)
def test_corrupted_body_gives_a_serializable_reply_or_model_error(
    server, create_client, protocol, index, replacement
):
    body = server.encode_reply(protocol, calls=[("find", {"word": "да"})])
    locations = list(iter_locations(body))
    container, key = locations[index % len(locations)]
    container[key] = replacement
    server.queue = [(200, body)]
    with suppress(ModelError):
        assert exact_json.dumps(create_client(protocol, retries=0).chat(HELLO).to_json())


def test_oversized_reply_is_rejected(server, create_client, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_REPLY_BYTES", limits.MEGABYTE)
    server.queue = [(200, b" " * 2 * limits.MEGABYTE)]
    assert "larger than the limit" in str(capture_error(create_client(retries=0)))


def test_loopback_uses_the_channel_proxy_but_not_the_environment_proxy(
    server, start_server, create_client, monkeypatch
):
    proxy = start_server()
    monkeypatch.setenv("http_proxy", proxy.url)
    create_client().chat(HELLO)
    assert (len(server.requests), len(proxy.requests)) == (1, 0)
    monkeypatch.setenv("OFFICE_GATE", proxy.url.replace("//", "//me:proxy-password@"))
    Path("models.yaml").write_text(json.dumps(server.build_catalogue(proxy="OFFICE_GATE")))
    create_client().chat(HELLO)
    assert proxy.requests[0].path == f"{server.url}/v1/chat/completions"
    assert proxy.requests[0].headers["Proxy-Authorization"].startswith("Basic ")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
def test_tls_is_verified_against_the_channels_bundle(server, start_server, create_client):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem"
    command += " -out ca.pem -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(command.split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("ca.pem", "key.pem")
    tls_server = start_server(context)
    Path("models.yaml").write_text(json.dumps(tls_server.build_catalogue()))
    error = capture_error(create_client("gigachat"))
    assert error.failure is Failure.TLS and "ca_bundle" in str(error)
    Path(".env").write_text("GIGACHAT_CA_BUNDLE_FILE=ca.pem")
    assert create_client("gigachat", timeout=100).chat(HELLO).finish is Finish.STOP
    assert capture_error(create_client("openai")).failure is Failure.TLS
    Path(".env").unlink()
    Path("models.yaml").write_text(json.dumps(tls_server.build_catalogue(ca_bundle="ca.pem")))
    assert create_client("gigachat").chat(HELLO).finish is Finish.STOP


def test_unreachable_server_stops_the_client(start_server):
    stopped_server = start_server()
    stopped_server.shutdown()
    stopped_server.server_close()
    client = Client(
        Model.from_url(f"{stopped_server.url}/v1", "any"), retries=Retries(1, initial_backoff=0.001)
    )
    assert capture_error(client).failure is Failure.UNREACHABLE
    assert client.stop_reason


@pytest.mark.parametrize(
    ("value", "cause"), [("", "is not set"), ("ключ", "outside ASCII"), ("a\nb", "space")]
)
def test_an_unusable_key_is_refused_before_any_request(create_client, monkeypatch, value, cause):
    monkeypatch.setenv("OPENAI_API_KEY", value)
    with pytest.raises(InputError, match=cause):
        create_client()
