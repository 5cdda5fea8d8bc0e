"""The stages of a pipeline run."""

from collections.abc import Iterable, Mapping
from typing import override

from assay.core.errors import ExitCode
from assay.pipeline.collect.planning import CasePlan, PipelineOptions, load_plan
from assay.pipeline.collect.sampling import collect_samples
from assay.pipeline.judge.verdicts import judge_run
from assay.pipeline.schema.report import PipelineReport
from assay.pipeline.schema.storage import load_case_results
from assay.report.terminal import OnProgress
from assay.runs import LoadContext, Run, RunSpec, RunWriter, Suite
lazy from assay.pipeline.diff import build_record, diff_runs
lazy from assay.pipeline.render.outputs import render_outputs
lazy from assay.runs import Diff, Record


class PipelineSuite(Suite[PipelineOptions, CasePlan, PipelineReport]):
    name = "pipeline"

    @override
    def load(self, options: PipelineOptions, context: LoadContext) -> tuple[RunSpec, CasePlan]:
        return load_plan(options, context)

    @override
    def collect(self, plan: CasePlan, run: RunWriter, on_progress: OnProgress) -> None:
        collect_samples(plan, run, on_progress)

    @override
    def judge(self, run: Run) -> PipelineReport:
        return judge_run(run)

    @override
    def render_outputs(self, run: Run, report: PipelineReport) -> Mapping[str, str]:
        return render_outputs(run, report)

    @override
    def list_records(self, run: Run, report: PipelineReport) -> Iterable[Record]:
        return [build_record(run, result) for result in load_case_results(run, report)]

    @override
    def get_exit_code(self, run: Run, report: PipelineReport) -> ExitCode:
        return ExitCode(report["exit_code"])

    @override
    def diff_runs(self, old: Run, new: Run) -> Diff:
        return diff_runs(old, self.read_report(old), new, self.read_report(new))
