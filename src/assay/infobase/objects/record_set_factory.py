"""Creates the record set of a register, and deletes records through one so that its events are raised."""

from collections.abc import Mapping
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.objects.accounting_records import AccountingRecordSet
from assay.infobase.objects.record_sets import AccumulationRecordSet, InformationRecordSet, RecordSet
from assay.infobase.storage.coercion import accepts_value
from assay.infobase.storage.database import build_equality_filter, get_infobase
from assay.infobase.storage.references import Reference

RECORD_SET_CLASSES: Final[frozendict[Kind, type[RecordSet]]] = frozendict(
    {
        Kind.INFORMATION: InformationRecordSet,
        Kind.ACCUMULATION: AccumulationRecordSet,
        Kind.ACCOUNTING: AccountingRecordSet,
    }
)


def create_record_set(register: Table, filter_values: Mapping[str, Value] = frozendict()) -> RecordSet:
    """Return an empty set, filtered by `filter_values`, which are keyed by column."""
    if register.kind not in RECORD_SET_CLASSES:
        raise Unsupported(f"the record set of {register.full_name}")
    record_set = RECORD_SET_CLASSES[register.kind](register)
    record_set.load_module()
    for column, value in filter_values.items():
        record_set.filter.by_column[column].set_condition(value)
    return record_set


def delete_records(register: Table, filter_values: Mapping[str, Value]) -> None:
    """Write an empty set in the current transaction, if any record matches `filter_values`."""
    clause, parameters = build_equality_filter(register, filter_values)
    with get_infobase().log.exclude_rows():
        has_records = bool(get_infobase().select_rows(register, f"{clause} LIMIT 1", parameters))
    if has_records:
        create_record_set(register, filter_values).write_in_transaction()


def delete_dependent_records(target: Reference) -> None:
    """Delete the records of independent information registers that have `target` in a master dimension."""
    for register in get_infobase().configuration.iter_tables(Kind.INFORMATION):
        for dimension in () if register.recorders else register.dimensions:
            if dimension.definition.get_flag("Master") and accepts_value(dimension.type, target):
                delete_records(register, {dimension.column: target})
