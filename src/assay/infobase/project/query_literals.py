"""Finds the string literals of a module that are queries, and whether each one runs as it is written."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Expression,
    Literal,
    Member,
    MethodCall,
    Module,
    Name,
    New,
    walk_expressions,
    walk_statements,
)
from assay.bsl.syntax.tokens import Token

_QUERY_START: Final = re.compile(r"(?:\s|//[^\n]*+)*+(?:ВЫБРАТЬ|SELECT)\s", re.IGNORECASE)
_KEYWORD: Final = re.compile(r"выбрать\s|select\s")
_SOURCE_CLAUSE: Final = re.compile(r"\s(?:ИЗ|FROM)\s", re.IGNORECASE)
_QUERY_TYPES: Final = frozenset({"запрос", "query"})
_TEXT_PROPERTIES: Final = frozenset({"текст", "text"})
_EXECUTE_PREFIXES: Final = ("выполнить", "execute")


@dataclass(frozen=True, slots=True)
class QueryLiteral:
    token: Token
    # The method executes exactly this text. Otherwise other code may complete it.
    is_final: bool
    # The method's other literals that occur in this one, in lower case. They may be replaced at run time.
    placeholders: tuple[str, ...]

    @property
    def text(self) -> str:
        return str(self.token.value)

    def locate_offset(self, offset: int) -> tuple[int, int]:
        """Return the module's line and column of the character of `text` at `offset`."""
        *previous_lines, prefix = self.text[:offset].split("\n")
        # The other lines of the token are comments or blank.
        starts = [
            (self.token.line + index, len(line) - len(line.lstrip()) + (1 if index else self.token.column))
            for index, line in enumerate(self.token.text.split("\n"))
            if line.lstrip().startswith(("|", '"'))
        ]
        line, column = starts[min(len(previous_lines), len(starts) - 1)]
        return line, column + 1 + len(prefix) + prefix.count('"')


def iter_query_literals(module: Module, source: str) -> Iterator[QueryLiteral]:
    """Yield the query literals of `module`. `source` is its text, and only narrows the search."""
    keyword_lines, line, position = [], 1, 0
    for match in _KEYWORD.finditer(source.lower()):
        line += match.string.count("\n", position, match.start())
        position = match.start()
        keyword_lines.append(line)
    blocks = [
        method.body
        for method in module.methods
        if bisect_left(keyword_lines, method.line) < bisect_right(keyword_lines, method.end_line)
    ]
    for block in (*blocks, module.body):
        nodes = list(
            walk_expressions(
                *(node for statement in walk_statements(block) for node in statement.get_expressions())
            )
        )
        strings = [(node, node.token) for node in nodes if type(node) is Literal and node.token]
        queries = [(node, token) for node, token in strings if _QUERY_START.match(token.value)]
        if not queries:
            continue
        flow = _TextFlow(block, nodes)
        texts = {token.value.lower() for _, token in strings}
        for node, token in queries:
            is_final, text = flow.is_executed_unchanged(node), token.value.lower()
            if is_final or _SOURCE_CLAUSE.search(text):
                placeholders = sorted(other for other in texts if other != text and other in text)
                yield QueryLiteral(token, is_final, tuple(placeholders))


def _get_holder(node: Expression) -> str | None:
    """Return a key for a variable, or for the `Текст` of a variable. Return None for any other node."""
    if isinstance(node, Member) and isinstance(node.target, Name) and node.name.value in _TEXT_PROPERTIES:
        return f"{node.target.token.value}."
    return node.token.value if isinstance(node, Name) else None


class _TextFlow:
    """Follows a text through the assignments of one method, regardless of their order."""

    def __init__(self, block: Block, nodes: list[Expression]) -> None:
        # For each expression that is assigned whole, the holder that receives it.
        self._destinations: dict[Expression, str] = {}
        self._reads: defaultdict[str, list[Expression]] = defaultdict(list)
        self._executed: set[str] = set()
        not_read: set[Expression] = set()
        for statement in walk_statements(block):
            if isinstance(statement, Assign) and (holder := _get_holder(statement.target)):
                not_read.add(statement.target)
                match statement.value:
                    case New(name=Token(value=name), arguments=[text]) if text and name in _QUERY_TYPES:
                        self._destinations[text] = f"{holder}."
                    case value:
                        self._destinations[value] = holder
        for node in nodes:
            if isinstance(node, Member | MethodCall) and isinstance(node.target, Name):
                not_read.add(node.target)
                if isinstance(node, MethodCall) and node.name.value.startswith(_EXECUTE_PREFIXES):
                    self._executed.add(f"{node.target.token.value}.")
        for node in nodes:
            if node not in not_read and (holder := _get_holder(node)):
                self._reads[holder].append(node)

    def is_executed_unchanged(self, literal: Expression) -> bool:
        pending, holders = [literal], set()
        while pending:
            if (holder := self._destinations.get(pending.pop())) is None:
                return False
            if holder not in holders:
                holders.add(holder)
                pending += self._reads[holder]
                # Code that receives the query object may change its text.
                if holder.endswith(".") and self._reads[holder.removesuffix(".")]:
                    return False
        return not self._executed.isdisjoint(holders)
