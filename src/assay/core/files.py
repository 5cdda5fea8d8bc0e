"""Reading users' files, and writing ours atomically."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from assay.core import limits
from assay.core.errors import InputError


def read_bytes(path: Path, limit: int = limits.TEXT_FILE_BYTES) -> bytes:
    too_large = f"the file is larger than the limit of {limit / limits.MEGABYTE:g} MB"
    try:
        size = path.stat().st_size
        if size > limit:
            raise InputError(too_large, path)
        with path.open("rb") as file:
            # A pipe has no size, so the read is bounded too.
            data = file.read(size or limit + 1)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", path) from None
    if len(data) > limit:
        raise InputError(too_large, path)
    return data


def decode_text(data: bytes, path: Path | str) -> str:
    """Decode UTF-8, with or without a BOM, and convert every line ending to LF."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("the file's encoding is not UTF-8; save it as UTF-8", path, line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = limits.TEXT_FILE_BYTES) -> str:
    return decode_text(read_bytes(path, limit), path)


@contextmanager
def attribute_errors_to(path: Path) -> Iterator[None]:
    """Set `filename` on any OSError, since a failed write has none and the user needs to know it."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def write_atomically(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replace the file atomically. `durable` also calls fsync, for data that cannot be recomputed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with attribute_errors_to(path), temporary_path.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary_path.replace(path)
    except BaseException:
        temporary_path.unlink(missing_ok=True)
        raise


def write_new_file(path: Path, data: bytes) -> None:
    if path.exists():
        raise InputError("the file exists, and is never overwritten; choose another name", path)
    write_atomically(path, data)


def sanitize_file_name(name: str) -> str:
    """Return a file name that is valid on any file system and contains no path separator."""
    return re.sub(r"[^\w.-]+", "_", name).strip(".") or "_"
