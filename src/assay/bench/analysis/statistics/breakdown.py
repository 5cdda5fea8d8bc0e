"""Breakdowns of a board: the failure funnel, and slices by tag and by difficulty."""

from collections import Counter, defaultdict
from enum import StrEnum
from typing import TypedDict

from assay.bench.analysis.statistics.boards import Board, flatten_records, get_tags
from assay.bench.scoring.verdict import FunnelStage

_STAGE_ORDER = frozendict({stage.value: index for index, stage in enumerate(FunnelStage)})
_DIFFICULTY_ORDER = frozendict(easy=0, medium=1, hard=2)


class Facet(StrEnum):
    TAG = "tag"
    DIFFICULTY = "difficulty"


class FunnelRow(TypedDict):
    category: str
    edition: str
    stage: str
    code: str
    blame: str | None
    records: int
    share: float
    by_model: dict[str, int]


def compute_funnel(board: Board) -> list[FunnelRow]:
    """Return rows ordered from the earliest failure to success. Each record is in exactly one row."""
    counts: dict[tuple[str, str, str | None], Counter[str]] = defaultdict(Counter)
    for model in sorted(board.models):
        for record in flatten_records(board.models[model]):
            outcome = record["outcome"]
            key = outcome["stage"], outcome["code"], outcome["blame"]
            counts[key][model] += 1
    record_count = sum(model_counts.total() for model_counts in counts.values())
    rows = [
        FunnelRow(
            category=board.category,
            edition=board.edition,
            stage=stage,
            code=code,
            blame=blame,
            records=model_counts.total(),
            share=round(model_counts.total() / record_count, 6),
            by_model=dict(model_counts),
        )
        for (stage, code, blame), model_counts in counts.items()
    ]
    return sorted(rows, key=lambda row: (_STAGE_ORDER.get(row["stage"], 0), -row["records"], row["code"]))


def slice_board(board: Board, facet: Facet) -> dict[str, Board]:
    """Return one board per value of `facet`. A task can have several tags, so tag slices overlap."""
    task_ids_by_label: dict[str, list[str]] = {}
    for task_id, task in board.tasks.items():
        for label in get_tags(task) if facet is Facet.TAG else filter(None, [task["difficulty"]]):
            task_ids_by_label.setdefault(label, []).append(task_id)
    labels = sorted(
        task_ids_by_label,
        key=lambda label: (
            _DIFFICULTY_ORDER.get(label, len(_DIFFICULTY_ORDER)),
            -len(task_ids_by_label[label]),
            label,
        ),
    )
    return {label: board.filter_tasks(task_ids_by_label[label]) for label in labels}
