"""Turns bound routines into Python code objects."""

import ast
from collections.abc import Sequence
from contextlib import suppress

from assay.bsl.compiler.boxing import box_variables
from assay.bsl.compiler.effects import mark_foreach_callees
from assay.bsl.compiler.linking import Unit
from assay.bsl.compiler.nesting import flatten_blocks
from assay.bsl.compiler.statements import RoutineEmitter
from assay.bsl.compiler.symbols import Routine, Scope, SymbolTable
from assay.bsl.errors import Unsupported


def analyze_routines(routines: Sequence[Routine], scope: Scope, symbols: SymbolTable) -> None:
    """Run the analyses that span routines. `generate_unit` needs their results."""
    box_variables(routines, symbols)
    scope.has_mutating_methods = any(method.has_side_effects for method in scope.methods.values())
    if scope.dialect.guards_iteration:
        mark_foreach_callees(routines, symbols)


def generate_unit(routine: Routine, scope: Scope, symbols: SymbolTable, filename: str) -> Unit:
    constants: dict[str, object] = {}
    function = RoutineEmitter(routine, scope, symbols, constants).emit_function()
    tree = ast.Module([function], [])
    try:
        with suppress(SyntaxError):
            return Unit(compile(tree, filename, "exec", dont_inherit=True), constants)
        flatten_blocks(function)
        return Unit(compile(tree, filename, "exec", dont_inherit=True), constants)
    except RecursionError:
        raise Unsupported("code nested this deep") from None
