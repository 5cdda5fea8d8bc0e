"""The `Отбор` of a record set. It supports only equality conditions."""

from collections.abc import Sequence
from typing import Final

from assay.bsl.declare import getter, global_type, method, setter
from assay.bsl.errors import BslError
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Field
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.named_collection import NamedCollection
from assay.infobase.objects.properties import get_name
from assay.infobase.storage.coercion import accepts_value, coerce_value, get_empty_value

COMPARISON_TYPE: Final = Enumeration(
    "ВидСравнения",
    "ComparisonType",
    "Равно Equal",
    "НеРавно NotEqual",
    "Больше Greater",
    "БольшеИлиРавно GreaterOrEqual",
    "Меньше Less",
    "МеньшеИлиРавно LessOrEqual",
    "Интервал Interval",
    "ИнтервалВключаяГраницы IntervalIncludingBounds",
    "ИнтервалВключаяНачало IntervalIncludingLowerBound",
    "ИнтервалВключаяОкончание IntervalIncludingUpperBound",
    "ВСписке InList",
    "НеВСписке NotInList",
    "ВИерархии InHierarchy",
    "НеВИерархии NotInHierarchy",
    "ВСпискеПоИерархии InListByHierarchy",
    "НеВСпискеПоИерархии NotInListByHierarchy",
    "Содержит Contains",
    "НеСодержит NotContains",
)
BSL_GLOBALS: Final = (COMPARISON_TYPE,)
EQUAL: Final = COMPARISON_TYPE.values[0]


@global_type("ЭлементОтбора", "FilterItem")
class FilterItem(PlatformObject):
    __slots__ = ("field", "used", "value")

    unsupported_members = (
        "ЗначениеС ValueFrom ЗначениеПо ValueTo Представление Presentation ПутьКДанным DataPath "
        "ТипЗначения ValueType"
    )

    def __init__(self, field: Field) -> None:
        self.field = field
        self.value = get_empty_value(field.type)
        self.used = False

    @method("Установить", "Set")
    def set_condition(self, value: Value, used: bool = True) -> None:
        if value is not None and not accepts_value(self.field.type, value):
            raise BslError("Неверный тип значения")
        self.set_value(value)
        self.used = used

    @getter("Имя", "Name")
    def get_name(self) -> str:
        return get_name(self.field)

    @getter("Значение", "Value")
    def get_value(self) -> Value:
        return self.value

    @setter("Значение", "Value")
    def set_value(self, value: Value) -> None:
        self.value = coerce_value(value, self.field.type)

    @getter("Использование", "Use")
    def get_used(self) -> bool:
        return self.used

    @setter("Использование", "Use")
    def set_used(self, used: bool) -> None:
        self.used = used

    @getter("ВидСравнения", "ComparisonType")
    def get_comparison(self) -> Value:
        return EQUAL

    @setter("ВидСравнения", "ComparisonType")
    def set_comparison(self, comparison: Value) -> None:
        if comparison is not EQUAL:
            raise BslError("Недопустимый тип сравнения")


@global_type("Отбор", "Filter")
class Filter(NamedCollection):
    __slots__ = ("by_column",)

    unsupported_members = (
        "Добавить() Add() Удалить() Delete() ПолучитьДоступныеПоля() GetAvailableFields() "
        "УстановитьДоступныеПоля() SetAvailableFields()"
    )

    def __init__(self, fields: Sequence[Field]) -> None:
        self.by_column = {field.column: FilterItem(field) for field in fields}
        super().__init__((item.field.name, item) for item in self.by_column.values())
        self.by_key |= {item.field.english.lower(): item for item in self.items if item.field.english}

    def get_active_values(self) -> dict[str, Value]:
        """Return the value of each filter item that is in use, by column."""
        return {column: item.value for column, item in self.by_column.items() if item.used}

    @method("Сбросить", "Reset")
    def reset_items(self) -> None:
        for item in self.items:
            item.used = False
