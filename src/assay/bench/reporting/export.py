"""Export of statistics as Markdown and CSV."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from assay.bench.reporting.tables import Table
from assay.report import markdown
from assay.report.spreadsheet import render_csv

# Fields with a [low, high] pair, which is written as two columns.
_RANGE_FIELDS = {"rank_range", "intervals", "interval"}


def export_markdown(tables: Iterable[Table]) -> str:
    parts = []
    for table in tables:
        parts += [
            f"## {markdown.escape_text(table.title)}",
            markdown.render_table(table.header, table.rows, numeric=table.numeric_columns),
            markdown.escape_text(table.footnote),
        ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _flatten_value(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _flatten_value(f"{name}.{key}" if name else key, item)
    elif _RANGE_FIELDS.intersection(name.split(".")):
        yield from zip((f"{name}.low", f"{name}.high"), value or (None, None), strict=True)
    else:
        yield name, " ".join(value) if isinstance(value, list) else value


def export_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """Return CSV with unrounded values and a column per JSON path, such as `intervals.Q.low`."""
    flat_rows = [dict(_flatten_value("", row)) for row in rows]
    header = list(dict.fromkeys(name for row in flat_rows for name in row))
    return render_csv(header, ([row.get(name) for name in header] for row in flat_rows))
