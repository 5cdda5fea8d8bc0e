"""Executing a run of any suite: creating or resuming it, collecting, interruption and publishing."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assay.core import exact_json
from assay.core.errors import ExitCode, InputError
from assay.core.outcome import Outcome
from assay.core.paths import StrPath, to_optional_path
from assay.report.terminal import OnProgress
from assay.runs.store import REPORT_FILE, Run, RunSpec, RunWriter
from assay.runs.suite import LoadContext, Suite


@dataclass(frozen=True)
class RunResult[Report]:
    """A sealed and judged run. `report` is the content of its report.json."""

    suite: Suite[Any, Any, Report] = field(repr=False)
    run: Run
    report: Report = field(repr=False)

    @property
    def path(self) -> Path:
        return self.run.path

    @property
    def folder(self) -> Path:
        """The same as `path`, under the name that the pipeline suite documents."""
        return self.run.path

    @property
    def complete(self) -> bool:
        return self.run.manifest.complete

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {record.id: record.outcome for record in self.suite.list_records(self.run, self.report)}

    @property
    def exit_code(self) -> ExitCode:
        """The suite's exit code, except that an incomplete run never passes."""
        code = self.suite.get_exit_code(self.run, self.report)
        return ExitCode.NOT_MEASURED if code is ExitCode.PASSED and not self.complete else code

    @property
    def passed(self) -> bool:
        return self.exit_code is ExitCode.PASSED


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a run. `result` holds the evidence so far, sealed and judged."""

    def __init__(self, result: RunResult[Any]) -> None:
        super().__init__(result.path)
        self.result = result


def execute_run[Options, Report](
    suite: Suite[Options, Any, Report],
    options: Options,
    *,
    out: StrPath | None = None,
    resume: StrPath | None = None,
    on_progress: OnProgress | None = None,
    result_type: type[RunResult[Report]] = RunResult,
) -> RunResult[Report]:
    """Run the four stages of `suite` into the directory `out`, or continue the run `resume`.

    Raises InputError before any work is done, and Interrupted on Ctrl-C once the run has started. A second
    Ctrl-C abandons the report, and leaves the run as a kill would.
    """
    output_directory = to_optional_path(out)
    resumed_run = None if resume is None else _open_resumable(suite, Path(resume), output_directory)
    if resumed_run:
        output_directory = resumed_run.path
    with ExitStack() as resources:
        spec, plan = suite.load(options, LoadContext(resources, output_directory, resumed_run))
        with RunWriter.start(suite.name, spec, output_directory, resume=resumed_run is not None) as run:
            complete = False
            try:
                with resources:
                    suite.collect(plan, run, on_progress or _ignore_progress)
                    complete = True
                # The judge loads its own copy of the inputs, which may be large.
                del spec, plan
                return result_type(suite, run, _publish_report(suite, run, complete=complete))
            except KeyboardInterrupt:
                report = _publish_report(suite, run, complete=complete)
                raise Interrupted(result_type(suite, run, report)) from None


def rejudge_run[Report](
    suite: Suite[Any, Any, Report],
    source: Run,
    spec: RunSpec,
    *,
    out: StrPath | None = None,
    result_type: type[RunResult[Report]] = RunResult,
) -> RunResult[Report]:
    """Judge all the evidence of `source` under the inputs in `spec`, as a new run. Nothing is executed.

    `source` comes from `open_intact_run`. The caller checks that its evidence applies to the new inputs.
    """
    with RunWriter.start(suite.name, spec, to_optional_path(out)) as run:
        run.copy_evidence(source)
        return result_type(suite, run, _publish_report(suite, run, complete=source.manifest.complete))


def _open_resumable(suite: Suite[Any, Any, Any], path: Path, output_directory: Path | None) -> Run:
    run = Run.open(path, suite.name)
    if suite.no_resume_reason:
        raise InputError(f"the run cannot be resumed: {suite.no_resume_reason}", run.path)
    if output_directory is not None and output_directory.resolve() != run.path.resolve():
        raise InputError("--resume continues a run in its own directory; omit --out")
    return run


def _publish_report[Report](suite: Suite[Any, Any, Report], run: RunWriter, *, complete: bool) -> Report:
    """Seal the evidence, judge it as stored, and write every output file."""
    run.seal_evidence(complete=complete)
    report = suite.judge(run)
    run.write_outputs(
        {REPORT_FILE: exact_json.dumps(report, indent=1) + "\n", **suite.render_outputs(run, report)}
    )
    return report


def _ignore_progress(completed_count: int, total_count: int) -> None:
    pass
