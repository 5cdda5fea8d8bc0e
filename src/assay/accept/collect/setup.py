"""The set-up steps, which run once before the cases to log in and capture values."""

import re
from decimal import Decimal
from http import HTTPStatus
from typing import Any

from assay.accept.collect.connection import Connection
from assay.accept.collect.redaction import Redactor
from assay.accept.collect.request_builder import RequestBuilder, get_method
from assay.accept.collect.response import Response, parse_body
from assay.accept.collect.templates import TemplateCompiler
from assay.accept.schema.criteria import Capture, Criteria, SetupStep, parse_statuses
from assay.accept.schema.field_paths import ABSENT, get_value, parse_path
from assay.accept.schema.json_values import format_preview, map_strings
from assay.accept.schema.samples import SetupRecord
from assay.core import exact_json, secrets
from assay.core.errors import InputError
from assay.core.loading import Document
lazy from assay.accept.collect.client import Job, TimedClient


class Session:
    """The captured values and the cookies of a run."""

    def __init__(self, criteria: Criteria, document: Document, base_url: str) -> None:
        self._criteria = criteria
        self._document = document
        self._base_url = base_url
        self._variables: dict[str, str] = {}
        self.cookies: dict[str, str] = {}

    def resolve_variable(self, name: str) -> str | None:
        return self._variables[name] if name in self._variables else secrets.read_secret(name)

    def validate_steps(self) -> None:
        """Compile every step, and define each captured variable as empty, so that its uses compile too."""
        for index, step in enumerate(self._criteria.setup):
            self._compile_step(index)
            self._variables |= dict.fromkeys(step.capture, "")

    def run_steps(self, connection: Connection, redactor: Redactor) -> list[SetupRecord]:
        """Send the steps in order, up to the first that fails."""
        records: list[SetupRecord] = []
        for index, step in enumerate(self._criteria.setup):
            response = self._send_step(index, connection)
            error = self._apply_response(step, response, redactor)
            record = SetupRecord(
                request=secrets.redact_credentials(f"{get_method(step)} /{step.path.removeprefix('/')}"),
                status=response.status,
                ms=Decimal(response.micros) / 1000,
                captured=[] if error else list(step.capture),
                error=error,
            )
            records.append(record)
            if error:
                break
        return records

    def _compile_step(self, index: int) -> RequestBuilder:
        def make_error(cause: str, /, *key_path: str | int) -> InputError:
            return self._document.make_error(cause, "setup", index, *key_path)

        compiler = TemplateCompiler(None, self.resolve_variable, make_error)
        return RequestBuilder(self._criteria.setup[index], compiler, self._base_url)

    def _send_step(self, index: int, connection: Connection) -> Response:
        builder = self._compile_step(index)
        completed: list[tuple[Job, Response]] = []
        client = TimedClient(
            self._criteria,
            connection,
            self.cookies,
            completed.extend,
            records_headers=True,
        )
        client.send_all(iter([(f"setup[{index}]", [], 0, builder, builder.build_request([]))]))
        return completed[0][1]

    def _apply_response(self, step: SetupStep, response: Response, redactor: Redactor) -> str | None:
        """Store the cookies and the captured values of `response`. Return why the step failed, or None."""
        if isinstance(response.content, str):
            return f"{response.status}: {response.content}"
        for header, header_value in response.list_headers():
            cookie_name, separator, cookie = map(str.strip, header_value.partition(";")[0].partition("="))
            if header == "set-cookie" and separator:
                redactor.add_secret(cookie.strip('"'))
                self.cookies[cookie_name] = cookie
                if not cookie.strip('"'):
                    del self.cookies[cookie_name]
        text, _, fields = parse_body(response.content, response.content_type)
        if response.status not in parse_statuses(step.expected_status):
            cause = f"status {response.status}, expected {step.expected_status}"
            # A successful body may have the values to capture, which are not yet known as secrets.
            if self._criteria.redact_fields or int(response.status) < HTTPStatus.BAD_REQUEST:
                return cause
            body = redactor.redact_text(text) if fields is ABSENT else redactor.redact_data(fields)
            return f"{cause}: {format_preview(map_strings(body, secrets.remove_digests))}"
        for name, capture in step.capture.items():
            if not (value := self._extract_value(capture, response, text, fields)):
                sources = (f"{key} {source!r}" for key, source in capture if source)
                return f"status {response.status}, but {' with '.join(sources)} gave no value for {name}"
            if not value.isprintable():
                return f"the value for {name} contains a control character"
            redactor.add_secret(value)
            self._variables[name] = value
        return None

    def _extract_value(self, capture: Capture, response: Response, text: str, fields: Any) -> str | None:
        source: Any = text
        if capture.field:
            source = get_value(fields, parse_path(capture.field))
        elif capture.header:
            source = response.combine_headers().get(capture.header.lower())
        elif capture.cookie:
            source = self.cookies.get(capture.cookie, "").strip('"')
        if source is None or source is ABSENT:
            return None
        value = source if isinstance(source, str) else exact_json.dumps(source)
        if capture.regex:
            match = re.search(capture.regex, value)
            return match[min(match.re.groups, 1)] if match else None
        return value
