"""Text encodings, and the percent-encoding of URLs."""

from typing import Final
lazy from urllib.parse import quote_from_bytes, unquote

from assay.bsl.declare import global_function
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.errors import ErrorKind, Unsupported
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps, charge_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import Value

_COMMON_ENCODINGS: Final = ("Системная System", "ANSI", "OEM", "UTF16", "UTF8")
# Indexed by `is_onec()`.
_ENCODINGS: Final = (
    Enumeration(
        "КодировкаТекста", "TextEncoding", *_COMMON_ENCODINGS, "UTF8БезBOM UTF8NoBOM", only=ONESCRIPT
    ),
    Enumeration("КодировкаТекста", "TextEncoding", *_COMMON_ENCODINGS, only=ONEC),
)
_ONESCRIPT_ENCODINGS_WITHOUT_BOM: Final = tuple(map(_ENCODINGS[False].get_value, ("System", "UTF8NoBOM")))
URL_METHOD: Final = Enumeration(
    "СпособКодированияСтроки",
    "StringEncodingMethod",
    "КодировкаURL URLEncoding",
    "URLВКодировкеURL URLInURLEncoding",
)
_URL_IN_URL: Final = URL_METHOD.get_value("URLInURLEncoding")
BSL_GLOBALS: Final = (*_ENCODINGS, URL_METHOD)

_MEMBER_CODECS: Final = frozendict({"ANSI": "cp1251", "OEM": "cp866", "UTF16": "utf-16-le"})
_CODECS: Final = frozendict(
    {
        name: codec
        for codec, names in {
            "utf-8": "utf-8",
            "utf-16-le": "utf-16 utf-16le utf16_platformendian unicode",
            "utf-16-be": "utf-16be utf16_oppositeendian",
            "utf-32-le": "utf-32 utf-32le utf32_platformendian",
            "utf-32-be": "utf-32be utf32_oppositeendian",
            "ascii": "ascii us-ascii",
            "latin-1": "iso-8859-1 latin1",
            "cp1251": "windows-1251",
            "cp1252": "windows-1252",
            "cp866": "cp866 ibm866",
            "koi8-r": "koi8-r",
            "iso8859-5": "iso-8859-5",
        }.items()
        for name in names.split()
    }
)
_BOM: Final = "\ufeff"
_BOM_CODECS: Final = ("utf-8", "utf-32-le", "utf-16-le", "utf-16-be", "utf-32-be")
_UNKNOWN_ENCODING: Final = Message(
    ErrorKind.ARGUMENT_VALUE, "Invalid encoding name '{0}'", "Недопустимое имя кодировки"
)


def _resolve_codec(encoding: Value, position: int) -> str:
    if encoding is None or encoding == "":
        return "utf-8"
    if type(encoding) is not str:
        return _MEMBER_CODECS.get(_ENCODINGS[is_onec()].check_argument(encoding, position).name, "utf-8")
    if codec := _CODECS.get(encoding.strip().lower()):
        return codec
    if encoding.isascii() and encoding[0].isalpha() and any(map(str.isdigit, encoding)):
        raise Unsupported(f"the encoding {encoding[:20]}")
    raise _UNKNOWN_ENCODING(encoding)


def encode_text(
    text: str, encoding: Value = None, add_bom: bool = False, *, for_buffer: bool = False
) -> bytes:
    charge_steps(len(text))
    codec = _resolve_codec(encoding, 2)
    if not is_onec():
        add_bom &= (
            not for_buffer and encoding is not None and encoding not in _ONESCRIPT_ENCODINGS_WITHOUT_BOM
        )
    # Combine surrogate pairs, which is how a program writes a character above U+FFFF.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return (_BOM * (add_bom and codec in _BOM_CODECS) + text).encode(codec, "replace")


def decode_text(content: bytes, encoding: Value = None) -> str:
    codec = _resolve_codec(encoding, 2)
    if codec in _BOM_CODECS:
        for candidate in _BOM_CODECS:
            if content.startswith(bom := _BOM.encode(candidate)):
                return content[len(bom) :].decode(candidate, "replace")
    return content.decode(codec, "replace")


@global_function("КодироватьСтроку", "EncodeString")
def encode_url(text: str, method: Value, encoding: Value = None) -> str:
    safe_characters = ""
    if URL_METHOD.check_argument(method, 2) is _URL_IN_URL:
        safe_characters = "/%?+=!#$'()*,:;@[]" + "&" * is_onec()
    encoded = quote_from_bytes(encode_text(text, encoding), safe_characters)
    charge_string(len(encoded))
    return encoded


@global_function("РаскодироватьСтроку", "DecodeString")
def decode_url(text: str, method: Value, encoding: Value = None) -> str:
    URL_METHOD.check_argument(method, 2)
    if encoding is not None and not is_onec():
        raise messages.ARGUMENT_VALUE(3)
    charge_steps(len(text))
    return unquote(text, _resolve_codec(encoding, 3))
