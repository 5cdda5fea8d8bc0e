"""Splits source into tokens. Invalid text becomes an error token, so that the parser can continue."""

import re
from decimal import Decimal
from typing import Final

from assay.bsl.dialect import ONESCRIPT, Dialect
from assay.bsl.errors import Diagnostic
from assay.bsl.runtime.conversion import parse_date_digits
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.numbers import DOTNET_MAX, MAX_DIGITS, fit_dotnet
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.tokens import DATE, DIRECTIVE, END, ERROR, KEYWORDS, NAME, NUMBER, STRING, Token

_TRIVIA: Final = r"\s*+(?://[^\n]*+\s*+)*+"
_CONTINUATION: Final = rf"\n{_TRIVIA}\|"
_OPEN_STRING: Final = rf'"(?:[^"\n]++|""|{_CONTINUATION})*+'

_TOKEN: Final = re.compile(
    rf"""\ufeff?{_TRIVIA}(?:
        (?P<word>[^\W\d]\w*+)
      | (?P<sign><>|<=|>=|[-+*/%=<>()\[\].,;?~&])
      | (?P<number>[0-9]++(?:\.[0-9]*+)?)
      | (?P<string>(?:{_OPEN_STRING}")(?:{_TRIVIA}{_OPEN_STRING}")*+)
      | (?P<broken>{_OPEN_STRING})
      | (?P<date>'[^'\n]*+'?)
      | (?P<directive>\#[^\n]*+)
      | (?P<other>.)
      | (?P<end>\Z)
    )""",
    re.VERBOSE,
)
_STRING_PART: Final = re.compile(rf'{_TRIVIA}({_OPEN_STRING})"')
_TRIVIA_PATTERN: Final = re.compile(_TRIVIA)
_LINE_BREAK: Final = re.compile(_CONTINUATION)
# The rest of a multi-line string whose `|` prefixes are missing: up to a quote that ends an operand.
_REST_OF_STRING: Final = re.compile(r'(?:[^"]++|"")*+"(?=\s*[;),+])')
_ASSIGNED_AT_END: Final = re.compile(r'(?:[=(,+]|Возврат|Return)\s*"\Z', re.IGNORECASE)
_NAME_START: Final = re.compile(r"\s*[^\W\d]")
_PREFIXES: Final = frozendict({"&": diagnostics.EXPECTED_ANNOTATION, "~": diagnostics.EXPECTED_LABEL})
_DOTNET_MAX_DIGITS: Final = len(str(DOTNET_MAX))
_DIALECT_KEYWORDS: Final = frozendict({ONESCRIPT: KEYWORDS | {"elseif": "elsif"}})


def tokenize(source: str, dialect: Dialect = ONESCRIPT) -> list[Token]:
    """Return the tokens of `source`, without comments, then an `END` token. Line endings must be LF."""
    keywords = _DIALECT_KEYWORDS.get(dialect, KEYWORDS)
    tokens: list[Token] = []
    position = previous_start = line_start = 0
    line = 1
    while match := _TOKEN.match(source, position):
        group = match.lastgroup or ""
        start, position = match.span(group)
        if newline_count := source.count("\n", previous_start, start):
            line += newline_count
            line_start = source.rfind("\n", previous_start, start) + 1
        previous_start = start
        text = match[group]
        token = Token(text, text, None, line, start - line_start + 1, start)
        if group == "word":
            token.value = text.lower()
            token.kind = keywords.get(token.value, NAME)
        elif group == "end":
            token.kind = END
            return [*tokens, token]
        elif group == "sign":
            if text in _PREFIXES and dialect is ONESCRIPT and not _NAME_START.match(source, position):
                _mark_as_error(token, _PREFIXES[text], dialect)
        elif not (text == ":" and len(tokens) > 1 and tokens[-2].kind == "~"):
            _read_literal(token, group, source, dialect)
            position = token.end
        tokens.append(token)
    raise AssertionError("the pattern matches at every position")


def _read_literal(token: Token, group: str, source: str, dialect: Dialect) -> None:
    text = token.text
    if group == "string":
        parts = (_LINE_BREAK.sub("\n", part[1:]).replace('""', '"') for part in _STRING_PART.findall(text))
        token.kind, token.value = STRING, "\n".join(parts)
        following = _skip_trivia(source, token.end)
        if dialect is ONESCRIPT and source.startswith("/", following):
            _mark_as_error(
                token, diagnostics.SLASH_AFTER_STRING, dialect, _get_line_number(following, token, source)
            )
    elif group == "number":
        token.kind, token.value = NUMBER, _parse_number(text, dialect)
        if token.value is None or (dialect is ONESCRIPT and source[token.end : token.end + 1].isalpha()):
            _mark_as_error(token, diagnostics.BAD_NUMBER, dialect)
    elif group == "date":
        digits = "".join(filter(str.isdigit, text))
        token.kind, token.value = DATE, parse_date_digits(digits) if text.endswith("'") else None
        if token.value is None:
            _mark_as_error(token, diagnostics.BAD_DATE, dialect)
    elif group == "directive":
        token.kind = DIRECTIVE
        if source[token.start - token.column + 1 : token.start].strip("\ufeff \t\xa0"):
            token.text = "#"
            _mark_as_error(token, diagnostics.DIRECTIVE_IN_LINE, dialect)
    elif group == "broken":
        following = _skip_trivia(source, token.end)
        message = (
            diagnostics.UNTERMINATED_STRING if token.end == len(source) else diagnostics.UNCONTINUED_STRING
        )
        if source.startswith("/", following):
            message = diagnostics.SLASH_AFTER_STRING if dialect is ONESCRIPT else message
        line = token.end_line if dialect.single_pass else _get_line_number(following, token, source)
        _mark_as_error(token, message, dialect, line)
        if (rest := _REST_OF_STRING.match(source, token.end)) and not _ASSIGNED_AT_END.search(rest[0][-40:]):
            token.text += rest[0]
    else:
        _mark_as_error(token, diagnostics.BAD_CHARACTER, dialect)


def _skip_trivia(source: str, position: int) -> int:
    trivia = _TRIVIA_PATTERN.match(source, position)
    return trivia.end() if trivia else position


def _get_line_number(position: int, token: Token, source: str) -> int:
    return token.line + source.count("\n", token.start, position)


def _parse_number(text: str, dialect: Dialect) -> int | Decimal | None:
    if len(text) > MAX_DIGITS:
        return None
    integer_part, _, fraction = text.partition(".")
    if dialect.dotnet_numbers:
        if int(integer_part) + bool(fraction.strip("0")) > DOTNET_MAX:
            return None
        if not fraction:
            return int(integer_part)
        # A literal such as 2.0 keeps its trailing zeros, although `fit_dotnet` would remove them.
        return Decimal(text) if len(text) < _DOTNET_MAX_DIGITS else fit_dotnet(Decimal(text))
    return Decimal(text.rstrip("0")) if fraction.strip("0") else int(integer_part)


def _mark_as_error(token: Token, message: Message, dialect: Dialect, line: int = 0) -> None:
    column = token.column if line in (0, token.line) else 1
    token.kind = ERROR
    token.value = Diagnostic(
        line or token.line, column, message.kind, message.format_text(dialect, token.text)
    )
