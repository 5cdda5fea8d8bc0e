"""Builds the request for a case. Each value is escaped for its context: path, query, header or body."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from urllib.parse import urlsplit

from assay.accept.collect.request_body import BodyTemplate
from assay.accept.collect.templates import (
    Cells,
    TemplateCompiler,
    TextTemplate,
    VariableResolver,
    escape_for_header,
    escape_for_json,
    escape_for_path,
    escape_for_query,
    escape_url_literal,
)
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import RequestTemplate
from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.loading import Document

# The URL, the header lines or None if all requests of the builder have the same, and the body.
type PreparedRequest = tuple[str, list[bytes] | None, bytes | None]

_DEFAULT_CONTENT_TYPE = "application/json"


def sanitize_url(base_url: str) -> str:
    """Validate `base_url` and return it without its credentials and query, so that it can be stored."""
    try:
        parts = urlsplit(base_url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected a URL such as http://127.0.0.1:8095")
        if re.search(r"\s", parts.netloc):
            raise ValueError("the host contains a space")
    except ValueError as error:
        raise InputError(f"the base URL is not valid: {error}") from None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class RequestBuilder:
    """A request template, compiled once against the case table and the variables."""

    def __init__(
        self,
        request: RequestTemplate,
        compiler: TemplateCompiler,
        base_url: str,
        request_columns: Mapping[str, int] = frozendict(),
    ) -> None:
        self.compiler = compiler
        self.method = get_method(request)
        self._body = None
        if request.body is not None:
            if self.method == "HEAD":
                raise compiler.make_error("a HEAD request has no body", "body")
            headers = {name.lower(): value for name, value in request.headers.items()}
            try:
                self._body = BodyTemplate(
                    compiler, request.body, headers.get("content-type", _DEFAULT_CONTENT_TYPE)
                )
                self._body.encode_text(self._body.text.get_literal_text())
            except ValueError as error:
                raise compiler.make_error(str(error), "body") from None
        self._headers = self._compile_headers(request)
        self._headers_vary = any(text.slots for _, text in self._headers)
        self._url = self._compile_url(request, base_url, request_columns)
        self.fixed_headers = [] if self._headers_vary else self._build_header_lines([])
        # The conversions that can reject a cell.
        self._fallible_slots = [slot for _, text in self._headers for slot in text.slots]
        if body := self._body:
            self._fallible_slots += (slot for slot in body.text.slots if slot[1] is not escape_for_json)
            if body.charset:
                self._fallible_slots += (
                    (column, lambda cell: str(body.encode_text(cell))) for column, _ in body.text.slots
                )

    def build_request(self, cells: Cells) -> PreparedRequest:
        body = self._body
        return (
            self._url.substitute_cells(cells),
            self._build_header_lines(cells) if self._headers_vary else None,
            body.encode_text(body.text.substitute_cells(cells)) if body else None,
        )

    def format_request(self, cells: Cells) -> str:
        """Return the request line, the headers and the body as text."""
        lines = [f"{self.method} {self._url.substitute_cells(cells)}"]
        lines += (f"{name}: {text.substitute_cells(cells)}" for name, text in self._headers)
        return "\n".join([*lines, "", self._body.text.substitute_cells(cells)] if self._body else lines)

    @property
    def can_reject_cells(self) -> bool:
        return bool(self._fallible_slots)

    def iter_invalid_cells(self, cells: Cells) -> Iterator[tuple[int, ValueError]]:
        """Yield the column and the error of each cell that is invalid where it is used."""
        for column, convert in self._fallible_slots:
            try:
                convert(cells[column])
            except ValueError as error:
                yield column, error

    def _build_header_lines(self, cells: Cells) -> list[bytes]:
        # To libcurl, `Name:` removes a header and `Name;` sends an empty one.
        headers = ((name, text.substitute_cells(cells).strip()) for name, text in self._headers)
        lines = [f"{name}: {value}" if value else f"{name};" for name, value in headers]
        return [exact_json.encode_text(line) for line in [*lines, "Expect:"]]

    def _compile_headers(self, request: RequestTemplate) -> list[tuple[str, TextTemplate]]:
        explicit_names = {name.lower() for name in request.headers}
        defaults = {"Accept": "application/json, */*;q=0.5"}
        if self._body:
            defaults["Content-Type"] = _DEFAULT_CONTENT_TYPE
        defaults = {name: value for name, value in defaults.items() if name.lower() not in explicit_names}
        headers = []
        for name, value in (defaults | request.headers).items():
            headers.append((name, text := TextTemplate()))
            self.compiler.compile_text(text, value, escape_for_header, ("headers", name))
            if self._body and name.lower() == "content-type":
                text.add_literal(self._body.content_type_suffix)
        return headers

    def _compile_url(
        self, request: RequestTemplate, base_url: str, request_columns: Mapping[str, int]
    ) -> TextTemplate:
        base, url = urlsplit(base_url.strip()), TextTemplate()
        url.add_literal(f"{base.scheme}://{base.netloc}")
        if "://" in request.path or "?" in request.path:
            cause = "give only a path; the host is in --base-url, and parameters in query"
            raise self.compiler.make_error(cause, "path")
        url.add_literal(escape_url_literal(f"{base.path.rstrip('/')}/" if request.path else base.path or "/"))
        self.compiler.compile_text(
            url, request.path.removeprefix("/"), escape_for_path, ("path",), escape_url_literal
        )
        separator = "?"
        if base.query:
            url.add_literal(f"?{escape_url_literal(base.query)}")
            separator = "&"
        for name, value in self._list_query_parameters(request, url, request_columns):
            url.add_literal(f"{separator}{escape_for_query(name)}=")
            separator = "&"
            if isinstance(value, int):
                url.add_cell(value, escape_for_query)
            else:
                self.compiler.compile_text(url, value, escape_for_query, ("query", name))
        return url

    def _list_query_parameters(
        self, request: RequestTemplate, url: TextTemplate, request_columns: Mapping[str, int]
    ) -> list[tuple[str, str | int]]:
        """Return (name, template) pairs from `request.query`, or else (name, index) for unused columns."""
        if request.query is not None:
            parameters = (
                (name, [value] if isinstance(value, str) else value) for name, value in request.query.items()
            )
            return [(name, value) for name, values in parameters for value in values]
        if self._body:
            return []
        used_columns = {column for text in [url, *dict(self._headers).values()] for column, _ in text.slots}
        return [(name, column) for name, column in request_columns.items() if column not in used_columns]


def get_method(request: RequestTemplate) -> str:
    return request.method or ("GET" if request.body is None else "POST")


def compile_endpoints(
    document: Document, cases: CaseTable, base_url: str, resolve_variable: VariableResolver | None
) -> dict[str, RequestBuilder]:
    """Return a builder for each endpoint of `cases`, by name."""
    builders = {}
    for name, endpoint in cases.endpoints.items():
        compiler = TemplateCompiler(cases, resolve_variable, partial(_make_request_error, document, name))
        builders[name] = RequestBuilder(endpoint.template, compiler, base_url, endpoint.request_columns)
    return builders


def _make_request_error(document: Document, name: str, cause: str, *key_path: str | int) -> InputError:
    """Return an error at `key_path` in the request `name`, or in `request` if it is inherited from there."""
    if name:
        own = document.data["requests"][name]
        if key_path[0] in own and (key_path[0] != "headers" or set(key_path[1:]) <= set(own["headers"])):
            return document.make_error(cause, "requests", name, *key_path)
    return document.make_error(cause, "request", *key_path)


def validate_cells(cases: CaseTable, builders: Mapping[str, RequestBuilder]) -> None:
    """Raise InputError for the first cell that its request cannot send."""
    table = cases.table
    for line, cells in table if any(builder.can_reject_cells for builder in builders.values()) else ():
        for column, error in builders[cases.get_endpoint(cells).name].iter_invalid_cells(cells):
            raise InputError(f"{table.columns[column]} {cells[column][:40]!r}: {error}", table.path, line)
