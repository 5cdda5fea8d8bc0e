"""Real servers on loopback."""

import json
import threading
from contextlib import ExitStack, suppress

import pytest

from assay.core import loopback


class Handler(loopback.LoopbackHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        # With TLS, a client that leaves is more than a ConnectionError.
        with suppress(OSError):
            super().handle()

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.server.lock:
            self.server.seen.append({"line": self.requestline, "headers": self.headers, "body": self.body})
            self.number = len(self.server.seen)
        self.server.ports.add(self.client_address[1])
        if (body := self.server.behaviour(self)) is not None:
            self.reply(body)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = answer

    def reply(self, body, status=200, **headers):
        data = (
            body
            if isinstance(body, bytes)
            else (body if isinstance(body, str) else json.dumps(body)).encode()
        )
        self.send_body(status, data, {name.replace("_", "-"): value for name, value in headers.items()})


@pytest.fixture
def serving():
    """Runs a socketserver in a thread until the test ends."""
    with ExitStack() as stack:

        def start_server(server, tls=None):
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
                server.url = server.url.replace("http:", "https:")
            stack.enter_context(server)
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            stack.callback(server.shutdown)
            return server

        yield start_server


@pytest.fixture
def serve(serving):
    """A real server. `behaviour(request)` returns a body, or answers by itself and returns None."""

    def start_server(behaviour=lambda request: {"total": 1}, tls=None):
        server = loopback.LoopbackServer(Handler)
        server.behaviour, server.seen, server.ports, server.lock = behaviour, [], set(), threading.Lock()
        return serving(server, tls)

    return start_server
