"""Parses a module: its variables, its methods and its body."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from assay.bsl.dialect import Dialect
from assay.bsl.errors import Diagnostic
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.cursor import NestingTooDeep, ParseError
from assay.bsl.syntax.lexer import tokenize
from assay.bsl.syntax.nodes import Literal, Method, Module, Parameter, SimpleStatement
from assay.bsl.syntax.preprocessor import apply_directives
from assay.bsl.syntax.statements import METHOD_STARTS, StatementParser
from assay.bsl.syntax.tokens import BLOCK_END_KEYWORDS, END, NAME, NUMBER, STRING, Token


@dataclass(frozen=True, slots=True)
class ParseResult:
    module: Module
    diagnostics: list[Diagnostic]
    # True if every block has its end keyword, counted regardless of order.
    balanced: bool
    imports: list[str]


def parse_module(
    source: str, dialect: Dialect, *, has_state: bool = True, drop_body: bool = False
) -> ParseResult:
    """Parse `source`. `has_state` allows variables and a body; `drop_body` ignores text after the methods."""
    tokens = tokenize(source, dialect)
    preprocessed = apply_directives(truncate_after_last_method(tokens) if drop_body else tokens, dialect)
    parser = _ModuleParser(preprocessed.tokens, source, dialect)
    balanced = not any(parser.unclosed.values())
    module = Module()
    with suppress(NestingTooDeep):
        parser.parse_into(module, has_state)
    errors = sorted([*parser.diagnostics, *preprocessed.diagnostics], key=lambda error: error.line)
    return ParseResult(module, errors, balanced, preprocessed.imports)


def parse_fragment(source: str, dialect: Dialect, *, is_expression: bool) -> ParseResult:
    """Parse the argument of `Вычислить` or `Выполнить` as a module body."""
    preprocessed = apply_directives(tokenize(source, dialect), dialect)
    parser = _ModuleParser(preprocessed.tokens, source, dialect)
    module = Module()
    with suppress(NestingTooDeep, ParseError):
        if is_expression:
            module.body = [SimpleStatement(parser.token, "return", (parser.parse_expression_before(END),))]
            if parser.token.kind not in (";", END):
                parser.report_error(diagnostics.BAD_EXPRESSION)
        else:
            module.body = parser.parse_block(END)
    return ParseResult(module, [*preprocessed.diagnostics, *parser.diagnostics], True, [])


def truncate_after_last_method(tokens: list[Token]) -> list[Token]:
    ends = [index for index, token in enumerate(tokens) if token.kind in ("endfunction", "endprocedure")]
    if not ends:
        return tokens
    # Keep the directives after the last method: they may close an earlier `#Если` or `#Область`.
    last = ends[-1] + 1
    while tokens[last].text.startswith("#"):
        last += 1
    return [*tokens[:last], tokens[-1]]


class _ModuleParser(StatementParser):
    def parse_into(self, module: Module, has_state: bool) -> None:
        while self.token.kind != END:
            annotations = self._parse_annotations()
            is_async = self.token.value in ("асинх", "async") and self.peek_token().kind in METHOD_STARTS
            if is_async:
                if not self.dialect.has_async:
                    self.report_error(diagnostics.NO_ASYNC, at_token=True)
                self.consume_token()
            if self.token.kind in METHOD_STARTS:
                self.in_async_method = is_async
                self._parse_method(module, annotations)
                self.in_async_method = False
            elif self.token.kind == "var":
                if module.methods or not has_state:
                    self.report_error(
                        diagnostics.LATE_VARIABLE if has_state else diagnostics.ONLY_METHODS, at_token=True
                    )
                count = len(module.variables)
                self._parse_variables(module.variables, module.exported_variables)
                module.variable_annotations |= {name.start: annotations for name in module.variables[count:]}
            elif annotations:
                self.report_error(diagnostics.MISPLACED_ANNOTATION, at_token=True)
            elif has_state:
                module.body += self.parse_block(END)
            elif not self.accept_token(";"):
                self.report_error(
                    diagnostics.ONLY_METHODS if self.token.kind == NAME else diagnostics.TEXT_AFTER_END,
                    at_token=True,
                )
                while self.token.kind != END and not (self.token.kind in METHOD_STARTS and self.starts_line):
                    self.consume_token()

    def _parse_annotations(self) -> dict[str, str]:
        annotations = {}
        while self.accept_token("&"):
            has_text = self.token.kind == NAME and self.peek_token().kind == "("
            argument = self.tokens[self.position + 2] if has_text else self.token
            annotations[self.token.text.lower()] = argument.value if argument.kind == STRING else ""
            with suppress(ParseError):
                self.expect_name()
                self._parse_annotation_arguments()
        return annotations

    def _parse_annotation_arguments(self) -> None:
        if not self.accept_token("(") or self.accept_token(")"):
            return
        while True:
            if not self.accept_token(NAME) or self.accept_token("="):
                with self.enter_nested():
                    if not self._parse_annotations():
                        self._parse_constant()
            if not self.accept_token(","):
                break
        self.expect_token(")")

    def _parse_constant(self) -> Literal:
        if self.peek_token().kind == NUMBER:
            self.accept_token("+")
        if literal := self.parse_literal():
            return literal
        raise self.create_error(diagnostics.NO_LITERAL)

    def _parse_variables(self, names: list[Token], exported: set[str] | None = None) -> None:
        """Parse `Перем` into `names`. `exported` is None for local variables."""
        start = self.position
        self.consume_token()
        try:
            while True:
                names.append(self.expect_name())
                if self.token.kind == "export":
                    if exported is None:
                        raise self.create_error(diagnostics.EXPORTED_LOCAL, names[-1].text)
                    exported.add(names[-1].value)
                    self.consume_token()
                if not self.accept_token(","):
                    break
            if not self.accept_token(";"):
                raise self.create_error(diagnostics.EXPECTED_SEMICOLON)
        except ParseError:
            if not self.starts_line:
                self.skip_statement()
                self.accept_token(";")
            for previous, token in pairwise(self.tokens[start : self.position]):
                if previous.kind == "," and token.kind == NAME and token not in names:
                    names.append(token)

    def _parse_method(self, module: Module, annotations: dict[str, str]) -> None:
        start = self.position
        start_token = self.consume_token()
        method = Method(self.token, start_token.kind == "function", start_token.line, annotations=annotations)
        module.methods.append(method)
        try:
            self.expect_name()
            self._parse_parameters(method.parameters)
            method.exported = self.accept_token("export")
            method.has_valid_signature = True
        except ParseError:
            while self.token.kind != END and not (self.starts_line and self.previous.kind not in ("(", ",")):
                self.consume_token()
            method.body.append(self._create_invalid_statement(start))
        while self.token.kind == "var":
            self._parse_variables(method.variables)
        end_keyword = BLOCK_END_KEYWORDS[start_token.kind]
        method.body += self.parse_block(end_keyword)
        method.end_line = self.token.line
        self.accept_token(end_keyword)

    def _parse_parameters(self, parameters: list[Parameter]) -> None:
        self.expect_token("(")
        while parameters or self.token.kind != ")":
            self._parse_annotations()
            by_value = self.accept_token("val")
            name = self.expect_name()
            parameters.append(
                Parameter(name, by_value, self._parse_constant() if self.accept_token("=") else None)
            )
            if not self.accept_token(","):
                break
        self.expect_token(")")
