"""Parses statements and blocks, with error recovery.

Recovery aims at one diagnostic per mistake, because the S axis counts diagnostics.
"""

from collections import Counter
from collections.abc import Callable
from typing import Final

from assay.bsl.dialect import Dialect
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.cursor import ParseError
from assay.bsl.syntax.expressions import ExpressionParser
from assay.bsl.syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    Goto,
    If,
    Index,
    InvalidStatement,
    Label,
    Literal,
    Loop,
    Member,
    MethodCall,
    Name,
    SimpleStatement,
    Statement,
    Try,
)
from assay.bsl.syntax.tokens import BLOCK_END_KEYWORDS, END, NAME, WORDS, Token

METHOD_STARTS: Final = frozenset({"function", "procedure"})
_BLOCK_ENDS: Final = frozenset({*BLOCK_END_KEYWORDS.values(), "elsif", "else", "except", END})
_STATEMENT_ENDS: Final = _BLOCK_ENDS | {";"}
_BLOCK_STARTS: Final = frozenset(BLOCK_END_KEYWORDS)
_BLOCK_KEYWORDS: Final = _BLOCK_STARTS.union(BLOCK_END_KEYWORDS.values())
_BRANCHES: Final = ("elsif", "else")
_OPERATORS: Final = frozenset({"and", "or", "not"})
_PLACEHOLDER: Final = Literal(None)


def count_unclosed_blocks(tokens: list[Token]) -> Counter[str]:
    """Return opened minus closed blocks, per end keyword. A word after a dot is not a keyword."""
    balance: Counter[str] = Counter()
    for index in [index for index, token in enumerate(tokens) if token.kind in _BLOCK_KEYWORDS]:
        kind = tokens[index].kind
        if not index or tokens[index - 1].kind != ".":
            balance[BLOCK_END_KEYWORDS.get(kind, kind)] += 1 if kind in _BLOCK_STARTS else -1
    return balance


def _resembles_end_keyword(token: Token) -> bool:
    return token.kind == NAME and token.text.lower().startswith(("конец", "end"))


class StatementParser(ExpressionParser):
    def __init__(self, tokens: list[Token], source: str, dialect: Dialect) -> None:
        super().__init__(tokens, source, dialect)
        self.unclosed = count_unclosed_blocks(tokens)
        # For each open block, outermost first: the keywords that may end it. The last is its end keyword.
        self.open_blocks: list[tuple[str, ...]] = []

    def is_inside(self, end_keyword: str) -> bool:
        return any(ends[-1] == end_keyword for ends in self.open_blocks)

    def parse_block(self, *ends: str) -> Block:
        """Parse statements until a token in `ends`, which is not consumed, or until one is found missing."""
        statements: Block = []
        self.open_blocks.append(ends)
        with self.enter_nested():
            while self.token.kind not in ends and not self._recover_block_end(ends[-1]):
                if not self.accept_token(";"):
                    self._parse_statement_with_recovery(statements)
        self.open_blocks.pop()
        return statements

    def skip_statement(self) -> None:
        while self.token.kind not in _STATEMENT_ENDS and self.token.kind not in ("then", "do"):
            if self.token.kind in _BLOCK_STARTS and self.starts_line:
                return
            if self.consume_token().kind == "." and self.token.kind in WORDS and not self.starts_line:
                self.consume_token()

    def _recover_block_end(self, end_keyword: str) -> bool:
        """Handle an unexpected block keyword. Return True if the current block ends at it."""
        kind = self.token.kind
        if kind not in _BLOCK_ENDS and kind not in METHOD_STARTS:
            return False
        self._report_missing(end_keyword)
        if kind == END or kind in METHOD_STARTS:
            return True
        if self.peek_token().kind not in ("=", ".") and any(kind in ends for ends in self.open_blocks):
            return True
        self.consume_token()
        if kind in BLOCK_END_KEYWORDS.values():
            return self._reinterpret_as_end(end_keyword)
        self.skip_statement()
        self.accept_token("then")
        return False

    def _reinterpret_as_end(self, end_keyword: str) -> bool:
        """Replace the previous token with `end_keyword` if the module has too few. Return True if so."""
        if self.unclosed[end_keyword] <= 0:
            return False
        self.unclosed[end_keyword] -= 1
        self.position -= 1
        self.token = self.tokens[self.position]
        self.token.kind = end_keyword
        return True

    def _report_missing(self, end_keyword: str) -> None:
        if end_keyword == END:
            self.report_error(diagnostics.TEXT_AFTER_END, at_token=True)
            return
        expects_branch = self.open_blocks[-1] == (*_BRANCHES, end_keyword)
        message = diagnostics.EXPECTED_BRANCH if expects_branch else diagnostics.EXPECTED_TOKEN
        self.report_error(message, diagnostics.format_token_kind(end_keyword, self.dialect), at_token=True)

    def _parse_statement_with_recovery(self, statements: Block) -> None:
        start, depth = self.position, self.depth
        first = self.token
        try:
            statements.append(self._parse_statement())
            if self.token.kind in (";", *self.open_blocks[-1]) or isinstance(statements[-1], Label):
                return
            self._report_unterminated(statements[-1])
            if self.starts_line and self.token.kind in WORDS - _OPERATORS - {"then", "do"}:
                return
        except ParseError:
            self.depth = depth
        if self.position == start:
            self.consume_token()
        elif (
            self.position == start + 1
            and _resembles_end_keyword(first)
            and self._reinterpret_as_end(self.open_blocks[-1][-1])
        ):
            return
        self.skip_statement()
        statements.append(self._create_invalid_statement(start))
        # A header with a misspelt first keyword still opens a block.
        if end_keyword := {"then": "endif", "do": "enddo"}.get(self.token.kind):
            self.consume_token()
            if self.unclosed[end_keyword] < 0:
                self.unclosed[end_keyword] += 1
                statements.append(
                    self._parse_if_body(first, _PLACEHOLDER)
                    if end_keyword == "endif"
                    else self._parse_loop_body(first)
                )

    def _report_unterminated(self, statement: Statement) -> None:
        if not self.dialect.single_pass:
            self.report_error(diagnostics.EXPECTED_SEMICOLON)
        elif self.token.kind in _BLOCK_ENDS:
            self._report_missing(self.open_blocks[-1][-1])
        elif isinstance(statement, SimpleStatement) and statement.action == "call" and not self.starts_line:
            self.report_error(diagnostics.INCOMPLETE_STATEMENT)
        else:
            self.report_error(diagnostics.EXPECTED_SEMICOLON)

    def _create_invalid_statement(self, start: int) -> InvalidStatement:
        skipped = self.tokens[start : self.position]
        return InvalidStatement(self.tokens[start], [token for token in skipped if token.kind == NAME])

    def _parse_statement(self) -> Statement:
        token = self.token
        match token.kind:
            case kind if kind == NAME:
                return self._parse_assignment_or_call()
            case "if":
                return self._parse_if()
            case "for" | "while":
                return self._parse_loop()
            case "try":
                return self._parse_try()
            case "return":
                return self._parse_return()
            case "break" | "continue":
                if not self.is_inside("enddo"):
                    is_break = token.kind == "break"
                    self.report_error(
                        diagnostics.BREAK_OUTSIDE_LOOP if is_break else diagnostics.CONTINUE_OUTSIDE_LOOP,
                        at_token=True,
                    )
                return SimpleStatement(self.consume_token(), token.kind)
            case "raise":
                return self._parse_raise()
            case "execute":
                return SimpleStatement(self.consume_token(), token.kind, (self.parse_expression_before(";"),))
            case "addhandler" | "removehandler":
                self.consume_token()
                event = self.parse_expression_before(",")
                self.expect_token(",")
                self.parse_expression_before(";")
                return SimpleStatement(token, token.kind, (event,))
            case "~":
                label = Label(self._parse_label())
                self.expect_token(":")
                return label
            case "goto":
                self.consume_token()
                return Goto(self._parse_label())
            case "var" if self.dialect.single_pass:
                raise self.create_error(diagnostics.LATE_VARIABLE, at_token=True)
            case "&":
                raise self.create_error(diagnostics.MISPLACED_ANNOTATION, at_token=True)
        if token.kind in WORDS - _OPERATORS - {"true", "false", "undefined", "null"}:
            self._report_missing(self.open_blocks[-1][-1])
        raise self.create_error(diagnostics.UNKNOWN_STATEMENT, at_token=True)

    def _parse_assignment_or_call(self) -> Statement:
        token = self.token
        target = self.parse_access()
        if isinstance(target, Name | Member | Index) and self.accept_token("="):
            return Assign(token, target, self.parse_expression_before(";"))
        if isinstance(target, Call | MethodCall) and self.token.kind != "=":
            return SimpleStatement(token, "call", (target,))
        raise self.create_error(diagnostics.INCOMPLETE_STATEMENT)

    def _parse_try(self) -> Try:
        token = self.consume_token()
        body = self.parse_block("except") if self.unclosed["endtry"] else self.parse_block("endtry", "except")
        if not self.accept_token("except"):
            self._report_missing("except")
        handler = self.parse_block("endtry")
        self.accept_token("endtry")
        return Try(token, body, handler)

    def _parse_return(self) -> Statement:
        if not self.is_inside("endfunction") and not self.is_inside("endprocedure"):
            raise self.create_error(diagnostics.RETURN_OUTSIDE_METHOD, at_token=True)
        token = self.consume_token()
        has_value = self.token.kind not in _STATEMENT_ENDS
        if has_value != self.is_inside("endfunction"):
            raise self.create_error(
                diagnostics.PROCEDURE_RETURNS_VALUE if has_value else diagnostics.NO_RETURN_VALUE
            )
        return SimpleStatement(token, token.kind, (self.parse_expression(),) if has_value else ())

    def _parse_raise(self) -> Statement:
        token = self.consume_token()
        if self.dialect.raises_with_details and self._is_argument_list():
            return SimpleStatement(token, token.kind, (self.parse_arguments()[0] or _PLACEHOLDER,))
        if self.token.kind not in _STATEMENT_ENDS:
            return SimpleStatement(token, token.kind, (self.parse_expression(),))
        if ("endtry",) not in self.open_blocks:
            raise self.create_error(diagnostics.RAISE_OUTSIDE_HANDLER)
        return SimpleStatement(token, token.kind)

    def _is_argument_list(self) -> bool:
        """Return True if the current token opens parentheses that contain a top-level comma."""
        depth = 0
        for index in range(self.position, len(self.tokens)):
            kind = self.tokens[index].kind
            depth += (kind == "(") - (kind == ")")
            if depth == 0 or kind == ";" or (depth == 1 and kind == ","):
                return depth == 1 and kind == ","
        return False

    def _parse_label(self) -> Token:
        if not self.accept_token("~") or self.token.kind not in WORDS:
            raise self.create_error(diagnostics.EXPECTED_LABEL)
        return self.consume_token()

    def _parse_header[T](self, parse: Callable[[], T], terminator: str) -> T | None:
        """Parse a block header through `terminator`. On an error, skip to the body and return None."""
        depth = self.depth
        try:
            parsed = parse()
            self.expect_token(terminator)
        except ParseError:
            self.depth = depth
            error_position = self.position
            self.skip_statement()
            if not (self.accept_token("then") or self.accept_token("do")):
                limit, self.position = self.position, error_position
                self.token = self.tokens[error_position]
                while self.position < limit and not self.starts_line:
                    self.consume_token()
            return None
        return parsed

    def _parse_if(self) -> If:
        token = self.consume_token()
        condition = self._parse_header(lambda: self.parse_expression_before("then"), "then")
        return self._parse_if_body(token, condition or _PLACEHOLDER)

    def _parse_if_body(self, token: Token, condition: Expression) -> If:
        body = self.parse_block(*_BRANCHES, "endif")
        if self.token.kind == "elsif":
            with self.enter_nested():
                return If(token, condition, body, [self._parse_if()])
        else_body = self.parse_block("endif") if self.accept_token("else") else []
        self.accept_token("endif")
        return If(token, condition, body, else_body)

    def _parse_loop(self) -> Loop:
        start = self.position
        token = self.consume_token()
        header = self._parse_header(lambda: self._parse_loop_header(token), "do")
        invalid_statements = [] if header else [self._create_invalid_statement(start)]
        loop = self._parse_loop_body(token)
        loop.body[:0] = invalid_statements
        if header:
            loop.variable, loop.operands = header
        return loop

    def _parse_loop_header(self, start_token: Token) -> tuple[Name | None, tuple[Expression, ...]]:
        if start_token.kind == "while":
            return None, (self.parse_expression_before("do"),)
        is_for_each = self.accept_token("each")
        variable = Name(self.expect_name())
        # If `Из` is missing, 1C parses `Каждого` as the name of a loop counter.
        if is_for_each and (self.token.kind == "in" or not self.dialect.single_pass):
            self.expect_token("in")
            return variable, (self.parse_expression_before("do"),)
        self.expect_token("=" if not is_for_each or self.token.kind != "=" else "in")
        first = self.parse_expression_before("to")
        self.expect_token("to")
        return variable, (first, self.parse_expression_before("do"))

    def _parse_loop_body(self, token: Token) -> Loop:
        body = self.parse_block("enddo")
        self.accept_token("enddo")
        return Loop(token, None, (_PLACEHOLDER,), body)
