"""Messages to the user. The server queues them, so that `ПолучитьСообщенияПользователю` can read them."""

from assay.bsl.declare import constructor, global_function, global_type
from assay.bsl.library.collections.array import FixedArray
from assay.bsl.library.output import MESSAGE_STATUS, UserMessage
from assay.bsl.runtime.context import charge_elements
from assay.bsl.runtime.values import Value
from assay.infobase.objects.session_state import get_session_state


@global_type("СообщениеПользователю", "UserMessage", title="Сообщение пользователю")
class QueuedMessage(UserMessage):
    __slots__ = ()

    @staticmethod
    @constructor()
    def create_instance() -> QueuedMessage:
        return QueuedMessage()

    def send_message(self) -> None:
        super().send_message()
        # A later change to this message must not change what was sent.
        sent = QueuedMessage()
        sent._fields.update(self._fields)
        queue = get_session_state().messages
        charge_elements(0, len(queue) + 1)
        queue.append(sent)


def send_field_message(text: str, field_path: str, data_key: Value = None) -> None:
    message = QueuedMessage()
    for key, value in (("text", text), ("field", field_path), ("datakey", data_key)):
        message.set_member(key, key, value)
    message.send_message()


@global_function("Сообщить", "Message")
def send_text_message(text: str, status: Value = None) -> None:
    MESSAGE_STATUS.check_argument(status, 2)
    send_field_message(text, "")


@global_function("ПолучитьСообщенияПользователю", "GetUserMessages")
def get_user_messages(remove: bool = False) -> FixedArray:
    queue = get_session_state().messages
    charge_elements(len(queue), len(queue))
    result = FixedArray(list(queue))
    if remove:
        queue.clear()
    return result
