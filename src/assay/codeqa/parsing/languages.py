"""Finds the definitions in a source file: with tree-sitter, except for Python and BSL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

lazy from tree_sitter import Language, Node, Parser

from assay.codeqa.parsing.bsl_symbols import iter_bsl_symbols
from assay.codeqa.parsing.onec_metadata import iter_metadata_symbols
from assay.codeqa.parsing.python_symbols import find_python_symbols
from assay.codeqa.parsing.symbol import Symbol, SymbolKind
from assay.codeqa.roles import get_suffix, is_metadata_file
from assay.codeqa.rules import load_rules
from assay.core import limits

PYTHON, BSL, METADATA, PROSE, PLAIN = "python", "bsl", "metadata", "prose", "plain"


@dataclass(frozen=True, slots=True)
class _Grammar:
    language: Language
    definitions: dict[str, str]
    container_types: frozenset[str]


_NAME = re.compile(r"[\w$]+(?:\.[\w$]+)*[?!]?")
_NAME_FIELDS = ("name", "declarator", "left", "property", "type")
_FUNCTION_VALUES = ("arrow_function", "function_expression")


@cache
def _map_suffixes_to_readers() -> dict[str, str]:
    readers = {
        suffix: name
        for name, suffixes in load_rules("languages")["readers"].items()
        for suffix in suffixes.split()
    }
    for name, entry in load_rules("languages")["grammars"].items():
        if find_spec(entry["load"].partition(":")[0]):
            readers |= dict.fromkeys(entry["suffixes"].split(), name)
    return readers


def get_reader(path: str) -> str:
    """Return the reader for `path`: an installed grammar, or PYTHON, BSL, METADATA, PROSE or PLAIN."""
    return METADATA if is_metadata_file(path) else _map_suffixes_to_readers().get(get_suffix(path), PLAIN)


def find_symbols(text: str, reader: str) -> list[Symbol]:
    """Return the symbols of `text` in source order, each owner before its members."""
    if reader in (PROSE, PLAIN):
        return []
    if reader == PYTHON:
        return find_python_symbols(text)
    if reader == BSL:
        return list(iter_bsl_symbols(text.split("\n")))
    if reader == METADATA:
        return list(iter_metadata_symbols(text))

    grammar = _load_grammar(reader)
    tree = Parser(grammar.language).parse(text.encode())
    return list(_iter_definitions(tree.root_node, grammar, "", 0))


@cache
def _load_grammar(name: str) -> _Grammar:
    entries = load_rules("languages")["grammars"]
    definitions: dict[str, str] = {}
    container_types = {"ERROR"}
    entry: dict[str, Any] | None = entries[name]
    while entry:
        definitions = entry.get("definitions", {}) | definitions
        container_types.update(entry.get("through", "").split())
        entry = entries.get(entry.get("like"))
    return _Grammar(Language(resolve_name(entries[name]["load"])()), definitions, frozenset(container_types))


def _iter_definitions(parent: Node, grammar: _Grammar, owner: str, depth: int) -> Iterator[Symbol]:
    if depth > limits.NESTING_DEPTH:
        return
    for node in parent.named_children:
        kind = grammar.definitions.get(node.type)
        if kind is None:
            if node.type in grammar.container_types:
                yield from _iter_definitions(node, grammar, owner, depth + 1)
            continue
        if not (name := _extract_name(node)):
            continue
        if kind == SymbolKind.VARIABLE:
            value = node.child_by_field_name("value") or node.child_by_field_name("right")
            if value is not None and value.type in _FUNCTION_VALUES:
                kind = SymbolKind.FUNCTION
            elif "." in name or "require(" in _get_node_text(value)[:10]:
                continue
        last_row, last_column = node.end_point
        yield Symbol(owner + name, kind, node.start_point[0] + 1, last_row + bool(last_column))
        if kind in (SymbolKind.CLASS, SymbolKind.MODULE):
            yield from _iter_definitions(node, grammar, f"{owner}{name}.", depth + 1)


def _get_node_text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node is not None else ""


def _extract_name(definition: Node) -> str:
    """Return the name of `definition`, or "". Descends into C declarators and prepends a Go receiver."""
    node = definition
    while inner := next(filter(None, map(node.child_by_field_name, _NAME_FIELDS)), None):
        node = inner
        if node.type in ("qualified_identifier", "member_expression"):
            break
    name = "" if node is definition else _get_node_text(node).replace("::", ".").replace(".prototype.", ".")
    if receiver := definition.child_by_field_name("receiver"):
        name = ".".join([*re.findall(r"\w+", _get_node_text(receiver).partition("[")[0])[-1:], name])
    return name if _NAME.fullmatch(name) else ""
