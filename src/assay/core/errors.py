"""Exit codes, and the one error that bad input raises."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path
lazy import unicodedata
lazy from difflib import get_close_matches

_MAX_LISTED_CHOICES = 12


class ExitCode(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    NOT_MEASURED = 3
    # Ctrl-C or SIGTERM. It is what a shell reports for SIGINT.
    INTERRUPTED = 130


class InputError(Exception):
    """Something that the user must correct. The command line prints it without a traceback and exits 2."""

    def __init__(self, cause: str, file: Path | str | None = None, line: int | None = None) -> None:
        super().__init__(cause, file, line)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        location = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{location}: {self.cause}" if location else self.cause


def describe_unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Return an error message for a `name` that is not in `choices`, with the nearest valid spelling."""
    choices_by_folded_name = {choice.casefold(): choice for choice in choices}
    message = f"unknown {kind} {name!r}"
    if nearest := get_close_matches(name.casefold(), choices_by_folded_name, n=1):
        suggestion = choices_by_folded_name[nearest[0]]
        return f"{message}{_describe_invisible_difference(name, suggestion)}; did you mean {suggestion!r}?"
    if not choices_by_folded_name:
        return message
    names = list(choices_by_folded_name.values())
    ellipsis = ", ..." if len(names) > _MAX_LISTED_CHOICES else ""
    return f"{message}; expected one of: {', '.join(names[:_MAX_LISTED_CHOICES])}{ellipsis}"


def _describe_invisible_difference(name: str, suggestion: str) -> str:
    if name != suggestion == unicodedata.normalize("NFC", name):
        return " (a letter in it is stored as two characters)"
    for actual, expected in zip(name, suggestion, strict=False) if len(name) == len(suggestion) else ():
        if actual.isalpha() and expected.isalpha() and actual.isascii() != expected.isascii():
            return f" (its {actual!r} is {'' if actual.isascii() else 'not '}a Latin letter)"
    return ""


def select_names(
    kind: str, requested: Sequence[str] | None, available: Iterable[str], file: Path | None = None
) -> list[str]:
    """Apply a filter such as --tasks, keeping the order of `available`. No filter selects everything."""
    names = list(dict.fromkeys(available))
    if requested is None:
        return names
    if not requested:
        raise InputError(f"the {kind} filter selects nothing", file)
    known, selected = set(names), set(requested)
    for name in requested:
        if name not in known:
            raise InputError(describe_unknown(kind, name, names), file)
    return [name for name in names if name in selected]
