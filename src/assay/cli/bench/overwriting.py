"""Recognition of earlier exports, which are the only files that `--out` may replace."""

import re
from pathlib import Path

from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import read_bytes
from assay.runs.store import MANIFEST_FILE, Run

# The names of the first two fields of a leaderboard, a slice, a funnel or a comparison, and of an agreement.
_LEADING_FIELDS = (("category", "edition"), ("slice", "category"), ("first", "second"))
_EXPORT_START = re.compile(
    "|".join(
        [
            *(rf'"{first}","{second}",' for first, second in _LEADING_FIELDS),
            *(rf'\[\s+\{{\s+"{first}": "[^\n]*",\s+"{second}":' for first, second in _LEADING_FIELDS),
            r"<!doctype html>.*?<span>1C \(BSL\) code, scored on SMOP</span>",
        ]
    ),
    re.DOTALL,
)
_MARKDOWN_START = re.compile(r"## (?:Category \w+, edition |[^\n]+ against )")
# In an export, a table follows every heading.
_FOREIGN_HEADING = re.compile(r"^(?!## [^\n]*\n\n\| )#", re.MULTILINE)


def check_overwritable(out: Path) -> None:
    """Raise InputError if `out` belongs to a run, or has content that is not an export."""
    if _is_run_file(out) or (out.is_file() and not _is_export(read_bytes(out, limits.JSON_FILE_BYTES))):
        raise InputError("refusing to overwrite a file that is not an export; choose another name", out)


def _is_run_file(path: Path) -> bool:
    if not path.with_name(MANIFEST_FILE).is_file():
        return False
    manifest = Run.open(path.parent).manifest
    return path.name in {MANIFEST_FILE, *manifest.evidence, *manifest.outputs}


def _is_export(data: bytes) -> bool:
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if _MARKDOWN_START.match(text):
        return not _FOREIGN_HEADING.search(text)
    return not text or _EXPORT_START.match(text) is not None
