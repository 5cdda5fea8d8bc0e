"""`assay bench score`."""

from pathlib import Path
from typing import Annotated

import typer

from assay.bench.commands.score import score
from assay.bench.scoring.report_schema import BenchReport, count_gaps
from assay.cli.bench.leaderboard import print_leaderboard
from assay.cli.bench.options import (
    Bank,
    ClusterAddress,
    EngineName,
    FallbackEngine,
    Metrics,
    NoCache,
)
from assay.cli.execution import run_and_exit
from assay.cli.options import Jobs, Json, Models, Out, Resume, SandboxName, Tasks
from assay.report.terminal import OnProgress, print_note
from assay.report.text import format_count
from assay.runs import RunResult


def print_score_result(result: RunResult[BenchReport]) -> None:
    print_leaderboard(result.report["leaderboard"])
    if gap_count := count_gaps(result.report):
        print_note(
            f"{format_count(gap_count, 'answer')} could not be fully measured, through no fault of the "
            "model. `not_measured` in report.json gives each reason."
        )


def score_command(
    experiment: Annotated[
        list[Path] | None,
        typer.Option("--experiment", metavar="FILE", help="The answers. Repeat it for several files."),
    ] = None,
    bank: Bank = None,
    out: Out = None,
    models: Models = None,
    tasks: Tasks = None,
    jobs: Jobs = None,
    metrics: Metrics = None,
    no_cache: NoCache = False,
    engine: EngineName = None,
    fallback_engine: FallbackEngine = None,
    sandbox: SandboxName = None,
    cluster: ClusterAddress = None,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Score models' answers on the SMOP axes. A wrong answer is a result, not a failure of the command.

    Example: assay bench score --experiment results/experiment_A.json
    """

    def start_run(on_progress: OnProgress) -> RunResult[BenchReport]:
        return score(
            experiment or (),
            bank=bank,
            out=out,
            models=models,
            tasks=tasks,
            jobs=jobs,
            metrics=metrics,
            cache=not no_cache,
            engine=engine,
            fallback_engine=fallback_engine,
            sandbox=sandbox,
            cluster=cluster,
            resume=resume,
            on_progress=on_progress,
        )

    run_and_exit("Scoring", start_run, print_score_result, as_json=as_json)
