"""Formats metadata objects as text for prompts and tool results."""

from collections.abc import Iterable, Iterator

from assay.bsl.runtime.values import DATE_TYPE, NUMBER_TYPE, STRING_TYPE
from assay.infobase.metadata.model import Field, FieldRole, FieldType, Kind, Periodicity, Table

_PERIODS = frozendict(
    {
        Periodicity.NONE: "непериодический",
        Periodicity.RECORDER: "по позиции регистратора",
        Periodicity.SECOND: "в пределах секунды",
        Periodicity.DAY: "в пределах дня",
        Periodicity.MONTH: "в пределах месяца",
        Periodicity.QUARTER: "в пределах квартала",
        Periodicity.YEAR: "в пределах года",
    }
)
_ROLE_TITLES = frozendict(
    {
        FieldRole.DIMENSION: "Измерения",
        FieldRole.RESOURCE: "Ресурсы",
        FieldRole.ATTRIBUTE: "Реквизиты",
    }
)


def describe_object(table: Table) -> str:
    """Describe `table` as the Designer does. The model is expected to know virtual tables and methods."""
    lines = [f"{label}: {value}" for label, value in _list_properties(table) if value]
    for role, title in _ROLE_TITLES.items():
        lines += _format_fields(title, table.get_fields(role))
    for section in table.sections:
        fields = [field for field in section.fields if field.column not in ("ref", "line")]
        lines += _format_fields(f"Табличная часть {section.name}", fields) or [
            f"Табличная часть {section.name}"
        ]
    return "\n  ".join([table.full_name, *lines])


def _list_properties(table: Table) -> Iterator[tuple[str, str]]:
    if table.kind is Kind.ENUM:
        yield "Значения", ", ".join(table.enum_values)
        return
    if table.kind is Kind.CONSTANT:
        yield "Тип", _format_type(table.fields[0].type)
        return
    if table.hierarchical:
        yield "Иерархия", "групп и элементов" if table.has_groups else "элементов"
    if table.kind is Kind.INFORMATION:
        yield "Периодичность", _PERIODS[table.periodicity]
        yield "Режим записи", "подчинение регистратору" if table.recorders else "независимый"
    if table.kind is Kind.ACCUMULATION:
        yield "Вид регистра", "остатки" if table.has_balances else "обороты"
    if table.chart:
        yield "План счетов", table.chart.full_name
        yield "Корреспонденция", "да" if table.correspondence else "нет"
    if table.ext_dimension_kinds:
        yield "Виды субконто", f"{table.ext_dimension_kinds.full_name}, не более {table.max_ext_dimensions}"
    if table.value_type:
        yield "Тип значения характеристик", _format_type(table.value_type)
    yield "Владельцы", _join_names(table.owners)
    yield "Движения", _join_names(table.registers)
    yield "Регистраторы", _join_names(table.recorders)
    yield "Предопределенные", ", ".join(table.predefined)
    yield "Стандартные реквизиты", ", ".join(field.name for field in table.get_fields(FieldRole.STANDARD))


def _join_names(tables: Iterable[Table]) -> str:
    return ", ".join(table.full_name for table in tables)


def _format_fields(title: str, fields: Iterable[Field]) -> list[str]:
    lines = [f"  {field.name}: {_format_type(field.type)}" for field in fields]
    return [f"{title}:", *lines] if lines else []


def _format_type(field_type: FieldType) -> str:
    sign = ", неотрицательное" if field_type.nonnegative else ""
    qualifiers = {
        NUMBER_TYPE: f"({field_type.digits}, {field_type.precision}{sign})",
        STRING_TYPE: f"({field_type.string_length or 'неограниченная'})",
        DATE_TYPE: "" if field_type.has_time else "(без времени)",
    }
    return " | ".join(value_type.name + qualifiers.get(value_type, "") for value_type in field_type.types)
