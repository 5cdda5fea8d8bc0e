"""`Соответствие`, `ФиксированноеСоответствие` and `КлючИЗначение`."""

from collections.abc import Iterable, Iterator
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.equality import BooleanKey, to_map_key
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value

_VACANT = sentinel("_VACANT")
_NO_SUCH_KEY_TEXT: Final = "Значение, соответствующее ключу, не задано"
_NO_SUCH_KEY: Final = Message(ErrorKind.ARGUMENT_VALUE, _NO_SUCH_KEY_TEXT, _NO_SUCH_KEY_TEXT)


@global_type("КлючИЗначение", "KeyAndValue", title="Ключ и значение")
class KeyAndValue(BslObject):
    __slots__ = ("key", "value")

    def __init__(self, key: Value, value: Value) -> None:
        self.key = key
        self.value = value

    @getter("Ключ", "Key")
    def get_key(self) -> Value:
        return self.key

    @getter("Значение", "Value")
    def get_value(self) -> Value:
        return self.value


class _SlottedDict(dict[Value, Value]):
    """The entries of a map after its first deletion. As in .NET, a new key reuses the last freed slot."""

    __slots__ = ("free_slots", "insertion_count", "slot_by_key", "slots")

    def __init__(self, entries: dict[Value, Value]) -> None:
        super().__init__(entries)
        self.slots = list(entries)
        self.slot_by_key = {key: slot for slot, key in enumerate(entries)}
        self.free_slots: list[int] = []
        self.insertion_count = 0

    def __setitem__(self, key: Value, value: Value) -> None:
        if key not in self:
            slot = self.slot_by_key[key] = self.free_slots.pop() if self.free_slots else len(self.slots)
            self.slots[slot : slot + 1] = [key]
            self.insertion_count += 1
        super().__setitem__(key, value)

    def __delitem__(self, key: Value) -> None:
        super().__delitem__(key)
        self.free_slots.append(self.slot_by_key.pop(key))
        self.slots[self.free_slots[-1]] = _VACANT


class MapBase(BslObject):
    __slots__ = ("_entries",)

    def __init__(self, pairs: Iterable[tuple[Value, Value]] = ()) -> None:
        self._entries = {to_map_key(key): value for key, value in pairs}

    def get_pairs(self) -> list[tuple[Value, Value]]:
        return [(pair.key, pair.value) for pair in self]

    def __iter__(self) -> Iterator[Value]:
        entries = self._entries
        size, next_slot = len(entries), 0
        if type(entries) is dict:
            for key, value in entries.items():
                yield KeyAndValue(key.value if type(key) is BooleanKey else key, value)
                next_slot += 1
                if self._entries is not entries or len(entries) != size:
                    break
            else:
                return
            if (len(entries) != size or self._ensure_slotted().insertion_count) and not is_onec():
                raise errors.COLLECTION_MODIFIED()
        slotted = self._ensure_slotted()
        insertion_count = slotted.insertion_count
        while self._entries is slotted and next_slot < len(slotted.slots):
            key = slotted.slots[next_slot]
            next_slot += 1
            if key is not _VACANT:
                yield KeyAndValue(key.value if type(key) is BooleanKey else key, slotted[key])
                if slotted.insertion_count != insertion_count and not is_onec():
                    raise errors.COLLECTION_MODIFIED()

    def is_filled(self) -> bool:
        return bool(self._entries)

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self._entries)

    @method("Получить", "Get")
    def get(self, key: Value) -> Value:
        return self._entries.get(to_map_key(key) if type(key) is bool else key)

    def _ensure_slotted(self) -> _SlottedDict:
        if not isinstance(self._entries, _SlottedDict):
            self._entries = _SlottedDict(self._entries)
        return self._entries


@global_type("Соответствие", "Map")
class Map(MapBase):
    __slots__ = ()

    __getitem__ = MapBase.get

    @staticmethod
    @constructor()
    def create_instance(source: Value = _VACANT) -> Map:
        if source is _VACANT or (source is None and is_onec()):
            return Map()
        if not isinstance(source, FixedMap):
            raise messages.ARGUMENT_TYPE(1)
        charge_steps(source.get_count())
        return Map(source.get_pairs())

    @method("Вставить", "Insert")
    def __setitem__(self, key: Value, value: Value = None) -> None:
        self._entries[to_map_key(key) if type(key) is bool else key] = value

    @method("Удалить", "Delete")
    def delete(self, key: Value) -> None:
        if (stored_key := to_map_key(key)) in self._entries:
            del self._ensure_slotted()[stored_key]

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self._entries = {}


@global_type("ФиксированноеСоответствие", "FixedMap", title="Фиксированное соответствие")
class FixedMap(MapBase):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance(source: Map) -> FixedMap:
        charge_steps(source.get_count())
        return FixedMap(source.get_pairs())

    def __getitem__(self, key: Value) -> Value:
        if to_map_key(key) not in self._entries:
            raise _NO_SUCH_KEY()
        return self.get(key)

    def __setitem__(self, key: Value, value: Value) -> None:
        raise errors.READ_ONLY_ELEMENT()
