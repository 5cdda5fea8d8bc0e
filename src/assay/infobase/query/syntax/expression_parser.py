"""Parses expressions. `parser` extends it with the clauses of a query."""

from collections.abc import Callable
from decimal import Decimal
from typing import Final

from assay.bsl.errors import Limit, LimitExceeded
from assay.bsl.runtime.values import NULL
from assay.core.limits import NESTING_DEPTH, NUMBER_DIGITS
from assay.infobase.query.errors import QueryError
from assay.infobase.query.syntax import nodes
from assay.infobase.query.syntax.keywords import FUNCTION_NAMES
from assay.infobase.query.syntax.lexer import Token, TokenKind, tokenize_query
from assay.infobase.query.syntax.nodes import Name, Node, Operation, Path

_COMPARISON_OPERATORS: Final = ("=", "<>", "<", "<=", ">", ">=")
_LITERAL_KEYWORDS: Final = frozendict({"TRUE": True, "FALSE": False, "NULL": NULL, "UNDEFINED": None})


class ExpressionParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize_query(text)
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0
        self.parameters: dict[str, Name] = {}

    def parse_query(self) -> nodes.Query:
        raise NotImplementedError

    def peek_token(self, distance: int = 1) -> Token:
        return self.tokens[min(self.position + distance, len(self.tokens) - 1)]

    def consume_token(self) -> Token:
        token, self.token = self.token, self.peek_token()
        self.position += 1
        return token

    def accept_token(self, *terminals: str) -> Token | None:
        """Consume and return the current token if it is one of `terminals`."""
        return self.consume_token() if self.token.terminal in terminals else None

    def expect_token(self, terminal: str, russian_spelling: str = "") -> Token:
        if self.token.terminal != terminal:
            raise QueryError(self.token.offset, "Ожидается выражение", russian_spelling or terminal)
        return self.consume_token()

    def expect_closing_parenthesis(self) -> None:
        if not self.accept_token(")"):
            raise self.make_syntax_error()

    def make_syntax_error(self) -> QueryError:
        """Return the error for an unexpected current token."""
        offset = self.token.offset
        if self.token.kind is TokenKind.END:
            return QueryError(offset, "Ожидается выражение")
        text = self.parse_path().text if self.token.kind is TokenKind.NAME else self.token.text
        return QueryError(offset, "Синтаксическая ошибка", text)

    def parse_list[T](self, parse_item: Callable[[], T]) -> tuple[T, ...]:
        """Parse one or more comma-separated items."""
        items = [parse_item()]
        while self.accept_token(","):
            items.append(parse_item())
        return tuple(items)

    def parse_nested[T](self, parse_node: Callable[[], T]) -> T:
        """Call `parse_node` one level deeper, enforcing `NESTING_DEPTH`."""
        self.depth += 1
        if self.depth > NESTING_DEPTH:
            raise LimitExceeded(Limit.DEPTH, f"a query is nested more than {NESTING_DEPTH} deep")
        result = parse_node()
        self.depth -= 1
        return result

    def parse_name(self) -> Name:
        if self.token.kind is not TokenKind.NAME:
            raise QueryError(self.token.offset, "Ожидается имя")
        token = self.consume_token()
        return Name(token.offset, token.text.lower(), token.text)

    def parse_path(self) -> Path:
        first = self.parse_name()
        return Path(first.offset, (first, *self._parse_attributes()))

    def parse_parameter(self) -> nodes.Parameter:
        token = self.consume_token()
        name = Name(token.offset, token.text[1:].lower(), token.text[1:])
        self.parameters.setdefault(name.key, name)
        return nodes.Parameter(token.offset, name)

    def parse_integer(self) -> int:
        if self.token.kind is not TokenKind.NUMBER or "." in self.token.text:
            raise self.make_syntax_error()
        return int(self._parse_number())

    def parse_expression(self) -> Node:
        return self.parse_nested(
            lambda: self._parse_logical("OR", lambda: self._parse_logical("AND", self._parse_comparison))
        )

    def _parse_attributes(self) -> tuple[Name, ...]:
        names = []
        while self.token.terminal == "." and self.peek_token().kind is TokenKind.NAME:
            self.consume_token()
            names.append(self.parse_name())
        return tuple(names)

    def _parse_number(self) -> int | Decimal:
        text = self.consume_token().text
        if len(text) > NUMBER_DIGITS:
            raise LimitExceeded(Limit.NUMBER, f"a number in a query has more than {NUMBER_DIGITS:,} digits")
        number = Decimal(text)
        return int(number) if number == int(number) else Decimal(text.rstrip("0"))

    def _parse_logical(self, operator: str, parse_operand: Callable[[], Node]) -> Node:
        operands = [parse_operand()]
        last_token = None
        while token := self.accept_token(operator):
            last_token = token
            operands.append(parse_operand())
        return _make_operation(last_token, *operands) if last_token else operands[0]

    def _parse_comparison(self) -> Node:
        if token := self.accept_token("NOT"):
            return _make_operation(token, self.parse_nested(self._parse_comparison))
        left = self._parse_predicate()
        if token := self.accept_token(*_COMPARISON_OPERATORS):
            return _make_operation(token, left, self._parse_predicate())
        return left

    def _parse_predicate(self) -> Node:
        operand = self._parse_additive()
        if self.token.terminal == "REFS" and self.peek_token(2).terminal == ".":
            return _make_operation(self.consume_token(), operand, self.parse_path())
        if token := self.accept_token("IS"):
            not_token = self.accept_token("NOT")
            self.expect_token("NULL")
            predicate: Node = _make_operation(token, operand)
        else:
            is_negatable = self.peek_token().terminal in ("IN", "BETWEEN", "LIKE")
            not_token = self.accept_token("NOT") if is_negatable else None
            predicate = self._parse_negatable_predicate(operand)
        return _make_operation(not_token, predicate) if not_token else predicate

    def _parse_negatable_predicate(self, operand: Node) -> Node:
        """Parse `МЕЖДУ`, `ПОДОБНО` or `В` after `operand`. Return `operand` if none follows."""
        if token := self.accept_token("BETWEEN"):
            lower_bound = self._parse_additive()
            self.expect_token("AND", "И")
            return _make_operation(token, operand, lower_bound, self._parse_additive())
        if token := self.accept_token("LIKE"):
            pattern = self._parse_additive()
            escape = [self._parse_primary()] if self.accept_token("ESCAPE") else []
            return _make_operation(token, operand, pattern, *escape)
        if token := self.accept_token("IN"):
            in_hierarchy = self.token.text.upper() in ("ИЕРАРХИИ", "HIERARCHY")
            if in_hierarchy:
                self.consume_token()
            self.expect_token("(")
            candidates = (
                self.parse_nested(self.parse_query)
                if self.token.terminal == "SELECT"
                else self.parse_list(self.parse_expression)
            )
            self.expect_closing_parenthesis()
            return nodes.InPredicate(token.offset, operand, candidates, in_hierarchy)
        return operand

    def _parse_additive(self) -> Node:
        left = self._parse_multiplicative()
        while token := self.accept_token("+", "-"):
            left = _make_operation(token, left, self._parse_multiplicative())
        return left

    def _parse_multiplicative(self) -> Node:
        left = self._parse_unary()
        while token := self.accept_token("*", "/"):
            left = _make_operation(token, left, self._parse_unary())
        return left

    def _parse_unary(self) -> Node:
        if token := self.accept_token("+", "-"):
            zero = nodes.Literal(token.offset, 0)
            return _make_operation(token, zero, self.parse_nested(self._parse_unary))
        return self._parse_primary()

    def _parse_primary(self) -> Node:
        token = self.token
        if token.kind is TokenKind.NAME or token.terminal in ("LEFT", "RIGHT"):
            if self.peek_token().terminal == "(":
                return self._parse_call()
            if token.kind is TokenKind.NAME:
                return self.parse_path()
        if token.kind is TokenKind.PARAMETER:
            return self.parse_parameter()
        if token.kind is TokenKind.NUMBER:
            return nodes.Literal(token.offset, self._parse_number())
        if token.kind is TokenKind.STRING:
            return nodes.Literal(token.offset, self.consume_token().text[1:-1].replace('""', '"'))
        if token.terminal in _LITERAL_KEYWORDS:
            return nodes.Literal(token.offset, _LITERAL_KEYWORDS[self.consume_token().terminal])
        if self.accept_token("CASE"):
            return self._parse_case(token.offset)
        if self.accept_token("CAST"):
            return self._parse_cast(token.offset)
        if self.accept_token("("):
            items = self.parse_list(self.parse_expression)
            self.expect_closing_parenthesis()
            if len(items) > 1:
                return nodes.Row(token.offset, items)
            attributes = self._parse_attributes()
            return nodes.Dereference(token.offset, items[0], attributes) if attributes else items[0]
        raise self.make_syntax_error()

    def _parse_call(self) -> Node:
        token = self.consume_token()
        # The binder reports an unknown function, because 1C reports an unknown table first.
        function = FUNCTION_NAMES.get(token.text.upper(), "")
        self.consume_token()
        distinct = function == "COUNT" and bool(self.accept_token("DISTINCT"))
        arguments: tuple[Node, ...] = ()
        if function == "COUNT" and (star := self.accept_token("*")):
            arguments = (nodes.Star(star.offset),)
        elif self.token.terminal != ")":
            arguments = self.parse_list(self.parse_expression)
        self.expect_closing_parenthesis()
        return nodes.Call(token.offset, function, arguments, token.text, distinct)

    def _parse_case(self, offset: int) -> Node:
        operand = None if self.token.terminal == "WHEN" else self.parse_expression()
        branches = []
        when_token: Token | None = self.expect_token("WHEN", "КОГДА")
        while when_token:
            condition = self.parse_expression()
            self.expect_token("THEN", "ТОГДА")
            if operand is not None:
                condition = Operation(when_token.offset, "=", (operand, condition), "=")
            branches.append((condition, self.parse_expression()))
            when_token = self.accept_token("WHEN")
        default = self.parse_expression() if self.accept_token("ELSE") else None
        self.expect_token("END", "КОНЕЦ")
        return nodes.Case(offset, tuple(branches), default)

    def _parse_cast(self, offset: int) -> Node:
        self.expect_token("(")
        operand = self.parse_expression()
        self.expect_token("AS", "КАК")
        target = self.parse_path()
        qualifiers: tuple[int, ...] = ()
        if self.accept_token("("):
            qualifiers = self.parse_list(self.parse_integer)
            self.expect_closing_parenthesis()
        self.expect_closing_parenthesis()
        return nodes.Cast(offset, operand, target, qualifiers, self._parse_attributes())


def _make_operation(token: Token, *operands: Node) -> Operation:
    return Operation(token.offset, token.terminal, operands, token.text)
