"""Pattern compilation and result construction shared by the regular expressions of both dialects."""

from collections.abc import Callable, Iterable, Iterator
from typing import Final

from assay.bsl.declare import getter
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.text_builder import TextBuilder
from assay.bsl.runtime.context import charge_elements, charge_steps
from assay.bsl.runtime.values import BslObject

# Imported lazily because the `regex` package is slow to import, and few programs need it.
lazy from assay.bsl.library.patterns.matcher import Pattern, Span, Spans, compile_pattern
lazy from assay.bsl.library.patterns.scanner import PatternError

_INVALID_PATTERN: Final = errors.define_dotnet_error(
    "Text.RegularExpressions.RegexParseException",
    "Invalid pattern '{0}': {1}.",
    ErrorKind.ARGUMENT_VALUE,
    "Ошибка в регулярном выражении: {1}",
)


def compile_for_dialect(
    source: str, ignore_case: bool, multiline: bool, *, anchor_end: bool = False
) -> Pattern:
    try:
        return compile_pattern(
            source, icu=is_onec(), ignore_case=ignore_case, multiline=multiline, anchor_end=anchor_end
        )
    except PatternError as error:
        raise _INVALID_PATTERN(source, error) from None


def get_match_span(spans: Spans) -> Span:
    return spans[0] or (0, 0)


def get_span_text(text: str, span: Span | None) -> str:
    start, end = span or (0, 0)
    charge_steps(end - start)
    return text[start:end]


def charge_matches(matches: Iterable[Spans]) -> Iterator[Spans]:
    """Yield `matches`, charging each group of each match as one collection element."""
    total = 0
    for spans in matches:
        total += len(spans)
        charge_elements(len(spans), total)
        yield spans


def replace_matches(
    text: str, matches: Iterable[Spans], expand: Callable[[Spans], Iterable[str | Span | None]]
) -> str:
    """Replace each match in `text` with the strings and spans of `text` that `expand` returns for it."""
    result = TextBuilder()
    position = 0
    for spans in matches:
        start, end = get_match_span(spans)
        for part in ((position, start), *expand(spans)):
            result.add(part if isinstance(part, str) else text[part[0] : part[1]] if part else "")
        position = end
    result.add(text[position:])
    return result.get_text()


class Capture(BslObject):
    """The text captured by a match or a group."""

    __slots__ = ("span", "text")

    def __init__(self, text: str, span: Span | None) -> None:
        self.text = text
        self.span = span

    @getter("Значение", "Value")
    def get_value(self) -> str:
        return get_span_text(self.text, self.span)

    @getter("Длина", "Length")
    def get_length(self) -> int:
        return self.span[1] - self.span[0] if self.span else 0
