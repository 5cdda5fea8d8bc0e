"""Counts data accesses from the SDBL events in 1C's technological log."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final
from xml.sax.saxutils import quoteattr

from assay.bench.engines.embedded.call_observer import get_owner_name
from assay.bench.engines.onec.modules import SERVER_MODULE
from assay.bench.engines.protocol import CANDIDATE_MODULE, TESTS_MODULE, Access

_EVENT_HEADER: Final = re.compile(r"^\d\d:\d\d\.\d+-\d+,(\w+),\d+", re.MULTILINE)
# A quoted value may span lines and contain text that resembles an event. Quotes inside it are doubled.
_PROPERTY: Final = re.compile(r""",([\w:]+)=(?:'((?:[^']++|'')*+)'|"((?:[^"]++|"")*+)"|([^,\r\n]*))""")
# A frame is `ОбщийМодуль.Имя.Модуль : line : statement`, and the statement may name another module.
_FRAME: Final = re.compile(r"^\s*\w+\.(\w+)\.\w+ : \d+ : (.*)", re.MULTILINE)
_STATEMENT: Final = re.compile(r"\s*(?:(SELECT)|INSERT|UPDATE|DELETE)\b", re.IGNORECASE)
# The `Func` values of events that access data without a statement. True marks a read.
_IS_READ_BY_FUNCTION: Final = frozendict(
    restoreobject=True, saveobject=False, quickinsert=False, securedinsert=False, insertrecords=False
)
_STRING_LITERAL: Final = re.compile(r'"[^"]*"')
_TABLE: Final = re.compile(
    r"\b(Reference|Document|Enum|Const|Chrc|InfoRg|AccumRg|AccRg|Acc)[A-Za-z]*\d+", re.ASCII
)
_MARKER_STATEMENT: Final = "AssayMark.Выполнить"
_MARKER_COUNT: Final = 2


def render_log_config(directory: Path) -> str:
    """Return a logcfg.xml that logs SDBL events to `directory`."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<config xmlns="http://v8.1c.ru/v8/tech-log">
  <dump create="false"/>
  <log location={quoteattr(str(directory))} history="24">
    <event><eq property="Name" value="SDBL"/></event>
    <property name="all"/>
  </log>
</config>
"""


def parse_events(text: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the name and properties of each event in `text`."""
    text, position = text.removeprefix("\ufeff"), 0
    while header := _EVENT_HEADER.search(text, position):
        properties, position = {}, header.end()
        while match := _PROPERTY.match(text, position):
            name, single_quoted, double_quoted, unquoted = match.groups("")
            properties[name] = (
                single_quoted.replace("''", "'") or double_quoted.replace('""', '"') or unquoted
            )
            position = match.end()
        yield header[1], properties


@dataclass
class AccessCounts:
    counts: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    # The remaining fields describe only the candidate's accesses.
    total: int = 0
    register_reads: int = 0
    # The rows that its SELECT statements returned, or None if an event does not give them.
    row_count: int | None = 0
    touched_objects: set[str] = field(default_factory=set)

    def to_list(self) -> list[Access]:
        return [
            Access(by=by, kind=kind, target=target, count=n) for (by, kind, target), n in self.counts.items()
        ]


def count_accesses(logs: Iterable[str], metadata_names: Mapping[str, str]) -> AccessCounts | None:
    """Count the accesses in `logs`, or return None if a marker query is missing from them.

    server.bsl runs a marker query before and after the tests. `metadata_names` maps storage table names to
    metadata object names.
    """
    accesses, marker_count = AccessCounts(), 0
    for properties in (
        properties for log in logs for name, properties in parse_events(log) if name == "SDBL"
    ):
        frames = _FRAME.findall(properties.get("Context", ""))
        modules = {module for module, _ in frames}
        statement = _STATEMENT.match(text := properties.get("Sdbl", ""))
        is_read = (
            bool(statement[1]) if statement else _IS_READ_BY_FUNCTION.get(properties.get("Func", "").lower())
        )
        if is_read is None:
            continue
        # An access is attributed to the candidate if its module is anywhere in the call stack.
        caller = "candidate" if CANDIDATE_MODULE in modules else "tests" if TESTS_MODULE in modules else None
        if caller is None:
            marker_count += any(
                module == SERVER_MODULE and _MARKER_STATEMENT in line for module, line in frames
            )
            continue
        tables = list(_TABLE.finditer(f"{_STRING_LITERAL.sub('', text)} {properties.get('tableName', '')}"))
        target = ", ".join(dict.fromkeys(metadata_names.get(table[0]) or table[0] for table in tables))
        accesses.counts[caller, "query" if is_read else "write", target or "temporary tables"] += 1
        if caller == "candidate":
            accesses.total += 1
            accesses.register_reads += is_read and any(table[1].endswith("Rg") for table in tables)
            accesses.touched_objects.update(
                get_owner_name(name) for table in tables if (name := metadata_names.get(table[0]))
            )
            if statement and is_read and accesses.row_count is not None:
                rows = properties.get("Rows", "")
                accesses.row_count = accesses.row_count + int(rows) if rows.isdecimal() else None
    return accesses if marker_count >= _MARKER_COUNT else None
