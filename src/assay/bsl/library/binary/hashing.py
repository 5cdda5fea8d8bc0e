"""`ХешированиеДанных`."""

import binascii
from typing import Final
lazy import hashlib

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.library.binary.data import BinaryData
from assay.bsl.library.binary.encodings import encode_text
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration, EnumValue
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import BslObject, Value

_COMMON_FUNCTIONS: Final = ("MD5", "SHA1", "SHA256", "SHA512", "CRC32")
# Indexed by `is_onec()`.
_FUNCTIONS: Final = (
    Enumeration("ХешФункция", "HashFunction", *_COMMON_FUNCTIONS, "SHA384", only=ONESCRIPT),
    Enumeration("ХешФункция", "HashFunction", *_COMMON_FUNCTIONS, only=ONEC),
)
BSL_GLOBALS: Final = _FUNCTIONS


@global_type("ХешированиеДанных", "DataHashing", title="Хеширование данных")
class DataHashing(BslObject):
    __slots__ = ("_checksum", "_function", "_hash")

    def __init__(self, function: EnumValue) -> None:
        self._function = function
        self.clear()

    @staticmethod
    @constructor()
    def create_instance(function: Value) -> DataHashing:
        return DataHashing(_FUNCTIONS[is_onec()].check_argument(function, 1))

    @method("Очистить", "Clear", only=ONESCRIPT)
    def clear(self) -> None:
        name = self._function.name.lower()
        self._hash = None if name == "crc32" else hashlib.new(name, usedforsecurity=False)
        self._checksum = 0

    @method("Добавить", "Append")
    def append(self, data: Value, count: int | None = 0) -> None:
        if not isinstance(data, str | BinaryData):
            raise errors.NAMED_ARGUMENT_TYPE(1, "toAdd")
        content = encode_text(data) if isinstance(data, str) else data.content
        charge_steps(len(content))
        if self._hash is None:
            self._checksum = binascii.crc32(content, self._checksum)
        else:
            self._hash.update(content)

    @getter("ХешФункция", "HashFunction")
    def get_function(self) -> Value:
        return self._function

    @getter("ХешСумма", "HashSum")
    def get_digest(self) -> Value:
        return self._checksum if self._hash is None else BinaryData(self._hash.digest())

    @getter("ХешСуммаСтрокой", "HashSumOfString", only=ONESCRIPT)
    def get_hex_digest(self) -> str:
        return f"{self._checksum:08X}" if self._hash is None else self._hash.hexdigest().upper()
