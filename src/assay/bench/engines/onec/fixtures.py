"""Generates BSL that copies the rows of an embedded infobase into a new 1C infobase.

This way, only the embedded infobase parses fixtures. References keep their identifiers, and hence their
order, which breaks ties between documents with the same date.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import groupby
from typing import Final
from uuid import UUID

from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.runtime.context import Limits
from assay.bsl.runtime.values import NULL, Value
from assay.infobase.metadata.model import Configuration, Field, FieldRole, Kind, Table
from assay.infobase.metadata.system_enums import SystemValue
from assay.infobase.session import open_session
from assay.infobase.storage.coercion import get_empty_value, is_nonempty_reference
from assay.infobase.storage.database import Infobase
from assay.infobase.storage.references import Reference

Rows = dict[Table, list[list[Value]]]

# Columns that the platform populates itself.
_AUTOMATIC_COLUMNS: Final = {"ref", "version", "folder", "predefined", "predefined_name", "line", "recorder"}
_UNLIMITED_STEPS: Final = 1 << 62


@contextmanager
def read_rows(configuration: Configuration, image: bytes | None) -> Iterator[Rows]:
    """Yield the rows of every table, while the session that their values require is active."""
    infobase = Infobase(configuration, image)
    with closing(infobase.connection), open_session(infobase, Limits(_UNLIMITED_STEPS)).activate():
        yield {
            table: infobase.select_rows(table, _build_order_clause(table)) for table in configuration.tables
        }


def _build_order_clause(table: Table) -> str:
    columns = [name for name in ("ref", "recorder", "line") if name in table.index_by_column]
    return f"ORDER BY {', '.join(columns)}" if columns else ""


def generate_fixture_code(configuration: Configuration, image: bytes | None) -> str:
    """Return the statements that write the rows of `image`. They call the helpers in harness.bsl."""
    lines: list[str] = []
    with read_rows(configuration, image) as rows:
        # `tables` lists objects before registers, and `Субконто` kinds before the accounts that use them.
        for table in configuration.tables:
            if table.kind is Kind.CONSTANT:
                lines.append(f"{_format_manager(table)}.Установить({format_literal(rows[table][0][0])});")
            elif table.kind.is_register:
                lines += _generate_record_sets(table, rows[table])
            elif table.kind not in (Kind.ENUM, Kind.SECTION):
                lines += _generate_objects(table, rows)
    return "\n".join(lines)


def _format_manager(table: Table) -> str:
    return f"{table.kind.plural}.{table.name}"


def _generate_objects(table: Table, rows: Rows) -> Iterator[str]:
    section_rows = {
        (section, owner): list(owner_rows)
        for section in table.sections
        for owner, owner_rows in groupby(rows[section], key=lambda row: row[0])
    }
    for row in rows[table]:
        reference = row[0]
        is_predefined = reference.serial <= len(table.predefined)
        if is_predefined:
            yield f"Данные = {format_literal(reference)}.ПолучитьОбъект();"
        else:
            is_group = table.has_groups and row[table.index_by_column["folder"]]
            object_kind = {Kind.DOCUMENT: "Документ", Kind.ACCOUNTS: "Счет"}.get(table.kind, "Элемент")
            yield f"Данные = {_format_manager(table)}.Создать{'Группу' if is_group else object_kind}();"
            yield f"Данные.УстановитьСсылкуНового({format_literal(reference)});"
        yield from _generate_assignments("Данные", table, row, include_defaults=is_predefined)
        for section in table.sections:
            for section_row in section_rows.get((section, reference), ()):
                yield f"Ряд = Данные.{section.name}.Добавить();"
                yield from _generate_assignments("Ряд", section, section_row)
        yield "AssayWrite(Данные);"


def _generate_record_sets(table: Table, rows: Sequence[Sequence[Value]]) -> Iterator[str]:
    recorder_index = table.index_by_column.get("recorder")
    for recorder, records in groupby(
        rows, key=lambda row: None if recorder_index is None else row[recorder_index]
    ):
        yield f"Данные = {_format_manager(table)}.СоздатьНаборЗаписей();"
        if recorder is not None:
            yield f"Данные.Отбор.Регистратор.Установить({format_literal(recorder)});"
        else:
            # Writing a record set without a filter replaces the whole register, so it is read first.
            yield "Данные.Прочитать();"
        for row in records:
            yield "Ряд = Данные.Добавить();"
            yield from _generate_assignments("Ряд", table, row)
            yield from _generate_ext_dimensions(table, row)
        yield "AssayWrite(Данные);"


def _generate_assignments(
    variable: str, table: Table, row: Sequence[Value], *, include_defaults: bool = False
) -> Iterator[str]:
    for field, value in zip(table.fields, row, strict=True):
        settable = (
            field.column not in _AUTOMATIC_COLUMNS
            and field.role is not FieldRole.EXT_DIMENSION
            and value is not NULL
        )
        if settable and (include_defaults or not _is_default(field, value)):
            yield f"{variable}.{field.name} = {format_literal(value)};"


def _is_default(field: Field, value: Value) -> bool:
    if field.column == "active" or isinstance(value, SystemValue | TypeDescription):
        return False
    return value is None if field.type.is_composite else bool(value == get_empty_value(field.type))


def _generate_ext_dimensions(table: Table, row: Sequence[Value]) -> Iterator[str]:
    slots = table.get_fields(FieldRole.EXT_DIMENSION)
    for field in slots:
        if field.column.startswith("kind") and is_nonempty_reference(
            kind := row[table.index_by_column[field.column]]
        ):
            value = row[table.index_by_column[field.column.replace("kind", "ext")]]
            yield f"Ряд.Субконто{field.side}.Вставить({format_literal(kind)}, {format_literal(value)});"


def format_literal(value: Value) -> str:
    match value:
        case bool():
            return "Истина" if value else "Ложь"
        case int() | Decimal():
            return f"{Decimal(value):f}"
        case str():
            return _format_string(value)
        case datetime():
            return f"'{value.year:04}{value:%m%d%H%M%S}'"
        case Reference():
            return _format_reference(value)
        case SystemValue():
            return f"{value.bsl_type.name}.{value.name}"
        case TypeDescription():
            return _format_type_description(value)
    assert value is None or value is NULL, value
    return "Неопределено" if value is None else "Null"


def _format_string(text: str) -> str:
    parts = []
    for is_printable, characters in groupby(
        text, key=lambda character: character.isprintable() or character > "\uffff"
    ):
        if is_printable:
            parts.append('"' + "".join(characters).replace('"', '""') + '"')
        else:
            parts += [f"Символ({ord(character)})" for character in characters]
    return " + ".join(parts) or '""'


def _format_reference(reference: Reference) -> str:
    table = reference.table
    names = table.enum_values or table.predefined
    if not reference.is_filled():
        return f"{_format_manager(table)}.ПустаяСсылка()"
    if reference.serial <= len(names):
        return f"{_format_manager(table)}.{names[reference.serial - 1]}"
    return f'AssayRef({_format_manager(table)}, "{UUID(int=reference.code)}")'


def _format_type_description(value: TypeDescription) -> str:
    names = ", ".join(value_type.name for value_type in value.types)
    number, string, date = value.number, value.string, value.date
    sign = "Неотрицательный" if number.nonnegative else "Любой"
    return (
        f'Новый ОписаниеТипов("{names}", '
        f"Новый КвалификаторыЧисла({number.digits}, {number.fraction}, ДопустимыйЗнак.{sign}), "
        f"Новый КвалификаторыСтроки({string.length}), "
        f"Новый КвалификаторыДаты(ЧастиДаты.{'ДатаВремя' if date.has_time else 'Дата'}))"
    )
