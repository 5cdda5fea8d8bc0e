"""Indexes a repository into a snapshot. Only file contents that are not yet in the store are parsed."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from assay.codeqa import words
from assay.codeqa.indexing.file_discovery import SkippedFile, decode_source, read_file, walk_repository
from assay.codeqa.indexing.store import (
    PREFIX_LENGTH,
    DamagedIndexError,
    Outline,
    SnapshotDescription,
    Store,
    get_store_path,
)
from assay.codeqa.parsing.chunks import split_into_chunks, split_lines
from assay.codeqa.parsing.languages import METADATA, find_symbols, get_reader
from assay.codeqa.parsing.onec_metadata import extract_searched_text
from assay.core.errors import InputError
from assay.core.hashing import compute_digest, compute_fingerprint

# Postings are flushed after this many words, which bounds the memory used by indexing.
_SEGMENT_WORDS = 4_000_000


@dataclass(frozen=True, slots=True)
class IndexResult:
    rag_session_id: str
    files: int
    # The number of files that were new or had changed.
    parsed: int
    skipped: tuple[SkippedFile, ...]


def index(
    repo_path: Path | str,
    project_id: str | None = None,
    *,
    exclude: Collection[Path] = (),
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> IndexResult:
    """Create a snapshot of a repository. The session id depends only on the project and its files."""
    root = Path(repo_path).expanduser().resolve()
    if not root.is_dir():
        cause = "the repository path is not a directory" if root.exists() else "no such directory"
        raise InputError(cause, repo_path)
    try:
        return _build_snapshot(root, project_id, exclude, on_progress)
    except DamagedIndexError:
        # The damaged file has been renamed, so the retry starts with an empty store.
        return _build_snapshot(root, project_id, exclude, on_progress)


def _build_snapshot(
    root: Path, project_id: str | None, exclude: Collection[Path], on_progress: Callable[[int, int], None]
) -> IndexResult:
    prefix = compute_digest(project_id or str(root))[:PREFIX_LENGTH]
    files: dict[str, str] = {}
    entries = list(walk_repository(root, exclude))
    paths = [entry for entry in entries if isinstance(entry, str)]
    skipped = [entry for entry in entries if isinstance(entry, SkippedFile)]
    with closing(Store(get_store_path(prefix))) as store, store.open_transaction():
        stored_keys = store.read_content_keys()
        initial_key_count = len(stored_keys)
        segment = _SegmentWriter(store)
        for done_count, path in enumerate(paths):
            on_progress(done_count, len(paths))
            content = read_file(root, path)
            if isinstance(content, SkippedFile):
                skipped.append(content)
                continue
            reader = get_reader(path)
            key = f"{reader}:{compute_digest(content)[:32]}"
            if key not in stored_keys:
                text = decode_source(path, content)
                if isinstance(text, SkippedFile):
                    skipped.append(text)
                    continue
                segment.add_file(key, text, reader)
                stored_keys.add(key)
            files[path] = key
        if not files:
            reasons = "".join(f"; {file.path} is skipped: {file.reason}" for file in skipped[:3])
            raise InputError(f"the directory has no file to index{reasons}", root)
        segment.flush()
        content_digest = compute_fingerprint(files)
        session_id = str(UUID(prefix + content_digest[: 32 - PREFIX_LENGTH], version=5))
        description: SnapshotDescription = {
            "root": str(root),
            "project_id": project_id,
            "digest": content_digest,
            "files": files,
            "skipped": {file.path: file.reason for file in skipped},
        }
        store.add_snapshot(session_id, description)
    return IndexResult(session_id, len(files), len(stored_keys) - initial_key_count, tuple(skipped))


class _SegmentWriter:
    """Buffers postings by word, so that each distinct word is split and stemmed only once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._first_chunk = self._next_chunk = store.get_next_chunk_id()
        self._word_count = 0
        self._text_postings: defaultdict[str, list[int]] = defaultdict(list)
        self._title_postings: defaultdict[str, list[int]] = defaultdict(list)

    def add_file(self, key: str, text: str, reader: str) -> None:
        lines = split_lines(text)
        symbols = find_symbols(text, reader)
        text_postings = self._text_postings
        chunks = []
        for chunk_id, chunk in enumerate(split_into_chunks(lines, symbols, reader), self._next_chunk):
            source = "\n".join(lines[chunk.start_line - 1 : chunk.end_line])
            chunk_words = words.split_words(extract_searched_text(source) if reader == METADATA else source)
            for word in chunk_words:
                text_postings[word].append(chunk_id)
            for word in words.WORD.findall(chunk.title):
                self._title_postings[word].append(chunk_id)
            chunks.append((*chunk, len(chunk_words)))
            self._word_count += len(chunk_words)
        outline: Outline = {"lines": len(lines), "chunks": chunks, "symbols": symbols}
        self._store.add_content(key, self._next_chunk, outline, text)
        self._next_chunk += len(chunks)
        if self._word_count > _SEGMENT_WORDS:
            self.flush()

    def flush(self) -> None:
        postings: defaultdict[str, array[int]] = defaultdict(lambda: array("I"))
        for word, chunk_ids in self._text_postings.items():
            packed = array("I", chunk_ids)
            for term in words.extract_index_terms(word):
                postings[term] += packed
        for word, chunk_ids in self._title_postings.items():
            for term in words.extract_stems(word):
                postings[words.TITLE_PREFIX + term].extend(chunk_ids)
        self._store.add_postings(self._first_chunk, postings)
        self._first_chunk, self._word_count = self._next_chunk, 0
        self._text_postings.clear()
        self._title_postings.clear()
