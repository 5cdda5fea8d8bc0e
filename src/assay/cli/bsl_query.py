"""`assay bsl query`."""

import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from assay.cli.options import Json
from assay.core.errors import ExitCode, InputError
from assay.core.files import decode_text
from assay.report.terminal import print_json, print_note, print_table
from assay.report.text import format_count
lazy from assay.bsl import Session, compile_module
lazy from assay.bsl.errors import BslError, LimitExceeded, Unsupported
lazy from assay.bsl.runtime.conversion import to_string
lazy from assay.bsl.runtime.values import NULL, Value
lazy from assay.core.loading import read_document
lazy from assay.infobase.query import QueryResult, run_query
lazy from assay.infobase.storage.database import Infobase
lazy from assay.infobase.template import InfobaseTemplate

# A nested table is a list of rows.
type _Cell = bool | int | Decimal | str | list[list[_Cell]] | None


def query(
    text: Annotated[str, typer.Argument(metavar="QUERY", help="The query, or - to read it from stdin.")],
    task_directory: Annotated[
        Path | None,
        typer.Option("--task", metavar="DIR", help="A directory with config_spec.yaml and fixtures.yaml."),
    ] = None,
    project_directory: Annotated[
        Path | None, typer.Option("--project", metavar="DIR", help="A Designer dump or an EDT project.")
    ] = None,
    extension_directories: Annotated[
        list[Path] | None, typer.Option("--extension", metavar="DIR", help="An extension of the project.")
    ] = None,
    fixtures_file: Annotated[
        Path | None, typer.Option("--fixtures", metavar="FILE", help="Initial data for the project.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--param", metavar="NAME=EXPRESSION", help="A parameter's value, as a BSL expression."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Print the result of a query on the infobase of a task or a project.

    Example: assay bsl query --task DIR "ВЫБРАТЬ * ИЗ Справочник.Товары ГДЕ Вес > &Вес" --param Вес=2.5
    """
    if project_directory and not task_directory:
        fixtures = read_document(fixtures_file) if fixtures_file else None
        template = InfobaseTemplate.read_project(project_directory, extension_directories or (), fixtures)
    elif task_directory and not (project_directory or extension_directories or fixtures_file):
        template = InfobaseTemplate.read(task_directory)
    else:
        raise InputError("pass either --task DIR, or --project DIR with optional --extension and --fixtures")
    session = template.open_session()
    if text == "-":
        text = decode_text(sys.stdin.buffer.read(), "stdin")
    try:
        with session.activate():
            parameters = dict(
                _evaluate_parameter(assignment, template, session) for assignment in assignments or ()
            )
            result = run_query(text, parameters)
            rows = _convert_rows(result)
    except (BslError, LimitExceeded) as error:
        print_note(str(error))
        raise typer.Exit(ExitCode.FAILED) from None
    except Unsupported as error:
        print_note(f"the embedded engine does not support {error.feature}")
        raise typer.Exit(ExitCode.NOT_MEASURED) from None
    names = [column.name for column in result.columns]
    if as_json:
        print_json({"columns": names, "rows": rows})
        return
    numeric_columns = {
        index for row in rows for index, cell in enumerate(row) if type(cell) in (int, Decimal)
    }
    print_table(names, ([_format_cell(cell) for cell in row] for row in rows), numeric=numeric_columns)
    print_note(format_count(len(rows), "row"))


def _evaluate_parameter(
    assignment: str, template: InfobaseTemplate, session: Session[Infobase]
) -> tuple[str, Value]:
    """Return the name and the value of `assignment`, which has the form NAME=EXPRESSION."""
    name, _, expression = assignment.partition("=")
    if not expression.strip():
        raise InputError(f"--param {assignment}: expected NAME=EXPRESSION")
    source = f"Функция Параметр() Экспорт Возврат {expression}\n; КонецФункции"
    program = compile_module(source, session.dialect, name="Параметр", library=template.script_library)
    if not program.ok:
        raise InputError(f"--param {assignment}: {program.diagnostics[0].message}")
    return name.strip().removeprefix("&"), session.load(program).call("Параметр", [])


def _convert_rows(result: QueryResult) -> list[list[_Cell]]:
    return [list(map(_convert_value, row)) for row in result.rows]


def _convert_value(value: Value) -> _Cell:
    if isinstance(value, QueryResult):
        return _convert_rows(value)
    if value is NULL:
        return None
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return value if isinstance(value, bool | int | Decimal) else to_string(value)


def _format_cell(cell: _Cell) -> str:
    match cell:
        case None:
            return "NULL"
        case bool():
            return "Истина" if cell else "Ложь"
        case Decimal():
            return f"{cell:f}"
        case list():
            return "; ".join(", ".join(map(_format_cell, row)) for row in cell)
    return str(cell)
