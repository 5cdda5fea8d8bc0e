"""The stages of an acceptance run."""

from collections.abc import Iterable, Mapping
from typing import override

from assay.accept.collect.sampling import AcceptOptions, RequestPlan, load_plan, send_requests
from assay.accept.judge.verdicts import judge_run
from assay.accept.schema.report import AcceptReport, read_report
from assay.core.errors import ExitCode
from assay.report.terminal import OnProgress
from assay.runs import LoadContext, Run, RunSpec, RunWriter, Suite
lazy from assay.accept.diff import diff_runs, list_criterion_records
lazy from assay.accept.render.outputs import render_outputs
lazy from assay.runs import Diff, Record


class AcceptSuite(Suite[AcceptOptions, RequestPlan, AcceptReport]):
    name = "accept"
    no_resume_reason = "its latencies would come from two separate measurements"

    @override
    def load(self, options: AcceptOptions, context: LoadContext) -> tuple[RunSpec, RequestPlan]:
        return load_plan(options)

    @override
    def collect(self, plan: RequestPlan, run: RunWriter, on_progress: OnProgress) -> None:
        send_requests(plan, run, on_progress)

    @override
    def judge(self, run: Run) -> AcceptReport:
        return judge_run(run)

    @override
    def render_outputs(self, run: Run, report: AcceptReport) -> Mapping[str, str | bytes]:
        return render_outputs(run, report)

    @override
    def list_records(self, run: Run, report: AcceptReport) -> Iterable[Record]:
        return list_criterion_records(run, report)

    @override
    def get_exit_code(self, run: Run, report: AcceptReport) -> ExitCode:
        """A criterion without data fails the run, because the service cannot be accepted."""
        return ExitCode.PASSED if report["pass"] else ExitCode.FAILED

    @override
    def diff_runs(self, old: Run, new: Run) -> Diff:
        return diff_runs(old, new)

    @override
    def read_report(self, run: Run) -> AcceptReport:
        return read_report(run)
