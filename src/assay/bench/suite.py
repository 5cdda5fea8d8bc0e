"""The `assay bench` suite."""

from collections.abc import Iterable, Mapping
from typing import override

from assay.bench.analysis.sources.schema import as_score_report
from assay.bench.analysis.statistics.boards import SELECT_ALL, select_boards
from assay.bench.analysis.statistics.ranking import build_leaderboard
from assay.bench.scoring.evidence import SUITE_NAME
from assay.bench.scoring.judging import judge_run
from assay.bench.scoring.report_schema import BenchReport, count_gaps
from assay.core.errors import ExitCode
from assay.report.terminal import OnProgress
from assay.runs.store import Run, RunSpec, RunWriter
from assay.runs.suite import LoadContext, Suite
lazy from assay.bench.analysis.audit.api import diff_scores
lazy from assay.bench.analysis.audit.drift import iter_diff_records
lazy from assay.bench.reporting.run_outputs import render_run_outputs
lazy from assay.bench.scoring.collection import collect_evidence
lazy from assay.bench.scoring.planning import ScoreOptions, ScorePlan, plan_run
lazy from assay.runs.diff import Diff, Record


# The quotes keep the base class from resolving lazy imports that `assay verify` does not need.
class BenchSuite(Suite["ScoreOptions", "ScorePlan", BenchReport]):
    name = SUITE_NAME

    @override
    def load(self, options: ScoreOptions, context: LoadContext) -> tuple[RunSpec, ScorePlan]:
        return plan_run(options, context)

    @override
    def collect(self, plan: ScorePlan, run: RunWriter, on_progress: OnProgress) -> None:
        collect_evidence(plan, run, on_progress)

    @override
    def judge(self, run: Run) -> BenchReport:
        report = judge_run(run)
        report["leaderboard"] = build_leaderboard(select_boards([as_score_report(report)], SELECT_ALL))
        return report

    @override
    def list_records(self, run: Run, report: BenchReport) -> Iterable[Record]:
        return iter_diff_records(as_score_report(report))

    @override
    def render_outputs(self, run: Run, report: BenchReport) -> Mapping[str, str]:
        return render_run_outputs(run, report)

    @override
    def get_exit_code(self, run: Run, report: BenchReport) -> ExitCode:
        """A wrong answer is a result of the benchmark, so only a gap gives a nonzero code."""
        return ExitCode.NOT_MEASURED if count_gaps(report) else ExitCode.PASSED

    @override
    def diff_runs(self, old: Run, new: Run) -> Diff:
        return diff_scores(old.path, new.path)
