"""Reads the XML files that Designer's "Dump configuration to files" writes."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Final
from xml.etree.ElementTree import Element

from assay.infobase.metadata.definitions import Definition, PropertyValue
from assay.infobase.metadata.kind_names import TOP_LEVEL_KINDS
from assay.infobase.metadata.sources.xml_files import (
    DefinitionError,
    get_text,
    get_value_type,
    make_definition,
    make_type,
)

_TYPE_NAMES: Final = frozendict(
    string="String",
    decimal="Number",
    boolean="Boolean",
    dateTime="Date",
    base64Binary="BinaryData",
    ValueListType="ValueList",
    AnyIBRef="AnyRef",
)
_KINDS_WITH_PREDEFINED: Final = (
    *("Catalog", "ChartOfCharacteristicTypes", "ChartOfAccounts", "ChartOfCalculationTypes"),
)


class DesignerFormat:
    root_file = "Configuration.xml"
    module_directory = "Ext"
    form_module = "Ext/Form/Module.bsl"

    def list_files(self, directory: Path, kind: str) -> Sequence[Path]:
        files = [directory.with_name(f"{directory.name}.xml")]
        if kind in _KINDS_WITH_PREDEFINED:
            files.append(directory / "Ext/Predefined.xml")
        elif kind == "ExchangePlan":
            files.append(directory / "Ext/Content.xml")
        return files

    def get_root_module_directory(self, root_directory: Path) -> Path:
        return root_directory

    def read_definition(self, root: Element) -> Definition:
        if root.tag == "PredefinedData":
            return make_definition("", root.tag, {}, list(_iter_predefined_items(root, "")))
        if root.tag == "ExchangePlanContent":
            return make_definition("", root.tag, {"Content": _read_content(root)})
        if root.tag != "MetaDataObject" or len(root) != 1:
            raise DefinitionError(f"expected <MetaDataObject> with one object, found <{root.tag}>")
        return _read_object(root[0])


def _read_object(element: Element) -> Definition:
    if (container := element.find("Properties")) is None:
        # A form, a template or a top-level object: only its name is here.
        return make_definition(element.tag, get_text(element), {})
    children = [_read_object(child) for child in element.iterfind("ChildObjects/*")]
    if element.tag == "Configuration":
        children = [child for child in children if child.kind in TOP_LEVEL_KINDS]
    children += (
        make_definition(attribute.tag, attribute.get("name", ""), _read_properties(attribute))
        for attribute in container.iterfind("StandardAttributes/StandardAttribute")
    )
    return make_definition(
        element.tag, get_text(container.find("Name")), _read_properties(container), children
    )


def _read_properties(elements: Iterable[Element]) -> dict[str, PropertyValue]:
    return {element.tag: _read_value(element) for element in elements}


def _read_value(element: Element) -> PropertyValue:
    if element.tag in ("FillValue", "MinValue", "MaxValue"):
        value_type = get_value_type(element).replace("DesignTimeRef", "ref")
        return {"type": value_type, "value": element.text} if element.text and not len(element) else {}
    if not len(element):
        return get_text(element)
    if element.tag in ("Type", "Source", "CommandParameterType"):
        return _read_type(element)
    if element[0].tag == "item":
        return {get_text(item.find("lang")): item.findtext("content", "") for item in element}
    if element[0].find("Metadata") is not None:
        return _read_content(element)
    return [text for item in element if (text := get_text(item))]


def _read_type(element: Element) -> dict[str, str]:
    # An extension nests the types that it checks and the types that it adds one level deeper.
    leaves = [leaf for leaf in element.iter() if not len(leaf) and leaf is not element]
    names = (get_text(leaf).rpartition(":")[2] for leaf in leaves if leaf.tag in ("Type", "TypeSet"))
    qualifiers = {
        qualifier.tag: get_text(qualifier)
        for group in element.iter()
        if group.tag in ("StringQualifiers", "NumberQualifiers", "DateQualifiers")
        for qualifier in group
    }
    return make_type((_TYPE_NAMES.get(name, name) for name in names), qualifiers)


def _read_content(element: Element) -> dict[str, str]:
    return {
        get_text(item.find("Metadata")): get_text(item.find("Use")) or get_text(item.find("AutoRecord"))
        for item in element.iterfind("Item")
    }


def _iter_predefined_items(container: Element, parent_name: str) -> Iterator[Definition]:
    for item in container.iterfind("Item"):
        name = get_text(item.find("Name"))
        properties = _read_properties(child for child in item if child.tag != "ChildItems")
        properties["Parent"] = parent_name
        properties["AccountingFlags"] = [
            flag.get("ref", "") for flag in item.iterfind("AccountingFlags/Flag") if get_text(flag) == "true"
        ]
        properties["ExtDimensionTypes"] = {
            entry.get("name", ""): get_text(entry.find("Turnover")) or "false"
            for entry in item.iterfind("ExtDimensionTypes/ExtDimensionType")
        }
        yield make_definition("PredefinedItem", name, properties)
        for nested in item.iterfind("ChildItems"):
            yield from _iter_predefined_items(nested, name)
