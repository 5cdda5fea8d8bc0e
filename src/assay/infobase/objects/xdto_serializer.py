"""`СериализаторXDTO`, for primitive values, references, arrays, structures and maps; and `XMLТипЗнч`."""

from collections.abc import Iterator
from typing import Final
lazy from xml.sax.saxutils import escape

from assay.bsl.declare import constructor, global_function, global_property, global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.collections.array import Array, ArrayBase, FixedArray
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.collections.map import FixedMap, Map, MapBase
from assay.bsl.library.collections.structure import FixedStructure, Structure, StructureBase, is_identifier
from assay.bsl.library.text_builder import TextBuilder
from assay.bsl.library.uuids import Uuid
from assay.bsl.library.xml_conversion import format_xml_value, parse_xml_value
from assay.bsl.library.xml_reader import NODE_TYPE, XmlReader
from assay.bsl.library.xml_writer import XmlWriter
from assay.bsl.runtime.declarations import get_current_library
from assay.bsl.runtime.values import NULL, Value, get_bsl_type
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.property_records import PropertyRecord
from assay.infobase.objects.writable import Writable
from assay.infobase.storage.references import Reference

_TYPE_ASSIGNMENT: Final = Enumeration(
    "НазначениеТипаXML", "XMLTypeAssignment", "Неявное Implicit", "Явное Explicit"
)
BSL_GLOBALS: Final = (_TYPE_ASSIGNMENT,)
_SCHEMA_URI: Final = "http://www.w3.org/2001/XMLSchema"
_INSTANCE_URI: Final = "http://www.w3.org/2001/XMLSchema-instance"
_CORE_URI: Final = "http://v8.1c.ru/8.1/data/core"
_CONFIGURATION_URI: Final = "http://v8.1c.ru/8.1/data/enterprise/current-config"
# The XML Schema type of each primitive type, by English name.
_SCHEMA_TYPES: Final = frozendict(String="string", Number="decimal", Boolean="boolean", Date="dateTime")
_PRIMITIVE_TYPES: Final = frozendict((xml_name, name) for name, xml_name in _SCHEMA_TYPES.items())
_ARRAYS: Final = frozendict(Array=Array, FixedArray=FixedArray)
_STRUCTURES: Final = frozendict(Structure=Structure, FixedStructure=FixedStructure)
_MAPS: Final = frozendict(Map=Map, FixedMap=FixedMap)
_START, _END = map(NODE_TYPE.get_value, ("StartElement", "EndElement"))
_INVALID_DATA_MESSAGE: Final = "Ошибка преобразования данных XDTO"


@global_type("СериализаторXDTO", "XDTOSerializer", title="Сериализатор XDTO")
class XdtoSerializer(PlatformObject):
    __slots__ = ()

    unsupported_members = (
        "Фабрика Factory ЗаписатьXDTO() WriteXDTO() ПрочитатьXDTO() ReadXDTO() ЗаписатьJSON() WriteJSON() "
        "ПрочитатьJSON() ReadJSON() XMLТип() XMLType() XMLТипЗнч() XMLTypeOf() XMLСтрока() XMLString() "
        "XMLЗначение() XMLValue() ИзXMLТипа() FromXMLType() ПолучитьXMLТип() GetXMLType() "
        "ВозможностьЧтенияXML() CanReadXML()"
    )

    @staticmethod
    @constructor()
    def create_instance(factory: Value) -> XdtoSerializer:
        raise Unsupported("Новый СериализаторXDTO")

    @method("ЗаписатьXML", "WriteXML")
    def write_xml(self, writer: XmlWriter, value: Value, assignment: Value = None, *options: Value) -> None:
        if options or (assignment is not None and assignment not in _TYPE_ASSIGNMENT.values):
            raise Unsupported("СериализаторXDTO.ЗаписатьXML with an element name or a form")
        name, uri = _get_xml_type(value)
        attributes = f' xmlns="{uri}"' + f' xmlns:xs="{_SCHEMA_URI}"' * (uri != _SCHEMA_URI)
        attributes += f' xmlns:xsi="{_INSTANCE_URI}"'
        if value is None:
            attributes += ' xsi:nil="true"'
        elif assignment is _TYPE_ASSIGNMENT.get_value("Explicit"):
            attributes += f' xsi:type="{name}"'
        output = TextBuilder()
        _write_element(output, name, attributes, value, 0)
        writer.write_raw(output.get_text())

    @method("ПрочитатьXML", "ReadXML")
    def read_xml(self, reader: XmlReader, expected_type: Value = None) -> Value:
        if expected_type is not None:
            raise Unsupported("СериализаторXDTO.ПрочитатьXML with a type")
        if reader.move_to_content() is not _START:
            raise BslError(_INVALID_DATA_MESSAGE)
        value = _read_value(reader)
        reader.read_node()
        return value


@global_property("СериализаторXDTO", "XDTOSerializer")
def get_serializer() -> XdtoSerializer:
    return XdtoSerializer()


@global_type("ТипДанныхXML", "XMLDataType", title="Тип данных XML")
class XmlDataType(PropertyRecord):
    __slots__ = ()

    defaults = frozendict({"ИмяТипа/TypeName": "", "URIПространстваИмен/NamespaceURI": ""})
    is_read_only = True

    def __eq__(self, other: object) -> bool:
        return isinstance(other, XmlDataType) and self.values == other.values

    def __hash__(self) -> int:
        return hash(tuple(self.values.values()))


@global_function("XMLТипЗнч", "XMLTypeOf")
def find_xml_type(value: Value) -> Value:
    """Unlike the serializer, this knows no collections, and gives the configuration's types no namespace."""
    if value is None or isinstance(value, ArrayBase | StructureBase | MapBase):
        return None
    is_data = isinstance(value, Reference | Writable)
    result = XmlDataType()
    names = (value.bsl_type.english, "") if is_data else _get_xml_type(value)
    result.values = dict(zip(result.values, names, strict=True))
    return result


def _get_xml_type(value: Value) -> tuple[str, str]:
    """Return the local name and the namespace URI of the XML type of `value`."""
    name = get_bsl_type(value).english
    if name in _SCHEMA_TYPES:
        return _SCHEMA_TYPES[name], _SCHEMA_URI
    if isinstance(value, Reference):
        return name, _CONFIGURATION_URI
    if value is NULL or isinstance(value, ArrayBase | StructureBase | MapBase | Uuid):
        return name, _CORE_URI
    if value is None:
        return name, ""
    raise Unsupported(f"СериализаторXDTO of {get_bsl_type(value).name}")


def _write_element(output: TextBuilder, tag: str, attributes: str, value: Value, depth: int) -> None:
    output.add(f"<{tag}{attributes}")
    indent = "\n" + "\t" * depth
    if not isinstance(value, ArrayBase | StructureBase | MapBase):
        text = escape(format_xml_value(value))
        output.add(f">{text}</{tag}>" if text else "/>")
        return
    if not value.is_filled():
        output.add("/>")
        return
    output.add(">")
    if isinstance(value, ArrayBase):
        for item in value.items:
            _write_child(output, "Value", item, depth + 1)
    else:
        for key, item in value.get_pairs():
            if isinstance(value, StructureBase):
                output.add(f'{indent}\t<Property name="{key}">')
            else:
                output.add(f"{indent}\t<pair>")
                _write_child(output, "Key", key, depth + 2)
            _write_child(output, "Value", item, depth + 2)
            output.add(f"{indent}\t</{'Property' if isinstance(value, StructureBase) else 'pair'}>")
    output.add(f"{indent}</{tag}>")


def _write_child(output: TextBuilder, tag: str, value: Value, depth: int) -> None:
    name, uri = _get_xml_type(value)
    if value is None:
        attributes = ' xsi:nil="true"'
    elif uri == _CONFIGURATION_URI:
        attributes = f' xmlns:d{depth + 1}p1="{uri}" xsi:type="d{depth + 1}p1:{name}"'
    else:
        attributes = f' xsi:type="{"xs:" * (uri == _SCHEMA_URI)}{name}"'
    output.add("\n" + "\t" * depth)
    _write_element(output, tag, attributes, value, depth)


def _read_value(reader: XmlReader) -> Value:
    """Read the element that starts at the current node, and stop at its end."""
    declared_type = reader.find_attribute_value("type", _INSTANCE_URI)
    name = declared_type.rpartition(":")[2] if declared_type else reader.get_local_name()
    if reader.find_attribute_value("nil", _INSTANCE_URI) == "true":
        reader.skip_node()
        return None
    if name in _ARRAYS:
        return _ARRAYS[name]([_read_value(reader) for _ in _iter_children(reader)])
    if name in _STRUCTURES or name in _MAPS:
        pairs = [_read_pair(reader, is_property=name in _STRUCTURES) for _ in _iter_children(reader)]
        return _STRUCTURES[name](pairs) if name in _STRUCTURES else _MAPS[name](pairs)
    bsl_type = get_current_library().find_type(_PRIMITIVE_TYPES.get(name, name), ONEC)
    if bsl_type is None or not (name in _PRIMITIVE_TYPES or name in ("Null", "UUID") or "Ref." in name):
        raise Unsupported(f"СериализаторXDTO of {name}")
    if (text := reader.read_element_text()) is None:
        raise BslError(_INVALID_DATA_MESSAGE)
    return NULL if name == "Null" else parse_xml_value(bsl_type, text)


def _read_pair(reader: XmlReader, *, is_property: bool) -> tuple[Value, Value]:
    name = reader.find_attribute_value("name") or ""
    match [_read_value(reader) for _ in _iter_children(reader)]:
        case [value] if is_property and is_identifier(name):
            return name, value
        case [key, value] if not is_property:
            return key, value
    raise BslError(_INVALID_DATA_MESSAGE)


def _iter_children(reader: XmlReader) -> Iterator[None]:
    """Stop at the start of each child element, which the caller must read to its end."""
    while reader.read_node() and reader.get_node_type() is not _END:
        if reader.get_node_type() is _START:
            yield
