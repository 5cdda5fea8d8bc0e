"""`ХранилищеЗначения`: an immutable deep copy of a value. 1C only."""

from typing import Final

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.errors import Limit, LimitExceeded, Unsupported
from assay.bsl.library.collections.array import ArrayBase
from assay.bsl.library.collections.enumeration import EnumValue
from assay.bsl.library.collections.map import MapBase
from assay.bsl.library.collections.protocols import XmlConvertible, implements
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.library.collections.value_list import ValueList
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.library.collections.value_tree import ValueTree
from assay.bsl.runtime.context import charge_elements
from assay.bsl.runtime.values import BslObject, Value

_MAX_DEPTH: Final = 200


class _DeepCopier:
    """Copies an object once per reference to it, as 1C's serialization does."""

    def __init__(self) -> None:
        self._element_count = 0

    def copy(self, value: Value, depth: int = 0) -> Value:
        self._element_count += 1
        charge_elements(1, self._element_count)
        if not isinstance(value, BslObject) or _is_immutable(value):
            return value
        if depth > _MAX_DEPTH:
            raise LimitExceeded(Limit.DEPTH, f"a stored value is nested more than {_MAX_DEPTH} deep")
        depth += 1
        if isinstance(value, ArrayBase):
            return type(value)([self.copy(item, depth) for item in value.items])
        if isinstance(value, StructureBase | MapBase):
            return type(value)(
                (self.copy(key, depth), self.copy(item, depth)) for key, item in value.get_pairs()
            )
        if isinstance(value, ValueList):
            value_list = value.copy()
            for item in value_list.items:
                item.value = self.copy(item.value, depth)
            return value_list
        if not isinstance(value, ValueTable | ValueTree):
            raise Unsupported(f"ХранилищеЗначения of {value.bsl_type.name}")
        table = value.copy()
        for row in table.items if isinstance(table, ValueTable) else table.rows.list_rows():
            row.cells = {key: self.copy(cell, depth) for key, cell in row.cells.items()}
        return table


def _is_immutable(value: BslObject) -> bool:
    """Return True if `value` is immutable and need not be copied, such as a reference or a UUID."""
    return (
        type(value).__eq__ is not object.__eq__
        or implements(type(value), XmlConvertible)
        or isinstance(value, ValueStorage | EnumValue)
    )


@global_type("СжатиеДанных", "Deflation", title="Сжатие данных", only=ONEC)
class Deflation(BslObject):
    """A compression level. It has no effect that a program can observe."""

    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(level: int = -1) -> Deflation:
        return Deflation()


@global_type("ХранилищеЗначения", "ValueStorage", title="Хранилище значения", only=ONEC)
class ValueStorage(BslObject):
    __slots__ = ("_value",)

    def __init__(self, value: Value) -> None:
        self._value = _DeepCopier().copy(value)

    @staticmethod
    @constructor()
    def create_instance(value: Value, compression: Deflation | None = None) -> ValueStorage:
        return ValueStorage(value)

    @method("Получить", "Get")
    def get(self) -> Value:
        return _DeepCopier().copy(self._value)
