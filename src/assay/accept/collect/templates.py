"""Templates with `{column}` and `${NAME}` placeholders, and the escaping of each context."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Protocol
from urllib.parse import quote

from assay.accept.schema import json_values
from assay.accept.schema.cases import BOOLEAN_WORDS, CaseTable
from assay.accept.schema.field_paths import ABSENT
from assay.core import secrets
from assay.core.errors import InputError, describe_unknown

type Cells = list[str]
type KeyPath = tuple[str | int, ...]
type Escape = Callable[[str], str]

TOKEN = re.compile(r"\{\{|\}\}|\$\{(?P<variable>[^{}]*)\}|\{(?P<column>[^{}]*)\}|[{}]")
TYPED_PLACEHOLDER = re.compile(r"\{([^{}]+):(number|boolean|json)\}")

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_NON_XML_CHARACTER = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# A parser would turn a literal tab or line break in an attribute into a space.
_XML_ESCAPES = {ord("&"): "&amp;", ord("<"): "&lt;", ord(">"): "&gt;"} | {
    ord(character): f"&#{ord(character)};" for character in "\"'\t\n\r"
}
_NEEDS_NO_ESCAPE = re.compile(r"[\w.~-]*", re.ASCII).fullmatch
_URL_SAFE_CHARACTERS = "/%:@!$&'()*+,;=?"


def escape_for_query(text: str) -> str:
    return text if _NEEDS_NO_ESCAPE(text) else quote(text, safe="")


def escape_for_path(text: str) -> str:
    # An unescaped `.` or `..` segment would address a different resource.
    return text.replace(".", "%2E") if text in (".", "..") else escape_for_query(text)


def escape_for_header(text: str) -> str:
    if _CONTROL_CHARACTER.search(text):
        raise ValueError("a header cannot contain a line break or another control character")
    return text


def escape_for_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


def escape_for_xml(text: str) -> str:
    if _NON_XML_CHARACTER.search(text):
        raise ValueError("XML cannot contain a control character")
    return text.translate(_XML_ESCAPES)


def escape_url_literal(text: str) -> str:
    return quote(text, safe=_URL_SAFE_CHARACTERS)


class TextTemplate:
    """Literal text with slots that are filled from the cells of a case."""

    def __init__(self) -> None:
        self._format_string = ""
        self.slots: list[tuple[int, Escape]] = []

    def add_literal(self, text: str) -> None:
        self._format_string += text.replace("%", "%%")

    def add_cell(self, column: int, convert: Escape) -> None:
        self._format_string += "%s"
        self.slots.append((column, convert))

    def get_literal_text(self) -> str:
        return self._format_string % (("",) * len(self.slots))

    def substitute_cells(self, cells: Cells) -> str:
        return self._format_string % tuple([convert(cells[column]) for column, convert in self.slots])


class ErrorFactory(Protocol):
    def __call__(self, cause: str, /, *key_path: str | int) -> InputError: ...


# Returns the value of `${NAME}` or None if it is not set.
type VariableResolver = Callable[[str], str | None]


class TemplateCompiler:
    """Compiles the templates of one request, and records how it uses the columns of `cases`."""

    def __init__(
        self, cases: CaseTable | None, resolve_variable: VariableResolver | None, make_error: ErrorFactory
    ) -> None:
        """A set-up step has no `cases`. Without `resolve_variable`, `${NAME}` is kept, for display."""
        self._cases = cases
        self._resolve_variable = resolve_variable
        self.make_error = make_error
        self.number_columns: list[int] = []
        # The columns that fill a header, parameter or field that is named like a credential.
        self.secret_columns: set[int] = set()

    def is_column(self, name: str) -> bool:
        return self._cases is not None and self._cases.table.find_column(name) is not None

    def compile_text(
        self,
        target: TextTemplate,
        template: str,
        escape: Escape,
        key_path: KeyPath,
        escape_literal: Escape | None = None,
    ) -> None:
        escape_literal = escape_literal or escape
        try:
            for literal, token in _tokenize_template(template):
                target.add_literal(escape_literal(literal))
                if token is None:
                    continue
                if token["variable"] is not None:
                    target.add_literal(self._format_variable(token["variable"], escape))
                elif token["column"] is not None:
                    target.add_cell(self._resolve_column(token["column"], key_path), escape)
                elif len(token[0]) == 2:
                    target.add_literal(escape_literal(token[0][0]))
                else:
                    raise ValueError(f"unmatched {token[0]}; write {token[0] * 2} to send one")
        except ValueError as error:
            raise self.make_error(str(error), *key_path) from None
        for name in find_embedded_credentials(template)[1]:
            self.secret_columns.add(self._resolve_column(name, key_path))

    def compile_typed_value(
        self, target: TextTemplate, placeholder: re.Match[str], escape: Escape, null: str, key_path: KeyPath
    ) -> None:
        """Compile a match of TYPED_PLACEHOLDER. An empty cell gives `null`."""
        column, type_name = self._resolve_column(placeholder[1], key_path), placeholder[2]
        if type_name == "number":
            self.number_columns.append(column)
        target.add_cell(
            column, lambda cell: escape(self._encode_typed_cell(cell, type_name)) if cell else null
        )

    def _format_variable(self, name: str, escape: Escape) -> str:
        if self._resolve_variable is None:
            return f"${{{name}}}"
        if (value := self._resolve_variable(name)) is None:
            raise ValueError(f"the variable {name} is not set in the environment, in .env or by `setup`")
        return escape(value)

    def _encode_typed_cell(self, cell: str, type_name: str) -> str:
        if type_name == "number" and self._cases and (number := self._cases.parse_number(cell)) is not None:
            return str(number)
        if type_name == "boolean" and cell.casefold() in BOOLEAN_WORDS:
            return json.dumps(BOOLEAN_WORDS[cell.casefold()])
        if type_name == "json" and json_values.parse_json(cell) is not ABSENT:
            return cell
        if self._resolve_variable is None:
            # A stored cell may be redacted.
            return cell
        raise ValueError(f"the request needs {'JSON' if type_name == 'json' else f'a {type_name}'} here")

    def _resolve_column(self, name: str, key_path: KeyPath) -> int:
        if self._cases is None:
            cause = f"a set-up step has no case to fill {{{name}}}; write a variable as ${{{name}}}"
            raise self.make_error(cause, *key_path)
        table = self._cases.table
        if (column := table.find_column(name.strip())) is not None:
            if any(secrets.is_credential_name(key) for key in key_path if isinstance(key, str)):
                self.secret_columns.add(column)
            return column
        if TYPED_PLACEHOLDER.fullmatch(f"{{{name}}}"):
            raise self.make_error(f"{{{name}}} can only be a whole value in the body", *key_path)
        raise self.make_error(describe_unknown("column", name, table.columns), *key_path)


def has_placeholder(template: str) -> bool:
    return any(token.lastgroup for token in TOKEN.finditer(template))


def find_embedded_credentials(template: str) -> tuple[list[str], list[str]]:
    """Return the literals and the columns that text such as `password={pw}` uses as credentials."""
    tokens = [token for token in TOKEN.finditer(template) if token.lastgroup]
    # Redaction skips placeholders, so each becomes a private-use character.
    marker_by_start = {token.start(): chr(0xF0000 + index) for index, token in enumerate(tokens)}
    text = TOKEN.sub(lambda token: marker_by_start.get(token.start(), token[0]), template)
    values = secrets.find_credentials(text)
    literals = [value for value in values if set(value).isdisjoint(marker_by_start.values())]
    markers = set("".join(values))
    columns = [token["column"] for token in tokens if marker_by_start[token.start()] in markers]
    return literals, [name for name in columns if name is not None]


def _tokenize_template(template: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Yield each run of literal text with the token that follows it, or with None at the end."""
    position = 0
    for token in TOKEN.finditer(template):
        yield template[position : token.start()], token
        position = token.end()
    yield template[position:], None
