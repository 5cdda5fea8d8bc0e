"""Builds the BSL modules for one 1C session. All edits preserve the answer's line numbers."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Final

from assay.bench.engines.onec.fixtures import format_literal
from assay.bench.engines.protocol import CANDIDATE_MODULE
from assay.bsl import ONEC, tokenize
from assay.bsl.syntax.editing import export_method
from assay.bsl.syntax.statements import METHOD_STARTS
from assay.infobase.template import LOADING_TIME

SERVER_MODULE: Final = "AssayServer"
CLOCK_MODULE: Final = "AssayClock"
# The number of harness lines that precede the task's script in the tests module.
LINES_BEFORE_SCRIPT: Final = 1

_CLOCK_FUNCTIONS: Final = {"текущаядата", "currentdate", "текущаядатасеанса", "currentsessiondate"}
_SAFE_MODE_SWITCHES: Final = ("установитьотключениебезопасногорежима", "setsafemodedisabled")
# Default implementations, each added unless the task's script defines a method of that name.
_HELPERS: Final = frozendict(
    {
        "спр": """Функция Спр(Справочник, Наименование)
Возврат Справочники[Справочник].НайтиПоНаименованию(Наименование, Истина);
КонецФункции""",
        "создатьфикстуры": """Процедура СоздатьФикстуры()
Если AssayLoaded = Истина Тогда Возврат; КонецЕсли;
AssayLoaded = Истина;
{{DATA}}
КонецПроцедуры""",
    }
)


@dataclass(frozen=True, slots=True)
class Modules:
    # Maps the name of each common module to its source.
    common: dict[str, str]
    tests: str
    client: str
    # A random secret that the caller must pass to start the tests.
    key: str


def build_modules(
    now: datetime, main: str, *, answer: str = "", entry: str = "", script: str = "", fixture_code: str = ""
) -> Modules:
    """Build modules that run the statements in `main`. `fixture_code` is the body of `СоздатьФикстуры()`."""
    key = secrets.token_hex(16)
    script = _instrument_script(
        f"{script}\nФункция AssayMain(AssayTest)\n{main}\n;КонецФункции".replace("{{ENTRY}}", entry)
    )
    tokens = tokenize(script, ONEC)
    declared_methods = {token.value for previous, token in pairwise(tokens) if previous.kind in METHOD_STARTS}
    tests = [
        "Перем AssayCaught, AssayLoaded;",
        _freeze_clock(script),
        _read_bundled_module("harness.bsl").replace("{{KEY}}", key),
        *(
            text.replace("{{DATA}}", fixture_code)
            for name, text in _HELPERS.items()
            if name not in declared_methods
        ),
    ]
    fixed_time = format_literal(now + LOADING_TIME)
    common = {
        CANDIDATE_MODULE: _freeze_clock(export_method(answer.replace("\r\n", "\n"), entry, ONEC)),
        SERVER_MODULE: _read_bundled_module("server.bsl"),
        CLOCK_MODULE: f"Функция Сейчас() Экспорт\nВозврат {fixed_time};\nКонецФункции",
    }
    return Modules(common, "\n".join(tests), _read_bundled_module("client.bsl"), key)


def build_test_dispatch(test_names: Sequence[str]) -> str:
    """Return statements that run the test whose index in `test_names` follows the key."""
    return "\n".join(
        f'Если AssayTest = "{index}" Тогда {name}(); КонецЕсли;' for index, name in enumerate(test_names)
    )


def can_disable_safe_mode(answer: str) -> bool:
    return any(name in answer.lower() for name in _SAFE_MODE_SWITCHES)


def _read_bundled_module(name: str) -> str:
    return Path(__file__).with_name(name).read_text("utf-8")


def _instrument_script(script: str) -> str:
    """Make every method of `script` private, and record the error in each Исключение block."""
    script = script.replace("\r\n", "\n")
    tokens = tokenize(script, ONEC)
    edits = []
    for previous, token in pairwise(tokens):
        if token.kind == "export" and previous.kind == ")":
            edits.append((token.start, token.end, ""))
        elif token.kind == "except" and previous.kind != ".":
            edits.append((token.end, token.end, " AssayNote(ИнформацияОбОшибке()); "))
    return _apply_edits(script, edits)


def _freeze_clock(source: str) -> str:
    """Redirect calls for the current date to `CLOCK_MODULE`.

    This makes verdicts independent of the date, and keeps cached infobases valid.
    """
    tokens = tokenize(source, ONEC)
    edits = [
        (name.start, name.end, f"{CLOCK_MODULE}.Сейчас")
        for previous, name, opening, closing in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False)
        if name.text.lower() in _CLOCK_FUNCTIONS
        and (opening.kind, closing.kind) == ("(", ")")
        and previous.kind not in (".", "new", *METHOD_STARTS)
    ]
    return _apply_edits(source, edits)


def _apply_edits(source: str, edits: list[tuple[int, int, str]]) -> str:
    parts, position = [], 0
    for start, end, text in edits:
        parts += [source[position:start], text]
        position = end
    return "".join([*parts, source[position:]])
