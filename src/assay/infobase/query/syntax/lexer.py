"""Splits a query into tokens."""

import re
from enum import Enum, auto
from typing import Final, NamedTuple

from assay.infobase.query.syntax.keywords import CONTEXTUAL_KEYWORDS, RESERVED_KEYWORDS


class TokenKind(Enum):
    NAME = auto()
    KEYWORD = auto()
    PARAMETER = auto()
    NUMBER = auto()
    STRING = auto()
    SYMBOL = auto()
    INVALID = auto()
    END = auto()


class Token(NamedTuple):
    kind: TokenKind
    text: str
    # What the grammar matches on: a symbol, or a keyword's English spelling. Empty for any other token.
    terminal: str
    offset: int


# Braces enclose hints for the report builder, which a plain query ignores.
_TOKEN_PATTERN: Final = re.compile(
    r"""(?:\s+|//[^\n]*|\{(?:[^{}]|\{[^{}]*\})*+\})*+
    (?: (?P<NAME>[^\W\d]\w*)
      | (?P<SYMBOL><>|<=|>=|[-+*/=<>(),.;])
      | (?P<PARAMETER>&[^\W\d]\w*)
      | (?P<NUMBER>[0-9]+(?:\.[0-9]*)?)
      | (?P<STRING>"(?:[^"]|"")*+")
      | (?P<INVALID>.\w*)
      | (?P<END>\Z) )""",
    re.VERBOSE,
)
# These English words are valid names, and are keywords only before one of the given terminals.
_REQUIRED_SUCCESSORS: Final = frozendict(
    dict.fromkeys(("ORDER", "GROUP", "INDEX"), ("BY",))
    | dict.fromkeys(("LEFT", "RIGHT", "FULL"), ("JOIN", "OUTER"))
)


def tokenize_query(text: str) -> list[Token]:
    """Return the tokens of `text`. Bad input becomes an `INVALID` token, which the parser reports."""
    tokens: list[Token] = []
    terminal = ""
    for match in _TOKEN_PATTERN.finditer(text):
        group_name = match.lastgroup or ""
        kind, spelling = TokenKind[group_name], match[group_name]
        # A name that follows a dot is never a keyword.
        if kind is TokenKind.NAME and terminal != ".":
            uppercase = spelling.upper()
            if terminal := RESERVED_KEYWORDS.get(uppercase, ""):
                kind = TokenKind.KEYWORD
            else:
                terminal = CONTEXTUAL_KEYWORDS.get(uppercase, "")
        else:
            terminal = spelling if kind is TokenKind.SYMBOL else ""
        successors = _REQUIRED_SUCCESSORS.get(tokens[-1].text.upper()) if tokens else None
        if successors and terminal not in successors:
            tokens[-1] = tokens[-1]._replace(kind=TokenKind.NAME, terminal="")
        tokens.append(Token(kind, spelling, terminal, match.start(group_name)))
        if kind is TokenKind.END:
            break
    return tokens
