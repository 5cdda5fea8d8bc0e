"""The modes of a session, its timestamps and its temporary storage."""

from datetime import datetime, timedelta
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_elements, get_context
from assay.bsl.runtime.values import Value
from assay.infobase.objects.session_state import get_session_state

_SECOND: Final = timedelta(seconds=1)
_STORAGE_URL_PREFIX: Final = "e1cib/tempstorage/"


@global_function("УстановитьПривилегированныйРежим", "SetPrivilegedMode")
def set_privileged(privileged: bool) -> None:
    state = get_session_state()
    state.privileged_depth = max(state.privileged_depth + (1 if privileged else -1), 0)


@global_function("ПривилегированныйРежим", "PrivilegedMode")
def is_privileged() -> bool:
    return get_session_state().privileged_depth > 0 and not is_safe_mode()


@global_function("УстановитьБезопасныйРежим", "SetSafeMode")
def set_safe_mode(mode: Value) -> None:
    if type(mode) is str:
        raise Unsupported("УстановитьБезопасныйРежим with a security profile")
    state = get_session_state()
    if not mode and not state.safe_mode_depth:
        raise BslError("Количество выключений безопасного режима больше, чем количество включений")
    state.safe_mode_depth += 1 if mode else -1


@global_function("БезопасныйРежим", "SafeMode")
def is_safe_mode() -> bool:
    return get_session_state().safe_mode_depth > 0 and not is_safe_mode_disabled()


@global_function("УстановитьОтключениеБезопасногоРежима", "SetSafeModeDisabled")
def set_safe_mode_disabled(disabled: bool) -> None:
    state = get_session_state()
    state.safe_mode_disabled_depth = max(state.safe_mode_disabled_depth + (1 if disabled else -1), 0)


@global_function("ПолучитьОтключениеБезопасногоРежима", "GetSafeModeDisabled")
def is_safe_mode_disabled() -> bool:
    return get_session_state().safe_mode_disabled_depth > 0


@global_function("УстановитьМонопольныйРежим", "SetExclusiveMode")
def set_exclusive(exclusive: bool, parameters: Value = None) -> None:
    get_session_state().is_exclusive = exclusive


@global_function("МонопольныйРежим", "ExclusiveMode")
def is_exclusive() -> bool:
    return get_session_state().is_exclusive


@global_function("ПолучитьОперативнуюОтметкуВремени", "GetRealTimeTimestamp")
def get_real_time_timestamp() -> datetime:
    """Return the session time, advanced as needed so that successive timestamps strictly increase."""
    state = get_session_state()
    state.last_timestamp = max(get_context().now, state.last_timestamp + _SECOND)
    return state.last_timestamp


@global_function("ОбновитьНумерациюОбъектов", "RefreshObjectsNumbering")
def release_reserved_numbers(metadata: Value = None) -> None:
    if metadata is not None:
        raise Unsupported("ОбновитьНумерациюОбъектов for some metadata objects only")
    get_session_state().reserved_numbers.clear()


@global_function("ПоместитьВоВременноеХранилище", "PutToTempStorage")
def put_temporary_value(value: Value, address: Value = None) -> str:
    """`address` is an earlier result, or the UUID of a form. Every value lasts until the session ends."""
    storage = get_session_state().temporary_storage
    if not is_storage_url(address):
        address = _STORAGE_URL_PREFIX + Uuid.create_instance().get_presentation()
    charge_elements(1, len(storage) + 1)
    storage[address] = value
    return str(address)


@global_function("ПолучитьИзВременногоХранилища", "GetFromTempStorage")
def get_temporary_value(address: str) -> Value:
    if not is_storage_url(address):
        raise messages.ARGUMENT_VALUE(1)
    return get_session_state().temporary_storage.get(address)


@global_function("УдалитьИзВременногоХранилища", "DeleteFromTempStorage")
def delete_temporary_value(address: str) -> None:
    get_session_state().temporary_storage.pop(address, None)


@global_function("ЭтоАдресВременногоХранилища", "IsTempStorageURL")
def is_storage_url(address: Value) -> bool:
    return type(address) is str and address.startswith(_STORAGE_URL_PREFIX)
