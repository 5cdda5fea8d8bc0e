"""Mutations of BSL code."""

import re
from collections.abc import Iterator, Sequence

from assay.bench.validation.mutation.edits import (
    Edit,
    MutationOperator,
    build_swap_table,
    drop_operands,
    increment_number,
    mutate_operator,
    scan_top_level,
)
from assay.bench.validation.mutation.query import generate_query_edits
from assay.bsl import tokenize
from assay.bsl.dialect import ONEC
from assay.bsl.syntax.tokens import DIRECTIVE, END, NAME, NUMBER, STRING, Token

_OPPOSITE_CALLS = build_swap_table(
    ("Мин", "Макс"),
    ("Min", "Max"),
    ("Лев", "Прав"),
    ("Left", "Right"),
    *((f"Начало{unit}", f"Конец{unit}") for unit in ("Дня", "Недели", "Месяца", "Квартала", "Года")),
    *((f"BegOf{unit}", f"EndOf{unit}") for unit in ("Day", "Week", "Month", "Quarter", "Year")),
) | {"цел": "Окр", "int": "Round"}
_OPPOSITE_MEMBERS = build_swap_table(("Включая", "Исключая"), ("Including", "Excluding"))
_OPPOSITE_JUMPS = frozendict({"break": "Продолжить", "continue": "Прервать"})
_DESCENDING = re.compile(r"(?<=\w )(?:Убыв|Desc)\b(?= *[,\"])", re.IGNORECASE)

_STATEMENT_PREDECESSORS = {";", "then", "else", "do", "try", "except", "export", DIRECTIVE}
_STATEMENT_TERMINATORS = {
    ";",
    "endif",
    "elsif",
    "else",
    "enddo",
    "except",
    "endtry",
    "endfunction",
    "endprocedure",
    END,
}


def generate_code_edits(source: str) -> Iterator[Edit]:
    tokens = list(tokenize(source, ONEC))
    excluded = set(_find_excluded_tokens(tokens))
    for index, token in enumerate(tokens):
        if index in excluded or token.kind == END:
            continue
        previous, following = tokens[index - 1], tokens[min(index + 1, len(tokens) - 1)]
        if token.kind == NUMBER:
            yield increment_number(token)
        elif token.kind == STRING:
            yield from _mutate_string(token)
        elif token.kind == NAME:
            yield from _mutate_name(tokens, index)
        elif token.kind in ("if", "elsif", "while"):
            yield from _mutate_condition(tokens, index)
        elif token.kind in _OPPOSITE_JUMPS:
            yield Edit(token.start, token.end, _OPPOSITE_JUMPS[token.kind], MutationOperator.OPPOSITE)
        # Subtracting strings raises an error that any test detects, which would inflate the kill rate.
        elif token.kind != "+" or STRING not in (previous.kind, following.kind):
            yield from mutate_operator(token)


def _starts_statement(tokens: Sequence[Token], index: int) -> bool:
    previous = tokens[index - 1]
    # A closing parenthesis is followed by a name only at the end of a method header.
    return previous.kind in _STATEMENT_PREDECESSORS or previous.kind == ")"


def _find_excluded_tokens(tokens: Sequence[Token]) -> Iterator[int]:
    """Yield the indexes of tokens that must not be mutated.

    These are assignment operators, exception messages, the arguments of type qualifiers, and parameter lists
    apart from default values.
    """
    for index, token in enumerate(tokens):
        if token.kind == "raise":
            yield from range(index, max(scan_top_level(tokens, index, _STATEMENT_TERMINATORS)))
        elif token.kind == NAME and token.text.lower().startswith("квалификаторы"):
            yield from range(index, max(scan_top_level(tokens, index + 2, _STATEMENT_TERMINATORS)))
        elif token.kind in ("function", "procedure"):
            yield from (
                header_index
                for header_index in scan_top_level(tokens, index + 3, ())
                if tokens[header_index - 1].kind != "="
            )
        elif token.kind == "for" or (token.kind == NAME and _starts_statement(tokens, index)):
            last = max(scan_top_level(tokens, index, {"=", "do", *_STATEMENT_TERMINATORS}))
            if last < len(tokens) and tokens[last].kind == "=":
                yield last


def _mutate_string(token: Token) -> Iterator[Edit]:
    if edits := list(generate_query_edits(token.text, token.start)):
        yield from edits
        return
    for match in _DESCENDING.finditer(token.text):
        yield Edit(token.start + match.start(), token.start + match.end(), "Возр", MutationOperator.OPPOSITE)


def _mutate_name(tokens: Sequence[Token], index: int) -> Iterator[Edit]:
    token = tokens[index]
    if tokens[index - 1].kind == ".":
        opposite = _OPPOSITE_MEMBERS.get(token.text.lower())
    else:
        opposite = _OPPOSITE_CALLS.get(token.text.lower()) if tokens[index + 1].kind == "(" else None
    if opposite:
        yield Edit(token.start, token.end, opposite, MutationOperator.OPPOSITE)
    if _starts_statement(tokens, index):
        last = max(scan_top_level(tokens, index, {"=", *_STATEMENT_TERMINATORS}))
        if tokens[last].kind != "=":
            end = tokens[last if tokens[last].kind == ";" else last - 1].end
            yield Edit(token.start, end, "", MutationOperator.DROPPED_CALL)


def _mutate_condition(tokens: Sequence[Token], index: int) -> Iterator[Edit]:
    indexes = list(scan_top_level(tokens, index + 1, ("then", "do")))
    operands = list(drop_operands(tokens, indexes))
    if len(operands) > 1:
        yield from operands
    if tokens[index].kind != "while":
        yield Edit(operands[0].start, operands[-1].end, "ЛОЖЬ", MutationOperator.DROPPED_CONDITION)
