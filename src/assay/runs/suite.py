"""The four stages that a suite implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, cast

from assay.core.errors import ExitCode
from assay.core.outcome import derive_exit_code
from assay.report.terminal import OnProgress
from assay.runs.store import Run, RunSpec, RunWriter
lazy from assay.runs.diff import Diff, Record, diff_records
lazy from assay.runs.outputs import render_records


@dataclass(frozen=True, slots=True)
class LoadContext:
    # For what `collect` needs, such as a sandbox or a worker pool. It is closed before judging.
    resources: ExitStack
    # The run directory, if the user named it.
    output_directory: Path | None
    resumed_run: Run | None


class Suite[Options, Plan, Report](ABC):
    """A kind of evaluation. `Report` is the typed content of report.json. Instances hold no state."""

    # The manifest's `suite`, and the key under which the suite is registered.
    name: ClassVar[str]
    # Why an interrupted run cannot be continued, or None if it can.
    no_resume_reason: ClassVar[str | None] = None

    @abstractmethod
    def load(self, options: Options, context: LoadContext) -> tuple[RunSpec, Plan]:
        """Validate `options`, and return what the run stores and what `collect` needs."""

    @abstractmethod
    def collect(self, plan: Plan, run: RunWriter, on_progress: OnProgress) -> None:
        """Append the observations that `run` lacks. No thread may append once this returns or raises."""

    @abstractmethod
    def judge(self, run: Run) -> Report:
        """Derive the report from the manifest, inputs and evidence alone, also of an incomplete run."""

    @abstractmethod
    def list_records(self, run: Run, report: Report) -> Iterable[Record]:
        """Return the report's verdicts, from which the methods below derive their defaults."""

    def render_outputs(self, run: Run, report: Report) -> Mapping[str, str | bytes]:
        """Return summary.md, junit.xml, report.html and any files of the suite's own, by name."""
        return render_records(run, list(self.list_records(run, report)))

    def get_exit_code(self, run: Run, report: Report) -> ExitCode:
        return derive_exit_code(record.outcome for record in self.list_records(run, report))

    def diff_runs(self, old: Run, new: Run) -> Diff:
        old_report, new_report = self.read_report(old), self.read_report(new)
        changes = diff_records(self.list_records(old, old_report), self.list_records(new, new_report))
        return Diff(changes, self.list_diff_notes(old, new))

    def list_diff_notes(self, old: Run, new: Run) -> Sequence[str]:
        """Return statements about two runs as a whole, such as a paired difference."""
        return ()

    def read_report(self, run: Run) -> Report:
        """Return the stored report. A suite whose report is not a TypedDict converts it here."""
        return cast(Report, run.read_report())
