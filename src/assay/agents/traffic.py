"""Parse recorded model traffic in the Chat Completions, Responses and Messages formats."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from assay.core import exact_json
from assay.models.messages import ERROR_FINISH_REASONS, LENGTH_FINISH_REASONS, Usage

# Anthropic bills a cache write at this multiple of the input token price.
_CACHE_WRITE_MULTIPLIER = 1.25
_END_EVENT = {"type": "[DONE]"}
_ERROR_EVENTS = ("error", "response.failed")
_FINAL_EVENTS = (_END_EVENT["type"], "response.completed", "response.incomplete", "message_stop")
_FINISH_FIELDS = ("finish_reason", "stop_reason", "reason")
_TRUNCATION_REASONS = (
    *LENGTH_FINISH_REASONS,
    "max_tokens",
    "max_output_tokens",
    "model_context_window_exceeded",
)


def _try_parse_json(text: str | bytes) -> Any:
    with suppress(ValueError, ArithmeticError, RecursionError):
        return exact_json.loads(text)
    return None


def iter_strings(value: Any) -> Iterator[str]:
    """Yield every string in `value`, recursing into strings that contain a JSON object or array."""
    if isinstance(value, str):
        inner = _try_parse_json(value) if value.lstrip()[:1] in ("{", "[") else None
        yield from iter_strings(inner) if inner else [value]
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iter_strings(item)


def _parse_events(response: bytes) -> list[Any]:
    """Return the JSON value of each `data:` line of an event stream, or the one value of a plain reply."""
    lines = [line[5:].strip() for line in response.splitlines() if line.startswith(b"data:")]
    return [_END_EVENT if line == b"[DONE]" else _try_parse_json(line) for line in lines or [response]]


class ReplyStatus(NamedTuple):
    # What is wrong with the reply, if anything.
    error: str | None = None
    truncated: bool = False


def parse_reply_status(response: bytes) -> ReplyStatus:
    """Classify the body of an HTTP 200 reply. A server sends that status before the model has run."""
    events = [event for event in _parse_events(response) if isinstance(event, dict)]
    if not events:
        return ReplyStatus("the reply is neither a JSON object nor an event stream")
    finish_reasons = set()
    for event in events:
        for part in _list_status_parts(event):
            if part.get("error") or part.get("type") in _ERROR_EVENTS:
                return ReplyStatus(
                    f"the reply reports an error: {exact_json.dumps(part.get('error') or part)}"
                )
            finish_reasons |= {part[name] for name in _FINISH_FIELDS if isinstance(part.get(name), str)}
    if errors := finish_reasons & ERROR_FINISH_REASONS:
        return ReplyStatus(f"the reply has the finish reason {min(errors)!r}")
    is_stream = not response.lstrip().startswith(b"{")
    if is_stream and not (any(finish_reasons) or any(event.get("type") in _FINAL_EVENTS for event in events)):
        return ReplyStatus("the event stream ended before the reply was complete")
    return ReplyStatus(truncated=not finish_reasons.isdisjoint(_TRUNCATION_REASONS))


def _list_status_parts(event: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the objects of `event` in which any of the three formats puts an error or a finish reason."""
    response = event["response"] if isinstance(event.get("response"), dict) else event
    choices = event["choices"] if isinstance(event.get("choices"), list) else []
    parts = [response, event, event.get("delta"), response.get("incomplete_details"), *choices]
    return [part for part in parts if isinstance(part, dict)]


def parse_usage(response: bytes, *, for_billing: bool = True) -> Usage | None:
    """Read token counts from a JSON reply or an event stream, where later counts override earlier ones.

    If `for_billing`, tokens written to the cache are weighted by their price.
    """
    counts: dict[str, int] = {}
    for event in _parse_events(response):
        containers = (event, event.get("response"), event.get("message")) if isinstance(event, dict) else ()
        for usage in (container.get("usage") for container in containers if isinstance(container, dict)):
            if isinstance(usage, dict):
                details = usage.get("prompt_tokens_details") or usage.get("input_tokens_details")
                merged = usage | (details if isinstance(details, dict) else {})
                counts |= {name: count for name, count in merged.items() if type(count) is int and count > 0}
    if not counts:
        return None
    cache_read = counts.get("cache_read_input_tokens", 0)
    multiplier = _CACHE_WRITE_MULTIPLIER if for_billing else 1
    cache_write = math.ceil(counts.get("cache_creation_input_tokens", 0) * multiplier)
    input_tokens = counts.get("prompt_tokens") or counts.get("input_tokens", 0) + cache_read + cache_write
    output_tokens = counts.get("completion_tokens") or counts.get("output_tokens", 0)
    return Usage(input_tokens, output_tokens, min(counts.get("cached_tokens", cache_read), input_tokens))


@dataclass
class Conversation:
    """The text that a model received and the tool calls that it made, without duplicates."""

    # An ordered set.
    inputs: dict[str, None] = field(default_factory=dict)
    # The arguments of each call, keyed by their JSON text.
    tool_calls: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def from_requests(requests: Iterable[bytes]) -> Conversation:
        conversation = Conversation()
        for request in requests:
            conversation._read_value(_try_parse_json(request), from_model=False)
        return conversation

    def _read_value(self, value: Any, *, from_model: bool) -> None:
        if isinstance(value, dict) and "name" in value and ("arguments" in value or "input" in value):
            raw_arguments = value.get("arguments", value.get("input"))
            arguments = (
                (_try_parse_json(raw_arguments) or raw_arguments)
                if isinstance(raw_arguments, str)
                else raw_arguments
            )
            self.tool_calls[exact_json.dumps(arguments)] = arguments
        elif isinstance(value, dict):
            from_model = from_model or value.get("role") == "assistant" or value.get("type") == "reasoning"
            for item in value.values():
                self._read_value(item, from_model=from_model)
        elif isinstance(value, list):
            for item in value:
                self._read_value(item, from_model=from_model)
        elif isinstance(value, str) and not from_model and value not in self.inputs:
            self.inputs |= dict.fromkeys([value, *iter_strings(value)])

    def list_shell_commands(self) -> list[str]:
        calls = (call for call in self.tool_calls.values() if isinstance(call, dict))
        lines = (" ".join(iter_strings(call.get("command", call.get("cmd")))) for call in calls)
        return [line for line in lines if line.strip()]
