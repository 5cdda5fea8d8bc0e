"""Creating and resuming an expert's review."""

from pathlib import Path

from assay.bench.analysis.sources.loading import load_scores
from assay.bench.expert_review import sampling
from assay.bench.expert_review.protocol import load_protocol
from assay.bench.expert_review.review_file import FORMAT_VERSION, Review, ReviewEditor, read_review
from assay.bench.scoring.evidence import Evidence
from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import sanitize_file_name
from assay.core.paths import StrPath
from assay.runs.store import is_run_path

REVIEWS_DIRECTORY = "reviews"

_MAX_NAME_LENGTH = 60


def list_review_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.glob("*") if path.suffix.lower() == ".json")


def is_same_name(first: str, second: str) -> bool:
    return first.casefold().split() == second.casefold().split()


def review(
    source: StrPath,
    expert: str,
    *,
    size: int | None = None,
    seed: int | None = None,
    metrics: StrPath | None = None,
    out: StrPath | None = None,
) -> ReviewEditor:
    """Open the review of `expert`, creating it if it does not exist.

    `source` is a run, or another review whose sample is copied without its scores. If a run already has a
    review, its sample is reused unless `size`, `seed` or `metrics` is given.
    """
    path, expert = Path(source), " ".join(expert.split())
    if not 0 < len(expert) <= _MAX_NAME_LENGTH:
        raise InputError(f"the expert's name must have 1 to {_MAX_NAME_LENGTH} characters")
    has_sample_options = (size, seed, metrics) != (None, None, None)
    if is_run_path(path):
        path = path.parent if path.is_file() else path
        # Load the run first, so that an invalid path is rejected before anything is written under it.
        template = _create_review(path, expert, size, seed, metrics)
        directory = path / REVIEWS_DIRECTORY
        existing_reviews = {file: read_review(file) for file in list_review_files(directory)}
    elif has_sample_options:
        raise InputError("a review already has its sample and protocol; give a run to draw another", path)
    else:
        directory, existing_reviews = path.parent, {path: read_review(path)}
    if existing_reviews and not has_sample_options:
        template = next(iter(existing_reviews.values())).model_copy(update={"expert": expert, "marks": {}})
    expert_files = (file for file, other in existing_reviews.items() if is_same_name(other.expert, expert))
    default_file = directory / f"{sanitize_file_name(expert.casefold())}.json"
    target = Path(out) if out else next(expert_files, default_file)
    if target.exists():
        _check_resumable(read_review(target), template, has_sample_options, target)
    return ReviewEditor(target, template)


def _check_resumable(stored: Review, requested: Review, require_same_sample: bool, path: Path) -> None:
    if not is_same_name(stored.expert, requested.expert):
        raise InputError(f"this is the review of {stored.expert!r}; specify another file with --out", path)
    if require_same_sample and (stored.items, stored.protocol) != (requested.items, requested.protocol):
        cause = "this review has another sample or protocol; continue it without those options, or use --out"
        raise InputError(cause, path)


def _create_review(
    run: Path, expert: str, size: int | None, seed: int | None, metrics: StrPath | None
) -> Review:
    source = load_scores(run)
    protocol = load_protocol(Path(metrics) if metrics else None)
    sample = protocol.sample.model_copy(
        update={name: value for name, value in {"size": size, "seed": seed}.items() if value is not None}
    )
    if not 0 < sample.size <= limits.REVIEW_ITEMS:
        raise InputError(f"the sample size must be between 1 and {limits.REVIEW_ITEMS}")
    population = sampling.collect_candidates([source.report])
    if not population or source.run is None:
        raise InputError("the run has no answer to review", run)
    item_ids = sampling.draw_sample(source.report, population, sample.size, sample.seed)
    items, tasks = sampling.build_items(item_ids, population, Evidence.read(source.run), protocol)
    return Review(
        assay_review=FORMAT_VERSION,
        expert=expert,
        marks={},
        protocol=protocol.model_copy(update={"sample": sample}),
        tasks=tasks,
        items=items,
    )
