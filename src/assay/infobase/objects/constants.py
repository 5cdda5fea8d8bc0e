"""The manager and value manager of a constant, and sets of constants."""

from collections.abc import Iterator, Sequence

from assay.bsl.declare import getter, global_type, method, setter
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Table
from assay.infobase.objects import filling
from assay.infobase.objects.base import PlatformObject, TableObject
from assay.infobase.objects.manager_base import Manager
from assay.infobase.objects.rows import Row
from assay.infobase.objects.writable import Writable, open_write_transaction
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.coercion import coerce_value, get_empty_value
from assay.infobase.storage.database import get_infobase


class ConstantManager(Manager):
    __slots__ = ()

    @method("Получить", "Get")
    def read_value(self) -> Value:
        infobase = get_infobase()
        infobase.record_access(AccessKind.READ, [self.table], "Получить")
        return infobase.select_rows(self.table)[0][0]

    @method("Установить", "Set")
    def write_value(self, value: Value) -> None:
        manager = ConstantValueManager(self.table)
        manager.set_value(value)
        manager.write_value()

    @method("СоздатьМенеджерЗначения", "CreateValueManager")
    def create_value_manager(self) -> Value:
        return ConstantValueManager(self.table)


class ConstantValueManager(TableObject, Writable):
    __slots__ = ("_value", "extras", "module")

    family = "МенеджерЗначения"

    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._value = get_empty_value(table.fields[0].type)
        self.extras = {}
        self.load_module()

    @getter("Значение", "Value")
    def get_value(self) -> Value:
        return self._value

    @setter("Значение", "Value")
    def set_value(self, value: Value) -> None:
        self._value = coerce_value(value, self.table.fields[0].type)

    @method("Прочитать", "Read")
    def read_value(self) -> None:
        self._value = ConstantManager(self.table).read_value()

    @method("Записать", "Write")
    def write_value(self) -> None:
        with open_write_transaction(self.table, "Установить"), self.raise_write_events():
            infobase = get_infobase()
            infobase.delete_rows(self.table)
            infobase.insert_rows(self.table, [[self._value]])

    @method("ПроверитьЗаполнение", "CheckFilling")
    def check_filling(self) -> bool:
        return filling.check_filling(self, [Row(self.table, [self._value])], {})


@global_type("КонстантыНабор", "ConstantsSet")
class ConstantSet(PlatformObject):
    __slots__ = ("_managers",)

    def __init__(self, tables: Sequence[Table]) -> None:
        self._managers = {table.name.lower(): ConstantValueManager(table) for table in tables}

    def get_property_names(self) -> Iterator[str]:
        return (manager.table.name for manager in self._managers.values())

    def get_member(self, key: str, name: str) -> Value:
        return self._managers[key].get_value() if key in self._managers else super().get_member(key, name)

    def set_member(self, key: str, name: str, value: Value) -> None:
        self.get_member(key, name)
        self._managers[key].set_value(value)

    @method("Прочитать", "Read")
    def read_values(self) -> None:
        for manager in self._managers.values():
            manager.read_value()

    @method("Записать", "Write")
    def write_values(self) -> None:
        for manager in self._managers.values():
            manager.write_value()
