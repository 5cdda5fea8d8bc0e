"""Inter-rater agreement per axis, between the machine and each expert and between each pair of experts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TypedDict

from assay.bench.analysis.sources.loading import load_scores
from assay.bench.expert_review.api import REVIEWS_DIRECTORY, is_same_name, list_review_files
from assay.bench.expert_review.kappa import Estimate, estimate_kappas
from assay.bench.expert_review.protocol import Scale
from assay.bench.expert_review.review_file import Review, read_review
from assay.bench.expert_review.sampling import ReviewCandidate, collect_candidates
from assay.bench.scoring.report_schema import format_record_name
from assay.bench.scoring.rules import AXES, Axis
from assay.core.errors import InputError
from assay.core.paths import StrPath
from assay.runs.store import MANIFEST_FILE, is_run_path

MACHINE_RATER = "machine (L1)"

_MAX_DISAGREEMENTS = 5


class Disagreement(TypedDict):
    item: str
    # The record's name if a run was given, otherwise the task id.
    record: str
    first: int
    second: int
    comments: list[str]


class Agreement(TypedDict):
    first: str
    second: str
    axis: str
    # `n` counts the items that both raters scored, and `one_sided` those that only one could score.
    n: int
    one_sided: int
    # The fraction of items with equal scores.
    exact: float | None
    kappa: dict[str, Estimate]
    # The reason why kappa is undefined, or None.
    undefined: str | None
    # matrix[i][j] counts the items to which the first gave scale[i] and the second scale[j].
    scale: list[int]
    matrix: list[list[int]]
    disagreements: list[Disagreement]


@dataclass(frozen=True, slots=True)
class _Rater:
    name: str
    # By item id and axis. None means that the rater could not score the item on that axis.
    scores: dict[tuple[str, Axis], int | None]
    comments: dict[str, str]


def agreement(*paths: StrPath) -> list[Agreement]:
    """Compute the agreement of each pair of raters on each axis.

    `paths` may contain, in any order, one run (whose `reviews` directory is read), review files, and
    directories of review files.
    """
    run, review_paths = _partition_paths([Path(path) for path in paths])
    reviews = {path: read_review(path) for path in review_paths}
    scales = _get_common_scales(reviews)
    labels = {item.id: item.task_id for review in reviews.values() for item in review.items}
    raters = _build_expert_raters(reviews)
    if run:
        candidates = _load_reviewed_candidates(run, reviews)
        labels = {
            item_id: format_record_name(
                candidate.task_id, candidate.model_name, candidate.record["run_index"]
            )
            for item_id, candidate in candidates.items()
        }
        raters.insert(0, _build_machine_rater(candidates))
    if len(raters) < 2:
        raise InputError("agreement needs two raters: add the run, or another expert's review")
    used_axes = {axis for review in reviews.values() for task in review.tasks.values() for axis in task.axes}
    return [
        _compute_agreement(first, second, axis, list(scales[axis].steps), labels)
        for first, second in combinations(raters, 2)
        for axis in AXES
        if axis in used_axes
    ]


def _get_common_scales(reviews: dict[Path, Review]) -> dict[Axis, Scale]:
    if not reviews:
        raise InputError("no review was found; create one with `assay bench review`")
    first_path, first_review = next(iter(reviews.items()))
    for path, review in reviews.items():
        if review.protocol.axes != first_review.protocol.axes:
            raise InputError(f"this review and {first_path} follow different protocols", path)
    return first_review.protocol.axes


def _load_reviewed_candidates(run: Path, reviews: dict[Path, Review]) -> dict[str, ReviewCandidate]:
    """Return the answer in `run` for each item of `reviews`, by item id."""
    population = collect_candidates([load_scores(run).report])
    for path, review in reviews.items():
        if missing_count := sum(item.id not in population for item in review.items):
            raise InputError(f"{missing_count} of its {len(review.items)} answers are not in {run}", path)
    return {item.id: population[item.id] for review in reviews.values() for item in review.items}


def _partition_paths(paths: Sequence[Path]) -> tuple[Path | None, list[Path]]:
    """Return the run among `paths`, if any, and the distinct review files."""
    runs, files = [], []
    for path in paths:
        if not is_run_path(path):
            files.append(path)
        elif path.is_dir() and not (path / MANIFEST_FILE).is_file():
            files += list_review_files(path)
        else:
            runs.append(path.parent if path.is_file() else path)
            files += list_review_files(runs[-1] / REVIEWS_DIRECTORY)
    if len(runs) > 1:
        raise InputError(f"only one run is allowed, but the paths also include {runs[0]}", runs[1])
    if runs and not runs[0].exists():
        raise InputError("no such run directory or file", runs[0])
    return runs[0] if runs else None, list({path.resolve(): path for path in files}.values())


def _build_expert_raters(reviews: dict[Path, Review]) -> list[_Rater]:
    """Merge the reviews of each expert. Raise InputError if they give one item different scores."""
    raters: list[_Rater] = []
    for path, review in reviews.items():
        rater = next((existing for existing in raters if is_same_name(existing.name, review.expert)), None)
        if rater is None:
            raters.append(rater := _Rater(review.expert, {}, {}))
        for item, mark in review.marks.items():
            rater.comments[item] = mark.comment or rater.comments.get(item, "")
            for axis, value in mark.scores.items():
                score = value if isinstance(value, int) else None
                if rater.scores.setdefault((item, axis), score) != score:
                    cause = f"another file of {rater.name!r} gives {item} a different {axis}; keep only one"
                    raise InputError(cause, path)
    return raters


def _build_machine_rater(candidates: dict[str, ReviewCandidate]) -> _Rater:
    """Return the machine's scores, with the continuous M and P mapped to the experts' discrete scale."""
    scores: dict[tuple[str, Axis], int | None] = {}
    for item_id, candidate in candidates.items():
        for axis in AXES:
            score = candidate.record["bands"].get(axis, candidate.record["scores"][axis])
            scores[item_id, axis] = None if score is None else round(score)
    return _Rater(MACHINE_RATER, scores, {})


def _compute_agreement(
    first: _Rater, second: _Rater, axis: Axis, steps: list[int], labels: dict[str, str]
) -> Agreement:
    ratings = {
        item: (first.scores[item, axis], second.scores[item, axis])
        for item in labels
        if (item, axis) in first.scores and (item, axis) in second.scores
    }
    scored_ratings = {item: (a, b) for item, (a, b) in ratings.items() if a is not None and b is not None}
    table = Counter(scored_ratings.values())
    scale = sorted({*steps, *(score for rating in table for score in rating)})
    kappas, undefined = estimate_kappas(list(scored_ratings.values())), None
    if kappas["plain"]["value"] is None:
        undefined = (
            "both gave every item the same score" if scored_ratings else "no item has a score from both"
        )
    disagreements = sorted((-abs(a - b), item) for item, (a, b) in scored_ratings.items() if a != b)
    return Agreement(
        first=first.name,
        second=second.name,
        axis=axis,
        n=len(scored_ratings),
        one_sided=sum(rating.count(None) == 1 for rating in ratings.values()),
        exact=round(1 - len(disagreements) / len(scored_ratings), 6) if scored_ratings else None,
        kappa=kappas,
        undefined=undefined,
        scale=scale,
        matrix=[[table[a, b] for b in scale] for a in scale],
        disagreements=[
            Disagreement(
                item=item,
                record=labels[item],
                first=scored_ratings[item][0],
                second=scored_ratings[item][1],
                comments=[
                    f"{rater.name}: {rater.comments[item]}"
                    for rater in (first, second)
                    if rater.comments.get(item)
                ],
            )
            for _, item in disagreements[:_MAX_DISAGREEMENTS]
        ],
    )
