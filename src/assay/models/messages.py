"""Requests, replies and messages, independent of the channel's protocol."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import Any, Self

from pydantic import Field

from assay.core.loading import StrictModel


class Role(StrEnum):
    SYSTEM = "system"
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


class Finish(StrEnum):
    STOP = "stop"
    TOOL_CALLS = "tool_calls"
    LENGTH = "length"
    REFUSAL = "refusal"
    EMPTY = "empty"


# Values of `finish_reason` in the Chat Completions format.
ERROR_FINISH_REASONS = frozenset({"error", "abort", "insufficient_system_resource"})
LENGTH_FINISH_REASONS = frozenset({"length", "model_length"})


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    description: str
    # A JSON Schema of type `object`.
    parameters: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    # JSON text as the model wrote it, which need not be valid.
    arguments: str

    def parse_arguments(self) -> dict[str, Any] | None:
        """Return the arguments, or None if they are not a JSON object."""
        try:
            value = json.loads(self.arguments or "{}")
        except ValueError, RecursionError:
            return None
        return value if isinstance(value, dict) else None


@dataclass(frozen=True, slots=True)
class Message:
    role: Role
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    # For a tool result: the call that produced it.
    answers: ToolCall | None = None
    # Opaque data that must be sent back with this message, such as signed reasoning.
    state: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def system(cls, content: str) -> Self:
        return cls(Role.SYSTEM, content)

    @classmethod
    def user(cls, content: str) -> Self:
        return cls(Role.USER, content)

    @classmethod
    def assistant(cls, content: str = "", *tool_calls: ToolCall) -> Self:
        return cls(Role.ASSISTANT, content, tool_calls)

    @classmethod
    def tool_result(cls, call: ToolCall, result: str) -> Self:
        return cls(Role.TOOL, result, answers=call)

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"role": self.role.value, "content": self.content}
        if self.tool_calls:
            data["tool_calls"] = [_call_to_json(call) for call in self.tool_calls]
        if self.answers:
            data["answers"] = _call_to_json(self.answers)
        if self.state:
            data["state"] = self.state
        return data

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        calls = tuple(ToolCall(**call) for call in data.get("tool_calls", ()))
        answers = ToolCall(**data["answers"]) if "answers" in data else None
        return cls(Role(data["role"]), data["content"], calls, answers, data.get("state", {}))


def _call_to_json(call: ToolCall) -> dict[str, str]:
    return {"id": call.id, "name": call.name, "arguments": call.arguments}


class Parameters(StrictModel):
    """Sampling parameters. A parameter that is None is not sent."""

    temperature: Decimal | None = Field(default=None, ge=0, le=2)
    top_p: Decimal | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, ge=1)
    seed: int | None = None
    # Additional fields of the request body, sent unchanged.
    extra: dict[str, Any] = Field(default_factory=dict)

    def with_defaults(self, defaults: Parameters) -> Parameters:
        """Fill the unset parameters from `defaults`. An explicit None counts as set."""
        explicit = {name: getattr(self, name) for name in self.model_fields_set}
        if not explicit:
            return defaults
        return defaults.model_copy(update=explicit | {"extra": defaults.extra | self.extra})

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None and value != {}}


@dataclass(frozen=True, slots=True)
class Request:
    model: str
    messages: tuple[Message, ...]
    parameters: Parameters
    tools: tuple[Tool, ...] = ()
    # Require a text reply. `tools` stay declared, because earlier messages contain calls to them.
    forbid_calls: bool = False


@dataclass(frozen=True, slots=True)
class Usage:
    """`cached` is a part of `input`, and `reasoning` a part of `output`."""

    input: int = 0
    output: int = 0
    cached: int = 0
    reasoning: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.input + other.input,
            self.output + other.output,
            self.cached + other.cached,
            self.reasoning + other.reasoning,
        )


@dataclass(frozen=True, slots=True)
class Reply:
    message: Message
    finish: Finish
    # None if the server did not count tokens.
    usage: Usage | None = None
    # US dollars, as billed by the channel or else from the catalogue's price. None if unknown.
    cost: Decimal | None = None
    # The finish reason and the model id, as the server reported them.
    raw_finish: str = ""
    served_by: str = ""
    seconds: float = 0.0
    attempts: int = 1

    @property
    def text(self) -> str:
        return self.message.content

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return self.message.tool_calls

    def to_json(self) -> dict[str, Any]:
        usage = self.usage and {name: getattr(self.usage, name) for name in Usage.__slots__}
        return {
            "message": self.message.to_json(),
            "finish": self.finish.value,
            "usage": usage,
            "cost": self.cost,
            "raw_finish": self.raw_finish,
            "served_by": self.served_by,
            "seconds": self.seconds,
            "attempts": self.attempts,
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            Message.from_json(data["message"]),
            Finish(data["finish"]),
            Usage(**data["usage"]) if data["usage"] else None,
            None if data["cost"] is None else Decimal(data["cost"]),
            data["raw_finish"],
            data["served_by"],
            float(data["seconds"]),
            data["attempts"],
        )


def classify_finish(message: Message, *, refused: bool = False, truncated: bool = False) -> Finish:
    """Determine the finish reason, with the same precedence for every adapter."""
    if refused:
        return Finish.REFUSAL
    if truncated:
        return Finish.LENGTH
    if message.tool_calls:
        return Finish.TOOL_CALLS
    return Finish.STOP if message.content.strip() else Finish.EMPTY
