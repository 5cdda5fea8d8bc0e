"""`РегулярноеВыражение` and its result types. OneScript only."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Final

from assay.bsl.declare import constructor, getter, global_type, method, setter
from assay.bsl.dialect import ONESCRIPT
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.array import Array
from assay.bsl.library.patterns.results import (
    Capture,
    charge_matches,
    compile_for_dialect,
    get_match_span,
    get_span_text,
    replace_matches,
)
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_int32, to_integer
from assay.bsl.runtime.values import BslObject, Value
lazy from assay.bsl.library.patterns.matcher import Matcher, Span, Spans

_SUBSTITUTION: Final = r"(\$(?:[0-9]+|\{\w+\}|[$&`'+_]))"
_OUT_OF_RANGE: Final = errors.define_dotnet_error(
    "ArgumentOutOfRangeException",
    "Specified argument was out of the range of valid values. (Parameter '{0}')",
    ErrorKind.INDEX_OUT_OF_RANGE,
)


@global_type("РегулярноеВыражение", "Regex", only=ONESCRIPT)
class Regex(BslObject):
    __slots__ = ("_ignore_case", "_multiline", "_pattern", "_source")

    def __init__(self, source: str) -> None:
        self._source = source
        self._compile_pattern(True, True)

    @staticmethod
    @constructor()
    def create_instance(source: str) -> Regex:
        return Regex(source)

    def _compile_pattern(self, ignore_case: bool, multiline: bool) -> None:
        self._ignore_case, self._multiline = ignore_case, multiline
        self._pattern = compile_for_dialect(self._source, ignore_case, multiline)

    def _iter_matches(self, text: str, start: int | None = 0) -> Iterator[Spans]:
        if not 0 <= (start or 0) <= len(text):
            raise _OUT_OF_RANGE("startat")
        return Matcher(self._pattern, text).iter_matches(start or 0)

    @getter("ИгнорироватьРегистр", "IgnoreCase")
    def get_ignore_case(self) -> bool:
        return self._ignore_case

    @setter("ИгнорироватьРегистр", "IgnoreCase")
    def set_ignore_case(self, ignore_case: bool | None) -> None:
        self._compile_pattern(bool(ignore_case), self._multiline)

    @getter("Многострочный", "Multiline")
    def get_multiline(self) -> bool:
        return self._multiline

    @setter("Многострочный", "Multiline")
    def set_multiline(self, multiline: bool | None) -> None:
        self._compile_pattern(self._ignore_case, bool(multiline))

    @method("Совпадает", "IsMatch")
    def is_match(self, text: str, start: int | None = 0) -> bool:
        return any(self._iter_matches(text, start))

    @method("НайтиСовпадения", "Matches")
    def find_matches(self, text: str, start: int | None = 0) -> Matches:
        return Matches(text, list(charge_matches(self._iter_matches(text, start))), self._pattern.names)

    @method("Разделить", "Split")
    def split_text(self, text: str, count: int | None = 0, start: int | None = 0) -> Array:
        """Split `text` at each match. The result also includes the text captured by the groups."""
        if (count := to_int32(count or 0)) < 0:
            raise _OUT_OF_RANGE("count")
        parts: list[Value] = []
        position = 0
        for spans in islice(charge_matches(self._iter_matches(text, start)), count - 1 if count else None):
            parts += (
                get_span_text(text, span)
                for span in ((position, get_match_span(spans)[0]), *spans[1:])
                if span
            )
            position = get_match_span(spans)[1]
        return Array([*parts, get_span_text(text, (position, len(text)))])

    @method("Заменить", "Replace")
    def replace_all(self, text: str, replacement: str) -> str:
        charge_steps(len(replacement))
        names = self._pattern.names
        numbers: dict[str, int | str] = {
            name: index for index, group_name in enumerate(names) for name in (group_name, str(index))
        }
        numbers |= {"&": 0, "+": len(names) - 1, "$": "$"}
        # Each part is literal text, a group number, or a 1-tuple with a symbol that selects the text before
        # the match (`), the text after it ('), or the entire text (_).
        template: list[str | int | tuple[str]] = []
        for index, part in enumerate(re.split(_SUBSTITUTION, replacement)):
            name = re.sub("^0+(?=[0-9])", "", part[1:].strip("{}")) if index % 2 else ""
            if part:
                template.append((name,) if name in ("`", "'", "_") else numbers.get(name, part))

        def expand_template(spans: Spans) -> Iterator[str | Span | None]:
            for part in template:
                if isinstance(part, tuple):
                    start, end = get_match_span(spans)
                    yield {"`": (0, start), "'": (end, len(text)), "_": (0, len(text))}[part[0]]
                else:
                    yield part if isinstance(part, str) else spans[part]

        return replace_matches(text, self._iter_matches(text), expand_template)


class _IndexedCapture(Capture):
    __slots__ = ()

    @getter("Индекс", "Index")
    def get_index(self) -> int:
        return self.span[0] if self.span else 0


@global_type("ГруппаРегулярногоВыражения", "RegExGroup", only=ONESCRIPT)
class Group(_IndexedCapture):
    __slots__ = ("_name",)

    def __init__(self, text: str, span: Span | None, name: str) -> None:
        super().__init__(text, span)
        self._name = name

    @getter("Имя", "Name")
    def get_name(self) -> str:
        return self._name


@global_type("КоллекцияГруппРегулярногоВыражения", "RegExGroupCollection", only=ONESCRIPT)
class Groups(BslObject):
    """Indexing with an unknown number or name returns an empty group."""

    __slots__ = ("_names", "_spans", "text")

    def __init__(self, text: str, spans: Spans, names: list[str]) -> None:
        self.text, self._spans, self._names = text, spans, names

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, range(len(self._spans)))

    def __getitem__(self, index: Value) -> Value:
        number = to_int32(index)
        if 0 <= number < len(self._spans):
            return Group(self.text, self._spans[number], self._names[number])
        return Group(self.text, None, "")

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self._spans)

    @method("ПоИмени", "FromName")
    def get_by_name(self, name: str) -> Value:
        return self[self._names.index(name) if name in self._names else -1]


@global_type("СовпадениеРегулярногоВыражения", "RegExMatch", only=ONESCRIPT)
class Match(_IndexedCapture):
    __slots__ = ("_groups",)

    def __init__(self, text: str, spans: Spans, names: list[str]) -> None:
        super().__init__(text, spans[0])
        self._groups = Groups(text, spans, names)

    @getter("Группы", "Groups")
    def get_groups(self) -> Groups:
        return self._groups


@global_type("КоллекцияСовпаденийРегулярногоВыражения", "RegExMatchCollection", only=ONESCRIPT)
class Matches(BslObject):
    __slots__ = ("_matches", "_names", "_text")

    def __init__(self, text: str, matches: list[Spans], names: list[str]) -> None:
        self._text, self._matches, self._names = text, matches, names

    def __iter__(self) -> Iterator[Value]:
        return (Match(self._text, spans, self._names) for spans in self._matches)

    def __getitem__(self, index: Value) -> Value:
        if not 0 <= (position := to_integer(index)) < len(self._matches):
            raise _OUT_OF_RANGE("i")
        return Match(self._text, self._matches[position], self._names)

    def is_filled(self) -> bool:
        return bool(self._matches)

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self._matches)
