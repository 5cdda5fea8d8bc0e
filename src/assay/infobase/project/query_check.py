"""Binds query literals against the metadata. A text that code may complete is checked only for its names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from assay.bsl.dialect import ONEC
from assay.bsl.errors import Diagnostic, ErrorKind, Unsupported
from assay.bsl.program import create_parsing_context
from assay.infobase.metadata.model import KINDS_BY_NAME, Configuration
from assay.infobase.platform import PLATFORM
from assay.infobase.project.query_literals import QueryLiteral
from assay.infobase.query.checking import check_query
from assay.infobase.query.errors import QueryError, UnknownTableError

_UNKNOWN_FIELD = re.compile(r'Поле не найдено "(.*)"')


@dataclass(slots=True)
class QueryResults:
    bound_count: int = 0
    diagnostics: list[Diagnostic] = field(default_factory=list)
    unsupported: list[Diagnostic] = field(default_factory=list)


def check_literals(configuration: Configuration, literals: Sequence[QueryLiteral]) -> QueryResults:
    results = QueryResults()
    for literal in literals:
        try:
            with create_parsing_context(ONEC, PLATFORM).activate():
                check_query(configuration, literal.text)
        except Unsupported as unsupported:
            results.unsupported.append(
                Diagnostic(*literal.locate_offset(0), ErrorKind.QUERY, unsupported.feature)
            )
        except QueryError as error:
            if literal.is_final or _survives_completion(literal, error):
                results.bound_count += 1
                results.diagnostics.append(
                    Diagnostic(*literal.locate_offset(error.offset), ErrorKind.QUERY, error.message)
                )
        else:
            results.bound_count += 1
    return results


def _survives_completion(literal: QueryLiteral, error: QueryError) -> bool:
    """Return True if `error` is an unknown name that neither added text nor a replacement would explain."""
    if isinstance(error, UnknownTableError):
        path = error.message.split('"')[1]
        is_anchored = path.partition(".")[0].lower() in KINDS_BY_NAME
    elif match := _UNKNOWN_FIELD.fullmatch(error.message):
        path = match[1]
        alias, dot, _ = path.partition(".")
        is_anchored = bool(dot and re.search(rf"(?i)\b(?:КАК|AS)\s+{re.escape(alias)}\b", literal.text))
    else:
        return False
    return is_anchored and not any(
        text in path.lower() or path.lower() in text for text in literal.placeholders if len(text) > 2
    )
