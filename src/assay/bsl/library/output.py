"""Messages to the user and to the event log, and calls that have no effect on a result."""

from typing import Final

from assay.bsl.declare import constructor, global_function, global_type, method
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.dates import STEPS_PER_MILLISECOND
from assay.bsl.runtime.context import charge_steps, get_context
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import BslObject, Value

MESSAGE_STATUS: Final = Enumeration(
    "СтатусСообщения",
    "MessageStatus",
    "БезСтатуса WithoutStatus",
    "Важное Important",
    "Внимание Attention",
    "Информация Information",
    "Обычное Ordinary",
    "ОченьВажное VeryImportant",
)
EVENT_LOG_LEVEL: Final = Enumeration(
    "УровеньЖурналаРегистрации",
    "EventLogLevel",
    "Информация Information",
    "Ошибка Error",
    "Предупреждение Warning",
    "Примечание Note",
    only=ONEC,
)
BSL_GLOBALS: Final = (MESSAGE_STATUS, EVENT_LOG_LEVEL)

_MESSAGE_FIELDS: Final = frozendict(
    {
        "text": "текст",
        "field": "поле",
        "datapath": "путькданным",
        "datakey": "ключданных",
        "targetid": "идентификаторназначения",
    }
)


@global_function("Сообщить", "Message")
def print_message(text: str, status: Value = None) -> None:
    MESSAGE_STATUS.check_argument(status, 2)
    charge_steps(len(text))
    get_context().write_line(text)


@global_type("СообщениеПользователю", "UserMessage", title="Сообщение пользователю", only=ONEC)
class UserMessage(BslObject):
    __slots__ = ("_fields",)

    def __init__(self) -> None:
        self._fields: dict[str, Value] = dict.fromkeys(_MESSAGE_FIELDS.values())
        self._fields.update(текст="", поле="", путькданным="")

    @staticmethod
    @constructor()
    def create_instance() -> UserMessage:
        return UserMessage()

    def get_member(self, key: str, name: str) -> Value:
        key = _MESSAGE_FIELDS.get(key, key)
        return self._fields[key] if key in self._fields else super().get_member(key, name)

    def set_member(self, key: str, name: str, value: Value) -> None:
        is_text_field = isinstance(self.get_member(key, name), str)
        self._fields[_MESSAGE_FIELDS.get(key, key)] = to_string(value) if is_text_field else value

    @method("УстановитьДанные", "SetData")
    def set_data(self, data: Value) -> None:
        """Do nothing: this binds the message to a form field, and the engine has no forms."""

    @method("Сообщить", "Message")
    def send_message(self) -> None:
        print_message(self._fields["текст"])


@global_function("ЗаписьЖурналаРегистрации", "WriteLogEvent", only=ONEC)
def write_log_event(
    event: str,
    level: Value = None,
    metadata: Value = None,
    data: Value = None,
    comment: str = "",
    transaction_mode: Value = None,
) -> None:
    EVENT_LOG_LEVEL.check_argument(level, 2)
    print_message(f"{event}: {comment}")


@global_function("Приостановить", "Sleep", only=ONESCRIPT)
def simulate_sleep(milliseconds: int | None) -> None:
    """Charge the steps equivalent to `milliseconds` instead of sleeping."""
    charge_steps(max(milliseconds or 0, 0) * STEPS_PER_MILLISECOND)


@global_function("ОсвободитьОбъект", "FreeObject", only=ONESCRIPT)
def free_object(target: BslObject | None) -> None:
    """Do nothing: no library object holds an external resource."""


@global_function("ВыполнитьСборкуМусора", "RunGarbageCollection", only=ONESCRIPT)
def collect_garbage() -> None:
    """Do nothing: Python manages the memory."""
