"""Path arguments of the public API, and the user's cache directory."""

import os
from pathlib import Path

lazy from platformdirs import user_cache_path

type StrPath = str | os.PathLike[str]


def to_optional_path(path: StrPath | None) -> Path | None:
    return None if path is None else Path(path)


def get_cache_directory() -> Path:
    """Return the directory for data that can be deleted at any time. It may not exist yet."""
    return Path(os.environ.get("ASSAY_CACHE_DIR") or user_cache_path("assay", appauthor=False))
