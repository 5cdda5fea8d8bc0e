"""Generates code for operators. Integer operands take an inline path, and others call `runtime.operators`."""

import ast
from abc import ABC, abstractmethod
from typing import Final

from assay.bsl.compiler.emitter import CachedOperand, Emitter
from assay.bsl.compiler.inference import INTEGER_TYPES, StaticType
from assay.bsl.syntax.nodes import Expression, Literal, Operation, walk_expressions

# CPython has a fast path for integers below 2**30, so inline checks use this bound, not the dialect's.
_SMALL_INT_BOUND: Final = 1_000_000_000

_ORDERING_OPERATORS: Final = ("<", ">", "<=", ">=")
_GENERIC_SNIPPETS: Final = frozendict(
    {
        "+": "add(A, B)",
        "-": "subtract(A, B)",
        "*": "multiply(A, B)",
        "/": "divide(A, B)",
        "%": "modulo(A, B)",
        "=": "A == B",
        "<>": "A != B",
        **{operator: f"compare(A, B) {operator} 0" for operator in _ORDERING_OPERATORS},
    }
)


class OperationEmitter(Emitter, ABC):
    @abstractmethod
    def emit_value(self, node: Expression) -> ast.expr: ...

    def emit_condition(self, node: Expression) -> ast.expr:
        code = self.emit_value(node)
        if self.types.get_type(node) is StaticType.BOOLEAN:
            return code
        evaluate, reuse = self.cache_operand(code)
        return self.emit_expr("(A if type(FIRST) is bool else to_boolean(A))", FIRST=evaluate, A=reuse)

    def emit_operation(self, node: Operation) -> ast.expr:
        operator, operands = node.operator, node.operands
        if operator == "?":
            test, if_true, if_false = self.emit_condition(operands[0]), *map(self.emit_value, operands[1:])
            return self.emit_expr("A if TEST else B", TEST=test, A=if_true, B=if_false)
        if operator == "not":
            return self.emit_expr("not A", A=self.emit_condition(operands[0]))
        if operator in ("and", "or"):
            return self.emit_expr(
                f"A {operator} B", A=self.emit_condition(operands[0]), B=self.emit_condition(operands[1])
            )
        if len(operands) == 1:
            generic = "negate(A)" if operator == "-" else "to_number(A)"
            snippet = f"{operator}A" if self.types.get_type(operands[0]) in INTEGER_TYPES else generic
            return self.emit_expr(snippet, A=self.emit_value(operands[0]))
        return self._emit_binary(node, *map(self.emit_value, operands))

    def _emit_binary(self, node: Operation, left: ast.expr, right: ast.expr) -> ast.expr:
        operator = node.operator
        types = [self.types.get_type(operand) for operand in node.operands]
        if operator == "+" and types[0] is StaticType.STRING:
            return self.emit_expr("concatenate(A, B)", A=left, B=right)
        if operator in _ORDERING_OPERATORS:
            return self._emit_ordering(node, left, right)
        if operator in ("=", "<>", "/") or not all(
            operand_type in INTEGER_TYPES or operand_type is StaticType.ANY for operand_type in types
        ):
            return self.emit_expr(_GENERIC_SNIPPETS[operator], A=left, B=right)
        literal = node.operands[1].value if isinstance(node.operands[1], Literal) else None
        is_small_literal = type(literal) is int and 0 < literal < _SMALL_INT_BOUND
        both_integers = INTEGER_TYPES.issuperset(types)
        if operator == "%":
            unchecked = types[0] is StaticType.NATURAL and type(literal) is int and literal > 0
        else:
            unchecked = operator != "*" and is_small_literal
        if both_integers and unchecked:
            return self.emit_expr(f"A {operator} B", A=left, B=right)
        if both_integers and operator != "%":
            return self._emit_overflow_check(self.emit_expr(f"A {operator} B", A=left, B=right))

        left_operand, right_operand = self.cache_operand(left), self.cache_operand(right)
        test = self._emit_integer_test(left_operand, right_operand, types)
        inline = self.emit_expr(f"A {operator} B", A=left_operand.reuse, B=right_operand.reuse)
        if operator == "%":
            test = self.emit_expr(
                "TEST and A >= 0 < B", TEST=test, A=left_operand.reuse, B=right_operand.reuse
            )
        elif operator in "+-" and is_small_literal:
            bound = f"< {_SMALL_INT_BOUND}" if operator == "+" else f"> -{_SMALL_INT_BOUND}"
            test = self.emit_expr(f"TEST and A {bound}", TEST=test, A=left_operand.reuse)
        else:
            inline = self._emit_overflow_check(inline)
        generic = self.emit_expr(_GENERIC_SNIPPETS[operator], A=left_operand.reuse, B=right_operand.reuse)
        return self.emit_expr("INLINE if TEST else GENERIC", INLINE=inline, TEST=test, GENERIC=generic)

    def _emit_ordering(self, node: Operation, left: ast.expr, right: ast.expr) -> ast.expr:
        """Emit a native comparison, which matches BSL for every type except strings.

        If it raises `TypeError`, `error_translation` reads the operands from the locals `left` and `right`.
        """
        operator, types = node.operator, {self.types.get_type(operand) for operand in node.operands}
        if types <= INTEGER_TYPES:
            return self.emit_expr(f"A {operator} B", A=left, B=right)
        if StaticType.STRING in types or any(
            isinstance(inner, Operation) and inner.operator in _ORDERING_OPERATORS
            for inner in walk_expressions(node.operands[1])
        ):
            return self.emit_expr(_GENERIC_SNIPPETS[operator], A=left, B=right)
        left_snippet = (
            "(left := A)"
            if types & INTEGER_TYPES
            else "(left if type(left := A) is not str else CollatedString(left))"
        )
        return self.emit_expr(f"{left_snippet} {operator} (right := B)", A=left, B=right)

    def _emit_integer_test(
        self, left: CachedOperand, right: CachedOperand, types: list[StaticType]
    ) -> ast.expr:
        """Return a test that both operands are integers. It always evaluates both."""
        for known, other, known_type in ((right, left, types[1]), (left, right, types[0])):
            if known_type in INTEGER_TYPES and known.evaluate is known.reuse:
                return self.emit_expr("type(A) is int", A=other.evaluate)
        return self.emit_expr("type(A) is type(B) is int", A=left.evaluate, B=right.evaluate)

    def _emit_overflow_check(self, code: ast.expr) -> ast.expr:
        evaluate, reuse = self.cache_operand(code)
        return self.emit_expr(
            f"A if FIRST < {_SMALL_INT_BOUND} and A > -{_SMALL_INT_BOUND} else fit_integer(A)",
            FIRST=evaluate,
            A=reuse,
        )
