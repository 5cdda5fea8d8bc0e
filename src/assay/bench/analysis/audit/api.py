"""The public audit functions."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from assay.bench.analysis.audit.caveats import find_caveats
from assay.bench.analysis.audit.contradictions import Check, Contradiction, find_contradictions
from assay.bench.analysis.audit.drift import compute_drift
from assay.bench.analysis.audit.outliers import Outlier, find_outliers
from assay.bench.analysis.sources.loading import is_report_intact, load_scores
from assay.bench.analysis.sources.snapshot import serialize_snapshot
from assay.bench.analysis.statistics.boards import build_boards
from assay.bench.scoring.evidence import METRICS_DIRECTORY
from assay.bench.scoring.rules import load_rules
from assay.core.errors import ExitCode
from assay.core.files import sanitize_file_name, write_new_file
from assay.core.paths import StrPath, to_optional_path
from assay.runs.diff import Diff
from assay.runs.store import REPORT_FILE, RESULTS_DIRECTORY


@dataclass(frozen=True, slots=True)
class Audit:
    # False if there is a contradiction, or a model with too little coverage to be ranked.
    passed: bool
    records: int
    contradictions: list[Contradiction]
    # Outliers and drift are informational, and do not affect `passed`.
    outliers: list[Outlier]
    drift: Diff | None
    unranked: list[str]
    withheld: list[str]

    @property
    def exit_code(self) -> ExitCode:
        if self.contradictions:
            return ExitCode.FAILED
        return ExitCode.NOT_MEASURED if self.unranked else ExitCode.PASSED


def audit(scores: StrPath, *, against: StrPath | None = None, metrics: StrPath | None = None) -> Audit:
    """Check `scores` for contradictions and outliers, and for drift from the baseline `against`.

    A run is checked against its stored rules, and a standalone file against the bundled rules of its
    version. `metrics` overrides both.
    """
    source = load_scores(scores, allow_modified=True)
    report = source.report
    if not metrics and source.run:
        metrics = source.run.inputs_directory / METRICS_DIRECTORY
    elif not metrics and "ranking" not in report:
        # Only version 1 of the rules, which is also PRISM's, has no such section.
        metrics = "prism"
    rules = load_rules(to_optional_path(metrics))
    contradictions = find_contradictions(report, rules)
    if source.run and not is_report_intact(source.run):
        message = "it does not match its hash in the manifest"
        contradictions.append(Contradiction(Check.REPORT_MODIFIED, REPORT_FILE, message))
    drift = None
    if against is not None:
        drift, unexplained_changes = compute_drift(load_scores(against).report, report)
        contradictions += unexplained_changes
    boards = build_boards([report])
    outliers = [outlier for board in boards for outlier in find_outliers(board, rules.protocol.audit)]
    caveats = find_caveats(boards)
    record_count = sum(len(group["runs"]) for group in report["tasks"])
    return Audit(
        not (contradictions or caveats.unranked),
        record_count,
        contradictions,
        outliers,
        drift,
        caveats.unranked,
        caveats.withheld,
    )


def snapshot(scores: StrPath, out: StrPath | None = None) -> Path:
    """Write `scores` to a new snapshot file, and return its path."""
    report = load_scores(scores).report
    name = f"{sanitize_file_name(report['experiment_id'])}_{datetime.now():%Y%m%d_%H%M%S}.json"
    path = Path(out) if out else RESULTS_DIRECTORY / "snapshots" / name
    write_new_file(path, serialize_snapshot(report))
    return path


def diff_scores(old: StrPath, new: StrPath) -> Diff:
    """Return the changed records. `old` and `new` are runs, snapshots or PRISM result files."""
    old_report, new_report = (
        load_scores(source, allow_incomplete=True, allow_modified=True).report for source in (old, new)
    )
    drift, _ = compute_drift(old_report, new_report)
    return drift
