"""Runs one-line test cases on Assay or on real OneScript, through the same BSL prelude.

A case is an expression, or statements that end in `Возврат`. Its result is the value as formatted by `Показ`,
or `!` followed by the error message.
"""

import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from assay.bsl import LimitExceeded, Limits, Session, Unsupported, compile_module

PRELUDE = Path(__file__).with_name("prelude.bsl").read_text(encoding="utf-8")
_RESULT_PREFIX = "→"


def _to_statements(case):
    return case.replace("Возврат ", "Итог = ") if "Возврат " in case else f"Итог = {case}"


@cache
def _compile_prelude(dialect):
    program = compile_module(PRELUDE, dialect)
    assert program.ok, program.diagnostics
    return program


def run_on_assay(case, dialect, limits=None):
    """Return the result of `case`, `limit NAME` if it exceeds a limit, or `unsupported FEATURE`."""
    session = Session(dialect, limits or Limits(steps=20_000_000))
    try:
        return session.load(_compile_prelude(dialect)).call("Проба", [_to_statements(case)])
    except LimitExceeded as error:
        return f"limit {error.limit}"
    except Unsupported as error:
        return f"unsupported {error.feature}"


def run_on_onescript(cases, executable):
    """Return the result of each case, or `crash` for one that terminates the process or times out."""
    results = []
    with TemporaryDirectory() as directory:
        script, cases_path = Path(directory, "cases.os"), Path(directory, "cases.txt")
        script.write_text(
            f'{PRELUDE}\nЧтение = Новый ЧтениеТекста("{cases_path}", "UTF-8");\n'
            "Случай = Чтение.ПрочитатьСтроку();\n"
            f'Пока Случай <> Неопределено Цикл Сообщить("{_RESULT_PREFIX}" + Проба(Случай));'
            " Случай = Чтение.ПрочитатьСтроку(); КонецЦикла;",
            encoding="utf-8-sig",
        )
        while len(results) < len(cases):
            batch = cases[len(results) :][:2000]
            cases_path.write_text("\n".join(map(_to_statements, batch)), encoding="utf-8")
            try:
                output = subprocess.run(
                    [executable, script], capture_output=True, timeout=30, check=False
                ).stdout
            except subprocess.TimeoutExpired as expired:
                output = expired.stdout or b""
            lines = [
                line[1:]
                for line in output.decode(errors="replace").split("\n")
                if line.startswith(_RESULT_PREFIX)
            ]
            results += lines + ["crash"] * (len(lines) < len(batch))
    return results


def read_table(path):
    """Return (case, expected) pairs. Each case is one line, followed by a line with `→` and its result."""
    lines = [
        line for line in path.read_text(encoding="utf-8").split("\n") if line and not line.startswith("//")
    ]
    return [(case, result.removeprefix("  → ")) for case, result in zip(lines[::2], lines[1::2], strict=True)]


def matches_expected(actual, expected):
    """Compare two results. An `expected` of `! TEXT` matches any error whose message contains TEXT."""
    return actual[0] == "!" and expected[2:] in actual if expected[0] == "!" else actual == expected
