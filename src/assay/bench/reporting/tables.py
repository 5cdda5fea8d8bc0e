"""Formatting of statistics as text tables, for the terminal and for Markdown."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from assay.bench.analysis.statistics.boards import format_board_title
from assay.bench.analysis.statistics.breakdown import FunnelRow
from assay.bench.analysis.statistics.measures import SCORE_NAMES, SOLVED
from assay.bench.analysis.statistics.paired_comparison import SIGNIFICANCE_LEVEL, Comparison, Difference
from assay.bench.scoring.report_schema import Standing
from assay.report.text import format_count

LEGEND = (
    "Scores are means over tasks. Square brackets show 95% bootstrap intervals over tasks, and the range of "
    "ranks consistent with them; = marks a tie. A count in parentheses is the number of measured answers, if "
    "not all were measured. Coverage is the fraction of the applicable axes that were measured."
)
NOT_AVAILABLE = "n/a"
UNRANKED = "–"

Column = Callable[[Standing], str]


@dataclass(frozen=True, slots=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The number of leading text columns. The remaining columns are numeric.
    label_column_count: int = 1
    footnote: str = ""
    # The indexes of the columns to omit in a narrow terminal.
    optional_columns: Sequence[int] = ()

    @property
    def numeric_columns(self) -> range:
        return range(self.label_column_count, len(self.header))


def format_number(value: float | None, format_spec: str) -> str:
    return NOT_AVAILABLE if value is None else f"{value:{format_spec}}"


def format_percent(value: float | None) -> str:
    """Format a fraction as a percentage, showing 0% and 100% only for exactly 0 and 1."""
    text = format_number(value, ".0%")
    return text if value in (0, 1) else {"0%": "<1%", "100%": ">99%"}.get(text, text)


def format_measure(measure: str, value: float | None) -> str:
    return (
        format_percent(value)
        if measure == SOLVED
        else format_number(value, ".2f" if measure == "Q" else ".1f")
    )


def format_interval(measure: str, interval: Sequence[float] | None) -> str:
    if interval is None or interval[0] == interval[1]:
        return ""
    low, high = (format_percent(bound) if measure == SOLVED else f"{bound:.1f}" for bound in interval)
    return f"{low.removesuffix('%')}–{high}"


def format_cost(amount: float | None) -> str:
    if not amount:
        return NOT_AVAILABLE if amount is None else "$0"
    # Two significant digits, and at least two decimals.
    return f"${amount:.{max(2, 1 - int(f'{amount:.1e}'.partition('e')[2]))}f}"


def format_rank(row: Standing) -> str:
    return UNRANKED if row["rank"] is None else f"{'=' if row['tied'] else ''}{row['rank']}"


def format_rank_range(row: Standing) -> str:
    best, worst = row["rank_range"] or (0, 0)
    return "" if best == worst else f"{best}–{worst}"


def _append_bracketed(text: str, suffix: str) -> str:
    return f"{text} [{suffix}]" if suffix else text


def _create_measure_column(name: str) -> Column:
    def format_cell(row: Standing) -> str:
        value, count = row["solved"] if name == SOLVED else row["scores"][name], row["measured"][name]
        text = format_measure(name, value) + (f" ({count})" if 0 < count < row["answers"] else "")
        return (
            _append_bracketed(text, format_interval(name, row["intervals"][name]))
            if name in (SOLVED, "Q")
            else text
        )

    return format_cell


def select_k_values(rows: Iterable[Standing]) -> list[str]:
    """Return the k of each pass@k column: each model's largest, except 1, which is the solved rate."""
    return [str(k) for k in sorted({max(map(int, row["pass_at"]), default=1) for row in rows} - {1})]


def _create_pass_at_column(k: str) -> Column:
    return lambda row: format_percent(row["pass_at"].get(k))


def select_score_names(rows: Sequence[Standing]) -> list[str]:
    """Return Q and each axis that is measured in any of `rows`."""
    return [name for name in SCORE_NAMES if name == "Q" or any(row["measured"][name] for row in rows)]


def has_task_gaps(rows: Iterable[Standing]) -> bool:
    """Return True if the confirmed solved rate of any of `rows` can differ from its measured one."""
    return any(row.get("task_coverage", 1) < 1 for row in rows)


def list_leaderboard_notes(rows: Sequence[Standing]) -> list[str]:
    notes = []
    if has_task_gaps(rows):
        notes.append("Ranks follow Confirmed: the fraction solved of all the tasks, measured or not.")
    if len({row["tasks"] for row in rows}) > 1:
        notes.append(
            "These models answered different tasks; `assay bench compare` uses only the common ones."
        )
    if any(row.get("withheld") for row in rows):
        notes.append("A mean over too few answers is shown as n/a.")
    notes += [
        f"{row['model_name']} is not ranked: {reason}."
        for row in rows
        if (reason := row.get("unranked_reason"))
    ]
    return notes


def _build_columns(rows: Sequence[Standing]) -> dict[str, Column]:
    columns: dict[str, Column] = {
        "Rank": lambda row: _append_bracketed(format_rank(row), format_rank_range(row)),
        "Model": lambda row: row["model_name"],
        "Answers": lambda row: str(row["answers"]),
        "Solved": _create_measure_column(SOLVED),
    }
    if has_task_gaps(rows):
        columns["Confirmed"] = lambda row: format_percent(row.get("confirmed_solved"))
    columns |= {f"pass@{k}": _create_pass_at_column(k) for k in select_k_values(rows)}
    columns |= {name: _create_measure_column(name) for name in select_score_names(rows)}
    columns["Coverage"] = lambda row: format_percent(row["coverage"])
    if any(row["cost"] is not None for row in rows):
        columns["Cost"] = lambda row: format_cost(row["cost"])
    return columns


def _format_heading(row: Mapping[str, Any]) -> str:
    return format_board_title(row["category"], row["edition"]) + (
        f": {row['slice']}" if "slice" in row else ""
    )


def build_leaderboard_tables(standings: Sequence[Standing]) -> Iterator[Table]:
    for heading, group in groupby(standings, _format_heading):
        rows = list(group)
        columns = _build_columns(rows)
        cells = [[format_cell(row) for format_cell in columns.values()] for row in rows]
        optional_columns = [index for index, name in enumerate(columns) if name in ("Answers", "Cost")]
        yield Table(
            heading,
            list(columns),
            cells,
            label_column_count=2,
            footnote=" ".join(list_leaderboard_notes(rows)),
            optional_columns=optional_columns,
        )


def build_funnel_tables(funnel: Sequence[FunnelRow]) -> Iterator[Table]:
    for heading, rows in groupby(funnel, _format_heading):
        cells = [
            [row["stage"], row["code"], row["blame"] or "", str(row["records"]), f"{row['share']:.1%}"]
            for row in rows
        ]
        yield Table(
            f"{heading}: outcomes",
            ("Stage", "Code", "Blame", "Records", "Share"),
            cells,
            label_column_count=3,
        )


def _format_difference_row(difference: Difference) -> list[str]:
    name = difference["measure"]
    scale, format_spec = (100, "+.0f") if name == SOLVED else (1, "+.2f")
    delta, bounds = (
        (difference["difference"] or 0) * scale,
        [f"{bound * scale:{format_spec}}" for bound in difference["interval"] or ()],
    )
    return [
        "Solved" if name == SOLVED else name,
        str(difference["tasks"]),
        format_measure(name, difference["first"]),
        format_measure(name, difference["second"]),
        _append_bracketed(f"{delta:{format_spec}}", ", ".join(bounds)),
        f"{len(difference['first_wins'])}:{len(difference['second_wins'])}",
        "<0.001" if (difference["p_value"] or 0) < 0.001 else format_number(difference["p_value"], ".3f"),
    ]


def build_comparison_tables(comparisons: Sequence[Comparison]) -> Iterator[Table]:
    for comparison in comparisons:
        tasks = format_count(comparison["measures"][0]["tasks"], "task")
        if comparison["better"]:
            footnote = (
                f"{comparison['better']} solves more, by a paired test on {tasks} (p < {SIGNIFICANCE_LEVEL})."
            )
        else:
            footnote = f"A paired test on {tasks} does not show that either model solves more."
        header = ("Measure", "Tasks", comparison["first"], comparison["second"], "Difference", "Wins", "p")
        rows = [_format_difference_row(measure) for measure in comparison["measures"] if measure["tasks"]]
        yield Table(_format_heading(comparison), header, rows, footnote=footnote)
