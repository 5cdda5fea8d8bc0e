"""A content-addressed cache. Runs may share it, and a damaged or unwritable entry is only a miss."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from assay.core import exact_json
from assay.core.files import write_atomically
from assay.core.hashing import compute_digest
from assay.core.secrets import redact_text


class Cache:
    """JSON values under keys from `compute_fingerprint`. If `directory` is None, nothing is stored."""

    def __init__(self, directory: Path | None) -> None:
        self._directory = directory

    def get(self, key: str) -> Any | None:
        if self._directory is None:
            return None
        try:
            checksum, _, body = (self._directory / key[:2] / key).read_bytes().partition(b"\n")
        except OSError:
            return None
        return exact_json.loads(body) if checksum == _compute_checksum(key, body) else None

    def put(self, key: str, value: object) -> None:
        if self._directory is not None:
            body = exact_json.encode_text(redact_text(exact_json.dumps(value)))
            with suppress(OSError):
                write_atomically(self._directory / key[:2] / key, _compute_checksum(key, body) + b"\n" + body)


def _compute_checksum(key: str, body: bytes) -> bytes:
    # The checksum covers the key, so an entry under the wrong name is rejected.
    return compute_digest(key.encode() + body).encode()
