"""Stores the results of compilation in the user's cache directory, under a digest of their inputs."""

import copyreg
import io
import marshal
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType
from typing import cast

from assay.core.errors import InputError
from assay.core.files import write_atomically
from assay.core.hashing import compute_digest, hash_source_files
from assay.core.paths import get_cache_directory


class _Pickler(pickle.Pickler):
    dispatch_table = copyreg.dispatch_table | {CodeType: lambda code: (marshal.loads, (marshal.dumps(code),))}


@cache
def _compute_engine_digest() -> str:
    package = Path(__file__).parents[2]
    patterns = ("bsl/**/*.py", "bsl/**/*.txt", "infobase/**/*.py", "infobase/**/*.txt")
    return hash_source_files(path for pattern in patterns for path in package.glob(pattern))


def _get_entry_path(key: str) -> Path:
    digest = compute_digest(f"{sys.version} {_compute_engine_digest()} {key}")
    return get_cache_directory() / "modules" / digest[:2] / digest[2:]


def read_entry(key: str) -> object | None:
    """Return the value of `key`, or None if its entry is absent or damaged."""
    with suppress(OSError, EOFError, ValueError, pickle.UnpicklingError):
        value: object = pickle.loads(_get_entry_path(key).read_bytes())
        return value
    return None


def write_entry(key: str, value: object) -> None:
    """Store `value`, unless the cache directory is not writable."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    with suppress(OSError, InputError):
        write_atomically(_get_entry_path(key), buffer.getvalue())


def get_or_compute[T](key: str, compute: Callable[[], T]) -> T:
    """Return the stored result of `compute`. `key` must determine it, together with the engine's source."""
    if (value := read_entry(key)) is None:
        write_entry(key, value := compute())
    return cast("T", value)
