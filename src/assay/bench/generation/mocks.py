"""Mock models, for trying a complete run without a key or cost."""

import datetime
from dataclasses import replace
from decimal import Decimal
from enum import StrEnum

from assay.bench.generation.dialogue import Dialogue
from assay.bench.tasks.task import CANONICAL_FILE
from assay.core import exact_json
from assay.core.errors import InputError
from assay.models import Channel, Message, Mock, Model, Price, Request, Role, ToolCall
lazy from assay.bench.generation.explorer import STRUCTURE_TOOL

_STUB = "Функция Заглушка() Экспорт\n\tВозврат Неопределено;\nКонецФункции\n"


class MockKind(StrEnum):
    CANONICAL = "canonical"
    STUB = "stub"


def create_mock_model(kind: MockKind, replaced_model: Model | None = None) -> Model:
    """Create a model whose name and id mark it as a mock, so no real model is credited with its answers."""
    free = Price(input=Decimal(0), output=Decimal(0), date=datetime.date.min)
    model = Model("", f"Mock ({kind})", f"mock/{kind}", "mock", Channel(adapter="mock"), "Assay", price=free)
    if replaced_model is None:
        return model
    name = f"Mock ({kind}) for {replaced_model.name}"
    return replace(model, name=name, parameters=replaced_model.parameters, tools=replaced_model.tools)


def create_mock_adapter(kind: MockKind, dialogue: Dialogue) -> Mock:
    """Create an adapter that answers with a stub or with the canonical solution.

    If the dialogue has tools, the canonical mock first retrieves the task's `expected_objects`.
    """
    task = dialogue.task
    if kind is MockKind.CANONICAL and CANONICAL_FILE not in task.files:
        raise InputError("--mock canonical needs this file", task.directory / CANONICAL_FILE)
    code = task.files[CANONICAL_FILE] if kind is MockKind.CANONICAL else _STUB
    answer = Message.assistant(f"```bsl\n{code.strip()}\n```")
    calls: list[ToolCall] = []
    if kind is MockKind.CANONICAL and dialogue.tools:
        call_arguments = (exact_json.dumps({"name": name}) for name in task.expected_objects)
        calls = [
            ToolCall(f"call_{number}", STRUCTURE_TOOL, arguments)
            for number, arguments in enumerate(call_arguments)
        ]

    def respond_to(request: Request) -> Message:
        has_spoken = any(message.role is Role.ASSISTANT for message in request.messages)
        return Message.assistant("", *calls) if calls and not has_spoken else answer

    return Mock(respond_to)
