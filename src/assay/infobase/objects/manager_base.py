"""The base class of the managers of metadata objects, such as `Справочники.Товары`."""

from assay.bsl.declare import method
from assay.bsl.runtime.values import Value
from assay.infobase.objects.base import TableObject
from assay.infobase.objects.events import ModuleOwner
from assay.infobase.objects.module_protocols import ModuleInstance
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.objects.templates import read_template


class Manager(TableObject, ModuleOwner):
    __slots__ = ()

    family = "Менеджер"
    unsupported_members = (
        "ПолучитьФорму() GetForm() ПолучитьФормуСписка() GetListForm() ПолучитьФормуВыбора() "
        "GetChoiceForm() ПолучитьФормуНовогоСчета() "
        "ПолучитьДанныеВыбора() GetChoiceData()"
    )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Manager) and self.table is other.table

    def __hash__(self) -> int:
        return hash(self.table)

    @method("ПолучитьМакет", "GetTemplate")
    def get_template(self, template: Value) -> Value:
        return read_template(self.table, template)

    def find_module(self) -> ModuleInstance | None:
        modules = get_session_state().modules
        return modules.get_manager_module(self.table, self) if modules else None
