"""A timed HTTP client on libcurl. Each request is sent exactly once, under one total deadline."""

import errno
import os
import select
import socket
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pycurl

from assay.accept.collect.connection import KEY_PASSWORD_VARIABLE, Connection
from assay.accept.collect.request_builder import PreparedRequest, RequestBuilder
from assay.accept.collect.response import Response
from assay.accept.collect.templates import Cells
from assay.accept.schema.criteria import Criteria
from assay.accept.schema.samples import Status
from assay.core import limits, secrets
from assay.core.curl import build_base_options
from assay.core.errors import InputError

# The case id, its cells, the round number, and the request with its builder.
type Job = tuple[str, Cells, int, RequestBuilder, PreparedRequest]
# Receives the requests that completed in one iteration of the event loop.
type OnComplete = Callable[[list[tuple[Job, Response]]], None]

_TIMEOUT_STATUS = "timeout"
_DROPPED_STATUS, _TLS_STATUS = "connection_dropped", "tls_error"
_STATUS_BY_CURL_ERROR = frozendict(
    {
        pycurl.E_OPERATION_TIMEDOUT: _TIMEOUT_STATUS,
        pycurl.E_COULDNT_CONNECT: "connection_failed",
        pycurl.E_COULDNT_RESOLVE_HOST: "dns_error",
        pycurl.E_COULDNT_RESOLVE_PROXY: "dns_error",
        pycurl.E_GOT_NOTHING: _DROPPED_STATUS,
        pycurl.E_PARTIAL_FILE: _DROPPED_STATUS,
        pycurl.E_RECV_ERROR: _DROPPED_STATUS,
        pycurl.E_SEND_ERROR: _DROPPED_STATUS,
        pycurl.E_SSL_CONNECT_ERROR: _TLS_STATUS,
        pycurl.E_SSL_CACERT: _TLS_STATUS,
        pycurl.E_SSL_CACERT_BADFILE: _TLS_STATUS,
        pycurl.E_SSL_CERTPROBLEM: _TLS_STATUS,
        pycurl.E_FILESIZE_EXCEEDED: "too_large",
    }
)
_LOCAL_RESOURCE_ERRNOS = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.ENOBUFS)
# Most servers keep an idle connection longer. Reusing one while the server closes it would lose a request.
_MAX_IDLE_SECONDS = 1
_CLOSE_PROBE_SECONDS = 0.1
# Connections become idle only with `rate`, so only then must the probe outlast _MAX_IDLE_SECONDS.
_IDLE_PROBE_SECONDS = _MAX_IDLE_SECONDS + 0.25
_MAX_WAIT_SECONDS = 0.2


class _Transfer:
    """A reusable libcurl handle and the state of its current request."""

    __slots__ = ("builder", "chunks", "curl", "header_lines", "job", "send_count", "start_delay_micros")
    job: Job

    def __init__(self, options: dict[int, Any], *, records_headers: bool) -> None:
        self.curl = pycurl.Curl()
        self.chunks: list[bytes] = []
        self.header_lines: list[bytes] = []
        self.builder: RequestBuilder | None = None
        self.start_delay_micros = self.send_count = 0
        callbacks = {pycurl.WRITEFUNCTION: self.chunks.append, pycurl.PREREQFUNCTION: self._allow_single_send}
        if records_headers:
            callbacks[pycurl.HEADERFUNCTION] = self.header_lines.append
        for option, value in (options | callbacks).items():
            self.curl.setopt(option, value)

    def select_builder(self, builder: RequestBuilder) -> None:
        """Set the options that all requests of `builder` share."""
        self.builder, curl = builder, self.curl
        # This discards the body and NOBODY of the previous builder.
        curl.setopt(pycurl.HTTPGET, 1)
        curl.setopt(pycurl.CUSTOMREQUEST, builder.method)
        curl.setopt(pycurl.HTTPHEADER, builder.fixed_headers)
        if builder.method == "HEAD":
            curl.setopt(pycurl.NOBODY, 1)
        elif builder.method in ("POST", "PUT", "PATCH"):
            # Some servers require Content-Length even if it is 0.
            curl.setopt(pycurl.POSTFIELDS, b"")

    def _allow_single_send(self, *_: object) -> int:
        # libcurl silently resends a request if a reused connection is closed, which would hide the failure.
        self.send_count += 1
        return pycurl.PREREQFUNC_OK if self.send_count == 1 else pycurl.PREREQFUNC_ABORT


def _build_curl_options(
    criteria: Criteria, connection: Connection, cookies: Mapping[str, str]
) -> dict[int, Any]:
    # libcurl rounds time down, and a timeout must not be recorded as shorter than `timeout_ms`.
    options = build_base_options(criteria.timeout_ms + 1, connection.ca_bundle) | {
        pycurl.CONNECTTIMEOUT_MS: criteria.timeout_ms + 1,
        pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
        pycurl.PATH_AS_IS: 1,
        # An empty string disables a proxy from the environment, whose latency would be measured too.
        pycurl.PROXY: connection.proxy or "",
        pycurl.NOPROXY: "",
        pycurl.ACCEPT_ENCODING: "identity",
        pycurl.MAXFILESIZE: limits.RESPONSE_BYTES,
        pycurl.MAXAGE_CONN: _MAX_IDLE_SECONDS,
        pycurl.FORBID_REUSE: not criteria.keep_alive,
    }
    if cookies:
        header = "; ".join(f"{name}={value}" for name, value in cookies.items())
        options[pycurl.COOKIE] = header.encode("utf-8", "surrogateescape")
    files = {
        pycurl.SSLCERT: connection.client_cert,
        pycurl.SSLKEY: connection.client_key,
    }
    options |= {option: os.fsencode(file) for option, file in files.items() if file}
    if connection.is_pkcs12:
        options[pycurl.SSLCERTTYPE] = "P12"
    if connection.client_cert:
        options[pycurl.KEYPASSWD] = (secrets.read_secret(KEY_PASSWORD_VARIABLE) or "").encode()
    return options


class TimedClient:
    def __init__(
        self,
        criteria: Criteria,
        connection: Connection,
        cookies: Mapping[str, str],
        on_complete: OnComplete,
        *,
        records_headers: bool,
    ) -> None:
        self._options = _build_curl_options(criteria, connection, cookies)
        self._records_headers = records_headers
        self._on_complete = on_complete
        self._timeout_micros = criteria.timeout_ms * 1000
        self._max_in_flight = criteria.max_in_flight
        self._start_interval = 1 / float(criteria.rate) if criteria.rate else 0.0
        self._multi = pycurl.CurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, self._max_in_flight)
        self._transfers: dict[pycurl.Curl, _Transfer] = {}
        self._idle_transfers: list[_Transfer] = []
        self._next_start_time = 0.0
        self._needs_close_probe = criteria.keep_alive
        self._probe_socket: socket.socket | None = None
        self._probe_deadline = 0.0

    def send_all(self, jobs: Iterator[Job]) -> None:
        try:
            self._run_event_loop(jobs)
        finally:
            if self._probe_socket:
                self._probe_socket.close()
            for curl in self._transfers:
                curl.close()
            self._multi.close()

    def _run_event_loop(self, jobs: Iterator[Job]) -> None:
        multi, in_flight = self._multi, 0
        job = next(jobs, None)
        self._next_start_time = time.perf_counter()
        while job or in_flight:
            wait_seconds = _MAX_WAIT_SECONDS
            while job and in_flight < self._max_in_flight:
                if (self._start_interval or self._probe_socket) and (
                    delay := self._compute_start_delay()
                ) > 0:
                    wait_seconds = min(wait_seconds, delay)
                    break
                self._start_transfer(job)
                in_flight += 1
                job = next(jobs, None)
            if not in_flight:
                time.sleep(wait_seconds)
            elif multi.perform()[1] == in_flight:
                if (curl_timeout_ms := multi.timeout()) != 0:
                    multi.select(
                        wait_seconds if curl_timeout_ms < 0 else min(wait_seconds, curl_timeout_ms / 1000)
                    )
            else:
                _, succeeded, failed = multi.info_read()
                in_flight -= len(succeeded) + len(failed)
                completed: list[tuple[Job, Response]] = []
                try:
                    for curl in succeeded:
                        completed.append(self._finish_transfer(curl))
                    for curl, code, message in failed:
                        completed.append(self._finish_transfer(curl, code, message))
                finally:
                    self._on_complete(completed)

    def _start_transfer(self, job: Job) -> None:
        if self._idle_transfers:
            transfer = self._idle_transfers.pop()
        else:
            transfer = _Transfer(self._options, records_headers=self._records_headers)
            self._transfers[transfer.curl] = transfer
        curl, (url, headers, body) = transfer.curl, job[4]
        if transfer.builder is not job[3]:
            transfer.select_builder(job[3])
        transfer.job, transfer.send_count = job, 0
        curl.setopt(pycurl.URL, url.encode())
        if headers is not None:
            curl.setopt(pycurl.HTTPHEADER, headers)
        if body is not None:
            curl.setopt(pycurl.POSTFIELDS, body)
        if self._start_interval:
            # The delay after the scheduled start counts as latency, or a stall would hide the requests queued
            # behind it.
            transfer.start_delay_micros = max(round((time.perf_counter() - self._next_start_time) * 1e6), 0)
            self._next_start_time += self._start_interval
        self._multi.add_handle(curl)

    def _finish_transfer(self, curl: pycurl.Curl, code: int = 0, message: str = "") -> tuple[Job, Response]:
        transfer = self._transfers[curl]
        micros = curl.getinfo(pycurl.TOTAL_TIME_T) + transfer.start_delay_micros
        status: Status
        content: bytes | str
        content_type = b""
        if code == pycurl.E_SSL_CERTPROBLEM and (file := self._options.get(pycurl.SSLCERT)):
            cause = (
                f"the certificate cannot be used ({message}); an encrypted one needs {KEY_PASSWORD_VARIABLE}"
            )
            raise InputError(cause, os.fsdecode(file))
        if code:
            status, content = _classify_failure(transfer, code, message)
        else:
            status, content = curl.getinfo(pycurl.RESPONSE_CODE), b"".join(transfer.chunks)
            content_type = curl.getinfo_raw(pycurl.CONTENT_TYPE) or b""
            if self._needs_close_probe:
                self._start_close_probe(curl)
        if status == _TIMEOUT_STATUS or micros > self._timeout_micros:
            status, content = (
                _TIMEOUT_STATUS,
                f"no complete response within {self._timeout_micros // 1000} ms",
            )
        self._multi.remove_handle(curl)
        response = Response(micros, status, content, content_type)
        if self._records_headers:
            response.header_lines = transfer.header_lines.copy()
            transfer.header_lines.clear()
        transfer.chunks.clear()
        self._idle_transfers.append(transfer)
        return transfer.job, response

    def _start_close_probe(self, curl: pycurl.Curl) -> None:
        """Pause new requests once, to detect a server that closes connections without `Connection: close`.

        Such a server is healthy, but a request sent on a connection just before it is closed would be lost.
        """
        if (descriptor := curl.getinfo(pycurl.ACTIVESOCKET)) >= 0:
            self._needs_close_probe = False
            self._probe_socket = socket.socket(fileno=socket.dup(descriptor))
            seconds = _IDLE_PROBE_SECONDS if self._start_interval else _CLOSE_PROBE_SECONDS
            self._probe_deadline = time.perf_counter() + seconds
            self._next_start_time += seconds

    def _compute_start_delay(self) -> float:
        """Return the seconds until the next request may start, and finish the close probe if it is due."""
        now = time.perf_counter()
        if self._probe_socket:
            if now < self._probe_deadline:
                return self._probe_deadline - now
            if select.select([self._probe_socket], [], [], 0)[0]:
                no_reuse_options = {pycurl.FORBID_REUSE: 1, pycurl.FRESH_CONNECT: 1}
                self._options |= no_reuse_options
                for curl in self._transfers:
                    for option, value in no_reuse_options.items():
                        curl.setopt(option, value)
            self._probe_socket.close()
            self._probe_socket = None
        return self._next_start_time - now if self._start_interval else 0.0


def _classify_failure(transfer: _Transfer, code: int, message: str) -> tuple[str, str]:
    """Return the status and error message of a failed transfer. Raise if the service is not the cause."""
    if transfer.send_count > 1:
        return _DROPPED_STATUS, "the server closed the connection without answering"
    if code == pycurl.E_ABORTED_BY_CALLBACK:
        # KeyboardInterrupt was raised inside a libcurl callback.
        raise KeyboardInterrupt
    if code == pycurl.E_URL_MALFORMAT:
        raise InputError(f"case {transfer.job[0]!r}: {message}")
    os_errno = transfer.curl.getinfo(pycurl.OS_ERRNO)
    if os_errno in _LOCAL_RESOURCE_ERRNOS:
        raise OSError(os_errno, os.strerror(os_errno))
    if code == pycurl.E_COULDNT_CONNECT and os_errno == errno.ECONNREFUSED:
        return "connection_refused", message
    # In TLS 1.3, a server rejects a client certificate only after the handshake.
    return _TLS_STATUS if "alert" in message else _STATUS_BY_CURL_ERROR.get(code, "bad_response"), message
