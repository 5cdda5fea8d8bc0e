import socket
import sys
import threading

import pytest

from assay.agents.listener import serve_on_loopback

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="agents run only on Linux")


def wait_for_greeting(port):
    with socket.create_connection(("127.0.0.1", port), timeout=120) as client:
        assert client.recv(1) == b"!"


def test_exit_waits_for_running_handlers():
    finished = []

    def handle_connection(connection):
        connection.sendall(b"!")
        finished.append(connection.recv(1))

    with serve_on_loopback(handle_connection, shutdown_timeout=120) as port:
        wait_for_greeting(port)
    assert finished == [b""]


def test_blocked_handler_raises_timeout_error():
    release = threading.Event()

    def handle_connection(connection):
        connection.sendall(b"!")
        release.wait()

    with (
        pytest.raises(TimeoutError, match="still running"),
        serve_on_loopback(handle_connection, shutdown_timeout=0.01) as port,
    ):
        wait_for_greeting(port)
    release.set()
