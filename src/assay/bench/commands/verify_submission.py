"""`assay bench submit --verify` and `--apply`: executing a submission's answers, and merging them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from assay.bench.analysis.sources.schema import as_score_report
from assay.bench.commands.score import score
from assay.bench.engines.protocol import Engine
from assay.bench.scoring.evidence import METRICS_DIRECTORY, TASKS_DIRECTORY
from assay.bench.scoring.experiment import Experiment, write_experiment
from assay.bench.scoring.report_schema import BenchReport
from assay.bench.scoring.rules import load_rules
from assay.bench.submissions.compatibility import hash_components
from assay.bench.submissions.merging import cache_measurements, merge_experiments, require_same_benchmark
from assay.bench.submissions.packaging import open_verified_run, read_submission
from assay.bench.submissions.verification import Verification, find_compat_problem, verify_claims
from assay.bench.tasks.bank import index_bank, load_task
from assay.core.errors import InputError
from assay.core.paths import StrPath, to_optional_path
from assay.report.terminal import OnProgress
from assay.runs.lifecycle import RunResult
from assay.workers.cache import Cache


def verify_submission(
    file: StrPath,
    *,
    apply: bool = False,
    into: StrPath | None = None,
    out: StrPath | None = None,
    bank: StrPath | None = None,
    metrics: StrPath | None = None,
    jobs: int | None = None,
    engine: Engine | str | None = None,
    fallback_engine: Engine | str | None = None,
    sandbox: str | None = None,
    on_progress: OnProgress | None = None,
) -> Verification:
    """Check the submission's hash against the local tasks and rules, then execute every answer again.

    With `apply`, a submission without problems becomes a new run in `out`, together with the answers of the
    run `into`. That run also supplies the defaults for `engine`, `metrics` and `bank`.
    """
    path = Path(file)
    submission = read_submission(path)
    task_ids = submission.list_task_ids()
    base_run = open_verified_run(into) if into else None
    if base_run:
        settings = base_run.manifest.settings
        if engine is None:
            engine, fallback_engine = settings["engine"], fallback_engine or settings["fallback_engine"]
        metrics = metrics or base_run.inputs_directory / METRICS_DIRECTORY
        if not bank and set(task_ids) <= set(settings["tasks"]):
            bank = base_run.inputs_directory / TASKS_DIRECTORY
        task_ids = list(dict.fromkeys([*task_ids, *settings["tasks"]]))

    bank_index, rules = index_bank(to_optional_path(bank)), load_rules(to_optional_path(metrics))
    tasks = {task_id: load_task(bank_index[task_id]) for task_id in task_ids if task_id in bank_index}
    if not tasks and bank is None:
        raise InputError("the bundled bank has none of its tasks; name its bank with --bank DIR", path)
    if base_run:
        require_same_benchmark(base_run, hash_components(rules, tasks.values()))
    if problem := find_compat_problem(submission, rules, tasks):
        return Verification(submission.compat_hash, len(submission.scores), [problem])
    # Merge before executing anything, so that a conflict is reported immediately.
    merged = merge_experiments(base_run, submission, path) if apply and base_run else submission.experiments

    with TemporaryDirectory() as directory:
        # The cache starts empty, so every submitted answer is executed.
        cache_directory = Path(directory, "cache")

        def score_experiments(
            experiments: Sequence[Experiment], run_directory: StrPath | None
        ) -> RunResult[BenchReport]:
            paths = [Path(directory, f"{index}.json") for index in range(len(experiments))]
            for experiment_path, experiment in zip(paths, experiments, strict=True):
                write_experiment(experiment_path, experiment)
            try:
                return score(
                    paths,
                    bank=bank,
                    metrics=metrics,
                    out=run_directory,
                    jobs=jobs,
                    cache=cache_directory,
                    engine=engine,
                    fallback_engine=fallback_engine,
                    sandbox=sandbox,
                    on_progress=on_progress,
                )
            except InputError as error:
                # Name the submission, not the temporary copy of its experiment.
                raise (InputError(error.cause, path) if error.file in paths else error) from None

        report = score_experiments(submission.experiments, Path(directory, "run")).report
        verification = verify_claims(submission, as_score_report(report), len(bank_index))
        if not apply or verification.problems:
            return verification
        if base_run:
            cache_measurements(base_run, Cache(cache_directory))
        return replace(verification, merged=score_experiments(merged, out).path)
