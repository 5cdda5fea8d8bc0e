"""Conversion between the notation of tests.yaml and the value encoding of driver.bsl."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from assay.bench.engines.protocol import escape_structure_key
from assay.bench.tasks.task import DATE_MARKER, MAP_MARKER, OTHER_MARKER, TABLE_MARKER


def pack_value(data: Any) -> Any:
    match data:
        case None:
            return "u"
        case bool():
            return f"b{data:d}"
        case str():
            return f"s{data}"
        case int() | Decimal():
            return f"n{Decimal(data):f}"
        case list() | tuple():
            return ["a", *map(pack_value, data)]
    if DATE_MARKER in data:
        date = datetime.fromisoformat(data[DATE_MARKER])
        return f"d{date.year:04}{date:%m%d%H%M%S}"
    if TABLE_MARKER in data:
        return ["t", pack_value(data[TABLE_MARKER]["columns"]), *map(pack_value, data[TABLE_MARKER]["rows"])]
    return (
        ["m", *map(pack_value, data[MAP_MARKER])]
        if MAP_MARKER in data
        else ["r", *map(pack_value, data.items())]
    )


def unpack_value(data: Any) -> Any:
    kind, payload = data[0], data[1:]
    match kind:
        case "u":
            return None
        case "b":
            return payload == "1"
        case "s":
            return payload
        case "n":
            return Decimal(payload) if "." in payload else int(payload)
        case "d":
            return {DATE_MARKER: datetime.fromisoformat(payload).replace(tzinfo=None).isoformat()}
        case "o":
            return {OTHER_MARKER: payload}
    parts = list(map(unpack_value, payload))
    if kind == "t":
        return {TABLE_MARKER: {"columns": parts[0], "rows": parts[1:]}}
    if kind == "r":
        return {escape_structure_key(key): value for key, value in parts}
    return {MAP_MARKER: parts} if kind == "m" else parts
