"""The write sequence that objects, record sets and constants share, and its `ОбменДанными` parameters."""

from collections.abc import Iterator
from contextlib import contextmanager

from assay.bsl.declare import getter, global_type, method, setter
from assay.bsl.errors import BslError
from assay.bsl.library.collections.structure import Structure
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.events import Event, InstanceOwner, raise_cancellable_event
from assay.infobase.objects.metadata_objects import describe_table
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference


@contextmanager
def open_write_transaction(table: Table, detail: str) -> Iterator[None]:
    """Log a write to `table`, and run the block in a transaction that the handlers can see and nest in."""
    infobase = get_infobase()
    infobase.record_access(AccessKind.WRITE, [table], detail)
    infobase.begin_transaction()
    try:
        yield
        # A handler may have caught the error of a nested write, or rolled back a nested transaction.
        infobase.check_transaction()
    except BaseException:
        if infobase.transaction_depth:
            infobase.end_transaction(commit=False)
        raise
    infobase.end_transaction(commit=True)


@global_type("НаборУзлов", "NodeSet")
class NodeSet(PlatformObject):
    __slots__ = ("_is_automatic", "_nodes")

    unsupported_members = "Заполнить() Fill()"

    def __init__(self) -> None:
        self._is_automatic = True
        self._nodes: list[Reference] = []

    def __iter__(self) -> Iterator[Value]:
        return iter(self._nodes)

    @getter("АвтоЗаполнение", "AutoFill")
    def get_automatic(self) -> bool:
        return self._is_automatic

    @setter("АвтоЗаполнение", "AutoFill")
    def set_automatic(self, is_automatic: bool) -> None:
        self._is_automatic = is_automatic

    @method("Добавить", "Add")
    def add_node(self, node: Reference) -> None:
        if node.table.kind is not Kind.EXCHANGE_PLAN:
            raise messages.ARGUMENT_TYPE(1)
        if node not in self._nodes:
            self._nodes.append(node)

    @method("Удалить", "Delete")
    def delete_node(self, node: Reference) -> None:
        self._nodes = [other for other in self._nodes if other != node]

    @method("Содержит", "Contains")
    def contains_node(self, node: Reference) -> bool:
        return node in self._nodes

    @method("Очистить", "Clear")
    def clear_nodes(self) -> None:
        self._nodes.clear()

    @method("Количество", "Count")
    def count_nodes(self) -> int:
        return len(self._nodes)


@global_type("ПараметрыОбменаДанными", "DataExchangeParameters")
class ExchangeParameters(PlatformObject):
    __slots__ = ("_recipients", "_sender", "loading")

    def __init__(self) -> None:
        self.loading = False
        self._sender: Reference | None = None
        self._recipients = NodeSet()

    @getter("Загрузка", "Load")
    def get_loading(self) -> bool:
        return self.loading

    @setter("Загрузка", "Load")
    def set_loading(self, loading: bool) -> None:
        self.loading = loading

    @getter("Отправитель", "Sender")
    def get_sender(self) -> Value:
        return self._sender

    @setter("Отправитель", "Sender")
    def set_sender(self, sender: Reference | None) -> None:
        self._sender = sender

    @getter("Получатели", "Recipients")
    def get_recipients(self) -> NodeSet:
        return self._recipients


class Describable(InstanceOwner):
    __slots__ = ()

    @getter("ЭтотОбъект", "ThisObject")
    def get_this_object(self) -> Value:
        return self

    @method("Метаданные", "Metadata")
    def get_metadata(self) -> Value:
        return describe_table(self.table)


class Writable(Describable):
    __slots__ = ()

    # The values of `ОбменДанными` and `ДополнительныеСвойства`, each stored on first access.
    extras: dict[str, Value]

    @property
    def is_loading(self) -> bool:
        """The value of `ОбменДанными.Загрузка`, which disables the platform's checks but not the events."""
        return "exchange" in self.extras and self.extras["exchange"].loading

    @getter("ОбменДанными", "DataExchange")
    def get_data_exchange(self) -> Value:
        return self.extras.setdefault("exchange", ExchangeParameters())

    @getter("ДополнительныеСвойства", "AdditionalProperties")
    def get_additional_properties(self) -> Value:
        return self.extras.setdefault("additional", Structure())

    def require_event(self, event: Event, *arguments: Value, action: str = "записать") -> None:
        """Raise `event`. If a handler sets `Отказ`, raise 1C's error for the failed `action`."""
        if raise_cancellable_event(self, event, *arguments):
            raise BslError(f'Не удалось {action} "{self.get_presentation()}"!')

    @contextmanager
    def raise_write_events(self, *arguments: Value) -> Iterator[None]:
        """Raise `ПередЗаписью`, run the block that stores the data, and raise `ПриЗаписи`."""
        self.require_event(Event.BEFORE_WRITE, *arguments)
        with get_infobase().log.exclude_rows():
            yield
        self.require_event(Event.WRITE, *arguments)
