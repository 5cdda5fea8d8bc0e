"""A deadline for a blocking read from another process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def call_after(timeout_seconds: float | None, on_timeout: Callable[[], None]) -> Iterator[threading.Event]:
    """Call `on_timeout` in a thread if the block outlasts `timeout_seconds`, and set the yielded event."""
    timed_out = threading.Event()

    def report_timeout() -> None:
        timed_out.set()
        on_timeout()

    timer = threading.Timer(timeout_seconds or threading.TIMEOUT_MAX, report_timeout)
    timer.daemon = True
    timer.start()
    try:
        yield timed_out
    finally:
        timer.cancel()
