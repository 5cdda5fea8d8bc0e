"""The submission file format, and its creation from a run."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import Field

from assay import __version__
from assay.bench.analysis.sources.json_validation import parse_versioned_document, read_json_bytes
from assay.bench.analysis.sources.loading import load_scores, require_complete_run
from assay.bench.analysis.sources.schema import ScoreReport, iter_records
from assay.bench.scoring.evidence import (
    SUITE_NAME,
    list_stored_experiments,
)
from assay.bench.scoring.experiment import Answer, Experiment, TaskResult, read_experiment
from assay.bench.scoring.report_schema import RecordKey
from assay.bench.submissions import compatibility
from assay.bench.suite import BenchSuite
from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.files import sanitize_file_name, write_new_file
from assay.core.loading import StrictModel
from assay.core.paths import StrPath
from assay.runs.store import RESULTS_DIRECTORY, Run
from assay.runs.verification import verify_run

FORMAT_VERSION = 1


class Claim(StrictModel):
    """The submitter's claimed result for one answer."""

    task_id: str
    model_name: str
    run_index: int
    response_hash: str
    compiles: bool | None
    outcome: str
    scores: dict[str, float | None]

    @property
    def key(self) -> RecordKey:
        return self.task_id, self.model_name, self.run_index


class Submission(StrictModel):
    assay_submission: int
    name: str
    created: str
    assay_version: str
    compat_hash: str
    # The component hashes of `compat_hash`, used to report which component differs.
    compat: dict[str, str]
    engine: str
    engine_versions: dict[str, str]
    scores: list[Claim]
    experiments: list[Experiment] = Field(min_length=1)

    def list_task_ids(self) -> list[str]:
        results = (result for experiment in self.experiments for result in experiment.task_results)
        return list(dict.fromkeys(result.task_id for result in results))


@dataclass(frozen=True, slots=True)
class SubmitResult:
    path: Path
    compat_hash: str
    records: int


def iter_claims(report: ScoreReport) -> Iterator[Claim]:
    for (task, model, index), record in iter_records(report):
        scores: Any = record["scores"]
        yield Claim(
            task_id=task,
            model_name=model,
            run_index=index,
            response_hash=record["response_hash"],
            compiles=record["compiles"],
            outcome=record["outcome"]["code"],
            scores=scores,
        )


def read_scored_experiments(run: Run) -> list[Experiment]:
    """Return the run's experiments with only the scored answers, and only the fields that scoring reads."""
    settings, experiments = run.manifest.settings, []
    models, tasks = set(settings["models"]), set(settings["tasks"])
    for path in list_stored_experiments(run):
        experiment = read_experiment(path)
        results = [
            TaskResult(
                task_id=result.task_id,
                model_name=result.model_name,
                model_id=result.model_id,
                runs=list(map(_strip_extra_fields, result.runs)),
            )
            for result in experiment.task_results
            if result.model_name in models and result.task_id in tasks
        ]
        if results:
            name, edition = experiment.experiment_name, experiment.edition
            experiments.append(
                Experiment(experiment_name=name, edition=edition, axes=experiment.axes, task_results=results)
            )
    return experiments


def _strip_extra_fields(answer: Answer) -> Answer:
    return Answer(**answer.model_dump(include=set(Answer.model_fields), exclude_unset=True))


def open_verified_run(path: StrPath) -> Run:
    run = Run.open(Path(path), SUITE_NAME)
    require_complete_run(run)
    if problems := verify_run(run, BenchSuite()):
        raise InputError(f"the run does not pass `assay verify`: {problems[0]}", run.path)
    return run


def submit(run: StrPath, out: StrPath | None = None) -> SubmitResult:
    """Write the answers and scores of `run` to a new submission file, without the hidden tests."""
    verified_run = open_verified_run(run)
    report = load_scores(verified_run.path).report
    component_hashes = compatibility.hash_run_components(verified_run)
    submission = Submission(
        assay_submission=FORMAT_VERSION,
        name=verified_run.manifest.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        assay_version=__version__,
        compat_hash=compatibility.compute_compat_hash(component_hashes),
        compat=component_hashes,
        engine=report["engine"],
        engine_versions=report["engine_versions"],
        scores=list(iter_claims(report)),
        experiments=read_scored_experiments(verified_run),
    )
    name = f"{sanitize_file_name(submission.name)}_{datetime.now():%Y%m%d_%H%M%S}.json"
    path = Path(out) if out else RESULTS_DIRECTORY / "submissions" / name
    text = exact_json.dumps(submission.model_dump(exclude_unset=True), indent=1) + "\n"
    write_new_file(path, exact_json.encode_text(text))
    return SubmitResult(path, submission.compat_hash, len(submission.scores))


def read_submission(path: Path) -> Submission:
    document = parse_versioned_document(
        read_json_bytes(path), path, "assay_submission", FORMAT_VERSION, "a submission"
    )
    return document.validate_as(Submission)
