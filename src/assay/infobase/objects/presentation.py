"""The presentation that a manager module or an event subscription gives to an object."""

from collections.abc import Sequence

from assay.bsl.errors import BslError
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.structure import Structure
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.values import Cell, Value
from assay.infobase.metadata.model import Table
from assay.infobase.objects import properties
from assay.infobase.objects.events import Event, is_flag_set, raise_event
from assay.infobase.objects.global_managers import MANAGER_CLASSES
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.storage.database import get_infobase


def format_object(table: Table, values: Sequence[Value]) -> str:
    """Return the presentation of the object whose row is `values`."""
    modules = get_session_state().modules
    custom = _request_presentation(table, values) if modules else None
    return get_infobase().format_row(table, values) if custom is None else custom


def _request_presentation(table: Table, values: Sequence[Value]) -> str | None:
    """Return None if the handlers leave the standard processing on."""
    manager, names, standard_processing = MANAGER_CLASSES[table.kind](table), Array(), Cell(True)
    raise_event(manager, Event.PRESENTATION_FIELDS, names, standard_processing)
    if is_flag_set(standard_processing):
        names = Array([properties.get_name(field) for field in properties.list_presentation_fields(table)])
    data = Structure()
    for name in map(to_string, names.items):
        if (index := table.index_by_name.get(name.lower())) is None:
            raise BslError(f'Поле не найдено "{name}"')
        data.insert(name, values[index])
    presentation, standard_processing = Cell(""), Cell(True)
    raise_event(manager, Event.PRESENTATION, data, presentation, standard_processing)
    return None if is_flag_set(standard_processing) else to_string(presentation.value)
