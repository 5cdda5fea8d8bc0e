"""An append-only file of JSON lines. A line is committed once its line feed is written."""

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.secrets import redact_text

_BLOCK_BYTES = 1 << 16


def read_journal(path: Path) -> Iterator[Any]:
    """Yield each record, with fractions as Decimal. An unterminated last line is skipped."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from None
    with file:
        for number, line in enumerate(file, 1):
            if not line.endswith(b"\n"):
                return
            try:
                record = exact_json.loads(line)
            except ValueError, RecursionError:
                raise InputError("the line is damaged: it is not valid JSON", path, number) from None
            yield record


class Journal:
    """Thread-safe. `append` is unbuffered, so a record survives a crash of this process."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("a+b", buffering=0)
        self._lock = threading.Lock()
        self._drop_torn_line()

    def _drop_torn_line(self) -> None:
        end = self._file.seek(0, os.SEEK_END)
        while end:
            start = self._file.seek(max(0, end - _BLOCK_BYTES))
            kept = self._file.read(end - start).rfind(b"\n") + 1
            end = start + kept
            if kept:
                break
        self._file.truncate(end)

    def append(self, record: object) -> None:
        self.append_json(exact_json.dumps(record))

    def append_json(self, line: str) -> None:
        """Append text that is already one line of JSON, or several joined by line feeds."""
        data = exact_json.encode_text(redact_text(line) + "\n")
        with self._lock:
            try:
                while data:
                    data = data[self._file.write(data) :]
            except OSError as error:
                self._drop_torn_line()
                error.filename = self._file.name
                raise

    def close(self) -> None:
        with self._lock:
            if not self._file.closed:
                with self._file:
                    os.fsync(self._file.fileno())
