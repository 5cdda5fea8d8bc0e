"""Builds Python `ast` nodes from the compiler's source snippets.

An upper-case name in a snippet is a placeholder. It is replaced by a node, or by a list of nodes in a
statement or argument list. Program text is never part of a snippet: it only appears as an `ast.Constant`.
"""

import ast
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

type _Builder = Callable[[Mapping[str, Any], int], Any]


def build_expression(snippet: str, line: int, placeholders: Mapping[str, Any]) -> ast.expr:
    node: ast.expr = _compile_snippet(snippet, "eval")(placeholders, line)
    return node


def build_statements(snippet: str, line: int, placeholders: Mapping[str, Any]) -> list[ast.stmt]:
    nodes: list[ast.stmt] = _compile_snippet(snippet, "exec")(placeholders, line)
    return nodes


@cache
def _compile_snippet(snippet: str, mode: str) -> _Builder:
    tree: Any = ast.parse(snippet, mode=mode)
    return _create_builder(tree.body)


def _get_placeholder(node: object) -> str | None:
    inner = node.value if isinstance(node, ast.Expr) else node
    return inner.id if isinstance(inner, ast.Name) and inner.id.isupper() else None


def _create_builder(node: Any) -> _Builder:
    if placeholder := _get_placeholder(node):
        return lambda placeholders, line: placeholders[placeholder]
    if isinstance(node, list):
        return _create_list_builder([_create_builder(item) for item in node])
    cls: Any = type(node)
    if "lineno" not in getattr(cls, "_attributes", ()):
        return lambda placeholders, line: node
    constant_fields, field_builders = {"col_offset": 0}, []
    for name, value in ast.iter_fields(node):
        if value and (isinstance(value, list | ast.expr)) and name != "ops":
            field_builders.append((name, _create_builder(value)))
        else:
            constant_fields[name] = value

    def build_node(placeholders: Mapping[str, Any], line: int) -> Any:
        result = cls.__new__(cls)
        fields = result.__dict__
        fields.update(constant_fields, lineno=line)
        for name, builder in field_builders:
            fields[name] = builder(placeholders, line)
        return result

    return build_node


def _create_list_builder(builders: list[_Builder]) -> _Builder:
    def build_list(placeholders: Mapping[str, Any], line: int) -> list[Any]:
        items = []
        for builder in builders:
            result = builder(placeholders, line)
            if type(result) is list:
                items += result
            else:
                items.append(result)
        return items

    return build_list
