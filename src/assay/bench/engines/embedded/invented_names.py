"""Selects the compile errors that show an invented platform name, and not a slip in a local name."""

from difflib import get_close_matches
from itertools import pairwise
from typing import Final

from assay.bench.engines.embedded.observations import convert_diagnostics
from assay.bench.engines.protocol import Problem
from assay.bsl import ONEC, ErrorKind, Program, catalogue, tokenize
from assay.bsl.errors import Diagnostic
from assay.bsl.syntax.statements import METHOD_STARTS
from assay.bsl.syntax.tokens import NAME, Token

# The `difflib` ratio from which an unknown name is taken for a misspelling of a declared one.
_MISSPELLING_RATIO: Final = 0.85
_MAX_EXAMINED_DIAGNOSTICS: Final = 200
_DECLARING_KEYWORDS: Final = frozenset({"var", "each", "for"})
_STATEMENT_BOUNDARIES: Final = frozenset({";", ")", "then", "else", "do", "try", "except", "export"})


def find_invented_names(program: Program, source: str) -> list[Problem]:
    """Return the diagnostics about an unknown type, global function, or global object with members."""
    tokens = tokenize(source.replace("\r\n", "\n"), ONEC)
    variables = _list_variables(tokens) | {
        parameter.lower() for method in program.methods for parameter in method.parameters
    }
    methods = {
        name.value
        for keyword, name in pairwise(tokens)
        if keyword.kind in METHOD_STARTS and name.kind == NAME
    }
    uses = {(token.line, token.column): (token, following) for token, following in pairwise(tokens)}

    def is_invented(diagnostic: Diagnostic) -> bool:
        if diagnostic.kind is ErrorKind.UNKNOWN_TYPE:
            return True
        if (diagnostic.line, diagnostic.column) not in uses:
            return False
        token, following = uses[diagnostic.line, diagnostic.column]
        if diagnostic.kind is ErrorKind.UNKNOWN_FUNCTION:
            # A module that is cut short may lack its own helper.
            return program.balanced and not _resembles_any(token.value, methods)
        is_dereferenced = diagnostic.kind is ErrorKind.UNKNOWN_VARIABLE and following.kind in (".", "[")
        # An undeclared name such as `Запрос` or `Массив` is a forgotten variable, named after its type.
        is_type_name = catalogue.get_type_names(ONEC, token.value) is not None
        return is_dereferenced and not is_type_name and not _resembles_any(token.value, variables)

    return convert_diagnostics(filter(is_invented, program.diagnostics[:_MAX_EXAMINED_DIAGNOSTICS]))


def _list_variables(tokens: list[Token]) -> set[str]:
    """Return the lower-case names that the module declares or assigns to, in any method."""
    return {
        token.value
        for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if token.kind == NAME
        and (
            previous.kind in _DECLARING_KEYWORDS
            or (previous.kind in _STATEMENT_BOUNDARIES and following.kind == "=")
        )
    }


def _resembles_any(name: str, declared_names: set[str]) -> bool:
    return bool(get_close_matches(name, declared_names, n=1, cutoff=_MISSPELLING_RATIO))
