"""The public statistics functions. Each accepts runs, snapshots and PRISM result files."""

from collections.abc import Iterable

from assay.bench.analysis.statistics import breakdown
from assay.bench.analysis.statistics.boards import (
    SELECT_ALL,
    Board,
    Selection,
    load_comparable_scores,
    resolve_model_names,
    select_boards,
)
from assay.bench.analysis.statistics.breakdown import Facet, FunnelRow
from assay.bench.analysis.statistics.paired_comparison import Comparison, compare_models
from assay.bench.analysis.statistics.ranking import build_leaderboard, rank_models
from assay.bench.scoring.report_schema import Standing
from assay.core.errors import InputError, select_names
from assay.core.paths import StrPath


class SliceStanding(Standing):
    slice: str


def _load_boards(runs: tuple[StrPath, ...], selection: Selection) -> list[Board]:
    return select_boards([source.report for source in load_comparable_scores(runs)], selection)


def leaderboard(*runs: StrPath, only: Selection = SELECT_ALL) -> list[Standing]:
    """Merge `runs` and rank the models. If two runs contain the same answer, the later run is used."""
    return build_leaderboard(_load_boards(runs, only))


def slices(*runs: StrPath, by: str, only: Selection = SELECT_ALL) -> list[SliceStanding]:
    """Return one leaderboard per tag or per difficulty. `by` is "tag" or "difficulty"."""
    select_names("slice", [by], Facet)
    rows = [
        SliceStanding(slice=label, **row)
        for board in _load_boards(runs, only)
        for label, subset in breakdown.slice_board(board, Facet(by)).items()
        for row in rank_models(subset)
    ]
    if not rows:
        raise InputError(f"none of these tasks has a {by}")
    return rows


def funnel(*runs: StrPath, only: Selection = SELECT_ALL) -> list[FunnelRow]:
    """Count the records at each funnel stage, by error code and blame."""
    return [row for board in _load_boards(runs, only) for row in breakdown.compute_funnel(board)]


def compare(first: str, second: str, *runs: StrPath, only: Selection = SELECT_ALL) -> list[Comparison]:
    """Compare two models with a paired test in each category and edition where both have answers."""
    reports = [source.report for source in load_comparable_scores(runs)]
    first_model, second_model = resolve_model_names(reports, [first, second])
    if first_model == second_model:
        raise InputError(
            f"both names refer to the model {first_model!r}; to compare two runs, use `assay diff`"
        )
    comparisons = [
        compare_models(board, first_model, second_model)
        for board in _filter_common_boards(select_boards(reports, only), first_model, second_model)
    ]
    if not comparisons:
        raise InputError(f"{first_model!r} and {second_model!r} have no task in common")
    return comparisons


def _filter_common_boards(boards: Iterable[Board], first_model: str, second_model: str) -> list[Board]:
    return [
        board
        for board in boards
        if board.models.get(first_model, {}).keys() & board.models.get(second_model, {})
    ]
