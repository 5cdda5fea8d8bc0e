"""HTTP for the adapters, with a total timeout per request, proxy support and TLS verification."""

import ipaddress
import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urlsplit

import pycurl

from assay.core import exact_json, limits
from assay.core.curl import build_base_options
from assay.core.errors import InputError
from assay.core.secrets import read_environment, read_secret, redact_text, register_inline_secrets
from assay.models.catalogue import Channel
from assay.models.failures import Failure, ModelError

_CONNECT_TIMEOUT_SECONDS = 20
_EXCERPT_CHARACTERS = 300
_TLS_ERRORS = (pycurl.E_PEER_FAILED_VERIFICATION, pycurl.E_SSL_CACERT_BADFILE)
_FAILURE_BY_STATUS = frozendict(
    {
        401: Failure.BAD_KEY,
        402: Failure.NO_BALANCE,
        403: Failure.BAD_KEY,
        404: Failure.NOT_FOUND,
        407: Failure.BAD_KEY,
        408: Failure.SERVER,
        409: Failure.SERVER,
        429: Failure.RATE_LIMIT,
    }
)


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    # Keyed by lower-case name.
    headers: Mapping[str, str]
    body: bytes

    def parse_json(self) -> Any:
        try:
            return exact_json.loads(self.body)
        except ValueError, ArithmeticError, RecursionError:
            raise ModelError(Failure.MALFORMED, f"the reply is not JSON: {self.format_excerpt()}") from None

    def format_excerpt(self) -> str:
        # Redact before truncating, or a partial key could remain.
        return " ".join(redact_text(self.body.decode("utf-8", "replace")).split())[:_EXCERPT_CHARACTERS]

    def to_error(self, failure: Failure | None = None) -> ModelError:
        failure = failure or classify_status(self.status)
        detail = f"HTTP {self.status}: {self.format_excerpt()}"
        return ModelError(failure, detail, status=self.status, retry_after=self._parse_retry_after())

    def _parse_retry_after(self) -> float | None:
        for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
            if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", self.headers.get(name, "")):
                return float(self.headers[name]) * unit
        try:
            date = parsedate_tz(self.headers.get("retry-after", ""))
            return max(0.0, mktime_tz(date) - time.time()) if date else None
        except ValueError, OverflowError:
            return None


def classify_status(status: int) -> Failure:
    # Redirects are not followed, because the key would be sent to a URL that the user did not configure.
    if 300 <= status < 400:
        return Failure.NOT_FOUND
    return _FAILURE_BY_STATUS.get(status, Failure.SERVER if status >= 500 else Failure.REJECTED)


def read_credential(name: str | None, *, optional: bool = False) -> str:
    """Return the value of the variable `name`, checking that it is valid in an HTTP header."""
    value = read_secret(name) if name else None
    if value is None:
        if name and not optional:
            raise InputError(f"{name} is not set; put it in the environment or in .env")
        return ""
    if not re.fullmatch(r"[!-~]+", value):
        raise InputError(f"{name} contains a space or a character outside ASCII; copy the key again")
    return value


def _resolve_proxy(setting: str) -> str:
    address = setting if "://" in setting else read_credential(setting)
    register_inline_secrets(address)
    return address


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Transport:
    """Thread-safe. Curl handles are pooled to reuse their TLS sessions and parsed certificates."""

    def __init__(self, channel: Channel, vendor_ca_bundle: str | None = None) -> None:
        bundle = channel.ca_bundle or vendor_ca_bundle or read_environment().get("SSL_CERT_FILE")
        self._options = build_base_options(max(1, round(channel.timeout * 1000)), bundle) | {
            pycurl.CONNECTTIMEOUT: _CONNECT_TIMEOUT_SECONDS,
            pycurl.TCP_KEEPALIVE: 1,
            # If a reused connection drops, libcurl silently resends the request, bypassing the budget.
            pycurl.FORBID_REUSE: 1,
        }
        if channel.proxy:
            self._options |= {pycurl.PROXY: _resolve_proxy(channel.proxy), pycurl.NOPROXY: ""}
        elif _is_local(channel.base_url):
            self._options[pycurl.PROXY] = ""
        self._idle_handles: list[pycurl.Curl] = []
        self._lock = threading.Lock()

    def post_json(self, url: str, body: object, headers: Mapping[str, str]) -> Response:
        data = exact_json.encode_text(exact_json.dumps(body))
        return self.post_bytes(url, data, {"Content-Type": "application/json", **headers})

    def post_bytes(self, url: str, body: bytes, headers: Mapping[str, str]) -> Response:
        received = bytearray()
        header_lines: list[bytes] = []

        def write_chunk(chunk: bytes) -> int | None:
            received.extend(chunk)
            return 0 if len(received) > limits.MODEL_REPLY_BYTES else None

        handle = self._acquire_handle()
        lines = [f"{name}: {value}" for name, value in headers.items()]
        handle.setopt(pycurl.URL, url.encode())
        handle.setopt(pycurl.HTTPHEADER, [*lines, "Accept: application/json", "Expect:"])
        handle.setopt(pycurl.POSTFIELDS, body)
        handle.setopt(pycurl.WRITEFUNCTION, write_chunk)
        handle.setopt(pycurl.HEADERFUNCTION, header_lines.append)
        try:
            handle.perform()
            status = handle.getinfo(pycurl.RESPONSE_CODE)
        except pycurl.error as error:
            raise _translate_curl_error(error, url, sent=handle.getinfo(pycurl.REQUEST_SIZE) > 0) from None
        finally:
            with self._lock:
                self._idle_handles.append(handle)
        pairs = (line.decode("latin-1").partition(":") for line in header_lines)
        return Response(status, {name.lower(): value.strip() for name, _, value in pairs}, bytes(received))

    def _acquire_handle(self) -> pycurl.Curl:
        with self._lock:
            if self._idle_handles:
                return self._idle_handles.pop()
        handle = pycurl.Curl()
        for option, value in self._options.items():
            handle.setopt(option, value)
        return handle


def _translate_curl_error(error: pycurl.error, url: str, *, sent: bool) -> ModelError:
    details: tuple[Any, ...] = error.args
    code, message = details[0], details[-1]
    if code in _TLS_ERRORS:
        return ModelError(
            Failure.TLS, f"{url}: {message}; if its CA is private, set the channel's ca_bundle in models.yaml"
        )
    if code == pycurl.E_WRITE_ERROR:
        limit = limits.MODEL_REPLY_BYTES // limits.MEGABYTE
        return ModelError(Failure.MALFORMED, f"the reply is larger than the limit of {limit} MB")
    if not sent:
        return ModelError(Failure.UNREACHABLE, f"{url}: {message}")
    timed_out = code == pycurl.E_OPERATION_TIMEDOUT
    return ModelError(Failure.TIMEOUT if timed_out else Failure.CONNECTION, f"{url}: {message}")
