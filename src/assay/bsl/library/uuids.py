"""`УникальныйИдентификатор`."""

import re
from typing import Final

from assay.bsl.declare import constructor, global_type
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import BslObject, Value

_NEW = sentinel("_NEW")
_DASHED_FORM: Final = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DOTNET_FORMS: Final = rf"{_DASHED_FORM}|\{{{_DASHED_FORM}\}}|\({_DASHED_FORM}\)|[0-9a-f]{{32}}"
_VERSION_MASK: Final = 0xF000_C000 << 48
_VERSION_4: Final = 0x4000_8000 << 48
_INVALID_FORMAT: Final = errors.define_dotnet_error(
    "FormatException", "Unrecognized Guid format.", ErrorKind.ARGUMENT_VALUE
)


@global_type("УникальныйИдентификатор", "UUID", title="Уникальный идентификатор")
class Uuid(BslObject):
    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number

    @staticmethod
    @constructor()
    def create_instance(source: Value = _NEW) -> Uuid:
        if source is _NEW or (source is None and is_onec()):
            return Uuid(get_context().random.getrandbits(128) & ~_VERSION_MASK | _VERSION_4)
        text = to_string(source).strip().lower()
        if not re.fullmatch(_DASHED_FORM if is_onec() else _DOTNET_FORMS, text):
            raise _INVALID_FORMAT(1)
        return Uuid(int(text.strip("{}()").replace("-", ""), 16))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Uuid) and self.number == other.number

    def __hash__(self) -> int:
        return hash(self.number)

    def get_presentation(self) -> str:
        digits = f"{self.number:032x}"
        return "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]))

    def to_xml_text(self) -> str:
        return self.get_presentation()

    def is_filled(self) -> bool:
        return bool(self.number)

    def compare_to(self, other: Value) -> int:
        if not isinstance(other, Uuid):
            return super().compare_to(other)
        return (self.number > other.number) - (self.number < other.number)
