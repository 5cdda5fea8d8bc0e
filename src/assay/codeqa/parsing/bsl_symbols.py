"""Finds BSL definitions by keyword, so that a module with syntax errors is still searchable."""

import re
from collections.abc import Iterator

from assay.codeqa.parsing.symbol import Symbol, SymbolKind

_KEYWORD = re.compile(
    r"\s*(?:(?:(?:асинх|async)\s+)?(?:процедура|функция|procedure|function)\s+(?P<method>\w+)"
    r"|(?:перем|var)\s+(?P<variables>\w[\w \t,]*))",
    re.IGNORECASE,
)
_END = re.compile(
    r'(?!\s*\|)(?:[^"/]|"[^"]*"|/(?!/))*?(?<![\w.])(?:конецпроцедуры|конецфункции|endprocedure|endfunction)\b',
    re.IGNORECASE,
)


def iter_bsl_symbols(lines: list[str]) -> Iterator[Symbol]:
    name, start_line = "", 0
    for line_number, line in enumerate(lines, 1):
        if match := _KEYWORD.match(line):
            if match["method"]:
                if name:
                    yield Symbol(name, SymbolKind.FUNCTION, start_line, line_number - 1)
                name, start_line = match["method"], line_number
            elif not name:
                for declaration in filter(str.strip, match["variables"].split(",")):
                    yield Symbol(declaration.split()[0], SymbolKind.VARIABLE, line_number, line_number)
        if name and ("конец" in (lowered := line.lower()) or "end" in lowered) and _END.match(line):
            yield Symbol(name, SymbolKind.FUNCTION, start_line, line_number)
            name = ""
    if name:
        yield Symbol(name, SymbolKind.FUNCTION, start_line, len(lines))
