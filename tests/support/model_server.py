"""A loopback server that implements each vendor's protocol, checks credentials and injects failures.

A conftest.py imports the fixtures from here. They are not global, because `clean_environment` is autouse.
"""

import json
import os
import threading
import time
import uuid
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import pytest

from assay.core import loopback
from assay.models import Catalogue, Client, Retries

API_KEY = "sk-test-0123456789abcdefghij"
SOLUTION = "```bsl\nФункция Удвоить(Число) Экспорт\n\tВозврат Число * 2;\nКонецФункции\n```"
FINISH_REASONS = {
    "openai": {"stop": "stop", "calls": "tool_calls", "cut": "length", "refused": "content_filter"},
    "gigachat": {"stop": "stop", "calls": "function_call", "cut": "length", "refused": "blacklist"},
    "yandex": {"stop": "FINAL", "calls": "TOOL_CALLS", "cut": "TRUNCATED_FINAL", "refused": "CONTENT_FILTER"},
}
PROTOCOL_BY_PATH = {
    "/v1/chat/completions": "openai",
    "/giga/chat/completions": "gigachat",
    "/ya/completion": "yandex",
}


@dataclass
class ReceivedRequest:
    protocol: str
    headers: dict
    body: dict
    path: str
    received_at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        return json.dumps(self.body["messages"], ensure_ascii=False)

    @property
    def has_results(self):
        return any(m["role"] in ("tool", "function") or "toolResultList" in m for m in self.body["messages"])


def encode_reply(protocol, text="", calls=(), reason=None):
    reason = FINISH_REASONS[protocol][reason or ("calls" if calls else "stop")]
    if protocol == "yandex":
        tool_calls = [{"functionCall": {"name": name, "arguments": arguments}} for name, arguments in calls]
        message = {"toolCallList": {"toolCalls": tool_calls}} if calls else {"text": text}
        alternative = {"message": {"role": "assistant", **message}, "status": f"ALTERNATIVE_STATUS_{reason}"}
        usage = {"inputTextTokens": "100", "completionTokens": "50", "totalTokens": "150"}
        return {"result": {"alternatives": [alternative], "usage": usage, "modelVersion": "v1"}}
    message = {"role": "assistant", "content": text}
    if calls and protocol == "gigachat":
        message |= {
            "function_call": {"name": calls[0][0], "arguments": calls[0][1]},
            "functions_state_id": "s1",
        }
    elif calls:
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls]
        message["tool_calls"] = [
            {"id": f"c{index}", "type": "function", "function": function}
            for index, function in enumerate(functions)
        ]
    usage = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 150}
    return {
        "model": "v1",
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": usage,
    }


class Handler(loopback.LoopbackHandler):
    protocol_version = "HTTP/1.1"

    def send_json(self, status, body, headers=None):
        self.send_body(status, body if isinstance(body, bytes) else json.dumps(body).encode(), headers or {})

    def issue_token(self, form):
        server = self.server
        uuid.UUID(self.headers["RqUID"])
        if self.headers["Authorization"] != f"Basic {API_KEY}" or form != f"scope={server.scope}".encode():
            return self.send_json(
                400, {"code": 4, "message": f"Can't decode {self.headers['Authorization']}"}
            )
        server.tokens.append(f"token-{uuid.uuid4()}")
        expires = int((time.time() + server.token_seconds) * 1000)
        return self.send_json(200, {"access_token": server.tokens[-1], "expires_at": expires})

    def do_POST(self):
        server = self.server
        data = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        if path == "/oauth":
            return self.issue_token(data)
        if path not in PROTOCOL_BY_PATH:
            return self.send_json(404, {"error": {"message": "no such path"}})
        request = ReceivedRequest(PROTOCOL_BY_PATH[path], dict(self.headers), json.loads(data), self.path)
        accepted = {
            "openai": [f"Bearer {API_KEY}"],
            "yandex": [f"Api-Key {API_KEY}"],
            "gigachat": [f"Bearer {token}" for token in server.tokens],
        }
        with server.lock:
            server.requests.append(request)
        if (authorization := self.headers["Authorization"]) not in accepted[request.protocol]:
            return self.send_json(401, {"error": {"message": f"Incorrect API key provided: {authorization}"}})
        with server.lock:
            server.active += 1
            server.max_active = max(server.max_active, server.active)
        try:
            action = server.queue.pop(0) if server.queue else server.script(request)
        finally:
            with server.lock:
                server.active -= 1
        return self.perform_action(request, action)

    def perform_action(self, request, action):
        if isinstance(action, dict):
            self.send_json(200, encode_reply(request.protocol, **action))
        elif isinstance(action, tuple):
            self.send_json(*action)
        else:
            self.close_connection = True
            if action == "hang":
                self.server.closing.wait(120)
            elif action == "drip":
                self.send_json(200, b" ", {"Transfer-Encoding": "identity", "Content-Length": 10_000})
                while not self.server.closing.wait(0.02):
                    self.wfile.write(b" ")


class ModelServer(loopback.LoopbackServer):
    """Each request is answered by the next action in `queue`, or else by `script(request)`.

    An action is a dict of arguments for `encode_reply`, a tuple (status, body[, headers]), or one of "hang",
    "drip" and "drop".
    """

    key = API_KEY
    encode_reply = staticmethod(encode_reply)
    solution = SOLUTION
    token_seconds = 1800
    scope = "GIGACHAT_API_PERS"

    def __init__(self):
        super().__init__(Handler)
        self.requests, self.queue, self.tokens = [], [], []
        self.script = lambda request: {"text": SOLUTION}
        self.active = self.max_active = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def handle_error(self, *_):
        """Ignore errors: the tests disconnect clients deliberately."""

    def build_catalogue(self, **settings):
        """Return a catalogue with one model per protocol. Each reply costs $0.0002."""
        price = {"input": 1, "output": 2, "date": "2026-01-01"}
        channels = {
            "openai": {"base_url": f"{self.url}/v1"},
            "yandex": {"base_url": f"{self.url}/ya"},
            "gigachat": {"base_url": f"{self.url}/giga", "auth_url": f"{self.url}/oauth"},
        }
        return {
            "channels": {name: channel | settings for name, channel in channels.items()},
            "models": {
                f"via-{name}": {
                    "name": f"Via {name}",
                    "channels": {name: {"id": f"{name}-id", "price": price}},
                }
                for name in channels
            },
        }


@pytest.fixture(autouse=True)
def clean_environment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_FOLDER_ID", "_PROXY")) or name.startswith("GIGACHAT_"):
            monkeypatch.delenv(name)


@pytest.fixture
def start_server(serving):
    servers = []

    def start_model_server(context=None):
        servers.append(ModelServer())
        return serving(servers[-1], context)

    yield start_model_server
    for server in servers:
        server.closing.set()


@pytest.fixture
def server(start_server, tmp_path, monkeypatch):
    """A running server, with its models in ./models.yaml and their keys in the environment."""
    server = start_server()
    (tmp_path / "models.yaml").write_text(json.dumps(server.build_catalogue()))
    for name in ("OPENAI_API_KEY", "YANDEX_API_KEY", "GIGACHAT_CREDENTIALS"):
        monkeypatch.setenv(name, API_KEY)
    monkeypatch.setenv("YANDEX_FOLDER_ID", "folder1")
    return server


@pytest.fixture(params=list(FINISH_REASONS))
def protocol(request):
    return request.param


@pytest.fixture
def create_client(server):
    def create_model_client(protocol="openai", retries=2, timeout=None, **options):
        model = Catalogue.load().resolve_model(f"via-{protocol}").with_timeout(timeout)
        return Client(model, retries=Retries(retries, initial_backoff=0.001), **options)

    return create_model_client
