"""Mutations of query text inside a BSL string literal.

A literal may hold only a fragment of a query, so this module works on tokens rather than a syntax tree.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from assay.bench.validation.mutation.edits import (
    Edit,
    MutationOperator,
    build_swap_table,
    drop_operands,
    increment_number,
    mutate_operator,
    scan_top_level,
)

_QUERY_PATTERN = re.compile(r"\b(?:ВЫБРАТЬ|SELECT)\s|[\s(]&\w", re.IGNORECASE)
_TOKEN_PATTERN = re.compile(r'//.*|("".*?""|[0-9]+(?:\.[0-9]+)?|&?\w+|<=|>=|<>|[-+*/<>=(),.;])')
_KEYWORD_KINDS = frozendict(
    {
        spelling: kind
        for kind, spellings in {
            "and": "и and",
            "or": "или or",
            "not": "не not",
            "true": "истина true",
            "false": "ложь false",
            "between": "между between",
            "case": "выбор case",
            "end": "конец end",
            "as": "как as",
            "filter": "где where имеющие having",
            "on": "по on by",
            "order": "упорядочить order",
            "direction": "убыв desc возр asc иерархия hierarchy",
            "join": "соединение join",
            "side": "левое left правое right полное full внутреннее inner внешнее outer",
            "clause": "сгруппировать group итоги totals объединить union индексировать index для for "
            "автоупорядочивание autoorder",
            "sized": "число number строка string датавремя datetime",
        }.items()
        for spelling in spellings.split()
    }
)
_CLAUSE_TERMINATORS = {";", "filter", "on", "order", "join", "side", "clause"}
_JOIN_REPLACEMENTS = frozendict(
    {
        **dict.fromkeys(("левое", "left", "правое", "right"), "ВНУТРЕННЕЕ"),
        **dict.fromkeys(("внутреннее", "inner", "полное", "full"), "ЛЕВОЕ"),
    }
)
_OPPOSITE_CALLS = build_swap_table(
    ("МИНИМУМ", "МАКСИМУМ"),
    ("MIN", "MAX"),
    ("НАЧАЛОПЕРИОДА", "КОНЕЦПЕРИОДА"),
    ("BEGINOFPERIOD", "ENDOFPERIOD"),
    ("СрезПервых", "СрезПоследних"),
    ("SliceFirst", "SliceLast"),
) | {"сумма": "МАКСИМУМ", "sum": "MAX"}
# Removing one of these keywords leaves a valid query with a different meaning.
_DROPPABLE_KEYWORDS = ("убыв", "desc", "различные", "distinct", "иерархии", "все", "all")


@dataclass(frozen=True, slots=True)
class _QueryToken:
    kind: str
    text: str
    start: int
    end: int


def generate_query_edits(literal: str, offset: int) -> Iterator[Edit]:
    """Yield edits of `literal`, the source text of a string literal that starts at `offset` in the module.

    `literal` includes its quotes and line continuation bars.
    """
    if not _QUERY_PATTERN.search(literal):
        return
    tokens = _tokenize_literal(literal, offset)
    excluded = set(_find_excluded_tokens(tokens))
    for index in range(len(tokens)):
        if index not in excluded:
            yield from (replace(edit, in_query=True) for edit in _mutate_token(tokens, index))


def _tokenize_literal(literal: str, offset: int) -> list[_QueryToken]:
    tokens: list[_QueryToken] = []
    for match in _TOKEN_PATTERN.finditer(literal, 1, len(literal) - 1):
        if text := match[1]:
            kind = "number" if text[0].isdigit() else _KEYWORD_KINDS.get(text.lower(), text.lower())
            # After a dot or КАК, a keyword is a name, unless it is a type as in `КАК ЧИСЛО(15, 2)`.
            if tokens and tokens[-1].kind in (".", "as") and text[0].isalpha() and kind != "sized":
                kind = "name"
            tokens.append(_QueryToken(kind, text, offset + match.start(), offset + match.end()))
    return tokens


def _get_kind(tokens: Sequence[_QueryToken], index: int) -> str:
    return tokens[index].kind if 0 <= index < len(tokens) else ""


def _find_excluded_tokens(tokens: Sequence[_QueryToken]) -> Iterator[int]:
    """Yield the indexes of the literals in ЧИСЛО(), СТРОКА() and ДАТАВРЕМЯ(), and of the И of МЕЖДУ."""
    for index, token in enumerate(tokens):
        if token.kind == "sized" and _get_kind(tokens, index + 1) == "(":
            yield from range(index, max(scan_top_level(tokens, index + 2, ())))
        elif token.kind == "between":
            yield max(scan_top_level(tokens, index, ("and",)))


def _mutate_token(tokens: Sequence[_QueryToken], index: int) -> Iterator[Edit]:
    token, spelling = tokens[index], tokens[index].text.lower()
    previous_kind, next_kind = _get_kind(tokens, index - 1), _get_kind(tokens, index + 1)
    yield from mutate_operator(token)
    if token.kind == "number":
        yield increment_number(token)
    elif token.kind == "side" and spelling in _JOIN_REPLACEMENTS and next_kind != "(":
        last = tokens[index + 1] if next_kind == "side" else token
        yield Edit(token.start, last.end, _JOIN_REPLACEMENTS[spelling], MutationOperator.JOIN)
    elif token.kind == "join" and previous_kind != "side":
        yield Edit(token.start, token.start, "ЛЕВОЕ ", MutationOperator.JOIN)
    elif spelling in _DROPPABLE_KEYWORDS and token.kind != "name":
        yield Edit(token.start, token.end, "", MutationOperator.OPPOSITE)
    elif token.kind == "on" and previous_kind == "order":
        yield from _reverse_sort_keys(tokens, index + 1)
    elif token.kind == "filter" or (token.kind == "on" and _follows_join(tokens, index)):
        yield from drop_operands(tokens, list(scan_top_level(tokens, index + 1, {",", *_CLAUSE_TERMINATORS})))
    if next_kind == "(":
        if spelling in _OPPOSITE_CALLS:
            yield Edit(token.start, token.end, _OPPOSITE_CALLS[spelling], MutationOperator.OPPOSITE)
        if previous_kind == ".":
            yield from _drop_table_parameters(tokens, index + 2)


def _follows_join(tokens: Sequence[_QueryToken], index: int) -> bool:
    """Return True if the ПО at `index` belongs to a join, not to a grouping, ordering or indexing clause."""
    depth = 0
    for token in reversed(tokens[:index]):
        depth += (token.kind == ")") - (token.kind == "(")
        if not depth and token.kind in ("join", "clause", "order"):
            return token.kind == "join"
    return False


def _split_list(tokens: Sequence[_QueryToken], start: int) -> Iterator[list[int]]:
    while True:
        indexes = list(scan_top_level(tokens, start, {",", *_CLAUSE_TERMINATORS}))
        if len(indexes) > 1:
            yield indexes
        if _get_kind(tokens, indexes[-1]) != ",":
            return
        start = indexes[-1] + 1


def _reverse_sort_keys(tokens: Sequence[_QueryToken], start: int) -> Iterator[Edit]:
    for indexes in _split_list(tokens, start):
        last = tokens[indexes[-1] - 1]
        if last.text.lower() in ("возр", "asc"):
            yield Edit(last.start, last.end, "УБЫВ", MutationOperator.OPPOSITE)
        elif last.kind != "direction":
            yield Edit(last.end, last.end, " УБЫВ", MutationOperator.OPPOSITE)


def _drop_table_parameters(tokens: Sequence[_QueryToken], start: int) -> Iterator[Edit]:
    """Yield edits that drop each parameter of a virtual table, or each operand of its condition."""
    for indexes in _split_list(tokens, start):
        operands = list(drop_operands(tokens, indexes))
        if len(operands) > 1:
            yield from operands
        else:
            yield from (replace(operand, text="") for operand in operands)
