"""The `Получить…Из…` functions, which convert between text, binary data and buffers."""

from collections.abc import Callable
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.library.binary import encodings
from assay.bsl.library.binary.buffer import Buffer
from assay.bsl.library.binary.data import BinaryData, decode_base64, decode_hex, encode_base64, encode_hex
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value

type _Function = Callable[..., Value]


def _read_content(source: BinaryData | Buffer) -> bytes:
    charge_steps(len(source.content))
    return bytes(source.content)


def _define_conversions(
    cls: type[BinaryData | Buffer], name: str, genitive: str, english: str
) -> list[_Function]:
    """Return the ten conversion functions of `cls`.

    In the name templates, `{0}` is the type's `name` (or `english` name) and `{1}` is its Russian `genitive`.
    """
    functions: list[_Function] = []

    def declare_conversion(russian_template: str, english_template: str) -> Callable[[_Function], _Function]:
        def register_function(implementation: _Function) -> _Function:
            # The annotation determines the argument type check, so narrow it from the union to `cls`.
            implementation.__annotations__["source"] = cls
            names = (
                "Получить" + russian_template.format(name, genitive),
                "Get" + english_template.format(english),
            )
            functions.append(global_function(*names)(implementation))
            return implementation

        return register_function

    @declare_conversion("{0}ИзСтроки", "{0}FromString")
    def convert_from_text(text: str, encoding: Value = None, add_bom: bool | None = False) -> Value:
        return cls(encodings.encode_text(text, encoding, bool(add_bom), for_buffer=cls is Buffer))

    @declare_conversion("СтрокуИз{1}", "StringFrom{0}")
    def convert_to_text(source: BinaryData | Buffer, encoding: Value = None) -> str:
        return encodings.decode_text(_read_content(source), encoding)

    @declare_conversion("{0}ИзBase64Строки", "{0}FromBase64String")
    def decode_base64_text(text: str) -> Value:
        return cls(decode_base64(text, lenient=True))

    @declare_conversion("Base64СтрокуИз{1}", "Base64StringFrom{0}")
    def encode_base64_text(source: BinaryData | Buffer) -> str:
        return encode_base64(_read_content(source))

    @declare_conversion("{0}ИзBase64{1}", "{0}FromBase64{0}")
    def decode_base64_bytes(source: BinaryData | Buffer) -> Value:
        return cls(decode_base64(_read_content(source).decode("latin-1"), lenient=True))

    @declare_conversion("Base64{0}Из{1}", "Base64{0}From{0}")
    def encode_base64_bytes(source: BinaryData | Buffer) -> Value:
        return cls(encode_base64(_read_content(source)).encode())

    @declare_conversion("{0}ИзHexСтроки", "{0}FromHexString")
    def decode_hex_text(text: str) -> Value:
        return cls(decode_hex(text))

    @declare_conversion("HexСтрокуИз{1}", "HexStringFrom{0}")
    def encode_hex_text(source: BinaryData | Buffer) -> str:
        return encode_hex(_read_content(source))

    @declare_conversion("{0}ИзHex{1}", "{0}FromHex{0}")
    def decode_hex_bytes(source: BinaryData | Buffer) -> Value:
        return cls(decode_hex(_read_content(source).decode("latin-1"), lenient=True))

    @declare_conversion("Hex{0}Из{1}", "Hex{0}From{0}")
    def encode_hex_bytes(source: BinaryData | Buffer) -> Value:
        return cls(encode_hex(_read_content(source)).encode())

    return functions


BSL_GLOBALS: Final = (
    *_define_conversions(BinaryData, "ДвоичныеДанные", "ДвоичныхДанных", "BinaryData"),
    *_define_conversions(Buffer, "БуферДвоичныхДанных", "БуфераДвоичныхДанных", "BinaryDataBuffer"),
)


@global_function("ПолучитьБуферДвоичныхДанныхИзДвоичныхДанных", "GetBinaryDataBufferFromBinaryData")
def convert_data_to_buffer(data: BinaryData) -> Buffer:
    return Buffer(data.content)


@global_function("ПолучитьДвоичныеДанныеИзБуфераДвоичныхДанных", "GetBinaryDataFromBinaryDataBuffer")
def convert_buffer_to_data(buffer: Buffer) -> BinaryData:
    return BinaryData(buffer.content.tobytes())
