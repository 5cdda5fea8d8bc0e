"""`БлокировкаДанных`. Locks are validated as in 1C, but never block, because there is only one session."""

from collections.abc import Iterator
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method, setter
from assay.bsl.errors import BslError
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import BslObject, Value
from assay.infobase.metadata.model import KINDS_BY_NAME, FieldRole, Kind, Table
from assay.infobase.objects.base import PlatformObject
from assay.infobase.storage.database import get_infobase

LOCK_MODE: Final = Enumeration(
    "РежимБлокировкиДанных",
    "DataLockMode",
    "Исключительный Exclusive",
    "Разделяемый Shared",
)
BSL_GLOBALS: Final = (LOCK_MODE,)
_RECORD_SET_NAMES: Final = ("наборзаписей", "recordset")


@global_type("Диапазон", "Range")
class Range(BslObject):
    __slots__ = ("_end", "_start")

    def __init__(self, start: Value, end: Value) -> None:
        self._start, self._end = start, end

    @staticmethod
    @constructor()
    def create_range(start: Value = None, end: Value = None) -> Range:
        return Range(start, end)

    @getter("Начало", "Begin")
    def get_start(self) -> Value:
        return self._start

    @getter("Конец", "End")
    def get_end(self) -> Value:
        return self._end


@global_type("ЭлементБлокировкиДанных", "DataLockItem")
class LockItem(PlatformObject):
    __slots__ = ("_fields", "_mode", "_source", "_space")
    unsupported_members = "Поля Fields"

    def __init__(self, space: str) -> None:
        self._space = space
        self._fields: list[str] = []
        self._mode = LOCK_MODE.values[0]
        self._source: Value = None

    @getter("Область", "LockSpace")
    def get_space(self) -> str:
        return self._space

    @setter("Область", "LockSpace")
    def set_space(self, space: str) -> None:
        self._space = space

    @getter("Режим", "Mode")
    def get_mode(self) -> Value:
        return self._mode

    @setter("Режим", "Mode")
    def set_mode(self, mode: Value) -> None:
        self._mode = LOCK_MODE.check_argument(mode, 1)

    @getter("ИсточникДанных", "DataSource")
    def get_source(self) -> Value:
        return self._source

    @setter("ИсточникДанных", "DataSource")
    def set_source(self, source: Value) -> None:
        self._source = source

    @method("УстановитьЗначение", "SetValue")
    def set_value(self, field: Value, value: Value) -> None:
        """Add a field to validate. For an accounting register, `field` may also be a `Субконто` kind."""
        if type(field) is str:
            self._fields.append(field)

    @method("ИспользоватьИзИсточникаДанных", "UseFromDataSource")
    def use_from_source(self, field: Value, source_field: str) -> None:
        self.set_value(field, None)

    def validate_lock(self) -> None:
        kind, name, part, *rest = *self._space.lower().split("."), "", ""
        table = (
            get_infobase().configuration.find_table(KINDS_BY_NAME[kind], name)
            if kind in KINDS_BY_NAME
            else None
        )
        if table is None or any(rest) or (part and not (table.recorders and part in _RECORD_SET_NAMES)):
            raise BslError(f'Неверное имя пространства блокировки "{self._space}"')
        for field_name in self._fields:
            if not _can_lock(table, field_name, by_recorder=bool(part)):
                raise BslError(f'Поле "{field_name}" не найдено в пространстве блокировки "{self._space}"')


def _can_lock(table: Table, name: str, *, by_recorder: bool) -> bool:
    field = table.find_field(name)
    if by_recorder:
        return field is not None and field.column == "recorder"
    if table.kind is Kind.ACCOUNTING:
        return field is None or field.role is FieldRole.DIMENSION or field.column in ("period", "account")
    if field is None:
        return False
    # An object lists its other lockable fields by full name, such as `Catalog.Goods.Attribute.Brand`.
    lock_fields = {path.rpartition(".")[2] for path in table.definition.get_list("DataLockFields")}
    return (
        field.role is FieldRole.DIMENSION
        or field.column in ("period", "ref")
        or not lock_fields.isdisjoint((field.name, field.english))
    )


@global_type("БлокировкаДанных", "DataLock")
class DataLock(PlatformObject):
    __slots__ = ("_items",)
    unsupported_members = "Удалить() Delete() Индекс() IndexOf()"

    def __init__(self) -> None:
        self._items: list[LockItem] = []

    @staticmethod
    @constructor()
    def create_lock() -> Value:
        return DataLock()

    def __iter__(self) -> Iterator[Value]:
        return iter(self._items)

    def __getitem__(self, index: Value) -> Value:
        return self.get_item(to_integer(index))

    @method("Получить", "Get")
    def get_item(self, index: int) -> Value:
        if not 0 <= index < len(self._items):
            raise messages.INDEX_OUT_OF_RANGE()
        return self._items[index]

    @method("Добавить", "Add")
    def add_item(self, space: str = "") -> Value:
        self._items.append(LockItem(space))
        return self._items[-1]

    @method("Количество", "Count")
    def count_items(self) -> int:
        return len(self._items)

    @method("Очистить", "Clear")
    def clear_items(self) -> None:
        self._items.clear()

    @method("Заблокировать", "Lock")
    def acquire_locks(self) -> None:
        if not get_infobase().transaction_depth:
            raise BslError("Использование блокировки допустимо только внутри транзакции")
        for item in self._items:
            item.validate_lock()
