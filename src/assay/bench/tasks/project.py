"""A 1C project that tasks share. It is identified by a hash of its content, and stored under that hash."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Final
lazy import tarfile
lazy from tempfile import TemporaryDirectory

from assay.core.errors import InputError
lazy from assay.core.paths import get_cache_directory

# Metadata, modules and the contents of templates. No other file can affect a score.
_SOURCE_SUFFIXES: Final = (".xml", ".mdo", ".bsl")
_TEMPLATE_PREFIX: Final = "Template."


@dataclass(frozen=True, slots=True)
class Project:
    digest: str
    # The configuration's directory, then those of its extensions. They may not exist on a worker's machine.
    directories: tuple[Path, ...]
    # The files as a tar archive. It is attached only for a worker that has no other way to get them.
    archive: bytes | None = field(default=None, repr=False, compare=False)


def compute_project_digest(directories: Sequence[Path]) -> str:
    """Hash the sources in `directories`. Their location, line endings and BOMs do not affect the result."""
    return _hash_unchanged_files(
        tuple(
            (name, path, (status := os.stat(path)).st_size, status.st_mtime_ns, status.st_ctime_ns)  # noqa: PTH116
            for name, path in _iter_source_files(directories)
        )
    )


def install_project(project: Project) -> list[Path] | None:
    """Return the directories of an immutable copy of `project`, creating it in the user's cache if needed.

    Return None if neither `project.archive` nor `project.directories` has the content of `project.digest`.
    """
    root = get_cache_directory() / "projects" / project.digest
    if not root.is_dir():
        _store_files(
            root, _read_archive(project.archive) if project.archive else _read_files(project.directories)
        )
    return [root / str(index) for index in range(len(project.directories))] if root.is_dir() else None


def require_project(project: Project) -> list[Path]:
    """Like `install_project`, but raise InputError if the sources are not available."""
    if (directories := install_project(project)) is None:
        cause = f"the project is missing, or its content no longer has the hash {project.digest[:12]}"
        raise InputError(cause, project.directories[0])
    return directories


def attach_archive(project: Project) -> Project:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for name, path in _iter_source_files(require_project(project)):
            archive.add(path, name)
    return replace(project, archive=buffer.getvalue())


def _iter_source_files(directories: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """Yield the name and path of each source file. A name starts with the index of its directory."""
    # A project has thousands of files, and each task lists them, so paths stay strings.
    for index, directory in enumerate(map(str, directories)):
        for parent, subdirectories, names in os.walk(directory):
            subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
            prefix = f"{index}{parent.removeprefix(directory)}".replace(os.sep, "/")
            for name in names:
                if name.lower().endswith(_SOURCE_SUFFIXES) or name.startswith(_TEMPLATE_PREFIX):
                    yield f"{prefix}/{name}", f"{parent}{os.sep}{name}"


def _read_files(directories: Iterable[Path]) -> Iterator[tuple[str, bytes]]:
    return ((name, Path(path).read_bytes()) for name, path in _iter_source_files(directories))


def _read_archive(data: bytes) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        yield from ((member.name, file.read()) for member in archive if (file := archive.extractfile(member)))


@lru_cache(maxsize=8)
def _hash_unchanged_files(files: tuple[tuple[str, str, int, int, int], ...]) -> str:
    """Hash `files`. Their sizes and times are in the argument only so that a change misses the cache."""
    return _hash_contents((name, Path(path).read_bytes()) for name, path, *_ in files)


def _hash_contents(files: Iterable[tuple[str, bytes]]) -> str:
    entries = sorted(
        os.fsencode(name)
        + b"\0"
        + hashlib.sha256(data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")).digest()
        for name, data in files
    )
    return hashlib.sha256(b"".join(entries)).hexdigest()


def _store_files(root: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Create `root` atomically if the hash of `files` is its name. Another process may be doing the same."""
    root.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=root.parent, prefix="partial-") as temporary:
        staging = Path(temporary, root.name)
        staging.mkdir()

        def write_file(name: str, data: bytes) -> tuple[str, bytes]:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).write_bytes(data)
            return name, data

        if _hash_contents(starmap(write_file, files)) == root.name:
            try:
                staging.rename(root)
            except OSError:
                if not root.is_dir():
                    raise
