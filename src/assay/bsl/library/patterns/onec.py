"""The `Стр…ПоРегулярномуВыражению` functions and their result types. 1C only."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from assay.bsl.declare import getter, global_function, global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.library.collections.array import Array
from assay.bsl.library.patterns.results import (
    Capture,
    charge_matches,
    compile_for_dialect,
    get_match_span,
    replace_matches,
)
from assay.bsl.library.strings import FROM_END, SEARCH_DIRECTION
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import Value
lazy from assay.bsl.library.patterns.matcher import Matcher, Span, Spans


@global_type(
    "ГруппаРезультатаПоискаПоРегулярномуВыражению",
    "ResultOfSearchByRegularExpressionGroup",
    title="Группа результата поиска по регулярному выражению",
    only=ONEC,
)
class ResultGroup(Capture):
    __slots__ = ()

    @getter("НачальнаяПозиция", "StartIndex")
    def get_start(self) -> int:
        return self.span[0] + 1 if self.span else 0


@global_type(
    "РезультатПоискаПоРегулярномуВыражению",
    "ResultOfSearchByRegularExpression",
    title="Результат поиска по регулярному выражению",
    only=ONEC,
)
class Result(ResultGroup):
    __slots__ = ("_spans",)

    def __init__(self, text: str, spans: Spans) -> None:
        super().__init__(text, spans[0])
        self._spans = spans

    @method("ПолучитьГруппы", "GetGroups")
    def get_groups(self) -> Array:
        charge_steps(len(self._spans))
        return Array([ResultGroup(self.text, span) for span in self._spans[1:]])


def _require_strings(*texts: Value) -> None:
    for position, text in enumerate(texts, 1):
        if type(text) is not str:
            raise messages.ARGUMENT_TYPE(position)


def _iter_matches_backward(matcher: Matcher, start: int, end: int) -> Iterator[Spans]:
    """Yield non-overlapping matches that end by `end`, trying start positions from `start` down to 0."""
    for position in range(start, -1, -1):
        if (spans := matcher.match_at(position)) and get_match_span(spans)[1] <= end:
            yield spans
            end = position


@global_function("СтрНайтиПоРегулярномуВыражению", "StrFindByRegularExpression", only=ONEC)
def find_match(
    text: Value,
    source: Value,
    direction: Value = None,
    start: int | None = None,
    occurrence: int = 1,
    ignore_case: bool = False,
    multiline: bool = False,
) -> Result:
    _require_strings(text, source)
    backward = SEARCH_DIRECTION.check_argument(direction, 3) is FROM_END
    matcher = Matcher(compile_for_dialect(source, ignore_case, multiline), text)
    if not text or not source:
        return Result(text, [None])
    if start is not None and not 1 <= start <= len(text):
        raise messages.ARGUMENT_VALUE(4)
    if not 1 <= occurrence < 2**31:
        raise messages.ARGUMENT_VALUE(5)
    if backward:
        matches = _iter_matches_backward(matcher, (start or len(text)) - 1, len(text))
    else:
        matches = matcher.iter_matches((start or 1) - 1)
    return Result(text, next(islice(matches, occurrence - 1, None), [None]))


@global_function("СтрНайтиВсеПоРегулярномуВыражению", "StrFindAllByRegularExpression", only=ONEC)
def find_all_matches(text: Value, source: Value, ignore_case: bool = False, multiline: bool = False) -> Array:
    _require_strings(text, source)
    matches = Matcher(compile_for_dialect(source, ignore_case, multiline), text).iter_matches()
    return Array([Result(text, spans) for spans in charge_matches(matches)] if text and source else [])


@global_function("СтрПодобнаПоРегулярномуВыражению", "StrLikeByRegularExpression", only=ONEC)
def is_full_match(text: Value, source: Value, ignore_case: bool = False, multiline: bool = False) -> bool:
    _require_strings(text, source)
    return (
        Matcher(compile_for_dialect(source, ignore_case, multiline, anchor_end=True), text).match_at(0)
        is not None
    )


@global_function("СтрЗаменитьПоРегулярномуВыражению", "StrReplaceByRegularExpression", only=ONEC)
def replace_all(
    text: Value, source: Value, replacement: Value, ignore_case: bool = False, multiline: bool = False
) -> str:
    _require_strings(text, source, replacement)
    charge_steps(len(replacement))
    pattern = compile_for_dialect(source, ignore_case, multiline)
    max_group = len(pattern.names) - 1
    tokens = re.findall(rf"\$([0-9]{{1,{len(str(max_group))}}})|\\(.?)|(.[^$\\]*)", replacement, re.DOTALL)
    template = [int(number) if number else escaped + plain for number, escaped, plain in tokens]
    matches = Matcher(pattern, text).iter_matches()
    valid_prefix = list(takewhile(lambda part: isinstance(part, str) or part <= max_group, template))

    def expand_template(spans: Spans) -> Iterator[str | Span | None]:
        return (part if isinstance(part, str) else spans[part] for part in valid_prefix)

    # At a reference to a nonexistent group, 1C stops and returns the output produced so far.
    if valid_prefix != template and (first := next(matches, None)):
        return replace_matches(text, [first], expand_template)[: get_match_span(first)[1] - len(text) or None]
    return replace_matches(text, matches, expand_template)
