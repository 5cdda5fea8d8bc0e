"""Parse a server's JSON, in which any field may be missing or have the wrong type."""

from collections.abc import Callable
from typing import Any

from assay.core import exact_json
from assay.models.failures import Failure, ModelError
from assay.models.messages import ToolCall
from assay.models.transport import Response


def parse_body[Parsed](response: Response, parse: Callable[[Any], Parsed]) -> Parsed:
    data = response.parse_json()
    try:
        return parse(data)
    except LookupError, TypeError, ValueError, AttributeError, ArithmeticError:
        cause = f"the reply does not follow the protocol: {response.format_excerpt()}"
        raise ModelError(Failure.MALFORMED, cause) from None


def parse_text(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def parse_token_count(value: Any) -> int:
    """Accept a number or a string, because Protobuf's JSON mapping encodes int64 as a string."""
    if not 0 <= float(value or 0) < 2**40:
        raise ValueError(value)
    return int(value or 0)


def parse_tool_call(function: Any, call_id: str) -> ToolCall:
    """Parse an object with `name` and `arguments`. `arguments` is either JSON text or a JSON value."""
    arguments = function.get("arguments") or ""
    arguments_json = arguments if isinstance(arguments, str) else exact_json.dumps(arguments)
    return ToolCall(call_id, parse_text(function["name"]), arguments_json)
