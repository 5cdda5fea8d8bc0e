"""`ПараметрыСеанса`, whose values the session module supplies on demand."""

from typing import Final

from assay.bsl.declare import global_property, global_type, method
from assay.bsl.errors import BslError
from assay.bsl.library.collections.array import Array
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.events import Event, call_event_handler, set_privileged_mode
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.objects.value_tables import split_names
from assay.infobase.storage.coercion import accepts_value, coerce_value
from assay.infobase.storage.database import get_infobase

_EVENT: Final = Event.SET_SESSION_PARAMETERS


def start_session() -> None:
    """Call `УстановкаПараметровСеанса(Неопределено)`, unless this session already has."""
    state = get_session_state()
    if not state.is_started:
        state.is_started = True
        _call_session_module(None)


def _call_session_module(names: Array | None) -> None:
    modules = get_session_state().modules
    if modules and (module := modules.get_session_module()):
        with set_privileged_mode(enabled=True):
            call_event_handler(module, _EVENT, _EVENT.handler_names, [names])


@global_type("ПараметрыСеанса", "SessionParameters")
class SessionParameters(PlatformObject):
    __slots__ = ()

    def get_member(self, key: str, name: str) -> Value:
        parameter = get_infobase().configuration.find_session_parameter(key)
        if parameter is None:
            return super().get_member(key, name)
        start_session()
        state = get_session_state()
        if key not in state.parameters and key not in state.requested_parameters:
            state.requested_parameters.add(key)
            try:
                _call_session_module(Array([parameter.name]))
            finally:
                state.requested_parameters.remove(key)
        if key not in state.parameters:
            raise BslError(f"Попытка получения неинициализированного значения параметра сеанса ({name})")
        return state.parameters[key]

    def set_member(self, key: str, name: str, value: Value) -> None:
        parameter = get_infobase().configuration.find_session_parameter(key)
        if parameter is None:
            raise messages.UNKNOWN_PROPERTY(name)
        if not (accepts_value(parameter.type, value) or (value is None and parameter.type.is_composite)):
            raise BslError(f"Ошибка при установке значения атрибута контекста ({name}): Несоответствие типов")
        # The start must not overwrite this value later.
        start_session()
        get_session_state().parameters[key] = coerce_value(value, parameter.type)

    @method("Очистить", "Clear")
    def clear_values(self, names: Value = None) -> None:
        """`names` is an array or a comma-separated list. The default is every parameter."""
        start_session()
        parameters = get_session_state().parameters
        if isinstance(names, Array):
            names = ",".join(map(str, names.items))
        for name in list(parameters) if names is None else split_names(str(names)):
            parameters.pop(name.lower(), None)


@global_property("ПараметрыСеанса", "SessionParameters")
def get_session_parameters() -> SessionParameters:
    return SessionParameters()
