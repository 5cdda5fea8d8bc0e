"""Accounting records and their `Субконто` (extra dimensions): one value per kind that the account lists."""

from collections.abc import Iterator
from typing import Final

from assay.bsl.declare import method
from assay.bsl.errors import BslError
from assay.bsl.library.collections.map import KeyAndValue
from assay.bsl.runtime import messages
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import NULL, Value
from assay.infobase.metadata.model import Table
from assay.infobase.metadata.system_enums import CREDIT, DEBIT
from assay.infobase.objects.base import TableObject
from assay.infobase.objects.record_sets import Record, RecordSet, make_record_error
from assay.infobase.objects.row_lists import OwnedRow
from assay.infobase.objects.rows import Row
from assay.infobase.storage.coercion import is_nonempty_reference
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference, find_named_reference

# The column suffix of each side, by the lower-case name of its `Субконто` property.
_SIDE_SUFFIXES: Final = frozendict(
    {
        **dict.fromkeys(("субконтодт", "extdimensionsdr"), "_dr"),
        **dict.fromkeys(("субконтокт", "extdimensionscr"), "_cr"),
        **dict.fromkeys(("субконто", "extdimensions"), ""),
    }
)


def find_side_suffix(register: Table, key: str) -> str | None:
    side = _SIDE_SUFFIXES.get(key)
    return side if f"kind{side}1" in register.index_by_column else None


class ExtDimensions(TableObject):
    """A view of the kind and value slots of one side of a record. Writing the record orders the slots."""

    __slots__ = ("record", "side")

    family = "Субконто"

    def __init__(self, record: Row, side: str) -> None:
        self.table = record.table
        self.record = record
        self.side = side

    def get_pairs(self) -> dict[Reference, Value]:
        slots = (
            (self.record.get_column(kind), self.record.get_column(value))
            for kind, value in self._iter_slot_columns()
        )
        return {kind: value for kind, value in slots if is_nonempty_reference(kind)}

    def set_pairs(self, pairs: dict[Reference, Value]) -> None:
        if len(pairs) > self.table.max_ext_dimensions:
            raise BslError("Превышено максимальное количество субконто")
        remaining = iter(pairs.items())
        for columns in self._iter_slot_columns():
            for column, value in zip(columns, next(remaining, (NULL, NULL)), strict=True):
                self.record.set_column(column, value)

    def __iter__(self) -> Iterator[Value]:
        return (KeyAndValue(kind, value) for kind, value in self.get_pairs().items())

    def __getitem__(self, kind: Value) -> Value:
        return (
            super().__getitem__(kind) if type(kind) is str else self.get_pairs().get(self._require_kind(kind))
        )

    def __setitem__(self, kind: Value, value: Value) -> None:
        self.insert_value(self._resolve_kind(kind) if type(kind) is str else kind, value)

    def get_member(self, key: str, name: str) -> Value:
        return self[self._resolve_kind(name)]

    def set_member(self, key: str, name: str, value: Value) -> None:
        self.insert_value(self._resolve_kind(name), value)

    @method("Вставить", "Insert")
    def insert_value(self, kind: Value, value: Value = None) -> None:
        self._update_pairs(self.get_pairs() | {self._require_kind(kind): value})

    @method("Удалить", "Delete")
    def delete_value(self, kind: Value) -> None:
        self._update_pairs({key: value for key, value in self.get_pairs().items() if key != kind})

    @method("Очистить", "Clear")
    def clear_values(self) -> None:
        self._update_pairs({})

    @method("Количество", "Count")
    def count_values(self) -> int:
        return len(self.get_pairs())

    def _update_pairs(self, pairs: dict[Reference, Value]) -> None:
        self.record.prepare_change(0, "Субконто")
        self.set_pairs(pairs)

    def _iter_slot_columns(self) -> Iterator[tuple[str, str]]:
        for slot in range(1, self.table.max_ext_dimensions + 1):
            yield f"kind{self.side}{slot}", f"ext{self.side}{slot}"

    def _require_kind(self, kind: Value) -> Reference:
        if not isinstance(kind, Reference) or kind.table is not self.table.ext_dimension_kinds:
            raise messages.ARGUMENT_TYPE(1)
        return kind

    def _resolve_kind(self, name: str) -> Reference:
        kinds = self.table.ext_dimension_kinds
        if kinds is None or (kind := find_named_reference(kinds, name)) is None:
            raise messages.UNKNOWN_PROPERTY(name)
        return kind


class AccountingRecord(Record):
    __slots__ = ()

    def get_member(self, key: str, name: str) -> Value:
        side = find_side_suffix(self.table, key)
        return super().get_member(key, name) if side is None else ExtDimensions(self, side)


class AccountingRecordSet(RecordSet):
    __slots__ = ()

    row_class = AccountingRecord

    @method("ДобавитьДебет", "AddDebit")
    def add_debit(self) -> Value:
        return self._add_one_sided_record(DEBIT)

    @method("ДобавитьКредит", "AddCredit")
    def add_credit(self) -> Value:
        return self._add_one_sided_record(CREDIT)

    def _add_one_sided_record(self, side: Value) -> Value:
        if self.table.correspondence:
            raise BslError("Метод применим только для регистра без корреспонденции")
        row = self.add_row()
        row.set_column("movement", side)
        return row

    def prepare_record(self, row: OwnedRow, line_number: int) -> list[Value]:
        sides = ("_dr", "_cr") if self.table.correspondence else ("",)
        accounts = {side: get_infobase().read_row(row.get_column(f"account{side}")) for side in sides}
        account_rows = [account_row for account_row in accounts.values() if account_row]
        chart = self.table.chart
        assert chart is not None
        off_balance = {account_row[chart.index_by_column["off_balance"]] for account_row in account_rows}
        if len(off_balance) > 1:
            raise make_record_error(
                self.table, "Балансовый счет не может корреспондировать с забалансовым", line_number
            )
        for side, account in accounts.items():
            # An account may be empty only if the other side's account is off-balance.
            if account is None and off_balance != {True}:
                name = self.table.get_field_by_column(f"account{side}").name
                raise make_record_error(
                    self.table, f'Значение поля "{name}" не может быть пустым!', line_number
                )
            if self.table.max_ext_dimensions:
                self._normalize_ext_dimensions(
                    ExtDimensions(row, side), row.get_column(f"account{side}"), line_number
                )
        return row.values

    def _normalize_ext_dimensions(
        self, ext_dimensions: ExtDimensions, account: Reference, line_number: int
    ) -> None:
        """Order the slots as `account` lists its kinds, and coerce each value to its kind's type."""
        infobase, pairs = get_infobase(), ext_dimensions.get_pairs()
        section = account.table.sections[0]
        kinds = [row[section.index_by_column["kind"]] for row in infobase.read_section_rows(section, account)]
        for kind in pairs.keys() - kinds:
            cause = f'Вид субконто "{to_string(kind)}" не доступен для данной записи!'
            raise make_record_error(self.table, cause, line_number)
        normalized = {}
        for kind in kinds:
            row = infobase.read_row(kind)
            normalized[kind] = (
                row[kind.table.index_by_column["value_type"]].adjust_value(pairs.get(kind)) if row else None
            )
        ext_dimensions.set_pairs(normalized)
