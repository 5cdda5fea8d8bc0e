"""`СтрШаблон`, `НСтр`, and the `name=value; ...` lists that `НСтр` shares with `Формат`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps, charge_string
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import Value

_MAX_ARGUMENTS: Final = 10
# The parse results of longer texts are not cached, which bounds the caches' memory.
_MAX_CACHED_LENGTH: Final = 1_000
_PLACEHOLDER: Final = r"(%%)|%(\d{1,9})|%\((\d{1,9})\)|%"
_NAME: Final = r"\s*([^\W\d_][\w.\s]*)=\s*"
_QUOTED: Final = r"""'((?:[^']|'')*)'?\s*;?|"((?:[^"]|"")*)"?\s*;?"""
# Keyed by `is_onec()`. In OneScript a single space ends an unquoted value.
_UNQUOTED: Final = frozendict({False: r"((?:[^ ;]|  )*)\s*;?", True: r"([^;]*);?"})

_SYNTAX_ERROR: Final = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Template syntax error at position {0}",
    "Ошибка синтаксиса шаблона в позиции {0}",
)
_INVALID_PLACEHOLDER: Final = Message(
    ErrorKind.ARGUMENT_VALUE,
    "Template syntax error at position {0}. Invalid substitution number: '{1}'",
    "Ошибка синтаксиса шаблона в позиции {0}",
)
_TRAILING_SPACE: Final = errors.define_dotnet_error(
    "ArgumentOutOfRangeException",
    "Specified argument was out of the range of valid values. (Parameter 'index')",
    ErrorKind.ARGUMENT_VALUE,
)


def parse_options(text: str) -> Mapping[str, str]:
    """Parse `name=value; ...` into values by lowercase name. Parsing stops at the first malformed option."""
    charge_steps(len(text))
    parse = _parse_options_cached if len(text) <= _MAX_CACHED_LENGTH else _parse_options
    return parse(text, is_onec())


def _parse_options(text: str, onec: bool) -> Mapping[str, str]:
    option_pattern = re.compile(f"{'[;]*' * onec}{_NAME}(?:{_QUOTED}|{_UNQUOTED[onec]})")
    options = {}
    position = 0
    while match := option_pattern.match(text, position):
        name, single_quoted, double_quoted, unquoted = match.groups()
        if unquoted is not None:
            # 1C treats a space inside an unquoted value as an error, and ignores the remaining options.
            if onec and " " in unquoted.strip():
                break
            value = unquoted.strip() if onec else unquoted.replace("  ", " ")
        elif single_quoted is not None:
            value = single_quoted.replace("''", "'")
        else:
            value = double_quoted.replace('""', '"')
        options[name.strip().lower()] = value
        position = match.end()
    if text[position:].isspace() and not onec:
        raise _TRAILING_SPACE()
    return options


_parse_options_cached: Final = lru_cache(maxsize=256)(_parse_options)


@global_function("НСтр", "NStr")
def select_translation(text: str, language: str | None = None) -> str:
    translations = parse_options(text)
    if language is not None:
        return translations.get(language.lower(), "")
    if is_onec():
        return translations.get("ru", "")
    return translations.get("en", next(iter(translations.values()), ""))


@global_function("СтрШаблон", "StrTemplate")
def fill_template(
    template: str,
    first: Value = None,
    second: Value = None,
    third: Value = None,
    fourth: Value = None,
    fifth: Value = None,
    sixth: Value = None,
    seventh: Value = None,
    eighth: Value = None,
    ninth: Value = None,
    tenth: Value = None,
) -> str:
    arguments = (first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth)
    charge_steps(len(template))
    parse = _parse_template_cached if len(template) <= _MAX_CACHED_LENGTH else _parse_template
    segments, arity = parse(template)
    if arguments[arity:].count(None) < _MAX_ARGUMENTS - arity:
        raise messages.TOO_MANY_ARGUMENTS()
    texts = list(map(to_string, arguments[:arity]))
    parts = [texts[segment] if isinstance(segment, int) else segment for segment in segments]
    charge_string(sum(map(len, parts)))
    return "".join(parts)


def _parse_template(template: str) -> tuple[list[str | int], int]:
    """Return the segments of `template` (literal strings and argument indexes) and its argument count."""
    segments: list[str | int] = []
    arity = position = 0
    for match in re.finditer(_PLACEHOLDER, template):
        if match.lastindex is None:
            raise _SYNTAX_ERROR(match.start() + 2)
        number = 0 if match[1] else int(match[match.lastindex])
        if not (match[1] or 1 <= number <= _MAX_ARGUMENTS):
            raise _INVALID_PLACEHOLDER(match.start() + 2, number)
        segments += template[position : match.start()], number - 1 if number else "%"
        arity, position = max(arity, number), match.end()
    return [*segments, template[position:]], arity


_parse_template_cached: Final = lru_cache(maxsize=256)(_parse_template)
