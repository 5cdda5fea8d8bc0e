"""The review file: the protocol, the sample and one expert's scores. It is usable without the run."""

import threading
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Final, Literal, Self

from pydantic import Field, StrictInt

from assay.bench.analysis.sources.json_validation import parse_versioned_document, read_json_bytes
from assay.bench.expert_review.protocol import ExpertProtocol
from assay.bench.scoring.rules import Axis
from assay.core import exact_json, limits, system
from assay.core.errors import InputError
from assay.core.files import write_atomically
from assay.core.loading import StrictModel

FORMAT_VERSION = 1
# The score for an axis that the expert reviewed and could not assess.
NOT_JUDGED: Final = "n/a"

Score = StrictInt | Literal["n/a"]


class TaskStatement(StrictModel):
    name: str
    category: str
    axes: list[Axis]
    prompt: str
    configuration: str | None


class Item(StrictModel):
    id: str
    task_id: str
    code: str


class Mark(StrictModel):
    scores: dict[Axis, Score] = Field(default_factory=dict)
    comment: str = ""


class Edit(StrictModel):
    """A partial update of one item. Omitted values are unchanged, and a score of None is removed."""

    item: str
    scores: dict[Axis, Score | None] = Field(default_factory=dict)
    comment: str | None = Field(default=None, max_length=limits.REVIEW_COMMENT_CHARACTERS)


class Review(StrictModel):
    assay_review: int
    expert: str = Field(min_length=1)
    # By item id.
    marks: dict[str, Mark]
    protocol: ExpertProtocol
    tasks: dict[str, TaskStatement]
    items: list[Item] = Field(min_length=1)

    def get_axes_by_item(self) -> dict[str, list[Axis]]:
        return {item.id: self.tasks[item.task_id].axes for item in self.items}

    @property
    def completed_count(self) -> int:
        """The number of items that have a score or n/a on every axis."""
        axes = self.get_axes_by_item()
        return sum(len(mark.scores) == len(axes[item_id]) for item_id, mark in self.marks.items())

    def find_score_error(self, axes: list[Axis] | None, scores: Mapping[Axis, Score | None]) -> str | None:
        """Return an error message if `scores` is invalid for `axes`, which is None for an unknown item."""
        if axes is None:
            return "there is no such item in this review"
        for axis, score in scores.items():
            if axis not in axes or axis not in self.protocol.axes:
                return f"{axis} does not apply to this item"
            if score not in (None, NOT_JUDGED, *(steps := self.protocol.axes[axis].steps)):
                return (
                    f"{axis} is {score}; expected one of {', '.join(map(str, sorted(steps)))} or {NOT_JUDGED}"
                )
        return None


def read_review(path: Path) -> Review:
    document = parse_versioned_document(
        read_json_bytes(path), path, "assay_review", FORMAT_VERSION, "a review"
    )
    review = document.validate_as(Review)
    for index, item in enumerate(review.items):
        if item.task_id not in review.tasks:
            raise document.make_error(f"the task {item.task_id!r} is not in `tasks`", "items", index)
    axes = review.get_axes_by_item()
    for item_id, mark in review.marks.items():
        if error_message := review.find_score_error(axes.get(item_id), mark.scores):
            raise document.make_error(error_message, "marks", item_id)
    return review


class ReviewEditor:
    """A context manager that edits a review file while holding an exclusive lock on it."""

    def __init__(self, path: Path, template: Review | None = None) -> None:
        """Open `path`, or create it from `template` if it does not exist."""
        self.path = path
        self._lock = threading.Lock()
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as exit_stack:
            if not system.try_lock(exit_stack.enter_context(path.with_name(f".{path.name}.lock").open("ab"))):
                raise InputError("this review is open in another process; stop that process first", path)
            if template is None or path.exists():
                self.review = read_review(path)
            else:
                self._save_review(template)
            self._exit_stack = exit_stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._exit_stack.close()

    def apply_edits(self, *edits: Edit) -> None:
        """Apply `edits` atomically. They are on disk when this returns."""
        with self._lock:
            marks, axes = dict(self.review.marks), self.review.get_axes_by_item()
            for edit in edits:
                if error_message := self.review.find_score_error(axes.get(edit.item), edit.scores):
                    raise InputError(f"{edit.item}: {error_message}", self.path)
                old_mark = marks.get(edit.item, Mark())
                scores = {**old_mark.scores, **edit.scores}
                marks[edit.item] = Mark(
                    scores={axis: score for axis, score in scores.items() if score is not None},
                    comment=old_mark.comment if edit.comment is None else edit.comment,
                )
            self._save_review(self.review.model_copy(update={"marks": marks}))

    def _save_review(self, review: Review) -> None:
        write_atomically(
            self.path, exact_json.encode_text(exact_json.dumps(review, indent=1) + "\n"), durable=True
        )
        self.review = review
