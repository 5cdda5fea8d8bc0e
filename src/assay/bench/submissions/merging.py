"""Merging a submission's answers with those of an existing run."""

from collections.abc import Mapping
from pathlib import Path

from assay.bench.scoring.evidence import partition_samples
from assay.bench.scoring.experiment import Experiment
from assay.bench.scoring.measurement import format_cache_key, select_reusable_results
from assay.bench.scoring.report_schema import format_record_name
from assay.bench.scoring.rules import AXES
from assay.bench.submissions.compatibility import describe_differences, hash_run_components
from assay.bench.submissions.packaging import Submission, read_scored_experiments
from assay.core.errors import InputError
from assay.runs.store import Run
from assay.workers.cache import Cache


def require_same_benchmark(run: Run, local_hashes: Mapping[str, str]) -> None:
    """Raise InputError unless the rules and tasks of `run` have the component hashes `local_hashes`."""
    if causes := "; ".join(describe_differences(hash_run_components(run), local_hashes)):
        raise InputError(f"this run was not scored on the tasks and rules given here: {causes}", run.path)


def merge_experiments(run: Run, submission: Submission, submission_path: Path) -> list[Experiment]:
    """Return the experiments of `run`, followed by those of `submission` without duplicate answers.

    Raise InputError if the editions differ, or if the two have different answers under the same key.
    """
    merged = read_scored_experiments(run)
    editions = {
        (experiment.edition, frozenset(experiment.axes or AXES))
        for experiment in (*merged, *submission.experiments)
    }
    if len(editions) > 1:
        cause = f"its edition, or the axes that it scores, are not those of {run.path}"
        raise InputError(cause, submission_path)
    existing_responses = {
        (result.task_id, result.model_name, answer.run_index): answer.response
        for experiment in merged
        for result, answer in experiment.iter_answers()
    }
    for experiment in submission.experiments:
        new_results = []
        for result in experiment.task_results:
            new_answers = []
            for answer in result.runs:
                key = result.task_id, result.model_name, answer.run_index
                if key not in existing_responses:
                    new_answers.append(answer)
                elif existing_responses[key] != answer.response:
                    cause = f"{run.path} has a different answer for {format_record_name(*key)}"
                    raise InputError(cause, submission_path)
            if new_answers:
                new_results.append(result.model_copy(update={"runs": new_answers}))
        if new_results:
            merged.append(experiment.model_copy(update={"task_results": new_results}))
    return merged


def cache_measurements(run: Run, cache: Cache) -> None:
    """Copy the measurements of `run` to `cache`, so that merging does not execute its answers again."""
    _, measurements = partition_samples(run.iter_samples())
    for (stage, key), result in select_reusable_results(measurements).items():
        cache.put(format_cache_key(stage, key), result)
