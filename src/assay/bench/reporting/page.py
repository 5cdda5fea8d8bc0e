"""Rendering of report.html. The leaderboard is static HTML; a script draws the rest from embedded JSON."""

import zlib
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from assay.bench.analysis.sources.loading import ScoreSource
from assay.bench.analysis.sources.schema import ScoreReport
from assay.bench.analysis.statistics.boards import (
    SELECT_ALL,
    Board,
    Selection,
    load_comparable_scores,
    select_boards,
)
from assay.bench.analysis.statistics.breakdown import Facet, FunnelRow, compute_funnel, slice_board
from assay.bench.analysis.statistics.measures import SCORE_NAMES
from assay.bench.analysis.statistics.paired_comparison import SIGNIFICANCE_LEVEL
from assay.bench.analysis.statistics.ranking import get_ranked_rate, rank_models
from assay.bench.reporting import tables
from assay.bench.reporting.answer_details import AnswerDetails
from assay.bench.scoring.evidence import METRICS_DIRECTORY
from assay.bench.scoring.report_schema import Standing
from assay.bench.scoring.rules import Rules, load_rules
from assay.bench.scoring.verdict import FunnelStage
from assay.bsl.syntax.tokens import KEYWORDS
from assay.core import exact_json
from assay.core.paths import StrPath
from assay.report.page import render_page

TEMPLATE_PACKAGE = "assay.bench.reporting"

# From success to the earliest failure.
_STAGE_LABELS = {stage.value: stage.replace("_", " ").capitalize() for stage in reversed(FunnelStage)}
AXIS_NAMES = frozendict(
    S="Syntax", M="Meaning", O="Optimization", P="Platform", Q="Mean of the measured axes"
)


@dataclass(frozen=True, slots=True)
class _Section:
    board: Board
    rows: list[Standing]
    funnel: list[FunnelRow]
    score_names: list[str]
    # Each task's answer details as compressed base64 JSON, which the page decodes when a cell is opened.
    encoded_details: list[str]

    @property
    def leaders(self) -> list[str]:
        """The models that may be first, given their intervals. Empty if there is no one to compare with."""
        return [row["model_name"] for row in self._list_leading_rows()] if len(self.rows) > 1 else []

    @property
    def cheapest_leader(self) -> str | None:
        """None unless several leaders have a recorded cost."""
        costs = {
            row["model_name"]: row["cost"] for row in self._list_leading_rows() if row["cost"] is not None
        }
        return min(costs, key=costs.__getitem__) if len(costs) > 1 else None

    def _list_leading_rows(self) -> list[Standing]:
        return [
            row
            for row in self.rows
            if row["rank_range"] and row["rank_range"][0] == 1 and get_ranked_rate(row)
        ]


def report_page(
    *runs: StrPath, only: Selection = SELECT_ALL, title: str | None = None, hide_tests: bool = False
) -> str:
    """Return the HTML report for `runs`, filtered by `only`."""
    # The answer dialog also shows the keys of report.json that `ScoreReport` omits.
    sources = [
        replace(source, report=cast(ScoreReport, source.run.read_report())) if source.run else source
        for source in load_comparable_scores(runs)
    ]
    return render_report_page(
        sources,
        select_boards([source.report for source in sources], only),
        title=title,
        hide_tests=hide_tests,
    )


def render_report_page(
    sources: Sequence[ScoreSource],
    boards: Sequence[Board],
    *,
    title: str | None = None,
    hide_tests: bool = False,
    notice: str = "",
) -> str:
    details, reports = AnswerDetails(sources, hide_tests), [source.report for source in sources]
    sections = [_build_section(board, details) for board in boards]
    data = {
        "stages": _STAGE_LABELS,
        "axes": AXIS_NAMES,
        "top": details.top_score,
        "significance": SIGNIFICANCE_LEVEL,
        "keywords": sorted(KEYWORDS),
        "boards": list(map(_build_section_data, sections)),
    }
    answer_keys = {
        (task, model, record["run_index"], record["response_hash"])
        for board in boards
        for model, records_by_task in board.models.items()
        for task, records in records_by_task.items()
        for record in records
    }
    return render_page(
        TEMPLATE_PACKAGE,
        "report.html",
        title=title or ", ".join(dict.fromkeys(report["experiment_id"] for report in reports)),
        counts={
            "model": len({key[1] for key in answer_keys}),
            "task": len({key[0] for key in answer_keys}),
            "answer": len(answer_keys),
        },
        engines=", ".join(dict.fromkeys(report["engine"] for report in reports)),
        rules_hash=reports[0]["rules_hash"],
        sections=sections,
        data=data,
        tables=tables,
        notice=notice,
        gate=_load_page_rules(sources).protocol.optimization.gate,
    )


def _load_page_rules(sources: Sequence[ScoreSource]) -> Rules:
    """Return the rules of any run among `sources`, which all have the same, or else the default ones."""
    run = next((source.run for source in sources if source.run), None)
    return load_rules(run.inputs_directory / METRICS_DIRECTORY if run else None)


def _build_section(board: Board, details: AnswerDetails) -> _Section:
    rows = rank_models(board)
    models = [row["model_name"] for row in rows]
    encoded_details = [_encode_json(details.describe_task(board, task_id, models)) for task_id in board.tasks]
    return _Section(board, rows, compute_funnel(board), tables.select_score_names(rows), encoded_details)


def _encode_json(value: object) -> str:
    return b64encode(zlib.compress(exact_json.encode_text(exact_json.dumps(value)))).decode()


def _build_section_data(section: _Section) -> dict[str, Any]:
    board, stage_indexes = section.board, {stage: index for index, stage in enumerate(_STAGE_LABELS)}
    task_indexes = {task_id: index for index, task_id in enumerate(board.tasks)}

    def encode_cell(records: Sequence[Any]) -> list[list[Any]]:
        return [
            [stage_indexes.get(record["outcome"]["stage"]), *map(record["scores"].get, SCORE_NAMES)]
            for record in records
        ]

    return {
        "confirmed": board.ranking is not None,
        "scores": section.score_names,
        "tasks": [{"id": task_id, "name": task["name"]} for task_id, task in board.tasks.items()],
        "models": [
            {
                "name": row["model_name"],
                "solved": get_ranked_rate(row),
                "ranked": row["rank"] is not None,
                "interval": row["intervals"]["solved"],
                "cost": row["cost"],
                "price": tables.format_cost(row["cost"]),
                "frontier": row["on_frontier"],
                "cells": [
                    encode_cell(board.models[row["model_name"]].get(task_id, ())) for task_id in board.tasks
                ],
            }
            for row in section.rows
        ],
        "slices": {
            facet: [
                [label, [task_indexes[task_id] for task_id in subset.tasks]]
                for label, subset in slice_board(board, facet).items()
            ]
            for facet in Facet
        },
    }
