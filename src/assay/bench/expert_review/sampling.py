"""Blind, stratified sampling of answers for review. An item reveals neither its model nor its score."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assay.bench.analysis.sources.schema import ScoreRecord, ScoreReport
from assay.bench.expert_review.protocol import ExpertProtocol
from assay.bench.expert_review.review_file import Item, TaskStatement
from assay.bench.scoring.evidence import Evidence
from assay.bench.scoring.extraction import declares_method
from assay.bench.tasks.task import CONFIG_FILE
from assay.core.hashing import compute_fingerprint

_NAME_PLACEHOLDER = "[model]"
_COMMENT = re.compile("//.*")
_MODEL_FAMILY = re.compile(r"[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class ReviewCandidate:
    """One distinct piece of code for one task, regardless of how many models wrote it."""

    task_id: str
    # The first record with this code, and its model.
    model_name: str
    record: ScoreRecord
    author_names: set[str]


def compute_item_id(task_id: str, code_hash: str) -> str:
    """Return an id that is stable across runs. The prefix stops spreadsheets parsing it as a number."""
    return f"k{compute_fingerprint(task_id, code_hash)[:10]}"


def collect_candidates(reports: Iterable[ScoreReport]) -> dict[str, ReviewCandidate]:
    candidates: dict[str, ReviewCandidate] = {}
    for group in (group for report in reports for group in report["tasks"]):
        task_id, model = group["task_id"], group["model_name"]
        for record in group["runs"]:
            if record["code_hash"] is not None:
                candidate = candidates.setdefault(
                    compute_item_id(task_id, record["code_hash"]),
                    ReviewCandidate(task_id, model, record, set()),
                )
                candidate.author_names.update((model, group["model_id"]))
    return candidates


def draw_sample(
    report: ScoreReport, population: dict[str, ReviewCandidate], size: int, seed: int
) -> list[str]:
    """Return a systematic sample of `population`, sorted by category, outcome and task.

    Each stratum is represented proportionally to within one item, and every candidate has the same inclusion
    probability, so kappa needs no sampling weights.
    """

    def get_stratum(item_id: str) -> tuple[str, ...]:
        task_id, record = population[item_id].task_id, population[item_id].record
        return (
            report["bank"][task_id]["category"],
            record["outcome"]["stage"],
            task_id,
            compute_fingerprint(seed, item_id),
        )

    sorted_ids, size = sorted(population, key=get_stratum), min(size, len(population))
    start = int(random.Random(seed).random() * len(sorted_ids))
    sampled_ids = [sorted_ids[(start + index * len(sorted_ids)) // size] for index in range(size)]
    # Shuffle, since the sorted order would reveal the outcomes.
    return sorted(sampled_ids, key=lambda item_id: compute_fingerprint(item_id, seed))


def redact_author_names(code: str, names: Iterable[str]) -> str:
    """Replace `names` in comments, or in the whole text if it has no method. Executable code is unchanged."""
    spellings = {name for name in names if len(name) > 2}
    # The first word of a name, or of each part of an id such as vendor/model.
    parts = [part for name in spellings for part in name.split(" ")[0].split("/")]
    families = {match[0] for part in parts if (match := _MODEL_FAMILY.match(part))}
    alternatives = [*map(re.escape, sorted(spellings | families, key=len, reverse=True))]
    if not alternatives:
        return code
    name_pattern = re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?![^\W\d])", re.IGNORECASE)
    if not declares_method(code):
        return name_pattern.sub(_NAME_PLACEHOLDER, code)
    return _COMMENT.sub(lambda comment: name_pattern.sub(_NAME_PLACEHOLDER, comment[0]), code)


def build_items(
    item_ids: Sequence[str],
    population: dict[str, ReviewCandidate],
    evidence: Evidence,
    protocol: ExpertProtocol,
) -> tuple[list[Item], dict[str, TaskStatement]]:
    items, statements = [], {}
    for item_id in item_ids:
        candidate = population[item_id]
        task = evidence.tasks[candidate.task_id]
        code = evidence.answers[task.id, candidate.model_name, candidate.record["run_index"]]["code"]["text"]
        items.append(
            Item(id=item_id, task_id=task.id, code=redact_author_names(code, candidate.author_names))
        )
        statements[task.id] = TaskStatement(
            name=task.name,
            category=task.category,
            axes=[
                axis
                for axis in evidence.rules.constitution.get_applicable_axes(task.category)
                if axis in protocol.axes
            ],
            prompt=task.prompt,
            configuration=task.files.get(CONFIG_FILE),
        )
    return items, statements
