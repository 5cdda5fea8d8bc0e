"""Detection and loading of the supported score formats."""

from dataclasses import dataclass
from pathlib import Path

from assay.bench.analysis.sources import prism, snapshot
from assay.bench.analysis.sources.json_validation import read_json_bytes, validate_json
from assay.bench.analysis.sources.schema import ScoreReport
from assay.bench.scoring.evidence import SUITE_NAME
from assay.core.errors import InputError
from assay.core.hashing import compute_file_digest
from assay.core.paths import StrPath
from assay.core.system import format_command_line
from assay.runs.store import REPORT_FILE, Run, is_run_path


@dataclass(frozen=True, slots=True)
class ScoreSource:
    path: Path
    report: ScoreReport
    # None for a standalone file of scores, which has no evidence.
    run: Run | None = None


def load_scores(
    source: StrPath, *, allow_incomplete: bool = False, allow_modified: bool = False
) -> ScoreSource:
    """Load a run directory, a standalone report.json, a snapshot or PRISM's `*_auto_l1.json`."""
    path = Path(source)
    if not path.exists():
        raise InputError("no such run directory or file", path)
    if is_run_path(path):
        run = Run.open(path, SUITE_NAME)
        if not (allow_incomplete and run.is_sealed):
            require_complete_run(run)
        path = run.path / REPORT_FILE
        report = validate_json(ScoreReport, read_json_bytes(path), path, "scores")
        if not allow_modified and not is_report_intact(run):
            command = format_command_line("assay", "verify", run.path)
            raise InputError(
                f"the file does not match its hash in the manifest; `{command}` says what differs", path
            )
    else:
        run, report = None, _read_score_file(path)
    if report.get("complete", True):
        if not any(group["runs"] for group in report["tasks"]):
            raise InputError("the file contains no records", path)
    elif not allow_incomplete:
        raise InputError(_describe_incomplete_run("RUN"), path)
    for group in report["tasks"]:
        if group["task_id"] not in report["bank"]:
            raise InputError(f"the task {group['task_id']!r} has records, but is not in `bank`", path)
    return ScoreSource(run.path if run else path, report, run)


def is_report_intact(run: Run) -> bool:
    return compute_file_digest(run.path / REPORT_FILE) == run.manifest.outputs.get(REPORT_FILE)


def require_complete_run(run: Run) -> None:
    """Raise InputError if `run` was interrupted, since its scores would cover only some of the answers."""
    if not run.manifest.complete:
        raise InputError(_describe_incomplete_run(run.path), run.path)


def _describe_incomplete_run(run_path: StrPath) -> str:
    command = format_command_line("assay", "bench", "score", "--resume", str(run_path))
    return f"the run was interrupted and is incomplete; finish it with `{command}`"


def _read_score_file(path: Path) -> ScoreReport:
    text = read_json_bytes(path)
    # Quotes inside JSON strings are escaped, so model output cannot match either of these keys.
    if f'"{snapshot.VERSION_KEY}":'.encode() in text:
        return snapshot.parse_snapshot(text, path)
    if b'"rules_hash":' in text:
        return validate_json(ScoreReport, text, path, "scores")
    return prism.convert_prism_file(validate_json(prism.PrismFile, text, path, "scores"))
