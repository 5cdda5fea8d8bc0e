"""A proxy that records an agent's model requests and enforces the budget.

The agent gets a random key that is valid for one attempt. The real API key never enters the sandbox.
"""

import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from hmac import compare_digest
from http import HTTPStatus
from http.client import HTTPException, parse_headers
from typing import Any

from assay.agents.limits import DEFAULT_MAX_TOKENS
from assay.agents.listener import serve_on_loopback
from assay.agents.records import Exchange, Recorder, decode_lossless, encode_lossless
from assay.agents.traffic import parse_reply_status, parse_usage
from assay.core import exact_json, limits
from assay.core.errors import InputError
from assay.core.secrets import SecretSet, redact_text
from assay.models import Budget, Failure, Model, ModelError, Usage
from assay.models.failures import BILLABLE_FAILURES
from assay.models.transport import Response, Transport, read_credential
from assay.report.text import format_one_line

_CHAT_PATH, _RESPONSES_PATH, _MESSAGES_PATH = "/chat/completions", "/responses", "/messages"
_MAX_TOKENS_FIELDS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_FORWARDED_HEADERS = ("anthropic-version", "anthropic-beta", "openai-beta")
# Provider-hosted tools could access data outside the sandbox.
_HOSTED_TOOLS = ("web_search", "web_fetch", "file_search", "mcp", "code_interpreter", "code_execution")
_MAX_ERROR_CHARACTERS = 300
_SHUTDOWN_MARGIN_SECONDS = 120
# Keeps an agent that retries even after HTTP 400 from spinning until its time limit.
_REFUSAL_DELAY_SECONDS = 0.25


@dataclass(frozen=True)
class Endpoint:
    """The address, API key and model id that the agent uses in one attempt."""

    port: int
    key: str
    model: str

    @property
    def origin(self) -> str:
        return f"http://127.0.0.1:{self.port}"


def _build_error(status: int, cause: str) -> Response:
    body = exact_json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": cause}})
    return Response(status, {}, exact_json.encode_text(body))


class RecordingProxy:
    def __init__(self, model: Model, budget: Budget) -> None:
        if model.channel.adapter != "openai":
            raise InputError(f"only --agent builtin can use a model of the {model.channel_name} channel")
        budget.require_price(model)
        self._model, self._budget = model, budget
        self._key = read_credential(model.channel.key_env, optional=model.channel.key_optional)
        # Only the key is hidden from the agent: its model may need to repeat a credential of the task.
        self._secrets = SecretSet([self._key])
        self._transport = Transport(model.channel)

    @contextmanager
    def open_endpoint(self, recorder: Recorder, max_failures: int) -> Iterator[Endpoint]:
        """Serve one attempt. After `max_failures` consecutive failed requests, refuse all further ones."""
        key = f"attempt-{os.urandom(16).hex()}"

        def handle_connection(connection: socket.socket) -> None:
            response = self._handle_request(connection, key, recorder, max_failures)
            body = encode_lossless(self._secrets.redact(decode_lossless(response.body)))
            headers = {
                name: value for name, value in response.headers.items() if name.startswith("retry-after")
            }
            headers["content-type"] = response.headers.get("content-type", "application/json")
            lines = [f"HTTP/1.1 {response.status} -", f"content-length: {len(body)}", "connection: close"]
            lines += [f"{name}: {value}" for name, value in headers.items()]
            connection.sendall("\r\n".join([*lines, "", ""]).encode("latin-1") + body)

        # A request may first wait for the budget that other requests have reserved, and then for its reply.
        shutdown_timeout = 2 * self._model.channel.timeout + _SHUTDOWN_MARGIN_SECONDS
        with serve_on_loopback(handle_connection, shutdown_timeout) as port:
            yield Endpoint(port, key, self._model.id)

    def _handle_request(
        self, connection: socket.socket, key: str, recorder: Recorder, max_failures: int
    ) -> Response:
        with connection.makefile("rb") as stream:
            try:
                method, target, _ = stream.readline(8192).decode("latin-1").split()
                headers = parse_headers(stream)
                size = int(headers.get("content-length", "0"))
                if not 0 <= size <= limits.AGENT_REQUEST_BYTES:
                    return _build_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the request is too large")
                data = stream.read(size)
                bearer_token = headers.get("authorization", "").removeprefix("Bearer ")
                client_key = headers.get("x-api-key") or bearer_token
                if not compare_digest(client_key.encode(), key.encode()):
                    return _build_error(HTTPStatus.UNAUTHORIZED, "the API key is not valid for this attempt")
                path = target.partition("?")[0].removeprefix("/v1")
                if method != "POST" or path not in (_CHAT_PATH, _RESPONSES_PATH, _MESSAGES_PATH):
                    return _build_error(HTTPStatus.NOT_FOUND, "the proxy forwards only completion requests")
                body = self._restrict_request(path, dict(exact_json.loads(data)))
            except ValueError, TypeError, AttributeError, HTTPException, RecursionError:
                return _build_error(HTTPStatus.BAD_REQUEST, "expected a JSON object with a Content-Length")
        recent_exchanges = recorder.attempt.exchanges[-max_failures:]
        if sum(bool(exchange.problem) for exchange in recent_exchanges) == max_failures:
            time.sleep(_REFUSAL_DELAY_SECONDS)
            cause = f"the last {max_failures} model requests failed, so no more are forwarded"
            return _build_error(HTTPStatus.BAD_REQUEST, cause)
        forwarded_headers = {name: str(headers[name]) for name in _FORWARDED_HEADERS if name in headers}
        return self._forward_request(path, body, forwarded_headers, recorder)

    def _restrict_request(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        """Force the run's model, and remove the options that could bypass the sandbox or the budget."""
        body["model"] = self._model.id
        for name in ("web_search_options", "mcp_servers", "plugins", "models", "n"):
            body.pop(name, None)
        if body.get("tools"):
            body["tools"] = [
                tool for tool in body["tools"] if not str(tool.get("type")).startswith(_HOSTED_TOOLS)
            ]
        if path == _CHAT_PATH and body.get("stream"):
            body["stream_options"] = {**(body.get("stream_options") or {}), "include_usage": True}
        if self._budget.limit is not None and not _get_max_tokens(body):
            field_by_path = {
                _CHAT_PATH: self._model.channel.max_tokens_field,
                _RESPONSES_PATH: "max_output_tokens",
            }
            max_tokens = self._model.parameters.max_tokens or DEFAULT_MAX_TOKENS
            body[field_by_path.get(path, "max_tokens")] = max_tokens
        return body

    def _forward_request(
        self, path: str, body: dict[str, Any], headers: dict[str, str], recorder: Recorder
    ) -> Response:
        data = exact_json.encode_text(exact_json.dumps(body))
        request, price = recorder.put_blob(data), self._model.price
        # The byte count is an upper bound on the number of input tokens.
        max_cost = price.compute_cost(Usage(len(data), _get_max_tokens(body))) if price else Decimal(0)
        headers["Content-Type"] = "application/json"
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
            headers |= {"x-api-key": self._key} if path == _MESSAGES_PATH else {}
        cost = Decimal(0)
        try:
            self._budget.reserve_cost(max_cost)
            try:
                response = self._transport.post_bytes(self._model.channel.base_url + path, data, headers)
                if response.status == HTTPStatus.OK:
                    usage = parse_usage(response.body)
                    cost = price.compute_cost(usage) if price and usage else max_cost
            except ModelError as error:
                cost = max_cost if error.failure in BILLABLE_FAILURES else cost
                raise
            finally:
                self._budget.settle_cost(max_cost, cost)
        except ModelError as error:
            recorder.add(Exchange(request, None, cost if price else None, str(error)))
            # Agents retry after a 5xx status, but not after a 4xx status.
            status = HTTPStatus.BAD_REQUEST if error.failure is Failure.BUDGET else HTTPStatus.BAD_GATEWAY
            return _build_error(status, str(error))
        _record_reply(recorder, request, response, cost if price else None)
        return response


def _record_reply(recorder: Recorder, request: str, response: Response, cost: Decimal | None) -> None:
    digest = recorder.put_blob(response.body)
    if response.status != HTTPStatus.OK:
        recorder.add(Exchange(request, digest, cost, str(response.to_error())))
    elif (status := parse_reply_status(response.body)).error:
        detail = format_one_line(redact_text(status.error), _MAX_ERROR_CHARACTERS)
        recorder.add(Exchange(request, digest, cost, f"HTTP 200, but {detail}"))
    else:
        usage = parse_usage(response.body, for_billing=False)
        recorder.add(Exchange.from_reply(request, digest, cost, usage, truncated=status.truncated))


def _get_max_tokens(body: dict[str, Any]) -> int:
    return max(
        (body[name] for name in _MAX_TOKENS_FIELDS if type(body.get(name)) is int and body[name] > 0),
        default=0,
    )
