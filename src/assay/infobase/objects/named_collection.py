"""A read-only collection that supports access by name, access by index and iteration."""

from collections.abc import Iterable, Iterator

from assay.bsl.declare import method
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import Value
from assay.infobase.objects.base import PlatformObject


class NamedCollection(PlatformObject):
    __slots__ = ("by_key", "items")

    def __init__(self, named_items: Iterable[tuple[str, Value]]) -> None:
        self.by_key = {name.lower(): item for name, item in named_items}
        self.items = list(self.by_key.values())

    def __iter__(self) -> Iterator[Value]:
        return iter(self.items)

    def __getitem__(self, index: Value) -> Value:
        return super().__getitem__(index) if type(index) is str else self.get_item(to_integer(index))

    def get_member(self, key: str, name: str) -> Value:
        return self.by_key[key] if key in self.by_key else super().get_member(key, name)

    @method("Количество", "Count")
    def count_items(self) -> int:
        return len(self.items)

    @method("Получить", "Get")
    def get_item(self, index: int) -> Value:
        if not 0 <= index < len(self.items):
            raise messages.INDEX_OUT_OF_RANGE()
        return self.items[index]

    @method("Найти", "Find")
    def find_item(self, name: str) -> Value:
        return self.by_key.get(name.lower())

    @method("Индекс", "IndexOf")
    def find_item_index(self, item: Value) -> int:
        return self.items.index(item) if item in self.items else -1
