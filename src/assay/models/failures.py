"""The reasons why a request can fail. A refusal or an empty answer is a reply, not a failure."""

from enum import StrEnum

from assay.core.outcome import Blame, NotMeasured
from assay.core.secrets import redact_text


class Failure(StrEnum):
    RATE_LIMIT = "rate_limit"
    SERVER = "server"
    TIMEOUT = "timeout"
    CONNECTION = "connection"
    UNREACHABLE = "unreachable"
    MALFORMED = "malformed"
    REJECTED = "rejected"
    BAD_KEY = "bad_key"
    NO_BALANCE = "no_balance"
    NOT_FOUND = "not_found"
    TLS = "tls"
    BUDGET = "budget"
    CANCELLED = "cancelled"
    NOT_RECORDED = "not_recorded"


# The server may have processed and billed the request, although no valid reply arrived.
BILLABLE_FAILURES = frozenset({Failure.TIMEOUT, Failure.CONNECTION, Failure.MALFORMED})
RETRYABLE_FAILURES = BILLABLE_FAILURES | {Failure.RATE_LIMIT, Failure.SERVER, Failure.UNREACHABLE}
# Every later request to the model would fail in the same way.
FATAL_FAILURES = frozenset({Failure.BAD_KEY, Failure.NO_BALANCE, Failure.NOT_FOUND, Failure.TLS})


class ModelError(Exception):
    def __init__(
        self, failure: Failure, detail: str, *, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(failure, redact_text(detail))
        self.failure = failure
        self.detail = redact_text(detail)
        self.status = status
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.failure.replace('_', ' ')}: {self.detail}"

    @property
    def not_measured(self) -> NotMeasured:
        return NotMeasured(str(self), Blame.ENVIRONMENT)
