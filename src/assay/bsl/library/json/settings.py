"""`ПараметрыЗаписиJSON` (text formatting) and `НастройкиСериализацииJSON` (value serialization)."""

from dataclasses import dataclass
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, setter
from assay.bsl.dialect import ONEC
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.enumeration import Enumeration, EnumValue
from assay.bsl.library.json.dates import DATE_FORMAT, DATE_VARIANT
from assay.bsl.runtime.values import BslObject, Value

LINE_BREAK: Final = Enumeration(
    "ПереносСтрокJSON", "JSONLineBreak", "Авто Auto Автоматически", "Unix", "Windows", "Нет None"
)
_AUTO_LINE_BREAK: Final = LINE_BREAK.get_value("Auto")
_NO_LINE_BREAK: Final = LINE_BREAK.get_value("None")
ESCAPING: Final = Enumeration(
    "ЭкранированиеСимволовJSON",
    "JSONCharactersEscapeMode",
    "Нет None",
    "СимволыВнеASCII NotASCIISymbols",
    "СимволыВнеBMP SymbolsNotInBMP",
)
_NO_ESCAPING, ESCAPE_NON_ASCII, ESCAPE_NON_BMP = ESCAPING.values
_DEFAULT_DATE_FORMAT: Final = DATE_FORMAT.get_value("ISO")
_DEFAULT_DATE_VARIANT: Final = DATE_VARIANT.get_value("LocalDate")
BSL_GLOBALS: Final = (LINE_BREAK, ESCAPING)


@global_type("ПараметрыЗаписиJSON", "JSONWriterSettings", title="Параметры записи JSON")
@dataclass(eq=False)
class WriterSettings(BslObject):
    line_break: EnumValue = _AUTO_LINE_BREAK
    padding: str | None = None
    double_quotes: bool = True
    escaping: EnumValue = _NO_ESCAPING
    escape_angle_brackets: bool = False
    escape_line_terminators: bool = True
    escape_ampersand: bool = False
    escape_single_quotes: bool = False
    escape_slash: bool = False

    @staticmethod
    @constructor()
    def create_instance(
        line_break: Value = None,
        padding: str | None = None,
        double_quotes: bool | None = None,
        escaping: Value = None,
        escape_angle_brackets: bool | None = None,
        escape_line_terminators: bool | None = None,
        escape_ampersand: bool | None = None,
        escape_single_quotes: bool | None = None,
        escape_slash: bool | None = None,
    ) -> WriterSettings:
        # OneScript defaults to line breaks without a settings object, and to none with an empty one.
        default = _AUTO_LINE_BREAK if is_onec() else _NO_LINE_BREAK
        return WriterSettings(
            LINE_BREAK.check_argument(line_break, 1, default),
            padding,
            double_quotes is not False,
            ESCAPING.check_argument(escaping, 4),
            bool(escape_angle_brackets),
            escape_line_terminators is not False,
            bool(escape_ampersand),
            bool(escape_single_quotes),
            bool(escape_slash),
        )

    @getter("ПереносСтрок", "NewLines")
    def get_line_break(self) -> Value:
        return self.line_break

    @getter("СимволыОтступа", "PaddingSymbols")
    def get_padding(self) -> Value:
        return (self.padding or "") if is_onec() else self.padding

    @getter("ИспользоватьДвойныеКавычки", "UseDoubleQuotes")
    def get_double_quotes(self) -> bool:
        return self.double_quotes

    @getter("ЭкранированиеСимволов", "EscapeCharacters")
    def get_escaping(self) -> Value:
        return self.escaping

    @getter("ЭкранироватьУгловыеСкобки", "EscapeAngleBrackets")
    def get_escape_angle_brackets(self) -> bool:
        return self.escape_angle_brackets

    @getter("ЭкранироватьРазделителиСтрок", "EscapeLineTerminators")
    def get_escape_line_terminators(self) -> bool:
        return self.escape_line_terminators

    @getter("ЭкранироватьАмперсанд", "EscapeAmpersand")
    def get_escape_ampersand(self) -> bool:
        return self.escape_ampersand

    @getter("ЭкранироватьОдинарныеКавычки", "EscapeSingleQuotes")
    def get_escape_single_quotes(self) -> bool:
        return self.escape_single_quotes

    @getter("ЭкранироватьСлеш", "EscapeSlash")
    def get_escape_slash(self) -> bool:
        return self.escape_slash


@global_type(
    "НастройкиСериализацииJSON", "JSONSerializerSettings", title="Настройки сериализации JSON", only=ONEC
)
@dataclass(eq=False)
class SerializerSettings(BslObject):
    date_format: EnumValue = _DEFAULT_DATE_FORMAT
    date_variant: EnumValue = _DEFAULT_DATE_VARIANT
    arrays_as_objects: bool = False

    @staticmethod
    @constructor()
    def create_instance() -> SerializerSettings:
        return SerializerSettings()

    @getter("ФорматСериализацииДаты", "DateSerializationFormat")
    def get_date_format(self) -> Value:
        return self.date_format

    @setter("ФорматСериализацииДаты", "DateSerializationFormat")
    def set_date_format(self, value: Value) -> None:
        self.date_format = DATE_FORMAT.check_argument(value, 1)

    @getter("ВариантЗаписиДаты", "DateWritingVariant")
    def get_date_variant(self) -> Value:
        return self.date_variant

    @setter("ВариантЗаписиДаты", "DateWritingVariant")
    def set_date_variant(self, value: Value) -> None:
        self.date_variant = DATE_VARIANT.check_argument(value, 1)

    @getter("СериализовыватьМассивыКакОбъекты", "SerializeArraysAsObjects")
    def get_arrays_as_objects(self) -> bool:
        return self.arrays_as_objects

    @setter("СериализовыватьМассивыКакОбъекты", "SerializeArraysAsObjects")
    def set_arrays_as_objects(self, value: bool) -> None:
        self.arrays_as_objects = value
