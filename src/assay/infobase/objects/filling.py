"""`Заполнить` and `ПроверитьЗаполнение`: their events, and the platform's standard processing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.library.reflection import is_filled
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.values import NULL, Cell, Value
from assay.infobase.metadata.model import Field, Table
from assay.infobase.objects import properties
from assay.infobase.objects.events import Event, ModuleOwner, is_flag_set, raise_event
from assay.infobase.objects.rows import Row
from assay.infobase.objects.user_messages import send_field_message
from assay.infobase.storage.coercion import coerce_value, get_empty_value

# The text of a message, and the path of the field that it is about.
type Violation = tuple[str, str]
type SectionRows = Mapping[Table, Sequence[Row]]


def fill_object(owner: ModuleOwner, row: Row, filling_data: Value) -> None:
    """Raise `ОбработкаЗаполнения`, then fill the fields of `row` that are still empty."""
    data, standard_processing = Cell(filling_data), Cell(True)
    raise_event(owner, Event.FILLING, data, None, standard_processing)
    if not is_flag_set(standard_processing):
        return
    pairs = data.value.get_pairs() if isinstance(data.value, StructureBase) else ()
    supplied = {row.table.find_field(name): value for name, value in pairs}
    for index, field in enumerate(row.table.fields):
        if field in supplied and properties.is_filled_from_data(field):
            value = supplied[field]
        elif (value := properties.get_fill_value(field)) is None:
            continue
        if row.values[index] == get_empty_value(field.type):
            row.prepare_change(index, field.name)
            row.values[index] = coerce_value(value, field.type)


def check_filling(
    owner: ModuleOwner, rows: Sequence[Row], sections: SectionRows, data_key: Value = None
) -> bool:
    """Raise `ОбработкаПроверкиЗаполнения`, then send a message for each listed field that is empty."""
    names = [properties.get_name(field) for field in _filter_required(owner.table.fields)]
    for section in sections:
        names += [section.name] * properties.is_required(section)
        names += (f"{section.name}.{field.name}" for field in _filter_required(section.fields))
    cancel, checked_names = Cell(False), Array(list(names))
    raise_event(owner, Event.FILL_CHECK, cancel, checked_names, cancel=cancel)
    violations = [
        violation
        for name in dict.fromkeys(name.lower() for name in checked_names.items if type(name) is str)
        for violation in _iter_violations(owner.table, name, rows, sections)
    ]
    for text, field_path in violations:
        send_field_message(text, field_path, data_key)
    return not violations and not is_flag_set(cancel)


def _filter_required(fields: Iterable[Field]) -> Iterator[Field]:
    return filter(properties.is_required, fields)


def _iter_violations(
    table: Table, name: str, rows: Sequence[Row], sections: SectionRows
) -> Iterator[Violation]:
    """Check the field, section or `section.column` called `name`. As in 1C, an unknown name is ignored."""
    if field := table.find_field(name):
        for _ in _iter_empty_indexes(rows, field):
            yield f'Поле "{properties.get_title(field)}" не заполнено', properties.get_name(field)
        return
    section_name, _, column_name = name.partition(".")
    if (section := table.find_section(section_name)) is None or section not in sections:
        return
    title = properties.get_title(section)
    if not column_name and not sections[section]:
        yield f'Не введено ни одной строки в список "{title}"', section.name
    elif field := section.find_field(column_name):
        for index in _iter_empty_indexes(sections[section], field):
            yield (
                f'Не заполнена колонка "{properties.get_title(field)}" в строке {index + 1} списка "{title}"',
                f"{section.name}[{index}].{field.name}",
            )


def _iter_empty_indexes(rows: Sequence[Row], field: Field) -> Iterator[int]:
    charge_steps(len(rows))
    for index, row in enumerate(rows):
        # NULL marks an attribute that a group or an item does not have.
        if (value := row.get_column(field.column)) is not NULL and not is_filled(value):
            yield index
