"""Printing and exporting of result tables."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from assay.bench.reporting import export, tables
from assay.cli.bench.overwriting import check_overwritable
from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.files import write_atomically
from assay.report import markdown
from assay.report.terminal import print_note, print_table, print_text


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "md"
    CSV = "csv"
    JSON = "json"
    HTML = "html"


FormatOption = Annotated[
    Format | None,
    typer.Option("--format", case_sensitive=False, help="Default: the extension of --out, or text."),
]
OutFile = Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write the result to this file.")]


def print_tables(result_tables: Iterable[tables.Table]) -> None:
    for table in result_tables:
        print_text(table.title)
        print_table(table.header, table.rows, numeric=table.numeric_columns, optional=table.optional_columns)
        print_text(f"{table.footnote}\n" if table.footnote else "")


def resolve_format(requested_format: Format | None, as_json: bool, out: Path | None) -> Format:
    if out is not None:
        check_overwritable(out)
    if as_json and requested_format not in (None, Format.JSON):
        raise InputError(f"--json and --format {requested_format} cannot be combined")
    output_format = Format.JSON if as_json else requested_format
    if out is None:
        return output_format or Format.TEXT
    formats_by_suffix = {
        f".{file_format}": file_format for file_format in Format if file_format is not Format.TEXT
    }
    output_format = output_format or formats_by_suffix.get(out.suffix.lower())
    if output_format is None or output_format is Format.TEXT:
        raise InputError(f"the extension must be one of {', '.join(formats_by_suffix)}; or use --format", out)
    return output_format


def write_output(text: str, out: Path | None) -> None:
    if out is None:
        sys.stdout.buffer.write(exact_json.encode_text(text))
    else:
        write_atomically(out, exact_json.encode_text(text))
        print_note(f"Wrote {out}")


def emit_result(
    output_format: Format,
    out: Path | None,
    data: object,
    rows: Sequence[Mapping[str, Any]],
    result_tables: Iterable[tables.Table],
    legend: str = "",
) -> None:
    """Output a result: `data` as JSON, `rows` as CSV, or `result_tables` as text or Markdown."""
    match output_format:
        case Format.TEXT:
            print_tables(result_tables)
            if legend:
                print_text(legend)
        case Format.MARKDOWN:
            footer = f"\n{markdown.escape_text(legend)}\n" if legend else ""
            write_output(export.export_markdown(result_tables) + footer, out)
        case Format.CSV:
            write_output(export.export_csv(rows), out)
        case Format.JSON:
            write_output(exact_json.dumps(data, indent=2) + "\n", out)
        case Format.HTML:
            raise InputError("HTML output is available only from `assay bench leaderboard` without --by")
