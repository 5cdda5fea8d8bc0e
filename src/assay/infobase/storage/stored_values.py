"""Converts a `ХранилищеЗначения` to and from bytes. Only bytes that this process wrote are ever read."""

import io
import pickle
from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.enumeration import EnumValue
from assay.bsl.library.collections.value_table import ValueTable
from assay.bsl.library.collections.value_tree import ValueTree
from assay.bsl.library.value_storage import ValueStorage
from assay.bsl.runtime.values import Null, Value
from assay.infobase.metadata.system_enums import SystemValue
from assay.infobase.storage.references import Reference

# The values that are compared by identity. There are finitely many, and they live as long as the process.
_singletons: Final[list[object]] = []


def _list_rows(owner: ValueTable | ValueTree) -> Value:
    return owner.items if isinstance(owner, ValueTable) else owner.rows.list_rows()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> tuple[Callable[..., object], tuple[object, ...]]:
        """Replace the closure through which the columns of a table or a tree list its rows."""
        cells = value.__closure__ if isinstance(value, FunctionType) else None
        if cells and isinstance(owner := cells[0].cell_contents, ValueTable | ValueTree):
            return partial, (_list_rows, owner)
        return NotImplemented  # type: ignore[no-any-return]

    def persistent_id(self, value: object) -> int | None:
        """Return the code of a reference, or the negative index of a singleton."""
        if isinstance(value, Reference):
            return value.code
        if not isinstance(value, EnumValue | SystemValue | Null):
            return None
        if value not in _singletons:
            _singletons.append(value)
        return ~_singletons.index(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, decode_reference: Callable[[int], Value]) -> None:
        super().__init__(io.BytesIO(data))
        self._decode_reference = decode_reference

    def persistent_load(self, code: int) -> object:
        return _singletons[~code] if code < 0 else self._decode_reference(code)


def serialize_storage(storage: ValueStorage) -> bytes:
    buffer = io.BytesIO()
    try:
        _Pickler(buffer).dump(storage)
    except (pickle.PicklingError, TypeError, RecursionError) as error:
        raise Unsupported(f"this ХранилищеЗначения in the database ({error})") from None
    return buffer.getvalue()


def deserialize_storage(data: bytes, decode_reference: Callable[[int], Value]) -> Value:
    return _Unpickler(data, decode_reference).load()
