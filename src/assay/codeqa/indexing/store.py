"""The SQLite database that stores a project's snapshots.

Rows are append-only. A file's content is stored once however many snapshots include it, and each indexing run
adds a segment of postings for the new contents. SQLite has no checksums, so each blob starts with a CRC that
also covers the other columns of its row. Each segment lists its terms, so a missing row is detected.
"""

import json
import os
import sqlite3
import sys
import threading
import zlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypedDict

from assay.codeqa.words import WILDCARD
from assay.core.errors import InputError

FORMAT_VERSION = 1
# The first PREFIX_LENGTH characters of a session id are the name of its database file.
PREFIX_LENGTH = 8

_BUSY_TIMEOUT_SECONDS = 600
_SCHEMA = (
    "CREATE TABLE contents (key TEXT PRIMARY KEY, first_chunk INT, chunks INT, outline BLOB, text BLOB)",
    "CREATE TABLE postings (term TEXT, segment INT, chunks BLOB, PRIMARY KEY (term, segment)) WITHOUT ROWID",
    "CREATE TABLE segments (segment INTEGER PRIMARY KEY, terms BLOB)",
    "CREATE TABLE snapshots (id TEXT PRIMARY KEY, description BLOB)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
# The SQL statements are constant, so SQLITE_ERROR and SQLITE_CONSTRAINT also indicate corruption.
_CORRUPTION_CODES = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
)


class Outline(TypedDict):
    """The structure of one file content."""

    lines: int
    # (start line, end line, title, word count)
    chunks: Sequence[tuple[int, int, str, int]]
    # The fields of each `Symbol`.
    symbols: Sequence[tuple[str, str, int, int]]


class SnapshotDescription(TypedDict):
    root: str
    project_id: str | None
    digest: str
    # Both are keyed by path: the content key of each indexed file, and the reason for each skipped one.
    files: dict[str, str]
    skipped: dict[str, str]


class DamagedIndexError(OSError):
    """The database was corrupt and has been renamed to *.damaged. Indexing again creates a new one."""


def get_index_directory() -> Path:
    return Path(os.environ.get("ASSAY_INDEX_DIR") or Path.home() / ".assay" / "indexes")


def get_store_path(session_id: str) -> Path:
    return get_index_directory() / f"{session_id[:PREFIX_LENGTH]}.sqlite"


def _compute_checksum(data: bytes, columns: tuple[object, ...]) -> bytes:
    return zlib.crc32(data, zlib.crc32(ascii(columns).encode())).to_bytes(4)


def _prepend_checksum(data: bytes, *columns: object) -> bytes:
    return _compute_checksum(data, columns) + data


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._is_damaged = False
        self._required_segment_count = 0
        # The index contains source code, which other users of the machine must not be able to read.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._guard_database():
            self._database = sqlite3.connect(
                path, timeout=_BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
            )
        self._database.text_factory = partial(bytes.decode, errors="replace")
        self._initial_stat = path.stat()
        if (version := self._read_version()) not in (0, FORMAT_VERSION):
            self.close()
            cause = f"the index has format version {version}, and this Assay reads {FORMAT_VERSION}"
            raise InputError(f"{cause}; delete it, and index the repository again", path)

    def close(self) -> None:
        with self._lock:
            self._database.close()

    @contextmanager
    def open_transaction(self) -> Iterator[None]:
        """Run the block in one write transaction. Other writers wait, and a crash keeps earlier snapshots."""
        with self._guard_database(), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            if not self._read_version():
                for statement in _SCHEMA:
                    self._database.execute(statement)
            yield

    def read_content_keys(self) -> set[str]:
        return {key for (key,) in self._fetch_rows("SELECT key FROM contents")}

    def get_next_chunk_id(self) -> int:
        for key, first_chunk, chunk_count, outline in self._fetch_rows(
            "SELECT key, first_chunk, chunks, outline FROM contents ORDER BY rowid DESC LIMIT 1"
        ):
            self._verify_blob(outline, key, first_chunk, chunk_count)
            return int(first_chunk + chunk_count)
        return 0

    def add_content(self, key: str, first_chunk: int, outline: Outline, text: str) -> None:
        columns = (key, first_chunk, len(outline["chunks"]))
        outline_blob = _prepend_checksum(json.dumps(outline).encode(), *columns)
        text_blob = _prepend_checksum(text.encode(), key)
        self._database.execute(
            "INSERT INTO contents VALUES (?, ?, ?, ?, ?)", (*columns, outline_blob, text_blob)
        )

    def add_postings(self, segment: int, postings: Mapping[str, array[int]]) -> None:
        if not (terms := sorted(postings)):
            return
        rows = ((term, segment, _prepend_checksum(postings[term].tobytes(), term, segment)) for term in terms)
        self._database.executemany("INSERT INTO postings VALUES (?, ?, ?)", rows)
        term_list = _prepend_checksum("\n".join(terms).encode(), segment, self._count_segments())
        self._database.execute("INSERT INTO segments VALUES (?, ?)", (segment, term_list))

    def add_snapshot(self, session_id: str, description: SnapshotDescription) -> None:
        blob = _prepend_checksum(json.dumps([self._count_segments(), description]).encode(), session_id)
        self._database.execute("INSERT OR REPLACE INTO snapshots VALUES (?, ?)", (session_id, blob))

    def read_snapshot(self, session_id: str) -> SnapshotDescription | None:
        if not self._read_version():
            return None
        rows = self._fetch_rows("SELECT description FROM snapshots WHERE id = ?", session_id)
        description: SnapshotDescription | None = None
        if rows:
            self._required_segment_count, description = json.loads(self._verify_blob(rows[0][0], session_id))
        return description

    def iter_outlines(self, keys: Iterable[str]) -> Iterator[tuple[int, Outline]]:
        for key in keys:
            first_chunk, chunk_count, outline = self._fetch_content_row("first_chunk, chunks, outline", key)
            yield first_chunk, json.loads(self._verify_blob(outline, key, first_chunk, chunk_count))

    def read_text(self, key: str) -> str:
        return self._verify_blob(self._fetch_content_row("text", key)[0], key).decode()

    def read_postings(self, term: str) -> array[int]:
        """Return the id of each chunk that contains `term`, repeated once per occurrence."""
        first, last = term.removesuffix(WILDCARD), term.replace(WILDCARD, chr(sys.maxunicode))
        terms, last_segment = self._terms
        query = "SELECT * FROM postings WHERE term BETWEEN ? AND ? AND segment <= ?"
        rows = {
            (row_term, segment): chunks
            for row_term, segment, chunks in self._fetch_rows(query, first, last, last_segment)
        }
        if [row_term for row_term, _ in rows] != terms[bisect_left(terms, first) : bisect_right(terms, last)]:
            raise self._quarantine_file()
        return array("I", b"".join(self._verify_blob(chunks, *columns) for columns, chunks in rows.items()))

    @cached_property
    def _terms(self) -> tuple[list[str], int]:
        """The sorted terms of all rows in `postings`, and the id of the last segment."""
        rows = self._fetch_rows("SELECT segment, terms FROM segments ORDER BY segment")
        terms: list[str] = []
        for index, (segment, term_list) in enumerate(rows):
            terms += self._verify_blob(term_list, segment, index).decode().split("\n")
        if len(rows) < self._required_segment_count:
            raise self._quarantine_file()
        return sorted(terms), rows[-1][0] if rows else -1

    def _count_segments(self) -> int:
        return int(self._fetch_rows("SELECT count(*) FROM segments")[0][0])

    def _read_version(self) -> int:
        return int(self._fetch_rows("PRAGMA user_version")[0][0])

    def _fetch_content_row(self, columns: str, key: str) -> Any:
        rows = self._fetch_rows(f"SELECT {columns} FROM contents WHERE key = ?", key)
        if not rows:
            raise self._quarantine_file()
        return rows[0]

    def _fetch_rows(self, query: str, *values: str | int) -> list[Any]:
        with self._guard_database():
            return self._database.execute(query, values).fetchall()

    def _verify_blob(self, blob: object, *columns: object) -> bytes:
        if not isinstance(blob, bytes) or _compute_checksum(blob[4:], columns) != blob[:4]:
            raise self._quarantine_file()
        return blob[4:]

    @contextmanager
    def _guard_database(self) -> Iterator[None]:
        """Hold the connection's lock, and translate SQLite errors into OSError or DamagedIndexError."""
        with self._lock:
            try:
                yield
            except UnicodeDecodeError:
                raise self._quarantine_file() from None  # SQLite's message quotes the damaged schema.
            except sqlite3.Error as error:
                if self._is_damaged or getattr(error, "sqlite_errorcode", 0) & 0xFF in _CORRUPTION_CODES:
                    raise self._quarantine_file() from None
                raise OSError(None, f"cannot use the index: {error}", str(self.path)) from None

    def _quarantine_file(self) -> DamagedIndexError:
        """Close the database, rename its file to *.damaged, and return the error to raise."""
        self.close()
        with suppress(OSError):
            # Another process may already have renamed the file and created an intact one in its place.
            if not self._is_damaged and os.path.samestat(self._initial_stat, self.path.stat()):
                self.path.replace(self.path.with_suffix(".damaged"))
        self._is_damaged = True
        return DamagedIndexError(None, "the index was damaged; index the repository again", str(self.path))
