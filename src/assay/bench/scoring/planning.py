"""The load stage: validating the options and inputs of a run, and selecting the answers to score."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from assay.bench.engines.protocol import Engine
from assay.bench.engines.registry import open_engine
from assay.bench.scoring.evidence import (
    EXPERIMENTS_DIRECTORY,
    METRICS_DIRECTORY,
    TASKS_DIRECTORY,
    list_stored_experiments,
)
from assay.bench.scoring.experiment import Experiment, TaskResult, parse_experiment, redact_experiment
from assay.bench.scoring.measurement import Measurer, open_executor
from assay.bench.scoring.report_schema import RecordKey
from assay.bench.scoring.rules import AXES, Rules, load_rules
from assay.bench.tasks.bank import index_bank, load_task, natural_sort_key
from assay.bench.tasks.task import Category, Task
from assay.core import limits
from assay.core.errors import InputError, describe_unknown, select_names
from assay.core.files import read_text
from assay.runs.store import Run, RunSpec
from assay.runs.suite import LoadContext
from assay.workers.cache import Cache
from assay.workers.pool import Executor

_MAX_RUN_NAME_LENGTH = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class ScoreOptions:
    experiments: Sequence[Path]
    bank: Path | None
    metrics: Path | None
    models: Sequence[str] | None
    tasks: Sequence[str] | None
    engine: Engine | str | None
    fallback_engine: Engine | str | None
    sandbox: str | None
    # None disables the cache.
    cache_directory: Path | None
    # If `executor` is given, it is used in place of `jobs` local workers or the `cluster`.
    jobs: int | None
    cluster: str | None
    executor: Executor | None


@dataclass(frozen=True, slots=True)
class ExperimentFile:
    path: Path
    text: str
    experiment: Experiment


@dataclass(frozen=True, slots=True)
class ScorePlan:
    results: list[tuple[ExperimentFile, TaskResult]]
    tasks: dict[str, Task]
    measurer: Measurer
    # Measures the answers that need a feature which the primary engine lacks.
    fallback_measurer: Measurer | None


def plan_run(options: ScoreOptions, context: LoadContext) -> tuple[RunSpec, ScorePlan]:
    if context.resumed_run is not None:
        options = _apply_stored_defaults(options, context.resumed_run)
    files = _read_experiments(options.experiments)
    results = _select_results(files, options.models, options.tasks)
    rules = load_rules(options.metrics)
    tasks = _load_tasks(results, options.bank)
    measurer, fallback_measurer = _create_measurers(options, rules, context)
    categories = sorted({task.category for task in tasks.values()})
    settings = _build_engine_settings(measurer, fallback_measurer, categories) | {
        "edition": files[0].experiment.edition,
        "models": sorted({result.model_name for _, result in results}),
        "tasks": sorted(tasks, key=natural_sort_key),
    }
    name = "+".join(dict.fromkeys(file.experiment.experiment_name for file in files))
    spec = RunSpec(name[:_MAX_RUN_NAME_LENGTH], _build_inputs(files, rules, tasks.values()), settings)
    return spec, ScorePlan(results, tasks, measurer, fallback_measurer)


def _apply_stored_defaults(options: ScoreOptions, run: Run) -> ScoreOptions:
    """Return `options` with each omitted input and setting taken from the resumed `run`."""
    settings = run.manifest.settings
    return replace(
        options,
        experiments=options.experiments or list_stored_experiments(run),
        bank=options.bank or run.inputs_directory / TASKS_DIRECTORY,
        metrics=options.metrics or run.inputs_directory / METRICS_DIRECTORY,
        models=options.models or settings["models"],
        tasks=options.tasks or settings["tasks"],
        engine=options.engine or settings["engine"],
        fallback_engine=options.fallback_engine or settings["fallback_engine"],
        sandbox=options.sandbox or settings["sandbox"],
    )


def _read_experiments(paths: Sequence[Path]) -> list[ExperimentFile]:
    if not paths:
        raise InputError("specify the answers to score with --experiment FILE")
    files: list[ExperimentFile] = []
    path_by_key: dict[RecordKey, Path] = {}
    for path in paths:
        text = read_text(path, limits.JSON_FILE_BYTES)
        experiment = parse_experiment(text, path)
        if files and experiment.edition != (edition := files[0].experiment.edition):
            raise InputError(f"the edition {experiment.edition!r} cannot be mixed with {edition!r}", path)
        if experiment.axes is not None:
            select_names("axis", experiment.axes, AXES, path)
        for result, answer in experiment.iter_answers():
            key = result.task_id, result.model_name, answer.run_index
            if key in path_by_key:
                answer_name = f"run {answer.run_index} of {result.model_name!r} on {result.task_id}"
                raise InputError(f"{answer_name} is also in {path_by_key[key]}", path)
            path_by_key[key] = path
        files.append(ExperimentFile(path, text, experiment))
    return files


def _select_results(
    files: Sequence[ExperimentFile], models: Sequence[str] | None, tasks: Sequence[str] | None
) -> list[tuple[ExperimentFile, TaskResult]]:
    """Filter the results of `files`. An item of `models` is a model's name or any of its ids."""
    results = [(file, result) for file in files for result in file.experiment.task_results]
    error_path = files[0].path if len(files) == 1 else None
    name_by_alias = {result.model_id: result.model_name for _, result in results if result.model_id}
    name_by_alias |= {result.model_name: result.model_name for _, result in results}
    model_names = {name_by_alias[alias] for alias in select_names("model", models, name_by_alias, error_path)}
    task_ids = set(select_names("task", tasks, (result.task_id for _, result in results), error_path))
    selected_results = [
        (file, result)
        for file, result in results
        if result.model_name in model_names and result.task_id in task_ids
    ]
    if not selected_results:
        raise InputError("none of the selected models answered any of the selected tasks", error_path)
    return selected_results


def _load_tasks(results: Sequence[tuple[ExperimentFile, TaskResult]], bank: Path | None) -> dict[str, Task]:
    task_directories = index_bank(bank)
    for file, result in results:
        if result.task_id not in task_directories:
            if bank is None:
                cause = f"the bundled bank has no task {result.task_id!r}; name its bank with --bank DIR"
            else:
                cause = f"{describe_unknown('task', result.task_id, task_directories)} (the bank is {bank})"
            raise InputError(cause, file.path)
    task_ids = dict.fromkeys(result.task_id for _, result in results)
    return {task_id: load_task(task_directories[task_id]) for task_id in task_ids}


def _create_measurers(
    options: ScoreOptions, rules: Rules, context: LoadContext
) -> tuple[Measurer, Measurer | None]:
    """Return the measurers of the primary engine and of the fallback engine, if there is one."""
    engine = open_engine(options.engine, options.sandbox)
    fallback = open_engine(options.fallback_engine, options.sandbox) if options.fallback_engine else None
    if fallback and (engine.is_real or not fallback.is_real):
        raise InputError("--fallback-engine must be a real engine, and --engine must be the embedded one")
    executor = options.executor or context.resources.enter_context(
        open_executor(rules, options.jobs, options.cluster)
    )
    cache = Cache(options.cache_directory)
    measurer = Measurer(rules, executor, engine, cache)
    return measurer, Measurer(rules, executor, fallback, cache) if fallback else None


def _build_engine_settings(
    measurer: Measurer, fallback: Measurer | None, categories: Sequence[Category]
) -> dict[str, object]:
    settings: dict[str, object] = {
        "engine": measurer.engine.name,
        "engine_versions": _get_engine_versions(measurer, categories),
    }
    if fallback is None:
        return settings | {"sandbox": measurer.get_setup(categories[0]).sandbox, "fallback_engine": None}
    # A fallback engine need not support every category. If it supports none, `get_setup` raises InputError.
    supported = [category for category in categories if category in fallback.engine.categories] or categories
    return settings | {
        "sandbox": fallback.get_setup(supported[0]).sandbox,
        "fallback_engine": fallback.engine.name,
        "fallback_versions": _get_engine_versions(fallback, supported),
    }


def _get_engine_versions(measurer: Measurer, categories: Sequence[Category]) -> dict[Category, str]:
    return {category: measurer.get_setup(category).version for category in categories}


def _build_inputs(files: Sequence[ExperimentFile], rules: Rules, tasks: Iterable[Task]) -> Mapping[str, str]:
    """Return the content of the run's `inputs/` directory, by relative path."""
    inputs = {
        f"{EXPERIMENTS_DIRECTORY}/{number}.json": redact_experiment(file.text)
        for number, file in enumerate(files, 1)
    }
    inputs |= {f"{METRICS_DIRECTORY}/{name}": text for name, text in rules.files.items()}
    for task in tasks:
        task_directory = f"{TASKS_DIRECTORY}/category_{task.category.lower()}/{task.id}"
        inputs |= {f"{task_directory}/{name}": text for name, text in task.files.items()}
    return inputs
