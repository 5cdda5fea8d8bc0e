"""`ПолучитьФункциональнуюОпцию`: reads the constant, attribute or resource that stores an option."""

from collections.abc import Iterator

from assay.bsl.declare import global_function
from assay.bsl.errors import BslError
from assay.bsl.library.collections.structure import Structure
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.values import BOOLEAN_TYPE, Value
from assay.infobase.metadata.model import KINDS_BY_NAME, Field, Kind, Table
from assay.infobase.metadata.project import Project
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.encoding import encode_value


@global_function("ПолучитьФункциональнуюОпцию", "GetFunctionalOption")
def get_functional_option(name: str, parameters: Structure | None = None) -> Value:
    """A boolean option that lacks a parameter is true if it is true for any value of that parameter."""
    infobase = get_infobase()
    project = infobase.configuration.project
    if project is None or (option := project.find_object("FunctionalOption", name)) is None:
        raise BslError("Функциональная опция не найдена")
    table, field = _resolve_location(option.get_text("Location"))
    infobase.record_access(AccessKind.READ, [table], "ПолучитьФункциональнуюОпцию")
    if field is None:
        return infobase.select_rows(table)[0][0]
    pairs = parameters.get_pairs() if parameters else []
    key = dict(_iter_key_values(project, table, pairs))
    key_columns = [dimension.column for dimension in table.dimensions] if table.kind.is_register else ["ref"]
    is_complete = len(key) == len(key_columns)
    if not is_complete and field.type.types != (BOOLEAN_TYPE,):
        raise BslError("Не указаны все необходимые параметры функциональных опций")
    clause, sql_parameters = build_equality_filter(table, key)
    if "period" in table.index_by_column:
        period = next(
            (value for parameter, value in pairs if parameter.lower() in ("период", "period")), None
        )
        clause += " AND period <= ? ORDER BY period"
        sql_parameters.append(encode_value(period or get_context().now))
    # A later record of a periodic register replaces an earlier one.
    values = {
        tuple(row[table.index_by_column[column]] for column in key_columns): (
            row[table.index_by_column[field.column]]
        )
        for row in infobase.select_rows(table, clause, sql_parameters)
    }.values()
    return next(iter(values), False) if is_complete else any(value is True for value in values)


def _resolve_location(path: str) -> tuple[Table, Field | None]:
    """Resolve `Kind.Name` or `Kind.Name.Role.Field`."""
    kind, name, *rest = *path.split("."), ""
    table = None
    if kind.lower() in KINDS_BY_NAME:
        table = get_infobase().configuration.find_table(KINDS_BY_NAME[kind.lower()], name)
    if table is None:
        raise BslError(f'Не найден объект хранения функциональной опции "{path}"')
    return table, None if table.kind is Kind.CONSTANT else table.find_field("".join(rest[1:]))


def _iter_key_values(
    project: Project, table: Table, pairs: list[tuple[str, Value]]
) -> Iterator[tuple[str, Value]]:
    """Yield the column of `table` and the value of each parameter that applies to it."""
    for name, value in pairs:
        parameter = project.find_object("FunctionalOptionsParameter", name)
        for path in parameter.get_list("Use") if parameter else ():
            target, dimension = _resolve_location(path)
            if target is table:
                yield dimension.column if dimension else "ref", value
