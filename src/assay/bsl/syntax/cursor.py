"""The parser's position in the token list, and error reporting at that position."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

from assay.bsl.dialect import Dialect
from assay.bsl.errors import Diagnostic, ErrorKind
from assay.bsl.runtime.messages import Message
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.tokens import END, ERROR, NAME, Token

# The combined depth of brackets, chained operators and blocks. Python's compiler recurses on each.
MAX_NESTING: Final = 500


class ParseError(Exception):
    """Abandons the current construct. The diagnostic has already been recorded."""


class NestingTooDeep(Exception):
    """Aborts parsing when the depth exceeds `MAX_NESTING`."""


class Cursor:
    def __init__(self, tokens: list[Token], source: str, dialect: Dialect) -> None:
        self.tokens = tokens
        self.source = source
        self.dialect = dialect
        self.position = 0
        self.token = tokens[0]
        self.diagnostics: list[Diagnostic] = []
        self.depth = 0
        self.in_async_method = False
        self._last_error_position = -1

    @property
    def previous(self) -> Token:
        return self.tokens[max(self.position - 1, 0)]

    @property
    def starts_line(self) -> bool:
        return self.token.line > self.previous.end_line

    def peek_token(self) -> Token:
        return self.tokens[min(self.position + 1, len(self.tokens) - 1)]

    def consume_token(self) -> Token:
        token = self.token
        if token.kind != END:
            self.position += 1
            self.token = self.tokens[self.position]
        return token

    def accept_token(self, kind: str) -> bool:
        if self.token.kind != kind:
            return False
        self.consume_token()
        return True

    def expect_token(self, kind: str) -> None:
        if not self.accept_token(kind):
            raise self.create_error(
                diagnostics.EXPECTED_TOKEN, diagnostics.format_token_kind(kind, self.dialect)
            )

    def expect_name(self) -> Token:
        if self.token.kind != NAME:
            raise self.create_error(diagnostics.EXPECTED_NAME)
        return self.consume_token()

    def increase_depth(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            self.report_error(diagnostics.TOO_DEEP, MAX_NESTING, at_token=True)
            raise NestingTooDeep

    @contextmanager
    def enter_nested(self) -> Iterator[None]:
        depth = self.depth
        self.increase_depth()
        try:
            yield
        finally:
            self.depth = depth

    def create_error(self, message: Message, *details: object, at_token: bool = False) -> ParseError:
        """Record a diagnostic, and return the exception that abandons the current construct."""
        self.report_error(message, *details, at_token=at_token)
        return ParseError()

    def report_error(self, message: Message, *details: object, at_token: bool = False) -> None:
        """Record a diagnostic at the line that the real engine reports, at most once per token.

        If `at_token` is true, the current token is the error. Otherwise something is missing before it.
        """
        if self._last_error_position == self.position:
            return
        self._last_error_position = self.position
        token, after_previous = self.token, self.dialect.single_pass
        if token.kind == ERROR and not (after_previous and token.value.kind is ErrorKind.BAD_CHARACTER):
            self.diagnostics.append(token.value)
            return
        line, column = token.line, token.column
        if after_previous and not at_token and self.starts_line:
            previous = self.previous
            line, column = previous.end_line, previous.end - self.source.rfind("\n", 0, previous.end)
        elif not after_previous and self.source.startswith("\n", token.end):
            # OneScript reports the line that its lexer has reached.
            line, column = token.end_line + 1, 1
        self.diagnostics.append(
            Diagnostic(line, column, message.kind, message.format_text(self.dialect, *details))
        )
