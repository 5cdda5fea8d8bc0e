"""Recognises compile errors that may come from what the engine or the project lacks."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from enum import Enum, auto
from typing import Final

from assay.bsl import catalogue
from assay.bsl.dialect import ONEC
from assay.bsl.errors import Diagnostic, ErrorKind
from assay.bsl.syntax import diagnostics
from assay.bsl.syntax.cursor import MAX_NESTING
from assay.bsl.syntax.sources import Source, locate_line

_WORD: Final = re.compile(r"\w+")
_TOO_DEEP: Final = diagnostics.TOO_DEEP.format_text(ONEC, MAX_NESTING)
_NO_INTERCEPTED_METHOD: Final = diagnostics.NO_INTERCEPTED_METHOD.onec.partition("(")[0]
# The similarity of a misspelling to its name allows this many wrong letters.
_MISSPELLING_LETTERS: Final = 1.5


class MissingScope(Enum):
    NOTHING = auto()
    # The project is an extension without its configuration.
    COMMON_MODULES = auto()
    # The members of the module's owner, or the module that it extends.
    OWNER = auto()


def find_uncertain(
    errors: Sequence[Diagnostic], sources: Sequence[Source], missing: MissingScope
) -> list[Diagnostic]:
    if any(error.message == _TOO_DEEP for error in errors):
        # Parsing stopped there, so the other errors may follow from it.
        return list(errors)
    return [error for error in errors if _is_uncertain(error, sources, missing)]


def _is_uncertain(error: Diagnostic, sources: Sequence[Source], missing: MissingScope) -> bool:
    text = locate_line(sources, error.line).text[error.column - 1 :]
    name = match[0].lower() if (match := _WORD.match(text)) else ""
    if error.kind is ErrorKind.UNKNOWN_TYPE:
        # Each version of 1C adds types.
        return not _is_near(name, catalogue.list_type_keys(ONEC))
    if missing is MissingScope.OWNER:
        is_unknown_name = error.kind in (ErrorKind.UNKNOWN_VARIABLE, ErrorKind.UNKNOWN_FUNCTION)
        return is_unknown_name or error.message.startswith(_NO_INTERCEPTED_METHOD)
    if missing is MissingScope.COMMON_MODULES and error.kind is ErrorKind.UNKNOWN_VARIABLE:
        words = {word for source in sources for word in _WORD.findall(source.text.lower())}
        return not _is_near(name, words - {name})
    return False


def _is_near(name: str, known_names: Iterable[str]) -> bool:
    candidates = [known for known in known_names if abs(len(known) - len(name)) <= 1]
    return bool(get_close_matches(name, candidates, 1, 1 - _MISSPELLING_LETTERS / (len(name) + 2)))
