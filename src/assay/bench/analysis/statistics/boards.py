"""Grouping and filtering of records. A board holds the records of one category and edition."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

from assay.bench.analysis.sources.loading import ScoreSource, load_scores
from assay.bench.analysis.sources.schema import ScoreRecord, ScoreReport, TaskInfo
from assay.bench.scoring.report_schema import RankingThresholds
from assay.bench.tasks.bank import natural_sort_key
from assay.core.errors import InputError, select_names
from assay.core.paths import StrPath

FIRST_ANSWERS_SUFFIX = ", first answers"

# One model's records, by task id.
type RecordsByTask = dict[str, list[ScoreRecord]]


@dataclass(frozen=True, slots=True)
class Board:
    category: str
    edition: str
    # None if the rules rank every model, on its measured answers alone.
    ranking: RankingThresholds | None = None
    tasks: dict[str, TaskInfo] = field(default_factory=dict)
    models: dict[str, RecordsByTask] = field(default_factory=dict)

    def filter_tasks(self, task_ids: Iterable[str]) -> Board:
        tasks = {task_id: self.tasks[task_id] for task_id in task_ids}
        models = {}
        for model, records_by_task in self.models.items():
            if selected := {
                task_id: records_by_task[task_id] for task_id in tasks if task_id in records_by_task
            }:
                models[model] = selected
        return replace(self, tasks=tasks, models=models)

    def filter_models(self, model_names: Container[str]) -> Board:
        models = {model: records for model, records in self.models.items() if model in model_names}
        return replace(self, models=models)


@dataclass(frozen=True, slots=True)
class Selection:
    """Record filters. A filter matches any of its values, and None disables it."""

    models: Sequence[str] | None = None
    tasks: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    difficulties: Sequence[str] | None = None
    category: str | None = None


SELECT_ALL = Selection()


def format_board_title(category: str, edition: str) -> str:
    return f"Category {category}, edition {edition}"


def get_tags(task: TaskInfo) -> list[str]:
    return list(dict.fromkeys(tag for tags in task["tags"].values() for tag in tags))


def flatten_records(records_by_task: RecordsByTask) -> Iterator[ScoreRecord]:
    return (record for records in records_by_task.values() for record in records)


def load_comparable_scores(paths: Sequence[StrPath]) -> list[ScoreSource]:
    """Load `paths`. Raise InputError if they differ in their rules or in a task that they share."""
    if not paths:
        raise InputError("at least one run is required")
    sources = [load_scores(path) for path in paths]
    first_occurrences: dict[str, tuple[str | None, ScoreSource]] = {}
    for source in sources:
        task_hashes = {f"task {task_id}": task["hash"] for task_id, task in source.report["bank"].items()}
        for component, actual_hash in {"the rules": source.report["rules_hash"], **task_hashes}.items():
            expected_hash, first_source = first_occurrences.setdefault(component, (actual_hash, source))
            if expected_hash != actual_hash:
                cause = f"this run and {first_source.path} differ in {component}, so they are not comparable"
                raise InputError(cause, source.path)
    return sources


def build_boards(reports: Iterable[ScoreReport]) -> list[Board]:
    """Group records into boards. If two reports contain the same answer, the later report is used."""
    boards: dict[tuple[str, str], Board] = {}
    for report in reports:
        for group in report["tasks"]:
            if not group["runs"]:
                continue
            task_id, task = group["task_id"], report["bank"][group["task_id"]]
            key = task["category"], report["edition"]
            board = boards.get(key) or boards.setdefault(key, Board(*key, report.get("ranking")))
            board.tasks[task_id] = task
            records_by_task = board.models.setdefault(group["model_name"], {})
            earlier = records_by_task.get(task_id)
            records_by_task[task_id] = _merge_records(earlier, group["runs"]) if earlier else group["runs"]
    return [
        board.filter_tasks(sorted(board.tasks, key=natural_sort_key)) for _, board in sorted(boards.items())
    ]


def add_first_answer_reports(reports: Iterable[ScoreReport]) -> Iterator[ScoreReport]:
    """Yield each report, followed by a report of the first attempts if its edition has repair."""
    for report in reports:
        yield report
        if any("first" in record for group in report["tasks"] for record in group["runs"]):
            first_report = report.copy()
            first_report["edition"] += FIRST_ANSWERS_SUFFIX
            first_report["tasks"] = [group.copy() for group in report["tasks"]]
            for group in first_report["tasks"]:
                group["runs"] = list(map(_get_first_answer, group["runs"]))
            yield first_report


def _get_first_answer(record: ScoreRecord) -> ScoreRecord:
    # Token usage and cost are recorded only for the whole dialogue.
    return cast(ScoreRecord, {**record, **record.get("first", {}), "usage": {}})


def _merge_records(earlier: list[ScoreRecord], later: list[ScoreRecord]) -> list[ScoreRecord]:
    """Deduplicate records, preferring `later`. An answer replaces the failed request that it retried."""
    records = [*earlier, *later]
    answered_indexes = {record["run_index"] for record in records if record["code_hash"] is not None}
    unique_records = {
        (record["run_index"], record["code_hash"] and record["response_hash"]): record
        for record in records
        if record["code_hash"] is not None or record["run_index"] not in answered_indexes
    }
    return list(unique_records.values())


def resolve_model_names(reports: Sequence[ScoreReport], requested_names: Sequence[str]) -> list[str]:
    """Map each of `requested_names`, which may be a model's name or any of its ids, to the name."""
    groups = [group for report in reports for group in report["tasks"]]
    names = {group["model_id"]: group["model_name"] for group in groups if group["model_id"]}
    names |= {group["model_name"]: group["model_name"] for group in groups}
    select_names("model", requested_names, names)
    return [names[name] for name in requested_names]


def select_boards(reports: Sequence[ScoreReport], selection: Selection) -> list[Board]:
    boards = build_boards(add_first_answer_reports(reports))
    if selection == SELECT_ALL:
        return boards
    task_ids = _select_task_ids(
        {key: task for board in boards for key, task in board.tasks.items()}, selection
    )
    if selection.models is not None:
        model_names = set(resolve_model_names(reports, selection.models))
        boards = [board.filter_models(model_names) for board in boards]
    boards = [board.filter_tasks(key for key in board.tasks if key in task_ids) for board in boards]
    if not any(board.models for board in boards):
        raise InputError("no record matches all of these filters")
    return [board for board in boards if board.models]


def _select_task_ids(tasks: dict[str, TaskInfo], selection: Selection) -> set[str]:
    """Return the ids of the `tasks` that match `selection`. Raise InputError for an unknown filter value."""
    task_ids = select_names("task", selection.tasks, tasks)
    known_tags = (tag for task in tasks.values() for tag in get_tags(task))
    tags = set(select_names("tag", selection.tags, known_tags))
    known_difficulties = (task["difficulty"] or "" for task in tasks.values())
    difficulties = select_names("difficulty", selection.difficulties, known_difficulties)

    def is_selected(task: TaskInfo) -> bool:
        return (
            (selection.tags is None or not tags.isdisjoint(get_tags(task)))
            and (task["difficulty"] or "") in difficulties
            and (not selection.category or selection.category.upper() == task["category"])
        )

    return {task_id for task_id in task_ids if is_selected(tasks[task_id])}
