"""The port and token of a review's server, kept across restarts so that an open page can still save.

They are stored in the user's cache and not beside the review, because run directories are shared.
"""

import json
import secrets
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from assay.bench.expert_review.review_file import ReviewEditor
from assay.core.files import write_atomically
from assay.core.hashing import compute_fingerprint
from assay.core.paths import get_cache_directory


@dataclass(frozen=True, slots=True)
class ServerAddress:
    port: int
    token: str


def load_address(editor: ReviewEditor) -> ServerAddress:
    """Return the address at which this review was last served, or port 0 and a new token."""
    try:
        return ServerAddress(**json.loads(_get_path(editor).read_bytes()))
    except OSError, ValueError, TypeError:
        return ServerAddress(0, secrets.token_urlsafe(24))


def save_address(editor: ReviewEditor, address: ServerAddress) -> None:
    path = _get_path(editor)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(path, json.dumps(asdict(address)).encode())


def _get_path(editor: ReviewEditor) -> Path:
    # A page that shows another sample must not write to this review.
    review = editor.review
    name = compute_fingerprint(editor.path.resolve(), review.expert, [item.id for item in review.items])
    return get_cache_directory() / "review-servers" / name
