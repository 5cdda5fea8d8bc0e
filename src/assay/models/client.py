"""The client of one model: retries, the channel's concurrency limit, the budget and the recording."""

import random
import threading
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Protocol
from weakref import WeakValueDictionary

from assay.core import exact_json
from assay.models.adapters import Adapter, create_adapter
from assay.models.budget import Budget
from assay.models.catalogue import Channel, Model
from assay.models.failures import BILLABLE_FAILURES, FATAL_FAILURES, RETRYABLE_FAILURES, Failure, ModelError
from assay.models.messages import Message, Parameters, Reply, Request, Tool, Usage
from assay.models.recording import Recording

DEFAULT_RETRY_COUNT = 4
# With a cost limit, every request needs max_tokens. This applies if the request sets none.
_DEFAULT_OUTPUT_LIMIT = Parameters(max_tokens=8192)
# An allowance for the tokens that a server adds, such as its tool-calling instructions.
_TEMPLATE_TOKENS, _TOOL_TEMPLATE_TOKENS = 50, 1000
_ZERO_COST = Decimal(0)


class AttemptObserver(Protocol):
    """Is notified of each attempt, so that its possible cost is known even after a crash."""

    def on_send(self, max_cost: Decimal) -> None: ...

    def on_failure(self, error: ModelError, possible_cost: Decimal) -> None: ...


@dataclass(frozen=True, slots=True)
class Retries:
    count: int = DEFAULT_RETRY_COUNT
    initial_backoff: float = 1.0
    max_backoff: float = 60.0
    # A larger Retry-After indicates an exhausted quota.
    max_retry_after: float = 300.0

    def is_fatal(self, last_error: ModelError) -> bool:
        """Return True if `last_error`, a request's final error, implies that other requests will fail too."""
        return (
            last_error.failure is Failure.UNREACHABLE or (last_error.retry_after or 0) > self.max_retry_after
        )

    def compute_delay(self, attempt: int, error: ModelError) -> float | None:
        """Return the seconds to wait before the next attempt, or None if there is no retry."""
        if attempt > self.count or error.failure not in RETRYABLE_FAILURES:
            return None
        if error.retry_after is not None:
            return error.retry_after if error.retry_after <= self.max_retry_after else None
        backoff = min(self.initial_backoff * 2.0 ** min(attempt - 1, 32), self.max_backoff)
        return backoff * random.uniform(0.5, 1)


class _ChannelState:
    """The adapter and the concurrency limit that all clients of one channel share."""

    def __init__(self, channel: Channel, adapter: Adapter) -> None:
        self.adapter = adapter
        self.semaphore: AbstractContextManager[object] = (
            threading.Semaphore(channel.concurrency) if channel.concurrency else nullcontext()
        )


_channel_states: WeakValueDictionary[Channel, _ChannelState] = WeakValueDictionary()


class Client:
    """Thread-safe. The constructor raises InputError if the API key or a required price is missing."""

    def __init__(
        self,
        model: Model,
        *,
        budget: Budget | None = None,
        retries: Retries | None = None,
        recording: Recording | None = None,
        adapter: Adapter | None = None,
    ) -> None:
        self.model = model
        self.budget = budget or Budget()
        # Once this is set, the client sends no more requests.
        self.stop_reason: ModelError | None = None
        self._retries = retries or Retries()
        self._recording = recording
        self._stop_event = threading.Event()
        self._paused_until = 0.0
        if recording and recording.replay:
            return
        self.budget.require_price(model)
        if adapter:
            self._channel_state = _ChannelState(model.channel, adapter)
        else:
            self._channel_state = _channel_states.setdefault(
                model.channel, _ChannelState(model.channel, create_adapter(model.channel))
            )

    def chat(
        self,
        messages: Sequence[Message],
        *,
        tools: Sequence[Tool] = (),
        parameters: Parameters | None = None,
        forbid_calls: bool = False,
    ) -> Reply:
        """Send `messages`. The catalogue's parameters override `parameters`: the model may require them."""
        effective = self.model.parameters.with_defaults(parameters) if parameters else self.model.parameters
        request = Request(self.model.id, tuple(messages), effective, tuple(tools), forbid_calls)
        return (
            self._recording.replay_or_send(request, self.send_request)
            if self._recording
            else self.send_request(request)
        )

    def send_request(self, request: Request, observer: AttemptObserver | None = None) -> Reply:
        """Send `request` with retries, bypassing the recording and the catalogue's parameters."""
        if self.budget.limit is not None and request.parameters.max_tokens is None:
            request = replace(request, parameters=_DEFAULT_OUTPUT_LIMIT.with_defaults(request.parameters))
        max_cost = estimate_max_cost(self.model, request)
        attempt = 0
        while True:
            attempt += 1
            try:
                return self._send_once(request, max_cost, attempt, observer)
            except ModelError as error:
                delay = self._retries.compute_delay(attempt, error)
                if delay is None or self.stop_reason:
                    if self._retries.is_fatal(error):
                        self.stop(error)
                    raise
                if error.failure is Failure.RATE_LIMIT:
                    # The rate limit applies to the API key, so the other threads pause too.
                    self._paused_until = max(self._paused_until, time.monotonic() + delay)
                else:
                    self._stop_event.wait(delay)

    def stop(self, reason: ModelError) -> None:
        """Fail all further requests with `reason`. Requests in flight finish, because they are billed."""
        self.stop_reason = self.stop_reason or reason
        self._stop_event.set()

    def cancel_requests(self) -> None:
        """Stop the client because the run was interrupted."""
        self.stop(ModelError(Failure.CANCELLED, "the run was interrupted"))

    def _check_running(self) -> None:
        if self.stop_reason:
            raise ModelError(
                self.stop_reason.failure, self.stop_reason.detail, status=self.stop_reason.status
            )

    def _send_once(
        self, request: Request, max_cost: Decimal, attempt: int, observer: AttemptObserver | None
    ) -> Reply:
        while not self.stop_reason and (pause := self._paused_until - time.monotonic()) > 0:
            self._stop_event.wait(pause)
        with self._channel_state.semaphore:
            self._check_running()
            self.budget.reserve_cost(max_cost)
            cost = _ZERO_COST
            try:
                self._check_running()
                if observer:
                    observer.on_send(max_cost)
                started = time.monotonic()
                try:
                    reply = self._channel_state.adapter.send_request(request)
                except ModelError as error:
                    cost = max_cost if error.failure in BILLABLE_FAILURES else _ZERO_COST
                    if error.failure in FATAL_FAILURES:
                        self.stop(error)
                    if observer:
                        observer.on_failure(error, cost)
                    raise
                billed = reply.cost
                if billed is None and reply.usage and self.model.price:
                    billed = self.model.price.compute_cost(reply.usage)
                cost = max_cost if billed is None else billed
                seconds = round(time.monotonic() - started, 3)
                return replace(reply, cost=billed, seconds=seconds, attempts=attempt)
            finally:
                self.budget.settle_cost(max_cost, cost)


def estimate_max_cost(model: Model, request: Request) -> Decimal:
    """Return an upper bound on the cost: one input token per byte, plus max_tokens of output."""
    if model.price is None or not (model.price.input or model.price.output):
        return _ZERO_COST
    payload = exact_json.dumps([[message.to_json() for message in request.messages], request.tools])
    template_tokens = _TOOL_TEMPLATE_TOKENS if request.tools else _TEMPLATE_TOKENS
    return model.price.compute_cost(
        Usage(len(exact_json.encode_text(payload)) + template_tokens, request.parameters.max_tokens or 0)
    )
