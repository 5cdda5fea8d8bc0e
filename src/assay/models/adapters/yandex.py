"""The text generation API of Yandex AI Studio, in its REST form."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from assay.core.secrets import read_environment
from assay.models.adapters.parsing import parse_body, parse_text, parse_token_count, parse_tool_call
from assay.models.catalogue import Channel, require_variables
from assay.models.messages import Message, Reply, Request, Role, Usage, classify_finish
from assay.models.transport import Transport, read_credential

_STATUS_PREFIX = "ALTERNATIVE_STATUS_"
_IAM_TOKEN_PREFIX = "t1."


class Yandex:
    def __init__(self, channel: Channel) -> None:
        require_variables(channel)
        key = read_credential(channel.key_env)
        self._folder_id = read_environment()[channel.folder_env or ""].strip()
        self._headers = {
            "Authorization": f"Bearer {key}" if key.startswith(_IAM_TOKEN_PREFIX) else f"Api-Key {key}",
            # Yandex logs requests by default, and a task bank may be private.
            "x-data-logging-enabled": "false",
        }
        if key.startswith(_IAM_TOKEN_PREFIX):
            self._headers["x-folder-id"] = read_credential(channel.folder_env)
        self._url = f"{channel.base_url}/completion"
        self._transport = Transport(channel)

    def send_request(self, request: Request) -> Reply:
        response = self._transport.post_json(self._url, self._build_body(request), self._headers)
        if response.status != 200:
            raise response.to_error()
        return parse_body(response, _parse_reply)

    def _build_body(self, request: Request) -> dict[str, Any]:
        parameters = request.parameters
        options = {"stream": False, "temperature": parameters.temperature, "maxTokens": parameters.max_tokens}
        body = {
            "modelUri": request.model
            if "://" in request.model
            else f"gpt://{self._folder_id}/{request.model}",
            "completionOptions": {name: value for name, value in options.items() if value is not None}
            | parameters.extra,
            "messages": list(_encode_messages(request.messages)),
        }
        if request.tools:
            body["tools"] = [{"function": tool} for tool in request.tools]
            if request.forbid_calls:
                body["toolChoice"] = {"mode": "NONE"}
        return body


def _encode_messages(messages: Sequence[Message]) -> Iterator[dict[str, Any]]:
    """A Yandex message contains only one of text, calls or results. A turn's results share one message."""
    for role, group in groupby(messages, key=lambda message: message.role):
        if role is Role.TOOL:
            results = [{"name": item.answers.name, "content": item.content} for item in group if item.answers]
            tool_results = [{"functionResult": result} for result in results]
            yield {"role": "user", "toolResultList": {"toolResults": tool_results}}
            continue
        for message in group:
            if not message.tool_calls:
                yield {"role": role, "text": message.content}
                continue
            calls = [
                {"name": call.name, "arguments": call.parse_arguments() or {}} for call in message.tool_calls
            ]
            yield {"role": role, "toolCallList": {"toolCalls": [{"functionCall": call} for call in calls]}}


def _parse_reply(data: Any) -> Reply:
    result = data.get("result", data)
    alternative = result["alternatives"][0]
    status = parse_text(alternative["status"]).removeprefix(_STATUS_PREFIX)
    if status in ("PARTIAL", "UNSPECIFIED"):
        raise ValueError(status)
    raw_message = alternative.get("message") or {}
    raw_calls = (raw_message.get("toolCallList") or {}).get("toolCalls", ())
    calls = (parse_tool_call(call["functionCall"], f"call_{number}") for number, call in enumerate(raw_calls))
    message = Message.assistant(parse_text(raw_message.get("text")), *calls)
    finish = classify_finish(
        message, refused=status == "CONTENT_FILTER", truncated=status == "TRUNCATED_FINAL"
    )
    return Reply(
        message,
        finish,
        _parse_usage(result.get("usage")),
        None,
        status,
        parse_text(result.get("modelVersion")),
    )


def _parse_usage(usage: Any) -> Usage | None:
    if not usage:
        return None
    input_tokens = parse_token_count(usage.get("inputTextTokens"))
    output = max(
        parse_token_count(usage.get("completionTokens")),
        parse_token_count(usage.get("totalTokens")) - input_tokens,
    )
    reasoning = parse_token_count((usage.get("completionTokensDetails") or {}).get("reasoningTokens"))
    return Usage(input_tokens, output, 0, reasoning)
