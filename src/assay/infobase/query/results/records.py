"""The data of a query result: its rows, and the tree that `ИТОГИ` arranges them in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from assay.bsl.runtime.values import BslObject, Value
from assay.infobase.query.planning.totals import GroupingLevel
from assay.infobase.query.sql.expressions import Column


class RecordKind(Enum):
    DETAIL = auto()
    GROUP = auto()
    HIERARCHY = auto()
    OVERALL = auto()


@dataclass(slots=True, eq=False)
class Record:
    values: Sequence[Value]
    kind: RecordKind = RecordKind.DETAIL
    depth: int = 0
    level: GroupingLevel | None = None
    children: Sequence[Record] = ()


class ResultData(BslObject):
    """The base of `QueryResult` that a selection reads. `rows` are in preorder, and include the totals."""

    def __init__(self, columns: Sequence[Column], rows: Sequence[Sequence[Value]]) -> None:
        self.columns = columns
        self.rows = rows
        self.levels: Sequence[GroupingLevel] = ()
        # The first and the last date of each level that has `ПЕРИОДАМИ`.
        self.date_ranges: Mapping[GroupingLevel, Sequence[Value]] = {}

    @cached_property
    def root_records(self) -> list[Record]:
        return list(map(Record, self.rows))

    @cached_property
    def column_indexes(self) -> dict[str, int]:
        return {
            name.lower(): index
            for index, column in enumerate(self.columns)
            for name in (column.english_name, column.name)
        }


def iter_preorder(records: Iterable[Record]) -> Iterator[Record]:
    for record in records:
        yield record
        if record.children:
            yield from iter_preorder(record.children)


def flatten_hierarchy(records: Sequence[Record]) -> list[Record]:
    """Return `records`, each hierarchy total followed by its descendants of the same grouping level."""
    flattened = []
    for record in records:
        flattened.append(record)
        if record.level and record.level.hierarchy:
            flattened += flatten_hierarchy(
                [child for child in record.children if child.level is record.level]
            )
    return flattened
