"""Sends a task's project to the workers that lack it. A job names its project only by content hash."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache

from assay.bench.engines.jobs import Job, execute_job, make_aborted_result
from assay.bench.engines.protocol import Curve, Trial, make_environment_gap
from assay.bench.tasks.project import attach_archive, install_project
from assay.workers.pool import Executor, WorkerFailure


def execute_jobs(
    executor: Executor, jobs: Sequence[Job]
) -> Generator[tuple[int, Trial | Curve | WorkerFailure]]:
    """Yield each job's index and result as it ends. A job is resent with its project if needed."""
    missing_indexes = []
    with closing(executor.map(_execute_if_installed, jobs)) as outcomes:
        for index, outcome in outcomes:
            if outcome is None:
                missing_indexes.append(index)
            else:
                yield index, outcome
    if not missing_indexes:
        return
    missing_indexes.sort()
    get_archived = cache(attach_archive)
    retried_jobs = [
        replace(job, task=replace(job.task, project=job.task.project and get_archived(job.task.project)))
        for job in map(jobs.__getitem__, missing_indexes)
    ]
    with closing(executor.map(_execute_if_installed, retried_jobs)) as outcomes:
        for index, outcome in outcomes:
            if outcome is None:
                gap = make_environment_gap("the project that a worker received does not match its hash")
                outcome = make_aborted_result(retried_jobs[index].stage, gap)
            yield missing_indexes[index], outcome


def _execute_if_installed(job: Job) -> Trial | Curve | None:
    """Execute `job`, or return None if this machine cannot get its project."""
    try:
        if job.task.project and install_project(job.task.project) is None:
            return None
    except OSError as error:
        gap = make_environment_gap(f"a worker cannot store the project: {error}")
        return make_aborted_result(job.stage, gap)
    return execute_job(job)
