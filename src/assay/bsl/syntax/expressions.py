"""Parses expressions."""

from decimal import Decimal
from typing import Final

from assay.bsl.runtime.values import NULL
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.cursor import Cursor
from assay.bsl.syntax.nodes import (
    Arguments,
    Call,
    Expression,
    Index,
    Literal,
    Member,
    MethodCall,
    Name,
    New,
    Operation,
)
from assay.bsl.syntax.tokens import AWAIT, DATE, ERROR, NAME, NUMBER, STRING, WORDS

_BINARY_PRECEDENCE: Final = frozendict(
    {
        "or": 1,
        "and": 2,
        **dict.fromkeys(("=", "<>", "<", ">", "<=", ">="), 4),
        **dict.fromkeys("+-", 5),
        **dict.fromkeys("*/%", 6),
    }
)
_UNARY_PRECEDENCE: Final = frozendict({"not": 3, "-": 7, "+": 7})
_CONSTANTS: Final = frozendict({"true": True, "false": False, "undefined": None, "null": NULL})


class ExpressionParser(Cursor):
    def parse_expression_before(self, terminator: str) -> Expression:
        """Parse an expression that a `terminator` token should follow. That token is not consumed."""
        if self.token.kind == terminator:
            raise self.create_error(diagnostics.NO_EXPRESSION)
        return self.parse_expression()

    def parse_expression(self, min_precedence: int = 0) -> Expression:
        depth = self.depth
        self.increase_depth()
        left = self._parse_operand()
        while _BINARY_PRECEDENCE.get(self.token.kind, 0) > min_precedence:
            operator = self.consume_token().kind
            self.increase_depth()
            left = Operation(operator, (left, self.parse_expression(_BINARY_PRECEDENCE[operator])))
        self.depth = depth
        return left

    def parse_literal(self) -> Literal | None:
        kind = self.token.kind
        if kind in (NUMBER, STRING, DATE):
            token = self.consume_token()
            return Literal(token.value, token if kind == STRING else None)
        if kind in _CONSTANTS:
            return Literal(_CONSTANTS[self.consume_token().kind])
        if kind == "-" and self.peek_token().kind == NUMBER:
            self.consume_token()
            number = self.consume_token().value
            return Literal(number.copy_negate() if number and isinstance(number, Decimal) else -number)
        return None

    def parse_access(self) -> Expression:
        """Parse a name and any calls, member accesses and subscripts that follow it."""
        name = self.consume_token()
        if self.in_async_method and name.value in ("ждать", "await"):
            name.kind = AWAIT
            return Call(name, (self.parse_expression(_UNARY_PRECEDENCE["-"]),))
        return self._parse_postfix(
            Call(name, self.parse_arguments()) if self.token.kind == "(" else Name(name)
        )

    def _parse_operand(self) -> Expression:
        kind = self.token.kind
        if kind == NAME:
            return self.parse_access()
        if literal := self.parse_literal():
            return literal
        if kind in _UNARY_PRECEDENCE:
            self.consume_token()
            if (
                _UNARY_PRECEDENCE.get(self.token.kind, 8) <= _UNARY_PRECEDENCE[kind]
                and not self.dialect.repeats_unary
            ):
                raise self.create_error(diagnostics.BAD_EXPRESSION)
            return Operation(kind, (self.parse_expression(_UNARY_PRECEDENCE[kind]),))
        if self.accept_token("("):
            inner = self.parse_expression()
            self.expect_token(")")
            return self._parse_postfix(inner)
        if self.accept_token("?"):
            self.expect_token("(")
            operands = []
            for terminator in ",,)":
                operands.append(self.parse_expression_before(terminator))
                self.expect_token(terminator)
            return self._parse_postfix(Operation("?", operands))
        if self.accept_token("new"):
            return self._parse_new()
        raise self.create_error(diagnostics.NO_OPERAND)

    def _parse_new(self) -> Expression:
        if self.token.kind == "(":
            if self.peek_token().kind in (")", ","):
                self.consume_token()
                raise self.create_error(diagnostics.NO_EXPRESSION)
            node = New(None, self.parse_arguments())
            if len(node.arguments) > 2:
                self.report_error(diagnostics.INTRINSIC_TOO_MANY)
        else:
            name = self.expect_name()
            if self.token.kind == ERROR and self.token.start == name.end:
                raise self.create_error(diagnostics.EXPECTED_NAME)
            node = New(name, self.parse_arguments()) if self.token.kind == "(" else New(name, (), False)
        return self._parse_postfix(node) if self.dialect.dot_after_new else node

    def _parse_postfix(self, target: Expression) -> Expression:
        depth = self.depth
        while self.token.kind in (".", "["):
            self.increase_depth()
            if self.consume_token().kind == "[":
                target = Index(target, self.parse_expression_before("]"))
                if self.dialect.checks_closing_bracket or self.token.kind == ERROR:
                    self.expect_token("]")
                else:
                    self.consume_token()
            elif self.token.kind not in WORDS:
                raise self.create_error(diagnostics.EXPECTED_NAME)
            elif self.peek_token().kind == "(":
                target = MethodCall(target, self.consume_token(), self.parse_arguments())
            else:
                target = Member(target, self.consume_token())
        self.depth = depth
        return target

    def parse_arguments(self) -> Arguments:
        self.consume_token()
        arguments: list[Expression | None] = []
        if self.token.kind != ")":
            while True:
                arguments.append(None if self.token.kind in (",", ")") else self.parse_expression())
                if not self.accept_token(","):
                    break
        self.expect_token(")")
        return arguments
