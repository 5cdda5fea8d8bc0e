"""The cursors that a manager's `Выбрать` returns. As in 1C, every 25 rows count as one database access."""

from collections.abc import Collection, Sequence
from typing import Final

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.collections.structure import Structure
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Field, Table
from assay.infobase.objects import hierarchy
from assay.infobase.objects.accounting_records import ExtDimensions, find_side_suffix
from assay.infobase.objects.record_manager import RecordManager
from assay.infobase.objects.rows import Row
from assay.infobase.objects.tabular_sections import TabularSection
from assay.infobase.storage.access_log import AccessKind
from assay.infobase.storage.database import get_infobase

ROWS_PER_READ: Final = 25

_DIRECTIONS: Final = frozendict({"": "", "возр": "", "asc": "", "убыв": " DESC", "desc": " DESC"})


def parse_selection_filter(
    table: Table, criteria: Structure | None, position: int, extra_indexed: Collection[Field] = ()
) -> dict[str, Value]:
    """Return the values of `criteria` by column. A selection accepts at most one field, which is indexed."""
    values_by_column = {
        _resolve_indexed_column(table, name, position, extra_indexed): value
        for name, value in (criteria.get_pairs() if criteria else ())
    }
    if len(values_by_column) > 1:
        raise messages.ARGUMENT_VALUE(position)
    return values_by_column


def parse_selection_order(
    table: Table, order: str, position: int, extra_indexed: Collection[Field] = ()
) -> str:
    """Translate `Имя [Возр|Убыв]` to an SQL ordering term. Return "" if `order` is blank."""
    name, _, direction = order.strip().lower().partition(" ")
    if name in ("возр", "asc", "убыв", "desc") and "period" in table.index_by_column:
        name, direction = "период", name
    if direction.strip() not in _DIRECTIONS:
        raise messages.ARGUMENT_VALUE(position)
    return (
        name
        and _resolve_indexed_column(table, name, position, extra_indexed) + _DIRECTIONS[direction.strip()]
    )


def _resolve_indexed_column(table: Table, name: str, position: int, extra_indexed: Collection[Field]) -> str:
    field = table.find_field(name)
    if field is None or field.column in ("parent", "owner") or not (field.indexed or field in extra_indexed):
        raise messages.ARGUMENT_VALUE(position)
    return field.column


class Selection(Row):
    __slots__ = ("_cursor", "_rows")

    family = "Выборка"

    def __init__(self, table: Table, rows: Sequence[list[Value]]) -> None:
        super().__init__(table, [None] * len(table.fields))
        self._rows = rows
        self._cursor = -1

    @method("Следующий", "Next")
    def move_next(self) -> bool:
        # As in 1C, an exhausted selection restarts.
        self._cursor = 0 if self._cursor >= len(self._rows) else self._cursor + 1
        if self._cursor % ROWS_PER_READ == 0:
            get_infobase().record_access(AccessKind.METHOD, [self.table], "Выбрать")
        if self._cursor == len(self._rows):
            return False
        self.values = self._rows[self._cursor]
        return True

    def prepare_change(self, index: int, name: str) -> None:
        raise messages.READ_ONLY(name)

    def get_current_row(self) -> list[Value]:
        if not 0 <= self._cursor < len(self._rows):
            raise BslError("Элемент не выбран!")
        return self.values


class ObjectSelection(Selection):
    __slots__ = ("_levels",)

    def __init__(self, table: Table, rows: Sequence[list[Value]], levels: Sequence[int] = ()) -> None:
        super().__init__(table, rows)
        self._levels = levels

    def get_member(self, key: str, name: str) -> Value:
        table = self.table
        if key not in table.index_by_name:
            if section := table.find_section(key):
                return TabularSection(
                    section, get_infobase().read_section_rows(section, self.get_current_row()[0]), frozen=True
                )
            if hierarchy.has_implicit_field(table, key):
                return hierarchy.IMPLICIT_FIELDS[key](table)
        return super().get_member(key, name)

    @method("ПолучитьОбъект", "GetObject")
    def get_object(self) -> Value:
        return self.get_current_row()[0].get_object()

    @method("УровеньВВыборке", "LevelInSelection")
    def get_level(self) -> int:
        self.get_current_row()
        return self._levels[self._cursor] if self._levels else 0


class RecordSelection(Selection):
    __slots__ = ()

    def get_member(self, key: str, name: str) -> Value:
        side = find_side_suffix(self.table, key)
        return super().get_member(key, name) if side is None else ExtDimensions(self, side)

    @method("ПолучитьМенеджерЗаписи", "GetRecordManager")
    def get_record_manager(self) -> Value:
        if self.table.recorders:
            raise BslError("Использование менеджера записи для данного регистра недопустимо")
        return RecordManager(self.table, list(self.get_current_row()))
