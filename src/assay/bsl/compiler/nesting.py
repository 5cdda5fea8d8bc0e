"""Rewrites a generated function that exceeds CPython's limit on statically nested loops and handlers.

Each statement at the limit moves into an inner function, which shares the variables of the outer one. The
inner function returns a 1-tuple for `return`, a keyword for `break` or `continue`, and otherwise None.
"""

import ast
from typing import Final

# CPython allows 20 blocks, and one `try` statement opens up to 3.
_MAX_DEPTH: Final = 6
_BLOCK_FIELDS: Final = ("body", "orelse", "finalbody", "handlers")


def flatten_blocks(function: ast.FunctionDef) -> None:
    names = sorted(
        {node.id for node in ast.walk(function) if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
    )
    _Outliner(names).rewrite_children(function, 0, is_inner=False, in_loop=False)
    # `nonlocal` needs a binding in the outer function, and an annotation is one.
    function.body[:0] = _parse_at("\n".join(f"{name}: int" for name in names), function)


def _parse_at(source: str, position: ast.stmt) -> list[ast.stmt]:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.expr):
            node.lineno = node.end_lineno = position.lineno
            node.col_offset = node.end_col_offset = 0
    return tree.body


class _Outliner:
    def __init__(self, names: list[str]) -> None:
        self._declaration = f"nonlocal {', '.join(names)}" if names else "pass"

    def rewrite_children(self, node: ast.AST, depth: int, *, is_inner: bool, in_loop: bool) -> None:
        """`in_loop` is true if `node` is inside a loop of the same Python function."""
        for name in _BLOCK_FIELDS:
            is_loop_body = name == "body" and isinstance(node, ast.For | ast.While)
            if block := getattr(node, name, None):
                block[:] = [
                    rewritten
                    for child in block
                    for rewritten in self._rewrite_node(child, depth, is_inner, in_loop or is_loop_body)
                ]

    def _rewrite_node(self, node: ast.stmt, depth: int, is_inner: bool, in_loop: bool) -> list[ast.stmt]:
        opens_block = isinstance(node, ast.For | ast.While | ast.Try)
        if opens_block and depth == _MAX_DEPTH:
            return self._outline_statement(node, is_inner, in_loop)
        if is_inner and isinstance(node, ast.Return) and node.value:
            node.value = ast.copy_location(ast.Tuple([node.value], ast.Load()), node)
        elif isinstance(node, ast.Break | ast.Continue) and not in_loop:
            return _parse_at(f"return {type(node).__name__!r}", node)
        self.rewrite_children(node, depth + opens_block, is_inner=is_inner, in_loop=in_loop)
        return [node]

    def _outline_statement(self, node: ast.stmt, is_inner: bool, in_loop: bool) -> list[ast.stmt]:
        source = f"def inner():\n {self._declaration}\nsignal = inner()\n"
        if in_loop:
            source += "if signal == 'Break':\n break\nif signal == 'Continue':\n continue\n"
        source += f"if signal:\n return {'signal' if is_inner else 'signal[0]'}"
        statements = _parse_at(source, node)
        inner = statements[0]
        assert isinstance(inner, ast.FunctionDef)
        inner.body += self._rewrite_node(node, 0, True, False)
        return statements
