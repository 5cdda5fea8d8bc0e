"""The indexes of a value table."""

from collections.abc import Iterator
from decimal import Decimal

from assay.bsl.declare import global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.columns import Column, Columns
from assay.bsl.library.collections.equality import to_hash_key
from assay.bsl.library.collections.rows import Criteria, Row
from assay.bsl.library.collections.sequence import OwnedSequence
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import BslObject, Value


@global_type("ИндексКоллекции", "CollectionIndex", title="Индекс коллекции")
class Index(BslObject):
    """A hash index. A modified row is added to `stale_rows` and rehashed at the next lookup."""

    __slots__ = ("_bucket_by_row", "_buckets", "_rows", "columns", "stale_rows")

    def __init__(self, columns: list[Column], rows: list[Row]) -> None:
        self.columns = columns
        self._rows = rows
        self.rebuild_buckets()

    def rebuild_buckets(self) -> None:
        charge_steps(len(self._rows))
        self.stale_rows: dict[Row, None] = dict.fromkeys(self._rows)
        self._buckets: dict[tuple[Value, ...], dict[Row, None]] = {}
        # The current bucket of each row in the table.
        self._bucket_by_row: dict[Row, dict[Row, None]] = {row: {} for row in self._rows}

    def add_row(self, row: Row) -> None:
        self.stale_rows[row] = None
        self._bucket_by_row[row] = {}

    def remove_row(self, row: Row) -> None:
        self._bucket_by_row.pop(row).pop(row, None)

    def remove_column(self, column: Column) -> None:
        self.columns.remove(column)
        self.rebuild_buckets()

    def find_rows(self, value_by_column: dict[Column, Value]) -> list[Row]:
        for row in self.stale_rows:
            if row in self._bucket_by_row:
                self._bucket_by_row[row].pop(row, None)
                key = tuple(to_hash_key(row.read(column)) for column in self.columns)
                bucket = self._bucket_by_row[row] = self._buckets.setdefault(key, {})
                bucket[row] = None
        self.stale_rows.clear()
        return list(
            self._buckets.get(tuple(to_hash_key(value_by_column[column]) for column in self.columns), ())
        )

    def __iter__(self) -> Iterator[Value]:
        return iter([column.name for column in self.columns])

    def __getitem__(self, index: Value) -> Value:
        if type(index) not in (int, Decimal) or not 0 <= index < len(self.columns):
            raise errors.INDEX_VALUE()
        return self.columns[int(index)].name

    def get_presentation(self) -> str:
        return ", ".join(self)


@global_type("ИндексыКоллекции", "CollectionIndexes", title="Индексы коллекции")
class Indexes(OwnedSequence[Index]):
    __slots__ = ("_columns", "_rows")

    item_class = Index
    out_of_range_error = errors.INDEX_VALUE

    def __init__(self, columns: Columns, rows: list[Value]) -> None:
        super().__init__()
        self._columns = columns
        self._rows = rows

    def find_candidate_rows(self, criteria: Criteria) -> list[Value]:
        """Return the rows that may match `criteria`: an index's bucket if one applies, else all rows."""
        value_by_column = dict(criteria)
        for index in self.items:
            is_covered = index.columns and all(column in value_by_column for column in index.columns)
            # 1C uses an index only if its columns are exactly the searched columns.
            if is_covered and (len(index.columns) == len(value_by_column) or not is_onec()):
                return index.find_rows(value_by_column)
        return self._rows

    def rebuild_all(self) -> None:
        for index in self.items:
            index.rebuild_buckets()

    @method("Добавить", "Add")
    def add(self, names: str) -> Index:
        index = Index(self._columns.parse_name_list(names), self._rows)
        for column in index.columns:
            column.indexes.append(index)
        self.items.append(index)
        return index

    @method("Получить", "Get", only=ONEC)
    def get(self, position: Value) -> Index:
        return self.get_item(position)

    @method("Удалить", "Delete")
    def delete(self, index: Value) -> None:
        if type(index) not in (int, Decimal, Index):
            raise messages.ARGUMENT_TYPE(1)
        removed = self.remove_item(index)
        for column in removed.columns:
            column.indexes.remove(removed)

    @method("Очистить", "Clear")
    def clear(self) -> None:
        while self.items:
            self.delete(len(self.items) - 1)
