"""Reads the `.mdo` files of a 1C:EDT project, and converts their tags to those of Designer."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Final
from xml.etree.ElementTree import Element

from assay.infobase.metadata.definitions import Definition, PropertyValue
from assay.infobase.metadata.kind_names import ALL_KINDS, TOP_LEVEL_KINDS
from assay.infobase.metadata.sources.xml_files import get_text, get_value_type, make_definition, make_type

_KINDS_BY_TAG: Final = frozendict({names.english_plural.lower(): kind for kind, names in ALL_KINDS.items()})
# A list is a repeated element, so a list of one item looks like a scalar.
_LIST_PROPERTIES: Final = frozenset(
    (
        *("Owners", "RegisterRecords", "BasedOn", "InputByString", "DataLockFields", "RegisteredDocuments"),
        *("References", "Documents", "Content", "DefaultRoles", "UsePurposes", "BaseCalculationTypes"),
        *("AccountingFlags", "DocumentMap", "RegisterRecordsMap"),
    )
)
_VALUE_TYPES: Final = frozendict(
    StringValue="string",
    NumberValue="decimal",
    BooleanValue="boolean",
    DateValue="dateTime",
    ReferenceValue="ref",
)


class EdtFormat:
    root_file = "Configuration/Configuration.mdo"
    module_directory = ""
    form_module = "Module.bsl"

    def list_files(self, directory: Path, kind: str) -> Sequence[Path]:
        return [directory / f"{directory.name}.mdo"]

    def get_root_module_directory(self, root_directory: Path) -> Path:
        return root_directory / "Configuration"

    def read_definition(self, root: Element) -> Definition:
        return _read_object(root, root.tag)


def _read_object(element: Element, kind: str) -> Definition:
    if not len(element):
        # Either `Kind.Name` in the configuration's list of objects, or the name of a nested subsystem.
        return make_definition(kind, get_text(element).rpartition(".")[2], {})
    children: list[Definition] = []
    property_elements = []
    for child in element:
        child_kind = _KINDS_BY_TAG.get(child.tag.lower())
        # A sequence's `documents` is a property, although the configuration's `documents` are its children.
        if child_kind and (child_kind not in TOP_LEVEL_KINDS or kind in ("Configuration", "Subsystem")):
            children.append(_read_object(child, child_kind))
        elif child.tag == "predefined" and len(child):
            children += _iter_predefined_items(child.iterfind("items"), "")
        else:
            property_elements.append(child)
    properties = _read_properties(property_elements)
    for extension in element.iterfind("extension"):
        # An adopted object keeps the types, predefined items and content that it adds in this element.
        for added in extension.iterfind("typeExtension"):
            properties["Type"] = _read_type(added)
        children += _iter_predefined_items(extension.iterfind("predefinedExtension/items"), "")
    return make_definition(kind, get_text(element.find("name")), properties, children)


def _read_properties(elements: Iterable[Element]) -> dict[str, PropertyValue]:
    groups: dict[str, list[Element]] = {}
    for element in elements:
        groups.setdefault(element.tag[:1].upper() + element.tag[1:], []).append(element)
    return {key: _read_value(key, group) for key, group in groups.items()}


def _read_value(key: str, group: Sequence[Element]) -> PropertyValue:
    first = group[0]
    if key in ("FillValue", "MinValue", "MaxValue"):
        value_type, value = _VALUE_TYPES.get(get_value_type(first)), first.findtext("value")
        value = value or ("false" if value_type == "boolean" else "")
        return {"type": value_type, "value": value} if value_type and value else {}
    if not len(first):
        return list(map(get_text, group)) if key in _LIST_PROPERTIES or len(group) > 1 else get_text(first)
    if key in ("Type", "Source", "CommandParameterType"):
        return _read_type(first)
    if key == "Code":
        return get_text(first.find("value"))
    if first.find("key") is not None:
        return {get_text(item.find("key")): item.findtext("value", "") for item in group}
    for name_tag, value_tag, default in (
        ("metadata", "use", "Auto"),
        ("mdObject", "autoRecord", "Deny"),
        ("characteristicType", "turnover", "false"),
    ):
        if first.find(name_tag) is not None:
            return {
                get_text(item.find(name_tag)): get_text(item.find(value_tag)) or default for item in group
            }
    return ""


def _read_type(element: Element) -> dict[str, str]:
    def read_qualifier(path: str) -> str:
        return get_text(element.find(path))

    qualifiers = {
        "Length": read_qualifier("stringQualifiers/length"),
        "AllowedLength": "Fixed" if read_qualifier("stringQualifiers/fixed") == "true" else "",
        "Digits": read_qualifier("numberQualifiers/precision"),
        "FractionDigits": read_qualifier("numberQualifiers/scale"),
        "AllowedSign": "Nonnegative" if read_qualifier("numberQualifiers/nonNegative") == "true" else "",
        "DateFractions": read_qualifier("dateQualifiers/dateFractions"),
    }
    names = (get_text(entry) or get_text(entry.find("type")) for entry in element.iterfind("types"))
    return make_type(names, qualifiers)


def _iter_predefined_items(items: Iterable[Element], parent_name: str) -> Iterator[Definition]:
    for item in items:
        name = get_text(item.find("name"))
        nested = [child for child in item if child.tag in ("content", "childItems")]
        properties = _read_properties(child for child in item if child.tag not in ("content", "childItems"))
        yield make_definition("PredefinedItem", name, {**properties, "Parent": parent_name})
        yield from _iter_predefined_items(nested, name)
