"""Decides which variables must be boxed in a `Ref`.

Parameters are passed by reference unless marked `Знач`. That is observable only if the callee assigns to the
parameter or mutates the lvalue that it aliases. All other arguments are passed as plain values.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from assay.bsl.compiler.symbols import (
    ImplicitMember,
    ModuleSymbol,
    OutParameters,
    Routine,
    Symbol,
    SymbolTable,
    Variable,
)
from assay.bsl.runtime.declarations import Declaration
from assay.bsl.syntax.nodes import (
    Assign,
    Call,
    Expression,
    Index,
    Member,
    MethodCall,
    Name,
    Operation,
    SimpleStatement,
    walk_expressions,
    walk_statements,
)


class _Binding(NamedTuple):
    """An argument that is passed to a by-reference parameter of a method of the module."""

    argument: Expression
    callee: Routine
    parameter: Variable


def get_out_indexes(call: Call | MethodCall, symbols: SymbolTable) -> Sequence[int]:
    """Return the indexes of the arguments that a library function, a method or another module may assign."""
    indexes = range(len(call.arguments))
    if isinstance(call, MethodCall):
        if isinstance(symbols.get(call.target), ModuleSymbol):
            return indexes
        out = symbols.get(call)
        return [index for index in out.indexes if index in indexes] if isinstance(out, OutParameters) else ()
    callee = symbols[call]
    if isinstance(callee, Declaration):
        return [index for index in indexes if callee.signature.get_parameter(index).by_reference]
    return indexes if isinstance(callee, ImplicitMember) else ()


def box_variables(routines: Sequence[Routine], symbols: SymbolTable) -> None:
    """Set `has_side_effects` on `routines`, and `written` and `boxed` on their variables.

    Callees that are not in `routines` must already have been analyzed.
    """
    calls = [(routine, call) for routine in routines for call in _iter_calls(routine)]
    bindings = [binding for _, call in calls for binding in _iter_bindings(call, symbols)]
    for _, call in calls:
        for index in get_out_indexes(call, symbols):
            if argument := call.arguments[index]:
                for lvalue in _expand_ternary(argument):
                    _mark_writable(symbols.get(lvalue))
    for routine in routines:
        for variable in routine.variables.values():
            if routine.dynamic or (variable.by_reference and variable.written):
                _mark_writable(variable)
    _propagate_writes(bindings, symbols)

    mutating = {routine for routine in routines if _has_side_effects(routine, symbols)}
    while new_callers := {caller for caller, call in calls if symbols.get(call) in mutating} - mutating:
        mutating |= new_callers
    for routine in mutating:
        routine.has_side_effects = True
    _box_aliased_parameters([binding for binding in bindings if binding.callee in mutating], symbols)


def _iter_bindings(call: Call | MethodCall, symbols: SymbolTable) -> Iterator[_Binding]:
    if isinstance(callee := symbols.get(call), Routine):
        for argument, parameter in zip(call.arguments, callee.parameters, strict=False):
            if argument and parameter.by_reference:
                for lvalue in _expand_ternary(argument):
                    yield _Binding(lvalue, callee, parameter)


def _propagate_writes(bindings: Sequence[_Binding], symbols: SymbolTable) -> None:
    """Mark each variable that is passed to a written parameter, until a fixed point is reached."""
    changed = True
    while changed:
        changed = False
        for argument, _, parameter in bindings:
            if parameter.written:
                changed |= _mark_writable(symbols.get(argument))


def _box_aliased_parameters(bindings: Sequence[_Binding], symbols: SymbolTable) -> None:
    """Box each parameter that aliases a shared lvalue, so that the callee sees changes to that lvalue."""
    while aliased := [
        parameter
        for argument, _, parameter in bindings
        if not parameter.boxed and is_shared_lvalue(argument, symbols)
    ]:
        for parameter in aliased:
            parameter.boxed = True


def needs_preevaluation(operands: Sequence[Expression | None], symbols: SymbolTable) -> bool:
    """Return True if an lvalue in `operands` is followed by a call that may mutate it."""
    lvalue_indexes = (
        index for index, operand in enumerate(operands) if operand and is_shared_lvalue(operand, symbols)
    )
    later = operands[next(lvalue_indexes, len(operands)) + 1 :]
    return calls_mutating_routine(later, symbols)


def calls_mutating_routine(roots: Sequence[Expression | None], symbols: SymbolTable) -> bool:
    return any(callee.has_side_effects for callee in iter_called_routines(walk_expressions(*roots), symbols))


def iter_called_routines(nodes: Iterable[Expression], symbols: SymbolTable) -> Iterator[Routine]:
    callees = (symbols[node] for node in nodes if type(node) is Call)
    return (callee for callee in callees if isinstance(callee, Routine))


def _iter_calls(routine: Routine) -> Iterator[Call | MethodCall]:
    for statement in walk_statements(routine.body):
        for node in walk_expressions(*statement.get_expressions()):
            if isinstance(node, Call | MethodCall):
                yield node


def _expand_ternary(node: Expression) -> list[Expression]:
    """Return the expressions that `node` may alias: both branches of `?()`, otherwise `node` itself."""
    if isinstance(node, Operation) and node.operator == "?":
        return [*_expand_ternary(node.operands[1]), *_expand_ternary(node.operands[2])]
    return [node]


def _mark_writable(symbol: Symbol | None) -> bool:
    """Mark a variable as writable by other code. Return True if `written` or `boxed` changed."""
    if not isinstance(symbol, Variable) or (symbol.written and symbol.boxed):
        return False
    symbol.written = symbol.boxed = True
    return True


def _has_side_effects(routine: Routine, symbols: SymbolTable) -> bool:
    if any(parameter.by_reference and parameter.written for parameter in routine.parameters):
        return True
    for statement in walk_statements(routine.body):
        if isinstance(statement, Assign) and is_shared_lvalue(statement.target, symbols):
            return True
        if isinstance(statement, SimpleStatement) and statement.action in ("call", "execute"):
            return True
    return False


def is_shared_lvalue(lvalue: Expression, symbols: SymbolTable) -> bool:
    """Return True if a called method could change the value of `lvalue`."""
    if isinstance(lvalue, Name):
        variable = symbols[lvalue]
        return variable.boxed if isinstance(variable, Variable) else isinstance(variable, ImplicitMember)
    if isinstance(lvalue, Operation) and lvalue.operator == "?":
        return any(is_shared_lvalue(branch, symbols) for branch in _expand_ternary(lvalue))
    return isinstance(lvalue, Member | Index)
