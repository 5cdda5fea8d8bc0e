"""Applies `#Если` and checks `#Область`."""

import re
from dataclasses import dataclass, field
from typing import Final

from assay.bsl.dialect import ONESCRIPT, Dialect
from assay.bsl.errors import Diagnostic
from assay.bsl.runtime.messages import Message
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.lexer import tokenize
from assay.bsl.syntax.tokens import DIRECTIVE, END, NAME, Token

_DIRECTIVE_PARTS: Final = re.compile(r"#\s*(\w*)(.*)")
_ACTIONS: Final = frozendict(
    {
        **dict.fromkeys(("если", "if"), "if"),
        **dict.fromkeys(("иначеесли", "elsif", "elseif"), "elsif"),
        **dict.fromkeys(("иначе", "else"), "else"),
        **dict.fromkeys(("конецесли", "endif"), "endif"),
        **dict.fromkeys(("область", "region"), "region"),
        **dict.fromkeys(("конецобласти", "endregion"), "endregion"),
    }
)
_IMPORTS: Final = frozenset({"использовать", "use"})
_RUNTIME_DIRECTIVES: Final = frozenset({"native", "stack"})
_MAX_CONDITION_TOKENS: Final = 200


@dataclass(slots=True)
class Preprocessed:
    tokens: list[Token] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # The libraries that `#Использовать` names.
    imports: list[str] = field(default_factory=list)


@dataclass(slots=True)
class _Conditional:
    start_token: Token
    # True if a branch is already selected, or the whole conditional is in an inactive branch.
    decided: bool
    active: bool = False


def apply_directives(tokens: list[Token], dialect: Dialect) -> Preprocessed:
    result = Preprocessed()
    conditionals: list[_Conditional] = []
    regions: list[Token] = []

    def report_error(token: Token, message: Message) -> None:
        text = message.format_text(dialect, _DIRECTIVE_PARTS.findall(token.text)[0][0])
        result.diagnostics.append(Diagnostic(token.line, token.column, message.kind, text))

    start = 0
    for index in [index for index, token in enumerate(tokens) if token.kind in (DIRECTIVE, END)]:
        token, active = tokens[index], not conditionals or conditionals[-1].active
        if active:
            result.tokens += tokens[start:index]
        start = index + 1
        if token.kind == END:
            result.tokens.append(token)
            break
        word, rest = _DIRECTIVE_PARTS.findall(token.text)[0]
        action = _ACTIONS.get(word.lower())
        if action == "if":
            conditionals.append(_Conditional(token, decided=not active))
        if action in ("if", "elsif", "else", "endif") and not conditionals:
            report_error(token, diagnostics.UNPAIRED_DIRECTIVE)
        elif action == "endif":
            conditionals.pop()
        elif action in ("if", "elsif", "else"):
            is_true = action == "else" or _ConditionParser(rest, dialect).evaluate_condition()
            if is_true is None:
                report_error(token, diagnostics.BAD_CONDITION)
            conditional = conditionals[-1]
            conditional.active = is_true is not False and not conditional.decided
            conditional.decided |= conditional.active
        elif not active:
            continue
        elif action == "region":
            regions.append(token)
            if [name_token.kind for name_token in tokenize(rest, dialect)] != [NAME, END]:
                report_error(token, diagnostics.EXPECTED_NAME)
        elif action == "endregion":
            if regions:
                regions.pop()
            else:
                report_error(token, diagnostics.UNPAIRED_DIRECTIVE)
        elif dialect is ONESCRIPT and not result.tokens and word.lower() in _IMPORTS:
            result.imports.append(rest.strip())
        elif not (dialect is ONESCRIPT and not result.tokens and word.lower() in _RUNTIME_DIRECTIVES):
            report_error(token, diagnostics.BAD_DIRECTIVE)
    for start_token in (*regions, *(conditional.start_token for conditional in conditionals)):
        report_error(start_token, diagnostics.UNPAIRED_DIRECTIVE)
    return result


class _ConditionParser:
    """Parses a condition: symbols combined with `И`, `Или`, `Не` and parentheses, followed by `Тогда`."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self._remaining_tokens = tokenize(text, dialect)[::-1]
        self._symbols = dialect.preprocessor_symbols
        self._valid = len(self._remaining_tokens) <= _MAX_CONDITION_TOKENS

    def evaluate_condition(self) -> bool | None:
        """Return the value of the condition, or None if it has a syntax error."""
        is_true = self._valid and self._evaluate_or()
        return is_true if self._accept_token("then") and self._accept_token(END) and self._valid else None

    def _accept_token(self, kind: str) -> Token | None:
        return self._remaining_tokens.pop() if self._remaining_tokens[-1].kind == kind else None

    def _evaluate_or(self) -> bool:
        is_true = self._evaluate_and()
        while self._accept_token("or"):
            is_true |= self._evaluate_and()
        return is_true

    def _evaluate_and(self) -> bool:
        is_true = self._evaluate_operand()
        while self._accept_token("and"):
            is_true &= self._evaluate_operand()
        return is_true

    def _evaluate_operand(self) -> bool:
        if self._accept_token("not"):
            return not self._evaluate_operand()
        if self._accept_token("("):
            is_true = self._evaluate_or()
            self._valid &= bool(self._accept_token(")"))
            return is_true
        symbol = self._accept_token(NAME)
        self._valid &= bool(symbol)
        return symbol is not None and symbol.value in self._symbols
