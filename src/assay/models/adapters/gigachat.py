"""Sber's GigaChat API. The key is exchanged for a 30-minute token, and a reply has at most one call."""

import re
import threading
import time
import uuid
from typing import Any
from urllib.parse import urlencode

from assay.core import exact_json
from assay.core.secrets import read_environment, register_secret
from assay.models.adapters.parsing import parse_body, parse_text, parse_token_count, parse_tool_call
from assay.models.catalogue import Channel
from assay.models.failures import Failure, ModelError
from assay.models.messages import Message, Reply, Request, Role, Usage, classify_finish
from assay.models.transport import Response, Transport, read_credential

_RENEWAL_MARGIN_SECONDS = 60
_PERSONAL_SCOPE = "GIGACHAT_API_PERS"
_STATE_FIELD = "functions_state_id"


class GigaChat:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._key = read_credential(channel.key_env)
        # Sber's SDK reads the same variables, so an existing configuration works here too.
        variables = read_environment()
        self._scope = channel.scope or variables.get("GIGACHAT_SCOPE") or _PERSONAL_SCOPE
        self._transport = Transport(channel, variables.get("GIGACHAT_CA_BUNDLE_FILE"))
        self._token = ""
        self._renewal_time = 0.0
        self._lock = threading.Lock()

    def send_request(self, request: Request) -> Reply:
        token = self._get_token()
        response = self._post_chat(request, token)
        if response.status == 401:
            # The token may have expired early. The key is invalid only if a new token is rejected too.
            response = self._post_chat(request, self._get_token(rejected_token=token))
        if response.status != 200:
            raise response.to_error()
        return parse_body(response, _parse_reply)

    def _post_chat(self, request: Request, token: str) -> Response:
        url = f"{self._channel.base_url}/chat/completions"
        return self._transport.post_json(
            url, _build_body(request, self._channel), {"Authorization": f"Bearer {token}"}
        )

    def _get_token(self, rejected_token: str | None = None) -> str:
        with self._lock:
            if self._token == rejected_token or time.time() >= self._renewal_time:
                self._token, self._renewal_time = self._fetch_token()
            return self._token

    def _fetch_token(self) -> tuple[str, float]:
        headers = {
            "Authorization": f"Basic {self._key}",
            "RqUID": str(uuid.uuid4()),
            "Content-Type": "application/x-www-form-urlencoded",
        }
        form = urlencode({"scope": self._scope}).encode()
        response = self._transport.post_bytes(self._channel.auth_url, form, headers)
        if response.status != 200:
            # The server returns 400 for a key that is not Base64 or belongs to another scope.
            raise response.to_error(Failure.BAD_KEY if response.status == 400 else None)
        try:
            return parse_body(response, _parse_token)
        except ModelError:
            # The error omits the body, which may contain a token.
            raise ModelError(Failure.SERVER, f"{self._channel.auth_url} returned no valid token") from None


def _parse_token(data: Any) -> tuple[str, float]:
    token, expires = (
        (data["tok"], data["exp"]) if "tok" in data else (data["access_token"], data["expires_at"])
    )
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError
    return register_secret(token), float(expires) / 1000 - _RENEWAL_MARGIN_SECONDS


def _build_body(request: Request, channel: Channel) -> dict[str, Any]:
    body = channel.adapt_parameters(request.parameters).to_json()
    body |= body.pop("extra", {})
    body |= {"model": request.model, "messages": [_encode_message(message) for message in request.messages]}
    if request.tools:
        body |= {"functions": request.tools, "function_call": "none" if request.forbid_calls else "auto"}
    return body


def _encode_message(message: Message) -> dict[str, Any]:
    if message.answers:
        # A function result must be a serialized JSON object.
        content = exact_json.dumps({"result": message.content})
        return {"role": "function", "name": message.answers.name, "content": content}
    data: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.tool_calls:
        call = message.tool_calls[0]
        data["function_call"] = {"name": call.name, "arguments": call.parse_arguments() or {}}
    if _STATE_FIELD in message.state:
        data[_STATE_FIELD] = message.state[_STATE_FIELD]
    return data


def _parse_reply(data: Any) -> Reply:
    choice = data["choices"][0]
    raw_message, reason = choice["message"], parse_text(choice.get("finish_reason"))
    calls = (
        (parse_tool_call(raw_message["function_call"], "call_0"),) if raw_message.get("function_call") else ()
    )
    state = {_STATE_FIELD: raw_message[_STATE_FIELD]} if raw_message.get(_STATE_FIELD) else {}
    message = Message(Role.ASSISTANT, parse_text(raw_message.get("content")), calls, state=state)
    # finish_reason "error" means that the model made an invalid function call, so it is a normal reply.
    finish = classify_finish(message, refused=reason == "blacklist", truncated=reason == "length")
    return Reply(
        message, finish, _parse_usage(data.get("usage")), None, reason, parse_text(data.get("model"))
    )


def _parse_usage(usage: Any) -> Usage | None:
    if not usage:
        return None
    # Unlike OpenAI's, GigaChat's prompt_tokens excludes cached tokens.
    cached = parse_token_count(usage.get("precached_prompt_tokens"))
    return Usage(
        parse_token_count(usage["prompt_tokens"]) + cached,
        parse_token_count(usage["completion_tokens"]),
        cached,
    )
