"""Raises an event: first the handler in the source's own module, then the event subscriptions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from enum import Enum

from assay.bsl.errors import BslError
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.values import BslObject, Cell, Value
from assay.infobase.metadata.model import Table
from assay.infobase.metadata.standard_fields import BOOLEAN
from assay.infobase.objects.module_protocols import ModuleInstance
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.storage.coercion import coerce_value
from assay.infobase.storage.database import get_infobase


class Event(Enum):
    FILLING = "ОбработкаЗаполнения", "Filling"
    COPY = "ПриКопировании", "OnCopy"
    FILL_CHECK = "ОбработкаПроверкиЗаполнения", "FillCheckProcessing"
    SET_NEW_CODE = "ПриУстановкеНовогоКода", "OnSetNewCode"
    SET_NEW_NUMBER = "ПриУстановкеНовогоНомера", "OnSetNewNumber"
    BEFORE_WRITE = "ПередЗаписью", "BeforeWrite"
    WRITE = "ПриЗаписи", "OnWrite"
    POSTING = "ОбработкаПроведения", "Posting"
    UNDO_POSTING = "ОбработкаУдаленияПроведения", "UndoPosting"
    BEFORE_DELETE = "ПередУдалением", "BeforeDelete"
    BEFORE_EXECUTE = "ПередВыполнением", "BeforeExecute"
    EXECUTE = "ПриВыполнении", "OnExecute"
    PRESENTATION_FIELDS = "ОбработкаПолученияПолейПредставления", "PresentationFieldsGetProcessing"
    PRESENTATION = "ОбработкаПолученияПредставления", "PresentationGetProcessing"
    SET_SESSION_PARAMETERS = "УстановкаПараметровСеанса", "SessionParametersSetting"

    def __init__(self, russian: str, english: str) -> None:
        self.russian = russian
        self.english = english
        self.handler_names = russian.lower(), english.lower()


class ModuleOwner(BslObject):
    """An object or manager that raises events, and has the exported members of its module as its own."""

    __slots__ = ()

    table: Table

    def find_module(self) -> ModuleInstance | None:
        raise NotImplementedError

    def get_member(self, key: str, name: str) -> Value:
        if (module := self.find_module()) and module.has_export(key):
            return module.get_member(key, name)
        return super().get_member(key, name)

    def set_member(self, key: str, name: str, value: Value) -> None:
        if (module := self.find_module()) and module.has_export(key):
            module.set_member(key, name, value)
        else:
            super().set_member(key, name, value)

    def call_member(self, key: str, name: str, arguments: Sequence[Value], as_function: bool) -> Value:
        if (module := self.find_module()) and module.has_exported_method(key):
            return module.call_member(key, name, arguments, as_function)
        return super().call_member(key, name, arguments, as_function)


class InstanceOwner(ModuleOwner):
    """An object that has its own instance of a module, with its own variables."""

    __slots__ = ()

    module: ModuleInstance | None

    def find_module(self) -> ModuleInstance | None:
        return self.module

    def load_module(self) -> None:
        """Create the module and run its body. The body may use any member of `self`."""
        modules = get_session_state().modules
        self.module = modules.create_object_module(self.table, self) if modules else None  # type: ignore[misc]
        if self.module is not None:
            self.module.run_body()


def raise_event(source: ModuleOwner, event: Event, *arguments: Value, cancel: Cell | None = None) -> None:
    """Call the handlers of `event` with `arguments`, until one of them sets `cancel`."""
    modules = get_session_state().modules
    if modules is None:
        return
    if module := source.find_module():
        call_event_handler(module, event, event.handler_names, arguments)
    for subscription in get_infobase().configuration.find_subscriptions(
        source.bsl_type.english, event.english
    ):
        if cancel is not None and is_flag_set(cancel):
            break
        module = modules.get_common_module(subscription.module)
        call_event_handler(module, event, [subscription.method.lower()], [source, *arguments])


def raise_cancellable_event(source: ModuleOwner, event: Event, *arguments: Value) -> bool:
    """Raise an event whose first parameter is `Отказ`. Return True if a handler set it."""
    cancel = Cell(False)
    raise_event(source, event, cancel, *arguments, cancel=cancel)
    return is_flag_set(cancel)


def is_flag_set(flag: Cell) -> bool:
    """Read a boolean out parameter. As in 1C, a value that does not convert counts as false."""
    return flag.value if type(flag.value) is bool else bool(coerce_value(flag.value, BOOLEAN))


def call_event_handler(
    module: ModuleInstance, event: Event, names: Sequence[str], arguments: Sequence[Value]
) -> None:
    try:
        with set_privileged_mode(enabled=False):
            module.call_handler(names, arguments)
    except BslError as cause:
        description = messages.format_error_description(cause, get_context().dialect)
        error = BslError(f"Ошибка при выполнении обработчика - '{event.russian}': {description}", cause.kind)
        error.cause = cause
        raise error from None


@contextmanager
def set_privileged_mode(*, enabled: bool) -> Iterator[None]:
    """Enable the privileged mode if `enabled`. Either way, restore the current mode after the block."""
    state = get_session_state()
    depth = state.privileged_depth
    state.privileged_depth += enabled
    try:
        yield
    finally:
        state.privileged_depth = depth
