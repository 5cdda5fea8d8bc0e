import os
import subprocess
import sys
import threading

import pytest

from assay.skills.collect.fifo_rpc import ReplyTimeoutError, build_stub, serve_requests

CALL_ID = "0" * 16
# Larger than a pipe's buffer.
LARGE_OUTPUT = b"x" * 2_000_000


def reply_with_large_output(arguments):
    return 3, LARGE_OUTPUT, arguments.read()


def run_stub(directory, *arguments):
    command = [sys.executable, "-c", build_stub("python", directory), *arguments]
    return subprocess.run(command, capture_output=True, check=False, timeout=120)


def send_request(directory):
    """Send a request as the stub does, and return the open reply FIFO without reading it."""
    (directory / f"{CALL_ID}.arguments").touch()
    os.mkfifo(directory / CALL_ID)
    reply = os.fdopen(os.open(directory / CALL_ID, os.O_RDWR), "rb")
    (directory / "requests").write_text(f"{CALL_ID}\n")
    return reply


def test_stub_receives_exit_code_and_both_streams(tmp_path):
    with serve_requests(tmp_path / "rpc", reply_with_large_output, shutdown_timeout=120):
        process = run_stub(tmp_path / "rpc", "a b", "c")
    assert (process.returncode, process.stdout, process.stderr) == (3, LARGE_OUTPUT, b"a b\0c\0")


def test_unread_reply_times_out_and_later_requests_are_served(tmp_path):
    outputs = [LARGE_OUTPUT, b"second"]
    with (
        pytest.raises(ReplyTimeoutError, match="did not read"),
        serve_requests(tmp_path / "rpc", lambda _: (0, outputs.pop(0), b""), 120, reply_timeout=0.01),
        send_request(tmp_path / "rpc"),
    ):
        process = run_stub(tmp_path / "rpc")
    assert process.stdout == b"second"


def test_blocked_handler_raises_timeout_error(tmp_path):
    release = threading.Event()

    def wait_for_release(_):
        release.wait()
        return 0, b"", b""

    with (
        pytest.raises(TimeoutError, match="still running"),
        serve_requests(tmp_path / "rpc", wait_for_release, shutdown_timeout=0.01),
    ):
        send_request(tmp_path / "rpc").close()
    release.set()
