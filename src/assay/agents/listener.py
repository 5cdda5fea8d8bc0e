"""A threaded TCP server on a loopback port, with the lifetime of one attempt."""

import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_SOCKET_TIMEOUT_SECONDS = 120


@contextmanager
def serve_on_loopback(handler: Callable[[socket.socket], None], shutdown_timeout: float) -> Iterator[int]:
    """Call `handler` for each connection in a new thread, and yield the port.

    On exit, wait for the handlers so that their records are complete. Raise TimeoutError if one is still
    running after `shutdown_timeout` seconds.
    """
    handler_threads: list[threading.Thread] = []

    def handle_connection(connection: socket.socket) -> None:
        with connection, suppress(OSError):
            connection.settimeout(_SOCKET_TIMEOUT_SECONDS)
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            handler(connection)

    def accept_connections() -> None:
        # accept() raises OSError once the server socket is shut down.
        with suppress(OSError):
            while True:
                connection, _ = server.accept()
                thread = threading.Thread(target=handle_connection, args=(connection,), daemon=True)
                thread.start()
                handler_threads.append(thread)

    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        acceptor = threading.Thread(target=accept_connections, daemon=True)
        acceptor.start()
        try:
            yield port
        finally:
            deadline = time.monotonic() + shutdown_timeout
            server.shutdown(socket.SHUT_RDWR)
            acceptor.join(shutdown_timeout)
            for thread in handler_threads:
                thread.join(deadline - time.monotonic())
    if any(thread.is_alive() for thread in (acceptor, *handler_threads)):
        raise TimeoutError(
            f"a request to port {port} was still running {shutdown_timeout:g} s after the agent exited"
        )
