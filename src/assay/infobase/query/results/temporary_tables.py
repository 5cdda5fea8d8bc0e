"""`МенеджерВременныхТаблиц` and its tables."""

from dataclasses import replace

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import BslObject
from assay.infobase.query.errors import QueryError
from assay.infobase.query.results.columns import NamedCollection, ResultColumns
from assay.infobase.query.results.result import QueryResult
from assay.infobase.query.sql.arithmetic import find_common_type
from assay.infobase.query.sql.codec import StoredRow, decode_rows, encode_query_value, make_column_decoders
from assay.infobase.query.sql.expressions import Column
from assay.infobase.storage.database import get_infobase


@global_type("ВременнаяТаблицаЗапроса", "QueryTempTable")
class TemporaryTable(BslObject):
    """The rows are kept outside SQLite, so that a transaction rollback does not affect them."""

    __slots__ = ("columns", "name", "rows")

    def __init__(self, name: str, columns: tuple[Column, ...], rows: list[StoredRow]) -> None:
        self.name = name
        self.columns = columns
        self.rows = rows

    def concatenate_rows(self, other: TemporaryTable, offset: int) -> TemporaryTable:
        """Return a table with the rows of both. An error is reported at `offset` in the query text."""
        if len(other.columns) != len(self.columns):
            raise QueryError(
                offset, "Количество полей не совпадает с количеством колонок временной таблицы", self.name
            )
        columns = tuple(
            replace(column, type=find_common_type([column.type, other_column.type]))
            for column, other_column in zip(self.columns, other.columns, strict=True)
        )
        rows = [
            tuple(
                encode_query_value(value, column.type.scale)
                for value, column in zip(row, columns, strict=True)
            )
            for table in (self, other)
            for row in table.get_data().rows
        ]
        return TemporaryTable(self.name, columns, rows)

    @getter("ПолноеИмя", "FullName")
    def get_name(self) -> str:
        return self.name

    @getter("Колонки", "Columns")
    def get_columns(self) -> ResultColumns:
        return ResultColumns.from_columns(self.columns)

    @method("ПолучитьДанные", "GetData")
    def get_data(self) -> QueryResult:
        charge_steps(len(self.rows) * len(self.columns))
        get_infobase().log.add_rows(len(self.rows))
        decoders = make_column_decoders(self.columns, get_infobase().configuration)
        return QueryResult(self.columns, decode_rows(decoders, self.rows))


@global_type("ВременныеТаблицыЗапроса", "QueryTempTables")
class TemporaryTables(NamedCollection):
    __slots__ = ()


@global_type("МенеджерВременныхТаблиц", "TempTablesManager")
class TemporaryTablesManager(BslObject):
    __slots__ = ("is_closed", "tables")

    def __init__(self) -> None:
        self.tables: dict[str, TemporaryTable] = {}
        self.is_closed = False

    @staticmethod
    @constructor()
    def create_manager() -> TemporaryTablesManager:
        return TemporaryTablesManager()

    @getter("Таблицы", "Tables")
    def get_tables(self) -> TemporaryTables:
        return TemporaryTables(self.tables)

    @method("Закрыть", "Close")
    def close(self) -> None:
        self.tables.clear()
        self.is_closed = True
