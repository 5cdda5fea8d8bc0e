"""`Массив` and `ФиксированныйМассив`."""

from collections.abc import Iterator
from decimal import Decimal

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec, to_integer_argument
from assay.bsl.library.collections.equality import find_index
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_elements, charge_steps
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import BslObject, Value


class ArrayBase(BslObject):
    """Compiled code keeps references to `items`, so mutate that list in place and never reassign it."""

    __slots__ = ("items", "version")

    def __init__(self, items: list[Value] | None = None) -> None:
        self.items = [] if items is None else items
        # Incremented by mutations that may leave the length unchanged, so that `Для Каждого` detects them.
        self.version = 0

    def __iter__(self) -> Iterator[Value]:
        return iter(self.items)

    def __getitem__(self, index: Value) -> Value:
        return self.items[self._check_subscript(index)]

    def is_filled(self) -> bool:
        return bool(self.items)

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self.items)

    @method("ВГраница", "UBound")
    def get_upper_bound(self) -> int:
        return len(self.items) - 1

    @method("Получить", "Get")
    def get(self, index: Value) -> Value:
        return self.items[self._check_index(index)]

    @method("Найти", "Find")
    def find_value(self, value: Value) -> Value:
        return find_index(self.items, value)

    def copy_items(self) -> list[Value]:
        charge_steps(len(self.items))
        return self.items.copy()

    def _check_index(self, index: Value) -> int:
        position = index if type(index) is int else to_integer_argument(index)
        if not 0 <= position < len(self.items):
            raise messages.INDEX_OUT_OF_RANGE()
        return position

    def _check_subscript(self, index: Value) -> int:
        if type(index) is str and not (is_onec() and index.isdecimal()):
            raise messages.UNKNOWN_PROPERTY(index)
        if type(index) not in (int, Decimal, str):
            raise errors.INDEX_TYPE()
        return self._check_index(index)


@global_type("Массив", "Array")
class Array(ArrayBase):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(*sizes: Value) -> Array:
        if not sizes:
            return Array()
        if len(sizes) == 1 and type(sizes[0]) is FixedArray:
            return Array(sizes[0].copy_items())
        onec = is_onec()
        lengths = []
        for position, size in enumerate(sizes, 1):
            if onec and type(size) not in (int, Decimal):
                raise messages.ARGUMENT_TYPE(position)
            lengths.append(to_integer(size))
            if lengths[-1] <= 0:
                raise errors.NTH_ARGUMENT_VALUE(position)
        total = 1
        for length in lengths:
            total *= length
            charge_elements(total, total)
        return _allocate_array(*lengths)

    def __setitem__(self, index: Value, value: Value) -> None:
        self.items[self._check_subscript(index)] = value
        self.version += 1

    @method("Добавить", "Add")
    def add(self, value: Value = None) -> None:
        self.items.append(value)

    @method("Вставить", "Insert")
    def insert(self, index: Value, value: Value = None) -> None:
        position = index if type(index) is int else to_integer_argument(index)
        if position < 0:
            raise messages.INDEX_OUT_OF_RANGE()
        gap = position - len(self.items)
        charge_elements(abs(gap), max(position, len(self.items)) + 1)
        self.items.extend([None] * gap)
        self.items.insert(position, value)

    @method("Установить", "Set")
    def set(self, index: Value, value: Value) -> None:
        self.items[self._check_index(index)] = value
        self.version += 1

    @method("Удалить", "Delete")
    def delete(self, index: Value) -> None:
        # `Неопределено` means 0, so `Удалить(Найти(x))` removes the first element if x is absent.
        position = self._check_index(0 if index is None else index)
        charge_steps(len(self.items) - position - 1)
        del self.items[position]
        self.version += 1

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self.items.clear()
        self.version += 1


@global_type("ФиксированныйМассив", "FixedArray", title="Фиксированный массив")
class FixedArray(ArrayBase):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(source: Array) -> FixedArray:
        return FixedArray(source.copy_items())

    def __setitem__(self, index: Value, value: Value) -> None:
        raise errors.READ_ONLY_ELEMENT()


def _allocate_array(length: int, *inner_lengths: int) -> Array:
    if not inner_lengths:
        return Array([None] * length)
    if is_onec():
        return Array([_allocate_array(*inner_lengths) for _ in range(length)])
    # OneScript makes shallow copies, so the arrays of the third and later dimensions are shared.
    row = _allocate_array(*inner_lengths).items
    return Array([Array(row.copy()) for _ in range(length)])
