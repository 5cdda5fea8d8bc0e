"""HTTP servers that only this machine can reach."""

import os
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from assay.core.errors import InputError

HOST = "127.0.0.1"


class LoopbackHandler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A client may disconnect before it has its reply.
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing, since a request line may contain a secret."""

    def send_body(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class LoopbackServer(ThreadingTCPServer):
    """Listens on construction; call `serve_forever` in a `with` block. Port 0 selects a free one."""

    daemon_threads = True
    request_queue_size = 1024
    # On Windows the same flag would let another process take over the port.
    allow_reuse_address = os.name != "nt"

    def __init__(self, handler: type[LoopbackHandler], port: int = 0) -> None:
        try:
            super().__init__((HOST, port), handler)
        except OSError as error:
            cause = f"cannot listen on port {port}: {error.strerror}; choose another with --port"
            raise InputError(cause) from None
        self.url = f"http://{HOST}:{self.server_address[1]}"
