"""`assay bench score`: scoring the answers in experiment files as a run."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from assay.bench.engines.protocol import Engine
from assay.bench.scoring.measurement import CACHE_DIRECTORY
from assay.bench.scoring.planning import ScoreOptions
from assay.bench.scoring.report_schema import BenchReport
from assay.bench.suite import BenchSuite
from assay.core.paths import StrPath, to_optional_path
from assay.report.terminal import OnProgress
from assay.runs.lifecycle import RunResult, execute_run
from assay.workers.pool import Executor


def score(
    experiment: StrPath | Sequence[StrPath] = (),
    *,
    bank: StrPath | None = None,
    out: StrPath | None = None,
    models: Sequence[str] | None = None,
    tasks: Sequence[str] | None = None,
    jobs: int | None = None,
    metrics: StrPath | None = None,
    cache: bool | StrPath = True,
    resume: StrPath | None = None,
    engine: Engine | str | None = None,
    fallback_engine: Engine | str | None = None,
    sandbox: str | None = None,
    cluster: str | None = None,
    executor: Executor | None = None,
    on_progress: OnProgress | None = None,
) -> RunResult[BenchReport]:
    """Score the answers in one or more experiment files.

    `cache` is a directory, True for the default directory, or False. With `resume`, each omitted input and
    setting is taken from the resumed run.
    """
    paths = [experiment] if isinstance(experiment, str | PathLike) else experiment
    options = ScoreOptions(
        experiments=[Path(path) for path in paths],
        bank=to_optional_path(bank),
        metrics=to_optional_path(metrics),
        models=models,
        tasks=tasks,
        engine=engine,
        fallback_engine=fallback_engine,
        sandbox=sandbox,
        cache_directory=_resolve_cache_directory(cache),
        jobs=jobs,
        cluster=cluster,
        executor=executor,
    )
    return execute_run(BenchSuite(), options, out=out, resume=resume, on_progress=on_progress)


def _resolve_cache_directory(cache: bool | StrPath) -> Path | None:
    if isinstance(cache, bool):
        return CACHE_DIRECTORY if cache else None
    return Path(cache)
