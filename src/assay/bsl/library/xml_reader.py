"""`ЧтениеXML` over a string, with the default settings. A document type definition is unsupported."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Final, NoReturn
lazy from xml.parsers import expat

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.collections.enumeration import Enumeration, EnumValue
from assay.bsl.runtime.context import charge_elements, charge_steps
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import BslObject, Value

NODE_TYPE: Final = Enumeration(
    "ТипУзлаXML",
    "XMLNodeType",
    *("Ничего None", "НачалоЭлемента StartElement", "КонецЭлемента EndElement", "Текст Text"),
    *("Атрибут Attribute", "ИнструкцияОбработки ProcessingInstruction", "Комментарий Comment"),
    *("СекцияCDATA CDATASection Секция CDATA", "ОбъявлениеXML XMLDeclaration Объявление XML"),
    *("КонецСущности EndEntity", "СсылкаНаСущность EntityReference Ссылка на сущность", "Сущность Entity"),
    *("ОпределениеТипаДокумента DocumentTypeDefinition", "Нотация Notation", "ПробельныеСимволы Whitespace"),
    only=ONEC,
)
BSL_GLOBALS: Final = (NODE_TYPE,)
_NONE, _START, _END, _TEXT, _ATTRIBUTE, _INSTRUCTION = NODE_TYPE.values[:6]
_XMLNS_URI: Final = "http://www.w3.org/2000/xmlns/"
_BUILT_IN_NAMESPACES: Final = frozendict(xml="http://www.w3.org/XML/1998/namespace", xmlns=_XMLNS_URI)


@dataclass(frozen=True, slots=True)
class _Node:
    kind: EnumValue
    name: str = ""
    value: str = ""
    uri: str = ""
    attributes: tuple[_Node, ...] = ()
    # For the end of an element, the text before it if that is blank and therefore not a node.
    whitespace: str = ""

    @property
    def local_name(self) -> str:
        return self.name.rpartition(":")[2]


class _NodeParser:
    """Lists the nodes of `text`. If it is malformed, `error` follows the nodes that precede the fault."""

    def __init__(self, text: str) -> None:
        self.nodes: list[_Node] = []
        self.error = ""
        self._text_parts: list[str] = []
        # The URI of each prefix, for each open element.
        self._scopes: list[Mapping[str, str]] = [_BUILT_IN_NAMESPACES]
        parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler = self._start_element
        parser.EndElementHandler = self._end_element
        parser.CharacterDataHandler = self._text_parts.append
        parser.CommentHandler = lambda comment: self._flush_text()
        parser.ProcessingInstructionHandler = lambda name, data: self._add_node(
            _Node(_INSTRUCTION, name, data)
        )
        parser.StartDoctypeDeclHandler = _reject_doctype
        try:
            parser.Parse(text.encode("utf-8", "surrogatepass"), True)
        except expat.ExpatError as error:
            self.error = f"Ошибка разбора XML: {error}"

    def _start_element(self, name: str, attributes: dict[str, str]) -> None:
        scope = self._scopes[-1]
        if declared := {key[6:]: uri for key, uri in attributes.items() if key.partition(":")[0] == "xmlns"}:
            charge_steps(len(scope))
            scope = {**scope, **declared}
        self._scopes.append(scope)
        nodes = tuple(
            # The default namespace does not apply to attributes.
            _Node(
                _ATTRIBUTE, key, value, scope.get(key.partition(":")[0], "") * (":" in key or key == "xmlns")
            )
            for key, value in attributes.items()
        )
        self._add_node(_Node(_START, name, "", scope.get(name.rpartition(":")[0], ""), nodes))

    def _end_element(self, name: str) -> None:
        uri, text = self._scopes.pop().get(name.rpartition(":")[0], ""), "".join(self._text_parts)
        self._add_node(_Node(_END, name, "", uri, whitespace=text if text.isspace() else ""))

    def _add_node(self, node: _Node) -> None:
        self._flush_text()
        charge_elements(1, len(self.nodes) + 1)
        self.nodes.append(node)

    def _flush_text(self) -> None:
        if (text := "".join(self._text_parts)).strip(" \t\r\n"):
            self.nodes.append(_Node(_TEXT, "#text", text))
        self._text_parts.clear()


def _reject_doctype(*declaration: object) -> NoReturn:
    raise Unsupported("ЧтениеXML of a document type definition")


_NO_NODE: Final = _Node(_NONE)


@global_type("ЧтениеXML", "XMLReader", title="Чтение XML", only=ONEC)
class XmlReader(BslObject):
    __slots__ = ("_attribute_index", "_current", "_error", "_remaining")

    def __init__(self) -> None:
        self.close_source()

    @staticmethod
    @constructor()
    def create_instance() -> XmlReader:
        return XmlReader()

    @property
    def _node(self) -> _Node:
        return self._current if self._attribute_index < 0 else self._current.attributes[self._attribute_index]

    @method("УстановитьСтроку", "SetString")
    def open_string(self, text: str, settings: Value = None, schemas: Value = None) -> None:
        if settings is not None or schemas is not None:
            raise Unsupported("ЧтениеXML with settings or schemas")
        charge_steps(len(text))
        parser = _NodeParser(text)
        self.close_source()
        self._remaining, self._error = iter(parser.nodes), parser.error

    @method("Закрыть", "Close")
    def close_source(self) -> None:
        self._remaining = iter(list[_Node]())
        self._error = "Источник данных XML не открыт"
        self._current, self._attribute_index = _NO_NODE, -1

    @method("Прочитать", "Read")
    def read_node(self) -> bool:
        self._current, self._attribute_index = next(self._remaining, _NO_NODE), -1
        if self._current is _NO_NODE and self._error:
            raise BslError(self._error)
        return self._current is not _NO_NODE

    @method("Пропустить", "Skip")
    def skip_node(self) -> None:
        """Move to the end of the element that starts here, or else to the next node."""
        depth = int(self._current.kind is _START)
        while self.read_node() and depth:
            depth += (self._current.kind is _START) - (self._current.kind is _END)
            if not depth:
                return

    @method("ПерейтиКСодержимому", "MoveToContent")
    def move_to_content(self) -> EnumValue:
        self._attribute_index = -1
        while self._current.kind not in (_START, _END, _TEXT) and self.read_node():
            pass
        return self._current.kind

    @method("ПрочитатьАтрибут", "ReadAttribute")
    @method("СледующийАтрибут", "NextAttribute")
    def read_attribute(self) -> bool:
        has_next = self._attribute_index + 1 < len(self._current.attributes)
        self._attribute_index += has_next
        return has_next

    @method("КоличествоАтрибутов", "AttributeCount")
    def count_attributes(self) -> int:
        return len(self._current.attributes)

    @method("ЗначениеАтрибута", "AttributeValue")
    @method("ПолучитьАтрибут", "GetAttribute")
    def find_attribute_value(self, key: Value, uri: str | None = None) -> Value:
        """`key` is an index, a qualified name, or the local name in the namespace `uri`."""
        if type(key) is not str:
            attribute = self._find_attribute(to_integer(key))
            return attribute.value if attribute else None
        charge_steps(len(self._current.attributes))
        for attribute in self._current.attributes:
            if attribute.name == key if uri is None else (attribute.local_name, attribute.uri) == (key, uri):
                return attribute.value
        return None

    @method("ИмяАтрибута", "AttributeName")
    def find_attribute_name(self, index: int) -> Value:
        attribute = self._find_attribute(index)
        return attribute.name if attribute else None

    @getter("ТипУзла", "NodeType")
    def get_node_type(self) -> EnumValue:
        return self._node.kind

    @getter("Имя", "Name")
    def get_name(self) -> str:
        return self._node.name

    @getter("ЛокальноеИмя", "LocalName")
    def get_local_name(self) -> str:
        return self._node.local_name

    @getter("Префикс", "Prefix")
    def get_prefix(self) -> str:
        return self._node.name.rpartition(":")[0]

    @getter("URIПространстваИмен", "NamespaceURI")
    def get_namespace_uri(self) -> str:
        return self._node.uri

    @getter("Значение", "Value")
    def get_value(self) -> str:
        return self._node.value

    @getter("ИмеетЗначение", "HasValue")
    def has_value(self) -> bool:
        return self._node.kind in (_TEXT, _ATTRIBUTE, _INSTRUCTION)

    def read_element_text(self) -> str | None:
        """Move from the start of an element to its end. Return its text, or None if it has children."""
        parts = []
        while self.read_node() and self._current.kind is not _END:
            if self._current.kind is _START:
                return None
            parts.append(self._current.value if self._current.kind is _TEXT else "")
        return "".join(parts) or self._current.whitespace

    def _find_attribute(self, index: int) -> _Node | None:
        return self._current.attributes[index] if 0 <= index < len(self._current.attributes) else None
