"""`СписокЗначений`."""

from functools import cmp_to_key
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method, setter
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError, ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.collections.equality import find_index
from assay.bsl.library.collections.ordering import rank_keys, rank_values, sort_by_ranks
from assay.bsl.library.collections.sequence import OwnedSequence
from assay.bsl.library.collections.type_description import ANY_TYPE, TypeDescription
from assay.bsl.runtime.context import charge_steps, charge_string
from assay.bsl.runtime.conversion import to_integer, to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.operators import compare
from assay.bsl.runtime.values import BslObject, Value, get_bsl_type

SORT_DIRECTION: Final = Enumeration("НаправлениеСортировки", "SortDirection", "Возр ASC", "Убыв DESC")
BSL_GLOBALS: Final = (SORT_DIRECTION,)
_DESCENDING: Final = SORT_DIRECTION.get_value("DESC")
_FOREIGN_ITEM_TEXT: Final = "Элемент не принадлежит списку значений"
_FOREIGN_ITEM: Final = Message(ErrorKind.ARGUMENT_VALUE, _FOREIGN_ITEM_TEXT, _FOREIGN_ITEM_TEXT)


@global_type("ЭлементСпискаЗначений", "ValueListItem", title="Элемент списка значений")
class ValueListItem(BslObject):
    __slots__ = ("check", "picture", "text", "value")

    def __init__(self, value: Value, text: str = "", check: bool = False, picture: Value = None) -> None:
        self.value = value
        self.text = text
        self.check = check
        self.picture = picture

    def get_presentation(self) -> str:
        return self.text or to_string(self.value)

    @getter("Значение", "Value")
    def get_value(self) -> Value:
        return self.value

    @setter("Значение", "Value")
    def set_value(self, value: Value) -> None:
        self.value = value

    @getter("Представление", "Presentation")
    def get_text(self) -> str:
        return self.text

    @setter("Представление", "Presentation")
    def set_text(self, text: str) -> None:
        self.text = text

    @getter("Пометка", "Check")
    def get_check(self) -> bool:
        return self.check

    @setter("Пометка", "Check")
    def set_check(self, check: bool | None) -> None:
        self.check = bool(check)

    @getter("Картинка", "Picture")
    def get_picture(self) -> Value:
        return self.picture

    @setter("Картинка", "Picture")
    def set_picture(self, picture: Value) -> None:
        self.picture = picture


@global_type("СписокЗначений", "ValueList", title="Список значений")
class ValueList(OwnedSequence[ValueListItem]):
    __slots__ = ("value_type",)

    item_class = ValueListItem
    foreign_item_error = _FOREIGN_ITEM
    invalid_offset_error = errors.NTH_ARGUMENT_VALUE

    def __init__(self, values: list[Value] | None = None) -> None:
        self.items = [ValueListItem(value) for value in values or ()]
        self.value_type = ANY_TYPE

    @staticmethod
    @constructor()
    def create_instance() -> ValueList:
        return ValueList()

    def values(self) -> list[Value]:
        return [item.value for item in self.items]

    def get_presentation(self) -> str:
        if not is_onec():
            return super().get_presentation()
        texts = [item.get_presentation() for item in self.items]
        charge_string(sum(map(len, texts)) + 2 * len(texts))
        return "; ".join(texts)

    @getter("ТипЗначения", "ValueType", only=ONEC)
    def get_value_type(self) -> TypeDescription:
        return self.value_type

    @setter("ТипЗначения", "ValueType", only=ONEC)
    def set_value_type(self, value_type: TypeDescription) -> None:
        self.value_type = value_type

    @method("Получить", "Get")
    def get_item(self, index: Value) -> ValueListItem:
        try:
            return super().get_item(to_integer(index))
        except BslError as error:
            raise errors.LIST_INDEX() if error.kind is ErrorKind.INDEX_OUT_OF_RANGE else error from None

    @method("Добавить", "Add")
    def add(
        self, value: Value = None, text: str = "", check: bool | None = False, picture: Value = None
    ) -> ValueListItem:
        item = ValueListItem(self.value_type.adjust_value(value), text, bool(check), picture)
        self.items.append(item)
        return item

    @method("Вставить", "Insert")
    def insert(
        self,
        index: int | None,
        value: Value = None,
        text: str = "",
        check: bool | None = False,
        picture: Value = None,
    ) -> ValueListItem:
        item = ValueListItem(self.value_type.adjust_value(value), text, bool(check), picture)
        return self.insert_item(index or 0, item)

    @method("Удалить", "Delete")
    def delete(self, item: Value) -> None:
        self.remove_item(item)

    @method("Сдвинуть", "Move")
    def move(self, item: Value, offset: int | None) -> None:
        self.move_item(item, offset or 0)

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self.items.clear()

    @method("Индекс", "IndexOf")
    def get_index(self, item: Value) -> int:
        return -1 if item is None and not is_onec() else self.find_index(item)

    @method("НайтиПоЗначению", "FindByValue")
    def find_by_value(self, value: Value) -> Value:
        position = find_index(self.values(), value)
        return None if position is None else self.items[position]

    @method("ВыгрузитьЗначения", "UnloadValues")
    def unload_values(self) -> Array:
        charge_steps(len(self.items))
        return Array(self.values())

    @method("ЗагрузитьЗначения", "LoadValues")
    def load_values(self, source: Array) -> None:
        self.items[:] = [ValueListItem(self.value_type.adjust_value(value)) for value in source.copy_items()]

    @method("ЗаполнитьПометки", "FillChecks")
    def fill_checks(self, check: bool | None) -> None:
        charge_steps(len(self.items))
        for item in self.items:
            item.check = bool(check)

    @method("Скопировать", "Copy")
    def copy(self) -> ValueList:
        charge_steps(len(self.items))
        copy = ValueList()
        copy.items = [ValueListItem(item.value, item.text, item.check, item.picture) for item in self.items]
        copy.value_type = self.value_type
        return copy

    @method("СортироватьПоЗначению", "SortByValue")
    def sort_by_value(self, direction: Value = None) -> None:
        descending = SORT_DIRECTION.check_argument(direction, 1) is _DESCENDING
        values = self.values()
        if is_onec() or len(set(map(get_bsl_type, values))) == 1:
            sort_by_ranks(self.items, rank_values(values, descending))
        else:
            sort_by_ranks(self.items, rank_keys(list(map(cmp_to_key(_compare_mixed), values)), descending))

    @method("СортироватьПоПредставлению", "SortByPresentation")
    def sort_by_presentation(self, direction: Value = None) -> None:
        descending = SORT_DIRECTION.check_argument(direction, 1) is _DESCENDING
        sort_by_ranks(self.items, rank_values([item.text for item in self.items], descending))


def _compare_mixed(left: Value, right: Value) -> int:
    """Compare as OneScript does: with `<` if it is defined, else by the code points of the presentations."""
    try:
        return compare(left, right)
    except BslError:
        left_text, right_text = to_string(left), to_string(right)
        return (left_text > right_text) - (left_text < right_text)
