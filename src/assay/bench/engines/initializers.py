"""Separation of a category A module's initialisers from the usage examples in its body."""

from collections.abc import Iterator, Sequence
from typing import Final

from assay.bsl.dialect import ONESCRIPT
from assay.bsl.syntax.editing import remove_body
from assay.bsl.syntax.lexer import tokenize
from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    InvalidStatement,
    Loop,
    Module,
    Name,
    Statement,
    walk_expressions,
    walk_statements,
)
from assay.bsl.syntax.parser import parse_module

INITIALIZER: Final = "AssayInitializeModule"


def wrap_initializers(code: str, entry: str) -> str:
    """Return `code` with its body reduced to its initialisers, as the exported procedure `INITIALIZER`.

    Line numbers are preserved. If there is no initialiser, the body is removed and no procedure is added.
    """
    code = code.replace("\r\n", "\n")
    module = parse_module(code, ONESCRIPT).module
    methods_end = len(remove_body(code, ONESCRIPT))
    body = [statement for statement in module.body if statement.token.start >= methods_end]
    selected = _select_initializers(module, body, entry.lower())
    if not body:
        return code
    # Directives stay, since they may pair with one among the methods.
    directives = [token for token in tokenize(code, ONESCRIPT) if token.text.startswith("#")]
    directive_lines = {token.line: token.text for token in directives if token.start >= methods_end}
    starts = [statement.token.start for statement in body]
    parts = [code[: starts[0]]]
    for statement, start, end in zip(body, starts, [*starts[1:], len(code)], strict=True):
        if statement in selected[:1]:
            parts.append(f"Procedure {INITIALIZER}() Export ")
        if statement in selected:
            parts.append(code[start:end])
        else:
            lines = range(statement.token.line, statement.token.line + code.count("\n", start, end) + 1)
            parts.append("\n".join(directive_lines.get(line, "") for line in lines))
    text = "".join(parts)
    if not selected:
        return text
    last_token = next(token for token in reversed(tokenize(text, ONESCRIPT)) if _is_code(token.text))
    return f"{text[: last_token.end]} EndProcedure{text[last_token.end :]}"


def _is_code(token_text: str) -> bool:
    return bool(token_text) and not token_text.startswith("#")


def _select_initializers(module: Module, body: Block, entry: str) -> list[Statement]:
    """Return the statements that use the methods' module variables, and the statements that they need.

    A usage example calls `entry` or uses the result of such a call, and is never selected.
    """
    method_names = {method.name.value: _collect_names(method.body) for method in module.methods}
    state = {variable.value for variable in module.variables} & set().union(*method_names.values())
    candidates: list[tuple[Statement, set[str]]] = []
    # The variables that currently hold a value from a usage example.
    example_variables: set[str] = set()
    for statement in body:
        own_names = _collect_names([statement])
        names, pending = set(own_names), [name for name in own_names if name in method_names]
        while pending:
            new_names = (method_names[pending.pop()] & (state | method_names.keys())) - names
            names |= new_names
            pending += new_names & method_names.keys()
        assigned_names = set(_iter_assigned_names(statement))
        if isinstance(statement, Assign) and assigned_names:
            own_names = _collect_expression_names(statement.value)
        is_invalid = any(isinstance(nested, InvalidStatement) for nested in walk_statements([statement]))
        if is_invalid or entry in names or own_names & example_variables:
            example_variables |= assigned_names
        else:
            example_variables -= assigned_names
            candidates.append((statement, names))
    selected, needed_names = [], state
    for statement, names in reversed(candidates):
        if names & needed_names:
            selected.append(statement)
            needed_names = needed_names | names
    return selected[::-1]


def _iter_assigned_names(statement: Statement) -> Iterator[str]:
    for nested in walk_statements([statement]):
        if isinstance(nested, Assign) and isinstance(nested.target, Name):
            yield nested.target.token.value
        elif isinstance(nested, Loop) and nested.variable:
            yield nested.variable.token.value


def _collect_names(statements: Sequence[Statement]) -> set[str]:
    """Return the lower-case names of the variables that `statements` use and the methods that they call."""
    roots = (root for statement in walk_statements([*statements]) for root in statement.get_expressions())
    return _collect_expression_names(*roots)


def _collect_expression_names(*roots: Expression) -> set[str]:
    return {
        node.token.value if isinstance(node, Name) else node.name.value
        for node in walk_expressions(*roots)
        if isinstance(node, Name | Call)
    }
