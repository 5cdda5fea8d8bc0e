"""An adapter backed by a Python function, for tests and for trying a configuration at no cost."""

from collections.abc import Callable

from assay.models.messages import Message, Reply, Request, Usage, classify_finish

type Script = Callable[[Request], str | Message | Reply]

_CHARACTERS_PER_TOKEN = 4


class Mock:
    """`script` returns text, a Message or a Reply, or raises ModelError."""

    def __init__(self, script: Script) -> None:
        self._script = script

    def send_request(self, request: Request) -> Reply:
        answer = self._script(request)
        if isinstance(answer, Reply):
            return answer
        message = Message.assistant(answer) if isinstance(answer, str) else answer
        input_length = sum(len(item.content) for item in request.messages)
        usage = Usage(input_length // _CHARACTERS_PER_TOKEN, len(message.content) // _CHARACTERS_PER_TOKEN)
        return Reply(message, classify_finish(message), usage, served_by=request.model)


def create_default_mock() -> Mock:
    return Mock(lambda request: "This is a mock reply.")
