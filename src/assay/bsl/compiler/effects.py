"""Static analysis of the side effects of loop bodies."""

from collections.abc import Iterator, Sequence
from typing import Final

from assay.bsl.compiler.boxing import iter_called_routines
from assay.bsl.compiler.inference import BOUND_METHODS, COUNT_METHODS
from assay.bsl.compiler.symbols import ModuleSymbol, Routine, SymbolTable
from assay.bsl.runtime.declarations import Declaration
from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    Index,
    Loop,
    MethodCall,
    Name,
    New,
    SimpleStatement,
    Statement,
    walk_expressions,
    walk_statements,
)

_READ_ONLY_METHODS: Final = COUNT_METHODS | BOUND_METHODS | {"найти", "find", "получить", "get"}


def is_leaf_loop(loop: Loop, symbols: SymbolTable) -> bool:
    """Return True if the body has no nested loop and calls no method of the module."""
    has_loop = any(isinstance(statement, Loop) for statement in walk_statements(loop.body))
    return not has_loop and not _find_callees(loop.body, symbols)


def mark_foreach_callees(routines: Sequence[Routine], symbols: SymbolTable) -> None:
    """Set `in_foreach` on each routine that may be called from the body of a `Для Каждого`."""
    pending = list(routines) if any(routine.dynamic for routine in routines) else []
    for statement in walk_statements(*(routine.body for routine in routines)):
        if isinstance(statement, Loop) and statement.variable and len(statement.operands) == 1:
            pending += _find_callees(statement.body, symbols)
    while pending:
        if not (routine := pending.pop()).in_foreach:
            routine.in_foreach = True
            pending += _find_callees(routine.body, symbols)


def may_change_collections(loop: Loop) -> bool:
    body = list(walk_statements(loop.body))
    return any(isinstance(node, Call | MethodCall) for node in _walk_nodes(body)) or any(
        statement.token.kind == "execute"
        or (isinstance(statement, Assign) and type(statement.target) is Index)
        for statement in body
    )


def find_assigned_variables(loop: Loop, symbols: SymbolTable) -> list[Name] | None:
    """Return the variables that an iteration assigns, or None if it may change any other state."""
    statements = [loop, *walk_statements(loop.body)]
    if not all(_is_read_only(node, symbols) for node in _walk_nodes(statements)):
        return None
    assigned = {}
    for statement in statements:
        match statement:
            case Assign(target=Name() as name) | Loop(variable=Name() as name):
                assigned[name.token.value] = name
            case Assign() | SimpleStatement(action="call" | "execute"):
                return None
    return list(assigned.values())


def _find_callees(block: Block, symbols: SymbolTable) -> list[Routine]:
    return list(iter_called_routines(_walk_nodes(list(walk_statements(block))), symbols))


def _walk_nodes(statements: list[Statement]) -> Iterator[Expression]:
    return walk_expressions(
        *(expression for statement in statements for expression in statement.get_expressions())
    )


def _is_read_only(node: Expression, symbols: SymbolTable) -> bool:
    if isinstance(node, MethodCall):
        is_module_call = isinstance(symbols.get(node.target), ModuleSymbol)
        return node.name.value in _READ_ONLY_METHODS and not is_module_call and node not in symbols
    if isinstance(node, Call):
        callee = symbols[node]
        if not isinstance(callee, Declaration) or not node.arguments:
            return False
        # A function that takes only strings and numbers cannot mutate its arguments.
        return callee.intrinsic or all(
            parameter.native_class in (str, int) for parameter in callee.signature.parameters
        )
    return not isinstance(node, New)
