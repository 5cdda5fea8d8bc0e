"""Snapshots: a run's scores in one file, with a checksum for each task's records."""

from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypedDict

from assay import __version__
from assay.bench.analysis.sources.json_validation import parse_versioned_document, validate_json
from assay.bench.analysis.sources.schema import ScoreReport
from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.hashing import compute_fingerprint

FORMAT_VERSION = 1
VERSION_KEY = "assay_snapshot"

_HEADER_SECTION = "heading"


class _Checksums(TypedDict):
    checksums: dict[str, str]


def _compute_checksums(data: Any) -> dict[str, str]:
    by_task = defaultdict(list)
    for group in data["tasks"]:
        by_task[f"task {group['task_id']}"].append(group)
    header = {key: value for key, value in data.items() if key not in ("tasks", "checksums")}
    return {
        section: compute_fingerprint(content)
        for section, content in ({_HEADER_SECTION: header} | by_task).items()
    }


def serialize_snapshot(report: ScoreReport) -> bytes:
    """Return JSON with one line per task and model, so that version control diffs are readable."""
    created = datetime.now(UTC).isoformat(timespec="seconds")
    data = {VERSION_KEY: FORMAT_VERSION, "created": created, "assay_version": __version__, **report}
    header = {key: value for key, value in data.items() if key != "tasks"} | {
        "checksums": _compute_checksums(data)
    }
    lines = ",\n".join(map(exact_json.dumps, report["tasks"]))
    header_json = exact_json.dumps(header, indent=1).removesuffix("\n}")
    return exact_json.encode_text(f'{header_json},\n "tasks": [\n{lines}\n]}}\n')


def parse_snapshot(text: bytes, path: Path) -> ScoreReport:
    data = parse_versioned_document(text, path, VERSION_KEY, FORMAT_VERSION, "a snapshot").data
    stored = validate_json(_Checksums, data, path, "a snapshot")["checksums"]
    report = validate_json(ScoreReport, data, path, "a snapshot")
    # The checksums cover the raw data, including the keys that this release does not read.
    actual = _compute_checksums(data)
    for section in stored | actual:
        if stored.get(section) != actual.get(section):
            raise InputError(f"the snapshot was modified: {section} does not match its checksum", path)
    return report
