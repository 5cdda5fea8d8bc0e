"""The code generation state of one routine: the current line, temporaries and constants."""

import ast
from typing import Any, Final, NamedTuple

from assay.bsl.compiler.inference import TypeInference
from assay.bsl.compiler.symbols import Routine, Scope, SymbolTable
from assay.bsl.compiler.templates import build_expression, build_statements
from assay.bsl.syntax.nodes import Expression

_LOAD: Final = ast.Load()
_STORE: Final = ast.Store()


class CachedOperand(NamedTuple):
    """An operand that is used more than once. The `evaluate` code must run before any `reuse` code."""

    evaluate: ast.expr
    reuse: ast.expr


class Emitter:
    def __init__(
        self, routine: Routine, scope: Scope, symbols: SymbolTable, constants: dict[str, Any]
    ) -> None:
        self.routine = routine
        self.scope = scope
        self.symbols = symbols
        self.types = TypeInference(routine, symbols)
        # The BSL line number given to new nodes, which tracebacks then report.
        self.line = 1
        # The temporaries of a statement are released at its end.
        self.temporary_count = 0
        # True if a `Для Каждого` that detects array modification may be running.
        self.in_foreach = routine.in_foreach
        # For each operand that is already evaluated: the code for its value, and for its `Ref` if it has one.
        self.preevaluated: dict[Expression, tuple[ast.expr, ast.expr | None]] = {}
        self._constants = constants

    def emit_expr(self, snippet: str, **placeholders: Any) -> ast.expr:
        return build_expression(snippet, self.line, placeholders)

    def emit_stmts(self, snippet: str, **placeholders: Any) -> list[ast.stmt]:
        return build_statements(snippet, self.line, placeholders)

    def emit_load(self, name: str) -> ast.expr:
        return ast.Name(name, _LOAD, lineno=self.line, col_offset=0)

    def emit_store(self, name: str) -> ast.expr:
        return ast.Name(name, _STORE, lineno=self.line, col_offset=0)

    def emit_constant(self, value: Any) -> ast.expr:
        if value is None or type(value) in (int, str, bool):
            return ast.Constant(value, lineno=self.line, col_offset=0)
        name = f"{self.routine.slot}_k{len(self._constants)}"
        self._constants[name] = value
        return self.emit_load(name)

    def allocate_temporary(self) -> str:
        self.temporary_count += 1
        return f"t{self.temporary_count}"

    def cache_operand(self, code: ast.expr) -> CachedOperand:
        if isinstance(code, ast.Name | ast.Constant):
            return CachedOperand(code, code)
        name = self.allocate_temporary()
        return CachedOperand(
            self.emit_expr("(T := CODE)", T=self.emit_store(name), CODE=code), self.emit_load(name)
        )
