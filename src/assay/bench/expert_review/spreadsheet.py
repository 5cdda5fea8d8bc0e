"""CSV export and import of a review."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from assay.bench.expert_review.api import is_same_name
from assay.bench.expert_review.review_file import NOT_JUDGED, Edit, Mark, Review, ReviewEditor, Score
from assay.bench.scoring.rules import Axis
from assay.core import exact_json, limits
from assay.core.cell_numbers import parse_number
from assay.core.csv_reader import read_table
from assay.core.errors import InputError, describe_unknown
from assay.core.files import write_new_file
from assay.core.paths import StrPath
from assay.report.spreadsheet import render_csv, unescape_cell

_ITEM_COLUMN, _EXPERT_COLUMN, _COMMENT_COLUMN = "item", "expert", "comment"
_CONTEXT_COLUMNS = ("task", "statement", "configuration", "code")
_NOT_JUDGED_SPELLINGS = {NOT_JUDGED, "na", "n.a.", "#n/a", "н/д", "нд", "#н/д", "-", "–", "—"}


@dataclass(frozen=True, slots=True)
class ImportResult:
    added: int
    replaced: int


def export_csv(review: Review, file: StrPath) -> None:
    """Write `review` to a new `file`. An existing file is never overwritten, as it may contain scores."""
    axes = list(review.protocol.axes)
    rows = []
    for item in review.items:
        task, mark = review.tasks[item.task_id], review.marks.get(item.id, Mark())
        scores = [mark.scores.get(axis) if axis in task.axes else NOT_JUDGED for axis in axes]
        context = [item.task_id, task.prompt.strip(), task.configuration, item.code]
        rows.append([item.id, review.expert, *context, *scores, mark.comment])
    header = [_ITEM_COLUMN, _EXPERT_COLUMN, *_CONTEXT_COLUMNS, *axes, _COMMENT_COLUMN]
    write_new_file(Path(file), exact_json.encode_text(render_csv(header, rows)))


def import_csv(editor: ReviewEditor, file: StrPath) -> ImportResult:
    """Import scores from `file`. An empty cell changes nothing, and any invalid row aborts the import."""
    edits = list(_read_edits(editor.review, Path(file)))
    if not any(edit.scores or edit.comment for edit in edits):
        raise InputError("the file has no scores", Path(file))
    score_changes = [
        (editor.review.marks.get(edit.item, Mark()).scores.get(axis), score)
        for edit in edits
        for axis, score in edit.scores.items()
    ]
    editor.apply_edits(*(edit for edit in edits if edit.scores or edit.comment))
    return ImportResult(
        sum(old is None for old, _ in score_changes),
        sum(old not in (None, new) for old, new in score_changes),
    )


def _parse_score(cell: str) -> Score | None:
    if cell.casefold() in _NOT_JUDGED_SPELLINGS:
        return NOT_JUDGED
    value = parse_number(cell)
    return int(value) if value is not None and abs(value) < 1000 and value == int(value) else None


def _read_edits(review: Review, path: Path) -> Iterator[Edit]:
    table, axes_by_item = read_table(path, [_ITEM_COLUMN]), review.get_axes_by_item()
    used_axes = [
        axis for axis in review.protocol.axes if any(axis in item_axes for item_axes in axes_by_item.values())
    ]
    for axis in used_axes:
        if table.find_column(axis) is None:
            raise InputError(describe_unknown("column", axis, table.columns), path, table.header_line)
    columns = {
        name: index
        for name in (_ITEM_COLUMN, _EXPERT_COLUMN, _COMMENT_COLUMN, *used_axes)
        if (index := table.find_column(name)) is not None
    }
    first_occurrences: dict[str, tuple[int, Edit]] = {}
    for line, row in table:
        cells = {name: unescape_cell(row[index]) for name, index in columns.items()}
        item_id, expert = cells[_ITEM_COLUMN].strip().casefold(), cells.get(_EXPERT_COLUMN)
        if expert and not is_same_name(expert, review.expert):
            cause = f"this row is by {expert!r}, not {review.expert!r}; correct --expert or the column"
            raise InputError(cause, path, line)
        if item_id not in axes_by_item:
            cause = f"the item {item_id!r} is not in this review; is the file from another run or sample?"
            raise InputError(cause if item_id else "the row has no item", path, line)
        scores: dict[Axis, Score | None] = {}
        for axis in used_axes:
            if cell := cells[axis].strip():
                if (score := _parse_score(cell)) is None:
                    raise InputError(
                        f"{axis} is {cell[:40]!r}; expected an integer or {NOT_JUDGED}", path, line
                    )
                if score != NOT_JUDGED or axis in axes_by_item[item_id]:
                    scores[axis] = score
        if error_message := review.find_score_error(axes_by_item[item_id], scores):
            raise InputError(error_message, path, line)
        if len(comment := cells.get(_COMMENT_COLUMN, "")) > limits.REVIEW_COMMENT_CHARACTERS:
            cause = f"the comment is longer than {limits.REVIEW_COMMENT_CHARACTERS} characters"
            raise InputError(cause, path, line)
        edit = Edit(item=item_id, scores=scores, comment=comment or None)
        first_line, first_edit = first_occurrences.setdefault(item_id, (line, edit))
        if first_edit != edit:
            raise InputError(
                f"the item {item_id} is also on line {first_line}, with different scores", path, line
            )
        if first_line == line:
            yield edit
