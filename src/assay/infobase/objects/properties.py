"""The metadata properties that direct the object model, with the defaults of those that may be absent."""

from datetime import datetime
from decimal import Decimal
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.runtime.conversion import to_number
from assay.bsl.runtime.values import Value
from assay.infobase.metadata.model import KINDS_BY_NAME, Field, FieldRole, Kind, Table
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import find_named_reference, make_reference

_REQUIRED_BY_DEFAULT: Final = frozenset({"description", "owner", "date", "period"})
_FILLED_BY_DEFAULT: Final = frozenset({"parent", "owner"})
_UNNUMBERED_KINDS: Final = (Kind.ACCOUNTS, Kind.CALCULATION_TYPES, Kind.EXCHANGE_PLAN)
_EMPTY_UUID: Final = "00000000-0000-0000-0000-000000000000"


def get_name(field: Field) -> str:
    """Return the name of `field` in the configuration's script variant."""
    project = get_infobase().configuration.project
    return field.english if project and project.is_english and field.english else field.name


def get_title(item: Table | Field) -> str:
    """Return the name of `item` in a message to the user."""
    project = get_infobase().configuration.project
    name = get_name(item) if isinstance(item, Field) else item.name
    return (project.localize(item.definition) if project else "") or name


def is_required(item: Table | Field) -> bool:
    is_default = isinstance(item, Field) and item.column in _REQUIRED_BY_DEFAULT
    return item.definition.get_text("FillChecking", "ShowError" if is_default else "") == "ShowError"


def is_filled_from_data(field: Field) -> bool:
    return field.definition.get_flag("FillFromFillingValue", field.column in _FILLED_BY_DEFAULT)


def is_used(item: Table | Field, *, is_group: bool) -> bool:
    """Return True if a group, or else an item, has the field or tabular section `item`."""
    if isinstance(item, Field) and item.role is not FieldRole.ATTRIBUTE:
        return True
    return item.definition.get_text("Use", "ForItem") != ("ForItem" if is_group else "ForFolder")


def has_autonumbering(table: Table) -> bool:
    return table.definition.get_flag("Autonumbering", table.kind not in _UNNUMBERED_KINDS)


def get_max_level_count(table: Table) -> int:
    """Return 0 if the depth of the hierarchy is unlimited."""
    return table.definition.get_number("LevelCount") if table.definition.get_flag("LimitLevelCount") else 0


def list_presentation_fields(table: Table) -> list[Field]:
    default = "AsCode" if table.kind is Kind.ACCOUNTS else "AsDescription"
    is_code = table.definition.get_text("DefaultPresentation", default) == "AsCode"
    columns = ["code" if is_code else "description"]
    if "date" in table.index_by_column:
        columns += "number", "date"
    return [table.get_field_by_column(column) for column in columns if column in table.index_by_column]


def get_fill_value(field: Field) -> Value:
    """Return the value that `Заполнить` gives to `field` by default, or None if there is none."""
    fill_value = field.definition.get_map("FillValue")
    if not (text := fill_value.get("value", "")) or text.endswith(_EMPTY_UUID):
        return None
    match fill_value["type"]:
        case "string":
            return text
        case "decimal":
            return to_number(Decimal(text))
        case "boolean":
            return text == "true"
        case "dateTime":
            return datetime.fromisoformat(text)
    match text.split("."):
        case [kind, name, *_, item] if kind.lower() in KINDS_BY_NAME:
            table = get_infobase().configuration.find_table(KINDS_BY_NAME[kind.lower()], name)
            if table and item == "EmptyRef":
                return make_reference(table)
            if table and (target := find_named_reference(table, item)):
                return target
    raise Unsupported(f"the fill value {text} of {field.name}")
