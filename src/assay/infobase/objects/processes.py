"""The objects of business processes and tasks. Their data is stored, but no route is followed."""

from assay.bsl.declare import method
from assay.bsl.errors import Unsupported
from assay.infobase.objects.documents import DatedObject
from assay.infobase.objects.events import Event
from assay.infobase.storage.coercion import is_nonempty_reference


class BusinessProcessObject(DatedObject):
    __slots__ = ()

    unsupported_members = "Старт() Start() ПолучитьКартуМаршрута() GetFlowchart()"


class TaskObject(DatedObject):
    __slots__ = ()

    unsupported_members = (
        "ВыполнитьЗадачуИнтерактивно() ExecuteTaskInteractively() АктивироватьИнтерактивно() "
        "ActivateInteractively() ПроверитьВыполнение() CheckExecution()"
    )

    @method("ВыполнитьЗадачу", "ExecuteTask")
    def execute_task(self) -> None:
        if "business_process" in self.table.index_by_column and is_nonempty_reference(
            self.get_column("business_process")
        ):
            raise Unsupported("ВыполнитьЗадачу for a task on the route of a business process")
        with self.restore_on_error("executed"), self.open_write():
            self.require_event(Event.BEFORE_EXECUTE, action="выполнить")
            self.set_column("executed", True)
            self.require_event(Event.EXECUTE, action="выполнить")
            with self.raise_write_events():
                self.store_rows()
