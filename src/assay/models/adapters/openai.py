"""OpenAI's Chat Completions API, which OpenRouter, vLLM, Ollama and llama.cpp also implement."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from assay.models.adapters.parsing import parse_body, parse_text, parse_token_count, parse_tool_call
from assay.models.catalogue import Channel
from assay.models.failures import Failure, ModelError
from assay.models.messages import (
    ERROR_FINISH_REASONS,
    LENGTH_FINISH_REASONS,
    Finish,
    Message,
    Reply,
    Request,
    Role,
    ToolCall,
    Usage,
    classify_finish,
)
from assay.models.transport import Response, Transport, classify_status, read_credential

# Reasoning models reject the next request of a tool loop unless these fields are sent back.
_ECHOED_FIELDS = ("reasoning_content", "reasoning_details")
_CALL_SIGNATURE_FIELD = "extra_content"
_NO_BALANCE_CODES = frozenset(
    {
        "insufficient_quota",
        "billing_hard_limit_reached",
        "billing_not_active",
        "credit_balance_exhausted",
        *(f"{payer}_spend_limit_exceeded" for payer in ("api_key", "project", "organization")),
    }
)
_CONTENT_FILTER_CODES = frozenset({"content_filter", "content_policy_violation"})


class OpenAI:
    def __init__(self, channel: Channel) -> None:
        key = read_credential(channel.key_env, optional=channel.key_optional)
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._channel = channel
        self._transport = Transport(channel)

    def send_request(self, request: Request) -> Reply:
        url = f"{self._channel.base_url}/chat/completions"
        response = self._transport.post_json(url, self._build_body(request), self._headers)
        if response.status != 200:
            return _parse_refusal_or_raise(response, _extract_error(response), response.status)
        return parse_body(response, lambda data: _parse_reply(data, response))

    def _build_body(self, request: Request) -> dict[str, Any]:
        body = request.parameters.to_json()
        body |= body.pop("extra", {})
        if "max_tokens" in body:
            body[self._channel.max_tokens_field] = body.pop("max_tokens")
        body |= {
            "model": request.model,
            "messages": [_encode_message(message) for message in request.messages],
        }
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
            if request.forbid_calls:
                body["tool_choice"] = "none"
        return body


def _encode_message(message: Message) -> dict[str, Any]:
    data: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.answers:
        data["tool_call_id"] = message.answers.id
    if message.tool_calls:
        signatures = message.state.get(_CALL_SIGNATURE_FIELD, {})
        data |= {name: message.state[name] for name in _ECHOED_FIELDS if name in message.state}
        data["content"] = message.content or None
        data["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": _sanitize_arguments(call)},
            }
            | ({_CALL_SIGNATURE_FIELD: signatures[call.id]} if call.id in signatures else {})
            for call in message.tool_calls
        ]
    return data


def _sanitize_arguments(call: ToolCall) -> str:
    # Servers that apply a chat template parse earlier arguments, and reject the request if they cannot.
    return call.arguments if call.arguments and call.parse_arguments() is not None else "{}"


def _extract_error(response: Response) -> Mapping[str, Any]:
    try:
        error = response.parse_json()["error"]
    except ModelError, LookupError, TypeError:
        return {}
    return error if isinstance(error, dict) else {}


def _parse_refusal_or_raise(response: Response, error: Mapping[str, Any], status: int) -> Reply:
    """Return a refusal if moderation blocked the prompt. Raise ModelError for any other error."""
    codes = {str(error.get("code")), str(error.get("type"))}
    metadata = error.get("metadata")
    # OpenRouter returns 403 for both moderation and a bad key, but only moderation has `reasons`.
    if codes & _CONTENT_FILTER_CODES or (
        status == 403 and isinstance(metadata, dict) and "reasons" in metadata
    ):
        return Reply(Message.assistant(), Finish.REFUSAL, Usage(), raw_finish=str(error.get("message", "")))
    raise response.to_error(Failure.NO_BALANCE if codes & _NO_BALANCE_CODES else classify_status(status))


def _parse_reply(data: Any, response: Response) -> Reply:
    # OpenRouter sends its status line before the model runs, so a later failure arrives inside a 200.
    if error := data.get("error") or data["choices"][0].get("error"):
        return _parse_refusal_or_raise(
            response, error, code if isinstance(code := error.get("code"), int) else 500
        )
    choice = data["choices"][0]
    reason = parse_text(choice.get("finish_reason"))
    if reason in ERROR_FINISH_REASONS:
        raise response.to_error(Failure.SERVER)
    raw_message = choice["message"]
    raw_calls = raw_message.get("tool_calls") or ()
    calls = tuple(
        parse_tool_call(call["function"], parse_text(call.get("id")) or f"call_{index}")
        for index, call in enumerate(raw_calls)
    )
    state = {name: raw_message[name] for name in _ECHOED_FIELDS if raw_message.get(name)}
    if signatures := {
        call.id: raw[_CALL_SIGNATURE_FIELD]
        for call, raw in zip(calls, raw_calls, strict=True)
        if _CALL_SIGNATURE_FIELD in raw
    }:
        state[_CALL_SIGNATURE_FIELD] = signatures
    refusal = parse_text(raw_message.get("refusal"))
    message = Message(
        Role.ASSISTANT, _parse_content(raw_message.get("content")) or refusal, calls, state=state
    )
    refused = bool(refusal) or reason in ("content_filter", "refusal")
    finish = classify_finish(message, refused=refused, truncated=reason in LENGTH_FINISH_REASONS)
    usage = data.get("usage") or {}
    return Reply(
        message, finish, _parse_usage(usage), _parse_billed_cost(usage), reason, parse_text(data.get("model"))
    )


def _parse_content(content: Any) -> str:
    if isinstance(content, list):
        return "".join(parse_text(part["text"]) for part in content if part.get("type") == "text")
    return parse_text(content)


def _parse_usage(usage: Mapping[str, Any]) -> Usage | None:
    if usage.get("prompt_tokens") is None:
        return None
    input_tokens = parse_token_count(usage["prompt_tokens"])
    cached = parse_token_count((usage.get("prompt_tokens_details") or {}).get("cached_tokens"))
    reasoning = parse_token_count((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
    # Some servers include reasoning tokens only in total_tokens, but still bill them as output.
    output = max(
        parse_token_count(usage.get("completion_tokens")),
        parse_token_count(usage.get("total_tokens")) - input_tokens,
    )
    return Usage(input_tokens, output, min(cached, input_tokens), reasoning)


def _parse_billed_cost(usage: Mapping[str, Any]) -> Decimal | None:
    """Return the cost that OpenRouter reports, plus the provider's charge if the user's own key was used."""
    cost = usage.get("cost")
    if type(cost) not in (int, Decimal):
        return None
    upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else 0
    total = Decimal(usage["cost"]) + Decimal(upstream or 0)
    return total if 0 <= total < 10**6 else None
