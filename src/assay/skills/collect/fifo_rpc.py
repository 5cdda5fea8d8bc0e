"""Remote calls from a stub in the agent's workspace to the broker, over FIFOs instead of a network.

For each call, the stub picks a random id, writes its arguments to the file `<id>.arguments`, creates the
reply FIFO `<id>`, and writes the id to the FIFO `requests`. The reply is a header (the exit code and the
sizes of stdout and stderr) followed by both streams.
"""

import os
import re
import select
import shlex
import stat
import struct
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

# Takes the NUL-terminated arguments, and returns the exit code, stdout and stderr.
type RequestHandler = Callable[[BinaryIO], tuple[int, bytes, bytes]]

_REPLY_TIMEOUT_SECONDS = 120
_REPLY_HEADER = struct.Struct(">BII")
_REQUEST_LINE = re.compile(rb"[0-9a-f]{16}\n")
# The client starts once per lookup, so it imports only built-in modules and skips interpreter finalization.
_CLIENT_SOURCE = """\
import posix, sys
directory, call_id = {directory!r}, posix.urandom(8).hex()
with open(directory + call_id + ".arguments", "wb") as file:
    file.write("".join(word + "\\0" for word in sys.argv[1:]).encode("utf-8", "surrogateescape"))
posix.mkfifo(directory + call_id)
reply = open(posix.open(directory + call_id, posix.O_RDWR), "rb")
posix.write(posix.open(directory + "requests", posix.O_WRONLY), call_id.encode() + b"\\n")
header = reply.read(9)
for stream, size in ((sys.stdout, header[1:5]), (sys.stderr, header[5:])):
    stream.buffer.write(reply.read(int.from_bytes(size, "big")))
    stream.flush()
posix._exit(header[0])
"""
_NODE_STUB = """\
#!/usr/bin/env node
import("node:child_process").then(({{ spawnSync }}) => {{
  const args = ["-IS", "-c", {client!r}, ...process.argv.slice(2)];
  process.exitCode = spawnSync("python3", args, {{ stdio: "inherit" }}).status;
}});
"""


class ReplyTimeoutError(Exception):
    """A client kept its reply FIFO open without reading the reply."""


def build_stub(language: str | None, directory: Path) -> bytes:
    """Return a client script in `language`, so that the command documented in SKILL.md still starts it."""
    client = _CLIENT_SOURCE.format(directory=f"{directory}/")
    match language:
        case "python":
            return f"#!/usr/bin/env python3\n{client}".encode()
        case "node":
            return _NODE_STUB.format(client=client).encode()
    return f'#!/bin/sh\nexec python3 -IS -c {shlex.quote(client)} "$@"\n'.encode()


@contextmanager
def serve_requests(
    directory: Path,
    handler: RequestHandler,
    shutdown_timeout: float,
    reply_timeout: float = _REPLY_TIMEOUT_SECONDS,
) -> Iterator[None]:
    """Create `directory`, and serve its requests one at a time in a thread.

    On exit, wait for the pending requests so that their records are complete. Raise TimeoutError if that
    takes more than `shutdown_timeout` seconds, and ReplyTimeoutError if a reply was dropped because its
    client did not read it within `reply_timeout` seconds.
    """
    directory.mkdir()
    fifo = directory / "requests"
    os.mkfifo(fifo)
    stop_line = f"{os.urandom(8).hex()}\n".encode()
    reply_timed_out = threading.Event()

    def serve_until_stopped(directory_fd: int, requests: BinaryIO) -> None:
        # The thread owns both descriptors, because it outlives the context after a timeout.
        try:
            for line in iter(partial(requests.readline, len(stop_line)), stop_line):
                try:
                    if _REQUEST_LINE.fullmatch(line):
                        _serve_request(directory_fd, line[:-1], handler, reply_timeout)
                except TimeoutError:
                    reply_timed_out.set()
                except OSError:
                    # The client has exited, or its files are missing or of the wrong type.
                    continue
        finally:
            requests.close()
            os.close(directory_fd)

    with os.fdopen(os.open(fifo, os.O_RDWR | os.O_NONBLOCK), "wb", buffering=0) as control:
        descriptors = os.open(directory, os.O_PATH), os.fdopen(os.open(fifo, os.O_RDWR), "rb")
        server = threading.Thread(target=serve_until_stopped, args=descriptors, daemon=True)
        server.start()
        try:
            yield
        finally:
            deadline = time.monotonic() + shutdown_timeout
            # The leading newline terminates any partial line that a client left in the FIFO.
            if _write_before(control.fileno(), b"\n" + stop_line, deadline):
                server.join(deadline - time.monotonic())
    if server.is_alive():
        raise TimeoutError(f"a lookup was still running {shutdown_timeout:g} s after the agent exited")
    if reply_timed_out.is_set():
        raise ReplyTimeoutError(f"the agent did not read a lookup's output within {reply_timeout:g} s")


def _serve_request(directory_fd: int, call_id: bytes, handler: RequestHandler, reply_timeout: float) -> None:
    def open_untrusted(path: str | bytes, flags: int) -> int:
        # The agent controls these files and this process is not sandboxed: never follow a symlink or block.
        return os.open(path, flags & os.O_ACCMODE | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=directory_fd)

    with open(call_id + b".arguments", "rb", opener=open_untrusted) as arguments:
        if not stat.S_ISREG(os.fstat(arguments.fileno()).st_mode):
            return
        exit_code, stdout, stderr = handler(arguments)
    data = _REPLY_HEADER.pack(exit_code, len(stdout), len(stderr)) + stdout + stderr
    with open(call_id, "wb", buffering=0, opener=open_untrusted) as reply:
        if not _write_before(reply.fileno(), data, time.monotonic() + reply_timeout):
            raise TimeoutError


def _write_before(fd: int, data: bytes, deadline: float) -> bool:
    """Write `data` to the non-blocking `fd`. Return False if the monotonic clock reaches `deadline` first."""
    poller = select.poll()
    poller.register(fd, select.POLLOUT)
    remaining = memoryview(data)
    while remaining:
        try:
            remaining = remaining[os.write(fd, remaining) :]
        except BlockingIOError:
            timeout = deadline - time.monotonic()
            if timeout <= 0:
                return False
            poller.poll(timeout * 1000)
    return True
