"""The rows that a table has when it is created."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from assay.bsl.runtime.values import NULL, Value
from assay.infobase.metadata.definitions import Definition
from assay.infobase.metadata.model import Configuration, Field, FieldRole, Kind, Table
from assay.infobase.metadata.system_enums import ACCOUNT_TYPE
from assay.infobase.storage.coercion import get_empty_value, get_type_description
from assay.infobase.storage.references import find_named_reference, make_reference
lazy from assay.infobase.metadata.project_loader import ProjectConfiguration


def iter_initial_rows(configuration: Configuration, table: Table) -> Iterator[list[Value]]:
    """Yield enum values and, in a project, a constant's value, predefined items and `ЭтотУзел`."""
    for index in range(len(table.enum_values)):
        yield [make_reference(table, index + 1), index]
    # Without a project, `fixtures.writer` writes the other rows through the object model.
    if configuration.project is None or not isinstance(configuration, ProjectConfiguration):
        return
    if table.kind is Kind.CONSTANT:
        yield _make_row(table, {})
    elif table.kind is Kind.EXCHANGE_PLAN:
        yield _make_row(table, {"ref": make_reference(table, 1), "this_node": True})
    elif table.parent and table.parent.ext_dimension_kinds and "kind" in table.index_by_column:
        yield from _iter_ext_dimension_rows(table, table.parent, table.parent.ext_dimension_kinds)
    for serial, item in enumerate(table.definition.get_children("PredefinedItem"), 1):
        yield _make_row(table, _get_item_values(configuration, table, item, serial))


def _get_item_values(
    configuration: ProjectConfiguration, table: Table, item: Definition, serial: int
) -> dict[str, Value]:
    code = item.get_text("Code")
    values: dict[str, Value] = {
        "ref": make_reference(table, serial),
        "parent": find_named_reference(table, item.get_text("Parent")) or make_reference(table),
        "folder": item.get_flag("IsFolder"),
        "code": code,
        "description": item.get_text("Description"),
        "position": item.get_text("Order"),
        "account_type": ACCOUNT_TYPE.find_value(item.get_text("AccountType")),
        "off_balance": item.get_flag("OffBalance"),
        "predefined": True,
        "predefined_name": item.name,
    }
    if table.definition.get_text("CodeType") == "Number":
        values["code"] = Decimal(code) if code.isdecimal() else 0
    if table.value_type is not None:
        value_type = configuration.resolve_type(table.definition, item)
        values["value_type"] = get_type_description(value_type if value_type.types else table.value_type)
    for flag in item.get_list("AccountingFlags"):
        if field := table.find_field(flag.rpartition(".")[2]):
            values[field.column] = True
    return values


def _iter_ext_dimension_rows(section: Table, chart: Table, kinds: Table) -> Iterator[list[Value]]:
    for serial, account in enumerate(chart.definition.get_children("PredefinedItem"), 1):
        for line, (name, turnovers_only) in enumerate(account.get_map("ExtDimensionTypes").items(), 1):
            values = {
                "ref": make_reference(chart, serial),
                "line": line,
                "kind": find_named_reference(kinds, name.rpartition(".")[2]) or make_reference(kinds),
                "predefined": True,
                "turnovers_only": turnovers_only == "true",
            }
            yield _make_row(section, values)


def _make_row(table: Table, values: Mapping[str, Value]) -> list[Value]:
    def get_value(field: Field) -> Value:
        if table.has_groups and field.role is FieldRole.ATTRIBUTE:
            excluded_use = "ForItem" if values["folder"] else "ForFolder"
            if field.definition.get_text("Use") == excluded_use:
                return NULL
        return values[field.column] if field.column in values else get_empty_value(field.type)

    return list(map(get_value, table.fields))
