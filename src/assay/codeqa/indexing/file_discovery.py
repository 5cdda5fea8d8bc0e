"""Finds and reads the files of a repository that may be indexed."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from assay.codeqa.roles import Role, classify_file, compile_path_pattern, get_code_suffixes, get_suffix
from assay.codeqa.rules import load_rules
from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import decode_text

_SNIFFED_BYTES = 8192


@dataclass(frozen=True, slots=True)
class SkippedFile:
    path: str
    reason: str
    # True if the user should be warned, because the file is source code or documentation.
    surprising: bool = False


@dataclass(frozen=True, slots=True)
class _IgnoreFile:
    # An absolute path with forward slashes and a trailing slash.
    directory: str
    patterns: GitIgnoreSpec


def walk_repository(root: Path, exclude: Collection[Path] = ()) -> Iterator[str | SkippedFile]:
    """Yield the relative path of each file that git would not ignore, or a SkippedFile with the reason."""
    settings = load_rules("files")
    excluded = {path.resolve().as_posix() for path in exclude}
    root_prefix = _format_directory(root)
    pending = [(root_prefix, _read_inherited_ignores(root))]
    while pending:
        directory, ignores = pending.pop()
        try:
            with os.scandir(directory) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            yield SkippedFile(directory[len(root_prefix) :], f"unreadable: {error.strerror}", surprising=True)
            continue
        if directory != root_prefix and _is_tool_directory(entries):
            continue
        if ".gitignore" in entries:
            ignores = [*ignores, *_read_ignore_file(Path(directory), Path(directory, ".gitignore"))]
        for name, entry in sorted(entries.items()):
            is_directory = entry.is_dir(follow_symlinks=False)
            absolute_path = directory + name
            if absolute_path in excluded or _is_ignored(absolute_path + "/" * is_directory, ignores):
                continue
            path = absolute_path[len(root_prefix) :]
            if not name.isprintable():
                yield SkippedFile(ascii(path)[1:-1], "a name that is not printable text", surprising=True)
            # A link's target inside the repository is indexed under its own path. `resolve` detects Windows
            # junctions.
            elif entry.is_symlink() or (
                is_directory and Path(absolute_path).resolve() != Path(absolute_path)
            ):
                yield SkippedFile(path, "a link")
            elif is_directory and name not in settings["skipped_folders"]:
                pending.append((absolute_path + "/", ignores))
            elif entry.is_file():
                yield path


def decode_source(path: str, content: bytes) -> str | SkippedFile:
    try:
        text = decode_text(content, path)
    except InputError:
        return SkippedFile(path, "not UTF-8", surprising=_is_source_or_documentation(path))
    if "PRIVATE KEY" in text and re.search(load_rules("files")["private_key"], text):
        return SkippedFile(path, "holds a private key", surprising=_is_source_or_documentation(path))
    questions = load_rules("files")["questions"]
    if re.match(questions["yaml" if get_suffix(path) in ("yaml", "yml") else "recording"], text):
        return SkippedFile(path, "questions about the repository")
    return text


def _is_tool_directory(names: Collection[str]) -> bool:
    return any(all(name in names for name in marker) for marker in load_rules("files")["folder_markers"])


def _is_source_or_documentation(path: str) -> bool:
    return get_suffix(path) in get_code_suffixes() or classify_file(path) is Role.DOCUMENTATION


def read_file(root: Path, path: str) -> bytes | SkippedFile:
    settings = load_rules("files")
    if compile_path_pattern(settings["secret"]).search(path):
        return SkippedFile(path, "a secret file")
    if compile_path_pattern(settings["generated"]).search(path):
        return SkippedFile(path, "generated")
    is_source = _is_source_or_documentation(path)
    limit = limits.INDEXED_SOURCE_BYTES if is_source else limits.INDEXED_DATA_BYTES
    try:
        with (root / path).open("rb") as file:
            head = file.read(_SNIFFED_BYTES)
            if b"\0" in head:
                return SkippedFile(path, "not UTF-8" if is_source else "binary", is_source)
            if os.fstat(file.fileno()).st_size > limit:
                return SkippedFile(path, f"larger than {limit // limits.MEGABYTE} MB", is_source)
            return head + file.read()
    except OSError as error:
        return SkippedFile(path, f"unreadable: {error.strerror}", surprising=True)


def _format_directory(path: Path) -> str:
    return path.as_posix().rstrip("/") + "/"


def _read_ignore_file(directory: Path, file: Path) -> list[_IgnoreFile]:
    if not file.is_file():
        return []
    # Git accepts any bytes in this file and skips invalid patterns.
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    return [
        _IgnoreFile(_format_directory(directory), GitIgnoreSpec.from_lines(filter(_is_valid_pattern, lines)))
    ]


def _is_valid_pattern(line: str) -> bool:
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError, re.error:
        return False
    return True


def _read_inherited_ignores(root: Path) -> list[_IgnoreFile]:
    """Return the ignore rules of the checkout that contains `root`, or none if they ignore `root` itself."""
    directories = [root, *root.parents]
    checkout = next((directory for directory in directories if (directory / ".git").exists()), None)
    if checkout is None:
        return []
    ignores = _read_ignore_file(checkout, checkout / ".git" / "info" / "exclude")
    for directory in reversed(directories[1 : directories.index(checkout) + 1]):
        ignores += _read_ignore_file(directory, directory / ".gitignore")
    return [] if root != checkout and _is_ignored(_format_directory(root), ignores) else ignores


def _is_ignored(absolute_path: str, ignores: list[_IgnoreFile]) -> bool:
    for file in reversed(ignores):
        is_ignored = file.patterns.check_file(absolute_path[len(file.directory) :]).include
        if is_ignored is not None:
            return is_ignored
    return False
