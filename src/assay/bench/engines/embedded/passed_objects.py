"""Finds the configuration's objects among the arguments of a call, and detects changes to them."""

from collections.abc import Iterable, Iterator

from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.runtime.values import Value
from assay.infobase.objects.data_objects import DataObject
from assay.infobase.objects.documents import DocumentObject, RegisterRecords
from assay.infobase.objects.row_lists import RowList
from assay.infobase.objects.rows import Row

type Container = Row | RowList


def iter_containers(values: Iterable[Value]) -> Iterator[Container]:
    """Yield each object, row, tabular section and record set that is reachable from `values`, once."""
    pending, visited_ids = list(values), set[int]()
    pending.reverse()
    while pending:
        value = pending.pop()
        if id(value) not in visited_ids:
            visited_ids.add(id(value))
            if isinstance(value, Row | RowList):
                yield value
            pending += reversed(_list_children(value))


def _list_children(value: Value) -> list[Value]:
    if isinstance(value, DataObject):
        register_records = [value.get_register_records()] if isinstance(value, DocumentObject) else []
        return [*value.sections.values(), *register_records]
    if isinstance(value, StructureBase):
        return list(value.values.values())
    return list(value) if isinstance(value, Array | RegisterRecords) else []


def copy_rows(container: Container) -> list[list[Value]]:
    """Return the current field values of `container`, which has one row unless it is a list of rows."""
    rows = container.rows if isinstance(container, RowList) else [container]
    return [list(row.values) for row in rows]
