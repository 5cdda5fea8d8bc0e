"""Read access to a repository as it was when indexed. Results never depend on other snapshots."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self
from uuid import UUID

from assay.codeqa import words
from assay.codeqa.indexing.store import Store, get_index_directory, get_store_path
from assay.codeqa.parsing.chunks import Chunk, split_lines
from assay.codeqa.parsing.symbol import Symbol, get_short_name
from assay.codeqa.roles import Role, classify_file, get_code_suffixes, get_suffix, split_subject
from assay.core.errors import InputError

_FILE_CACHE_SIZE, _TERM_CACHE_SIZE = 256, 4096
# Maps the last component of a path alias to (alias, path) pairs.
type _PathIndex = dict[str, list[tuple[str, str]]]


@dataclass(frozen=True, slots=True)
class IndexedFile:
    path: str
    role: Role
    line_count: int
    symbols: list[Symbol]
    # Indexes into `Layout.chunks`.
    chunks: range


class Layout:
    """The files, sorted by path, and their chunks. Other modules refer to both by list index."""

    def __init__(self, store: Store, keys: dict[str, str]) -> None:
        self.files: list[IndexedFile] = []
        self.chunks: list[Chunk] = []
        self.chunk_lengths: list[int] = []
        self.file_by_chunk: list[int] = []
        # Files with equal content share chunk ids in the store. An id maps to the chunk of the first such
        # file, and `duplicate_chunks` maps that chunk to those of the other files.
        self.chunk_by_store_id: dict[int, int] = {}
        self.duplicate_chunks: dict[int, list[int]] = {}
        for path, (first_id, outline) in zip(keys, store.iter_outlines(keys.values()), strict=True):
            chunk_range = range(len(self.chunks), len(self.chunks) + len(outline["chunks"]))
            for store_id, chunk in enumerate(chunk_range, first_id):
                if (original := self.chunk_by_store_id.setdefault(store_id, chunk)) != chunk:
                    self.duplicate_chunks.setdefault(original, []).append(chunk)
            self.chunks += [Chunk(start, end, title) for start, end, title, _ in outline["chunks"]]
            self.chunk_lengths += [word_count for _, _, _, word_count in outline["chunks"]]
            self.file_by_chunk += [len(self.files)] * len(chunk_range)
            symbols = list(map(Symbol._make, outline["symbols"]))
            self.files.append(IndexedFile(path, classify_file(path), outline["lines"], symbols, chunk_range))
        self.file_by_path = {file.path: index for index, file in enumerate(self.files)}

    def get_chunk_file(self, chunk: int) -> IndexedFile:
        return self.files[self.file_by_chunk[chunk]]

    def find_chunk(self, file: int, line: int) -> int:
        """Return the chunk of `file` that contains `line`, or else the nearest one after it."""
        chunk_range = self.files[file].chunks
        return next((chunk for chunk in chunk_range if self.chunks[chunk].end_line >= line), chunk_range[-1])


class UnknownSessionError(InputError):
    """No index has a snapshot with the given `rag_session_id`."""


class Snapshot:
    """An indexed repository, opened by `rag_session_id`. Call `close`, or use it as a context manager."""

    def __init__(self, rag_session_id: str) -> None:
        try:
            self.id = str(UUID(rag_session_id.strip()))
        except ValueError:
            raise UnknownSessionError(f"the rag_session_id {rag_session_id!r} is not a UUID") from None
        description = None
        if get_store_path(self.id).is_file():
            self._store = Store(get_store_path(self.id))
            if (description := self._store.read_snapshot(self.id)) is None:
                self.close()
        if description is None:
            raise UnknownSessionError(
                f"{get_index_directory()} has no session {self.id}; create one with `assay pipeline index`"
            )
        self.root = Path(description["root"])
        self.project_id = description["project_id"]
        # Hashes only relative paths and contents, so it does not depend on the repository's location.
        self.digest = description["digest"]
        self.skipped = description["skipped"]
        self._content_keys = dict(sorted(description["files"].items()))
        self.paths = self._content_keys.keys()
        self.get_lines = lru_cache(_FILE_CACHE_SIZE)(self._read_lines)
        self.get_term_counts = lru_cache(_TERM_CACHE_SIZE)(self._count_term)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def layout(self) -> Layout:
        return Layout(self._store, self._content_keys)

    def get_file(self, path: str) -> IndexedFile:
        return self.layout.files[self.layout.file_by_path[path]]

    def get_text(self, path: str, start_line: int = 1, end_line: int | None = None) -> str:
        return "\n".join(self.get_lines(path)[start_line - 1 : end_line])

    def find_definitions(self, name: str) -> list[tuple[int, Symbol]]:
        """Return (file index, symbol) for each definition of `name`, which may be qualified."""
        candidates = self.definitions_by_name.get(get_short_name(name).lower(), [])
        return [(file, symbol) for file, symbol in candidates if symbol.matches_name(name)]

    @cached_property
    def definitions_by_name(self) -> dict[str, list[tuple[int, Symbol]]]:
        """The (file index, symbol) pairs, keyed by lowercase short name."""
        definitions: dict[str, list[tuple[int, Symbol]]] = {}
        for index, file in enumerate(self.layout.files):
            for symbol in file.symbols:
                definitions.setdefault(symbol.short_name.lower(), []).append((index, symbol))
        return definitions

    def find_names_with_same_prefix(self, name: str) -> list[str]:
        """Return the keys of `definitions_by_name` that start with the same two characters as `name`."""
        return self._names_by_prefix.get(name[:2], [])

    @cached_property
    def _names_by_prefix(self) -> dict[str, list[str]]:
        names_by_prefix: dict[str, list[str]] = {}
        for name in self.definitions_by_name:
            names_by_prefix.setdefault(name[:2], []).append(name)
        return names_by_prefix

    def find_chunks(self, identifier: str) -> Collection[int]:
        """Return the chunks that contain `identifier`, ignoring letter case and underscores."""
        return self.get_term_counts(words.make_identifier_term(identifier))

    def iter_mentions(
        self, name: str, file_filter: Callable[[int], bool] | None = None
    ) -> Iterator[tuple[int, int, str]]:
        """Yield (chunk, line number, line) for each line that contains `name` as a whole word."""
        chunks = self.find_chunks(name)
        if file_filter:
            file_by_chunk = self.layout.file_by_chunk
            chunks = [chunk for chunk in chunks if file_filter(file_by_chunk[chunk])]
        if not chunks:
            return
        pattern = words.compile_word_pattern(name)
        for chunk in sorted(chunks):
            for line_number, line in self.iter_chunk_lines(chunk):
                if pattern.search(line):
                    yield chunk, line_number, line

    def iter_chunk_lines(self, chunk: int) -> Iterator[tuple[int, str]]:
        start, end, _ = self.layout.chunks[chunk]
        lines = self.get_lines(self.layout.get_chunk_file(chunk).path)
        return enumerate(lines[start - 1 : end], start)

    def find_files(self, name: str) -> list[str]:
        """Return the paths that end with `name`, which may omit the suffix or `/Ext/Module.bsl`."""
        path_suffix = "/" + name.replace("\\", "/").removeprefix("./").strip("/").lower()
        base_name = path_suffix.rpartition("/")[2]
        full_matches, short_matches = (
            {path: None for alias, path in path_index.get(base_name, ()) if alias.endswith(path_suffix)}
            for path_index in self._path_indexes
        )
        # Questions are tokenized at spaces, so for `my notes.py` the name is only `notes.py`.
        paths = (
            full_matches
            or short_matches
            or [path for path in self.paths if path.lower().endswith(f" {name.lower()}")]
        )
        return sorted(paths, key=lambda path: (get_suffix(path) not in get_code_suffixes(), path.count("/")))

    def find_paths_by_suffix(self, suffix: str) -> list[str]:
        """Return the paths whose last components, in NFC, are exactly `suffix`."""
        candidates = self._paths_by_base_name.get(suffix.rpartition("/")[2], ())
        return [
            path for path in candidates if unicodedata.normalize("NFC", f"/{path}").endswith(f"/{suffix}")
        ]

    @cached_property
    def _paths_by_base_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.paths:
            paths.setdefault(unicodedata.normalize("NFC", path.rpartition("/")[2]), []).append(path)
        return paths

    @cached_property
    def _path_indexes(self) -> tuple[_PathIndex, _PathIndex]:
        """The index of full paths, and the index of their shortened aliases."""
        full_index: _PathIndex = {}
        short_index: _PathIndex = {}
        for path in self.paths:
            short_names = (path.rpartition(".")[0], "/".join(split_subject(path)))
            for path_index, name in ((full_index, path), *((short_index, name) for name in short_names)):
                alias = f"/{name}".lower()
                path_index.setdefault(alias.rpartition("/")[2], []).append((alias, path))
        return full_index, short_index

    def _read_lines(self, path: str) -> list[str]:
        return split_lines(self._store.read_text(self._content_keys[path]))

    def _count_term(self, term: str) -> dict[int, int]:
        """Return the number of occurrences of `term` in each chunk that contains it."""
        layout = self.layout
        counts: dict[Any, int] = Counter(map(layout.chunk_by_store_id.get, self._store.read_postings(term)))
        counts.pop(None, None)
        for original in layout.duplicate_chunks.keys() & counts.keys():
            for duplicate in layout.duplicate_chunks[original]:
                counts[duplicate] = counts[original]
        return counts
