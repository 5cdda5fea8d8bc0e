"""Comparison of a submission's claims with the local tasks, rules and execution results."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from assay.bench.analysis.audit.caveats import find_caveats
from assay.bench.analysis.sources.schema import ScoreRecord, ScoreReport, iter_records
from assay.bench.analysis.statistics.boards import build_boards
from assay.bench.scoring.report_schema import format_record_name, format_scores
from assay.bench.scoring.rules import AXES, Rules
from assay.bench.submissions.compatibility import compute_compat_hash, describe_differences, hash_components
from assay.bench.submissions.packaging import Claim, Submission, iter_claims
from assay.bench.tasks.task import Task
from assay.core.errors import ExitCode
from assay.core.outcome import Blame
from assay.report.text import format_count


@dataclass(frozen=True, slots=True)
class Verification:
    compat_hash: str
    records: int
    # The submission's claims that are false.
    problems: list[str]
    # The records that could not be measured on this machine, and so are neither confirmed nor refuted.
    unchecked: list[str] = field(default_factory=list)
    # Caveats for comparing the submission's scores with others. They do not fail the verification.
    notes: list[str] = field(default_factory=list)
    # The models with too little coverage to be ranked.
    unranked: list[str] = field(default_factory=list)
    # The new run, if the submission was applied.
    merged: Path | None = None

    @property
    def exit_code(self) -> ExitCode:
        if self.problems:
            return ExitCode.FAILED
        return ExitCode.NOT_MEASURED if self.unchecked or self.unranked else ExitCode.PASSED


def find_compat_problem(submission: Submission, rules: Rules, tasks: Mapping[str, Task]) -> str | None:
    """Return why the submission's `compat_hash` does not match `rules` and `tasks`, or None if it does."""
    task_ids = submission.list_task_ids()
    local_hashes = hash_components(rules, (tasks[task_id] for task_id in task_ids if task_id in tasks))
    if compute_compat_hash(local_hashes) == submission.compat_hash and tasks.keys() >= set(task_ids):
        return None
    differences = describe_differences(submission.compat, hash_components(rules, tasks.values()))
    cause = "; ".join(differences) or "the file was edited"
    return f"its compat_hash is not that of these tasks and rules: {cause}"


def verify_claims(submission: Submission, report: ScoreReport, bank_size: int) -> Verification:
    """Compare the claims with `report`, which scores the same answers with a bank of `bank_size` tasks."""
    actual_claims = {claim.key: claim for claim in iter_claims(report)}
    records = dict(iter_records(report))
    claim_counts = Counter(claim.key for claim in submission.scores)
    problems = [
        f"{format_record_name(*key)}: the answer has {format_count(claim_counts[key], 'score')}"
        for key in actual_claims
        if claim_counts[key] != 1
    ]
    unchecked = []
    for claim in submission.scores:
        name, actual = format_record_name(*claim.key), actual_claims.get(claim.key)
        if actual is None:
            problems.append(f"{name}: there is a score, but no answer")
        elif actual.response_hash != claim.response_hash:
            problems.append(f"{name}: the answer is not the one that was scored")
        elif actual != claim:
            message = f"{name}: it claims {_format_claim(claim)}, and execution gives {_format_claim(actual)}"
            if _differs_only_in_gaps(claim, records[claim.key]):
                unchecked.append(message)
            else:
                problems.append(message)
    caveats = find_caveats(build_boards([report]))
    notes = [*_describe_caveats(submission, report, bank_size), *caveats.withheld]
    return Verification(
        submission.compat_hash, len(submission.scores), problems, unchecked, notes, caveats.unranked
    )


def _format_claim(claim: Claim) -> str:
    return f"{format_scores(claim.scores)} ({claim.outcome}{'' if claim.compiles else ', not compiled'})"


def _differs_only_in_gaps(claim: Claim, record: ScoreRecord) -> bool:
    """Return True if the scores differ only in axes that this machine could not measure, and in Q."""
    gaps = record["not_measured"] if record["code_hash"] else {}
    unmeasurable = {axis for axis, gap in gaps.items() if gap["blame"] in (Blame.HARNESS, Blame.ENVIRONMENT)}
    differing = {axis for axis, score in record["scores"].items() if claim.scores.get(axis) != score}
    return bool(unmeasurable & differing) and differing <= {*unmeasurable, "Q"}


def _describe_caveats(submission: Submission, report: ScoreReport, bank_size: int) -> Iterator[str]:
    """Yield the facts that can inflate a model's scores although every claim is true."""
    if (report["engine"], report["engine_versions"]) != (submission.engine, submission.engine_versions):
        yield f"It was scored on another engine, or another version of it ({submission.engine})."
    task_count = len(submission.list_task_ids())
    if task_count < bank_size:
        yield f"It covers {task_count} of the bank's {bank_size} tasks."
    answers = [pair for experiment in submission.experiments for pair in experiment.iter_answers()]
    answered_tasks = dict.fromkeys((result.model_name, result.task_id) for result, _ in answers)
    for model, answered_count in Counter(model for model, _ in answered_tasks).items():
        if answered_count < task_count:
            yield f"{model} answered {answered_count} of its {task_count} tasks."
    if failed_count := sum(not answer.success for _, answer in answers):
        yield f"It reports {format_count(failed_count, 'failed request')}, which no score includes."
    for axes in dict.fromkeys(tuple(experiment.axes or AXES) for experiment in submission.experiments):
        if set(axes) != set(AXES):
            yield f"Its edition scores only these axes: {', '.join(axes)}."
