"""Creates the objects of every kind that has them."""

from typing import Final

from assay.infobase.metadata.model import Kind, Table
from assay.infobase.objects.data_objects import AttributeObject, DataObject, ProcessorObject, ReportObject
from assay.infobase.objects.documents import DocumentObject
from assay.infobase.objects.items import ItemObject, NodeObject
from assay.infobase.objects.processes import BusinessProcessObject, TaskObject
from assay.infobase.storage.references import Reference

_STORED_CLASSES: Final[frozendict[Kind, type[DataObject]]] = frozendict(
    {
        Kind.CATALOG: ItemObject,
        Kind.CHARACTERISTICS: ItemObject,
        Kind.ACCOUNTS: ItemObject,
        Kind.CALCULATION_TYPES: ItemObject,
        Kind.EXCHANGE_PLAN: NodeObject,
        Kind.DOCUMENT: DocumentObject,
        Kind.BUSINESS_PROCESS: BusinessProcessObject,
        Kind.TASK: TaskObject,
    }
)
OBJECT_CLASSES: Final[frozendict[Kind, type[AttributeObject]]] = frozendict(
    {**_STORED_CLASSES, Kind.DATA_PROCESSOR: ProcessorObject, Kind.REPORT: ReportObject}
)


def create_object(table: Table) -> DataObject:
    data_object = _STORED_CLASSES[table.kind](table)
    data_object.load_module()
    return data_object


def read_object(target: Reference) -> DataObject | None:
    """Return the stored object that `target` refers to, or None. The read is not logged."""
    data_object = create_object(target.table)
    return data_object if data_object.load_state(target) else None
