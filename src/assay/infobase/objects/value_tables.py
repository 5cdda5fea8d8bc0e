"""Helpers for the methods that take a list of field names and return a value table."""

from collections.abc import Iterable, Sequence

from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Field
from assay.infobase.objects.properties import get_name
from assay.infobase.storage.coercion import get_type_description


def build_value_table(fields: Sequence[Field], rows: Iterable[Sequence[Value]]) -> ValueTable:
    table = ValueTable([(get_name(field), get_type_description(field.type)) for field in fields], rows)
    charge_steps(len(table.items) * len(fields))
    return table


def split_names(names: str) -> list[str]:
    """Split a comma-separated list such as `"Товар, Склад"`, dropping blanks and duplicates."""
    return list(dict.fromkeys(filter(None, map(str.strip, names.split(",")))))
