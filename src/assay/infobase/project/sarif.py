"""Writes a check's findings as SARIF 2.1.0, which code hosts and editors display."""

import json
from pathlib import Path
from typing import Final
from urllib.parse import quote

from assay import __version__
from assay.core.errors import InputError
from assay.core.files import read_bytes, write_atomically
from assay.infobase.project.check import CheckReport, Finding

_SCHEMA: Final = "https://json.schemastore.org/sarif-2.1.0.json"
_HEADER_BYTES: Final = 100


def write_sarif(report: CheckReport, path: Path) -> None:
    """Raises `InputError` if `path` exists and has anything but an earlier SARIF log."""
    if path.is_file() and (content := read_bytes(path)) and _SCHEMA.encode() not in content[:_HEADER_BYTES]:
        raise InputError("refusing to overwrite a file that is not a SARIF log; choose another name", path)
    write_atomically(path, json.dumps(_build_log(report), ensure_ascii=False, indent=2).encode())


def _build_log(report: CheckReport) -> dict[str, object]:
    results = [
        *(_build_result(finding, finding.kind, "error") for finding in report.diagnostics),
        *(_build_result(finding, "unsupported", "note") for finding in report.unsupported),
    ]
    rules = [{"id": rule_id} for rule_id in dict.fromkeys(result["ruleId"] for result in results)]
    return {
        "$schema": _SCHEMA,
        "version": "2.1.0",
        "runs": [
            {
                "tool": {"driver": {"name": "assay", "version": __version__, "rules": rules}},
                "columnKind": "unicodeCodePoints",
                "results": results,
            }
        ],
    }


def _build_result(finding: Finding, rule_id: str, level: str) -> dict[str, object]:
    location = {
        "artifactLocation": {"uri": _format_uri(Path(finding.file))},
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    return {
        "ruleId": str(rule_id),
        "level": level,
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": location}],
    }


def _format_uri(path: Path) -> str:
    """Return a URI relative to the working directory, a CI job's checkout, if `path` is inside it."""
    absolute = path.resolve()
    if absolute.is_relative_to(Path.cwd()):
        return quote(absolute.relative_to(Path.cwd()).as_posix())
    return absolute.as_uri()
