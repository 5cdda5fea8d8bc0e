"""SHA-256 digests of content."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from assay.core import exact_json


def compute_digest(content: bytes | str) -> str:
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()


def compute_file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def compute_fingerprint(*parts: object) -> str:
    """Return a digest of JSON-like values, independent of the order of keys."""
    return compute_digest(exact_json.dumps(parts, sort_keys=True))


def hash_source_files(files: Iterable[Path]) -> str:
    """Return a short digest, which is the same for a checkout with LF or CRLF line endings."""
    ordered = sorted(files, key=Path.as_posix)
    return compute_digest(b"\0".join(path.read_bytes().replace(b"\r\n", b"\n") for path in ordered))[:16]
