"""The base class of value lists, row collections, column collections and index collections."""

from collections.abc import Iterator
from decimal import Decimal
from typing import ClassVar

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec, to_integer_argument
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value


class OwnedSequence[Item: BslObject](BslObject):
    """An ordered collection of objects that it creates and owns."""

    __slots__ = ("items",)

    item_class: ClassVar[type[BslObject]]
    out_of_range_error: ClassVar[Message] = errors.OUT_OF_RANGE
    foreign_item_error: ClassVar[Message] = messages.ARGUMENT_VALUE
    # None if OneScript wraps an out-of-range offset around instead of raising an error.
    invalid_offset_error: ClassVar[Message | None] = errors.INVALID_OFFSET

    def __init__(self) -> None:
        self.items: list[Item] = []

    def __iter__(self) -> Iterator[Value]:
        return iter(self.items) if is_onec() else self._iter_fail_fast()

    def _iter_fail_fast(self) -> Iterator[Value]:
        items = self.items
        size = len(items)
        for position, item in enumerate(items):
            yield item
            if len(items) != size or items[position] is not item:
                raise errors.COLLECTION_MODIFIED()

    def __getitem__(self, index: Value) -> Value:
        if type(index) is int or type(index) is Decimal:
            return self.get_item(index)
        if type(index) is str:
            return super().__getitem__(index)
        raise errors.INDEX_TYPE()

    def __setitem__(self, index: Value, value: Value) -> None:
        raise errors.READ_ONLY_ELEMENT()

    def is_filled(self) -> bool:
        return bool(self.items)

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self.items)

    def get_item(self, index: Value) -> Item:
        position = index if type(index) is int else to_integer_argument(index)
        if not 0 <= position < len(self.items):
            raise self.out_of_range_error()
        return self.items[position]

    def find_index(self, item: Value) -> int:
        """Return the index of `item`, or -1 if it belongs to another collection."""
        if not isinstance(item, self.item_class):
            raise messages.ARGUMENT_TYPE(1)
        try:
            position = self.items.index(item)  # type: ignore[arg-type]
        except ValueError:
            charge_steps(len(self.items))
            return -1
        charge_steps(position + 1)
        return position

    def resolve_index(self, item: Value) -> int:
        """Return the validated index for `item`, which is either an element or an index."""
        if isinstance(item, self.item_class):
            if (position := self.find_index(item)) < 0:
                raise self.foreign_item_error(1)
            return position
        try:
            position = to_integer(item)
        except BslError:
            raise messages.ARGUMENT_TYPE(1) from None
        if not 0 <= position < len(self.items):
            raise self.out_of_range_error()
        return position

    def insert_item(self, position: int, item: Item) -> Item:
        if position < 0 or (position > len(self.items) and not is_onec()):
            raise errors.LIST_INSERTION()
        position = min(position, len(self.items))
        charge_steps(len(self.items) - position)
        self.items.insert(position, item)
        return item

    def remove_item(self, item: Value) -> Item:
        position = self.resolve_index(item)
        charge_steps(len(self.items) - position - 1)
        return self.items.pop(position)

    def move_item(self, item: Value, offset: int) -> None:
        source = self.resolve_index(item)
        target = source + offset
        if self.invalid_offset_error is None and not is_onec():
            target %= len(self.items)
        if not 0 <= target < len(self.items):
            raise (self.invalid_offset_error or errors.INVALID_OFFSET)(2)
        charge_steps(2 * len(self.items) - source - target)
        self.items.insert(target, self.items.pop(source))
