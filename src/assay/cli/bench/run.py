"""`assay bench run`: generate, score and report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from assay.bench import generation
from assay.bench.commands.score import score
from assay.bench.engines.registry import open_engine
from assay.bench.generation.runner import DEFAULT_CONCURRENCY
from assay.bench.scoring.report_schema import BenchReport
from assay.bench.scoring.rules import load_rules
from assay.cli.bench import generate
from assay.cli.bench.models import ModelNames, Timeout
from assay.cli.bench.options import (
    Bank,
    CategoryOption,
    ClusterAddress,
    EngineName,
    FallbackEngine,
    Metrics,
    NoCache,
)
from assay.cli.bench.score import print_score_result
from assay.cli.execution import run_and_exit
from assay.cli.options import BaseUrl, CatalogueFile, Jobs, Json, MaxCost, Repeats, Resume, SandboxName, Tasks
from assay.core.errors import InputError
from assay.core.paths import StrPath
from assay.models.client import DEFAULT_RETRY_COUNT
from assay.report.terminal import OnProgress
from assay.runs import RunResult
from assay.runs.store import MANIFEST_FILE, RESULTS_DIRECTORY, Run


def run_command(
    category: CategoryOption = None,
    models: ModelNames = None,
    base_url: BaseUrl = None,
    tasks: Tasks = None,
    edition: generate.EditionName = None,
    runs: Repeats = None,
    concurrency: generate.Concurrency = DEFAULT_CONCURRENCY,
    max_cost: MaxCost = None,
    retries: generate.RetryCount = DEFAULT_RETRY_COUNT,
    timeout: Timeout = None,
    temperature: generate.Temperature = None,
    max_tokens: generate.MaxTokens = None,
    seed: generate.Seed = None,
    dry_run: generate.DryRun = False,
    mock: generate.MockOption = None,
    bank: Bank = None,
    catalogue: CatalogueFile = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="The directory for the answers and the run.")
    ] = None,
    resume: Resume = None,
    jobs: Jobs = None,
    metrics: Metrics = None,
    no_cache: NoCache = False,
    engine: EngineName = None,
    fallback_engine: FallbackEngine = None,
    sandbox: SandboxName = None,
    cluster: ClusterAddress = None,
    as_json: Json = False,
) -> None:
    """Ask models to solve the tasks, score their answers and print the leaderboard.

    Example: assay bench run --category A --model qwen3 --base-url http://127.0.0.1:11434/v1
    """

    def score_and_exit(
        experiment: Sequence[Path], bank: StrPath | None, out: Path | None, resume: Path | None = None
    ) -> NoReturn:
        def start_run(on_progress: OnProgress) -> RunResult[BenchReport]:
            return score(
                experiment,
                bank=bank,
                out=out,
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

    # A run exists only once generation has ended, so an incomplete run was interrupted during scoring.
    if resume and not dry_run and _is_incomplete_run(resume):
        score_and_exit([], None, out, resume)
    order = generation.Order(
        category=category,
        models=models,
        base_url=base_url,
        tasks=tasks,
        edition=edition,
        runs=runs,
        parameters=generate.build_parameters(temperature=temperature, max_tokens=max_tokens, seed=seed),
        max_cost=max_cost,
        mock=mock,
        bank=bank,
        catalogue=catalogue,
        resume=resume,
    )
    plan = generation.prepare(order)
    # Validate the scoring options before any paid request is made.
    load_rules(metrics)
    for name in (engine, fallback_engine):
        open_engine(name)
    if out and out.suffix == ".json":
        raise InputError("--out must be a directory, not a file", out)
    if out and (out / MANIFEST_FILE).exists() and not _is_resumed_from(plan, out):
        raise InputError("the directory already contains a run, which is never overwritten", out)
    if dry_run:
        generate.print_plan(plan, as_json)
        return
    if (
        not out
        and resume
        and _is_resumed_from(plan, resume)
        and resume.resolve() != RESULTS_DIRECTORY.resolve()
    ):
        out = resume
    generated = generate.generate_with_progress(plan, None if resume else out, concurrency, retries, timeout)
    generate.print_finish_reasons(generated)
    generate.print_failures(generated, "run")
    # After --resume, the earlier run is kept and the new scores get a new directory.
    run_directory = None if out and (out / MANIFEST_FILE).exists() else out
    score_and_exit([generated.path], plan.setup.bank, run_directory)


def _is_incomplete_run(path: Path) -> bool:
    return (path / MANIFEST_FILE).is_file() and not Run.open(path).manifest.complete


def _is_resumed_from(plan: generation.Plan, out: Path) -> bool:
    return plan.resumed is not None and plan.resumed[0].resolve().parent == out.resolve()
