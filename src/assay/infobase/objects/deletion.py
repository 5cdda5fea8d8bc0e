"""Finds the objects that are marked for deletion and the data that refers to them, and deletes them."""

from collections.abc import Iterator
from typing import Final, NamedTuple

from assay.bsl.declare import global_function
from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.type_description import ANY_TYPE
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Cell, Ref, Value
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.objects.metadata_objects import describe_table
from assay.infobase.objects.object_factory import read_object
from assay.infobase.objects.record_keys import RecordKey
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.coercion import accepts_value
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference

_DISCARDED: Final = Cell()


class Usage(NamedTuple):
    target: Reference
    # The referring object or record key, or None for a constant.
    data: Value
    table: Table
    # The object whose deletion also deletes `data`, or None.
    owner: Reference | None


@global_function("НайтиПомеченныеНаУдаление", "FindMarkedForDeletion")
def find_marked_for_deletion(area: Value = None, included: Value = None, excluded: Value = None) -> Array:
    if included is not None or excluded is not None:
        raise Unsupported("НайтиПомеченныеНаУдаление for some metadata objects only")
    infobase = get_infobase()
    tables = [table for table in infobase.configuration.tables if "marked" in table.index_by_column]
    tables = [table for table in tables if table.kind.has_references]
    infobase.record_access(AccessKind.METHOD, tables, "НайтиПомеченныеНаУдаление")
    return Array([row[0] for table in tables for row in infobase.select_rows(table, "WHERE marked = 1")])


@global_function("НайтиПоСсылкам", "FindByRef")
def find_references(
    targets: Array, area: Value = None, included: Value = None, excluded: Value = None
) -> ValueTable:
    if any(objects is not None and objects.is_filled() for objects in (included, excluded)):
        raise Unsupported("НайтиПоСсылкам for some metadata objects only")
    return _build_usage_table(_list_usages(_parse_targets(targets)))


@global_function("УдалитьОбъекты", "DeleteObjects")
def delete_objects(
    targets: Array, check_references: bool = True, found_references: Ref = _DISCARDED, excluded: Value = None
) -> None:
    """With `check_references`, keep each object that some remaining data refers to."""
    if excluded is not None:
        raise Unsupported("УдалитьОбъекты for some metadata objects only")
    deletable = dict.fromkeys(_parse_targets(targets))
    if check_references:
        usages = _list_usages(list(deletable))
        while kept := {usage.target for usage in usages if usage.owner not in deletable} & deletable.keys():
            deletable = {target: None for target in deletable if target not in kept}
        if found_references is not _DISCARDED:
            found_references.value = _build_usage_table(
                [usage for usage in usages if usage.owner not in deletable]
            )
    for target in deletable:
        if item := read_object(target):
            item.delete_object()


def _parse_targets(targets: Array) -> list[Reference]:
    if not all(
        isinstance(item, Reference) and "marked" in item.table.index_by_column for item in targets.items
    ):
        raise messages.ARGUMENT_VALUE(1)
    return list(targets.items)


def _list_usages(targets: list[Reference]) -> list[Usage]:
    infobase = get_infobase()
    infobase.record_access(AccessKind.METHOD, {target.table: None for target in targets}, "НайтиПоСсылкам")
    tables = [table for table in infobase.configuration.tables if table.kind is not Kind.JOURNAL]
    return list(
        dict.fromkeys(
            usage for target in targets for table in tables for usage in _iter_usages(target, table)
        )
    )


def _iter_usages(target: Reference, table: Table) -> Iterator[Usage]:
    for field in table.fields:
        if field.column == "ref" or not accepts_value(field.type, target):
            continue
        for row in get_infobase().select_rows(table, f"WHERE {field.column} = ?", [target.code]):
            if "ref" in table.index_by_column:
                yield Usage(target, row[0], table.parent or table, row[0])
            elif table.kind is Kind.CONSTANT:
                yield Usage(target, None, table, None)
            elif table.recorders:
                yield Usage(target, RecordKey(table, row), table, row[table.index_by_column["recorder"]])
            else:
                owner = target if field.definition.get_flag("Master") else None
                yield Usage(target, RecordKey(table, row), table, owner)


def _build_usage_table(usages: list[Usage]) -> ValueTable:
    project = get_infobase().configuration.project
    names = (
        ("Ref", "Data", "Metadata") if project and project.is_english else ("Ссылка", "Данные", "Метаданные")
    )
    rows = dict.fromkeys((usage.target, usage.data, usage.table) for usage in usages)
    return ValueTable(
        [(name, ANY_TYPE) for name in names],
        [(target, data, describe_table(table)) for target, data, table in rows],
    )
