"""`Метаданные` of a project: exposes its definitions to BSL programs, reading each on first access."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Final

from assay.bsl.declare import method
from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.array import FixedArray
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import BslType, Value
from assay.infobase.metadata.definitions import Definition
from assay.infobase.metadata.kind_names import ALL_KINDS, TOP_LEVEL_KINDS
from assay.infobase.metadata.merging import complete_definition
from assay.infobase.metadata.model import KINDS_BY_NAME, Configuration, Field, FieldRole, Kind, Table
from assay.infobase.metadata.project_loader import ProjectConfiguration
from assay.infobase.metadata.property_names import (
    CHARTS,
    CHILD_COLLECTIONS,
    OBJECTS,
    REGISTERS,
    PropertyInfo,
    ValueForm,
    index_properties,
)
from assay.infobase.objects.metadata_content import Content, ContentItem
from assay.infobase.objects.metadata_types import (
    AUTO_CHANGE_RECORD,
    BSL_GLOBALS,
    PROPERTY_ENUMS,
    EnumeratedProperties,
    MetadataCollection,
    MetadataObject,
)
from assay.infobase.storage.coercion import get_type_description

_PROPERTIES: Final = index_properties()
_ENUMERATIONS: Final = frozendict(
    {enumeration.value_type.english: enumeration for enumeration in (*PROPERTY_ENUMS.values(), *BSL_GLOBALS)}
)
_KINDS_BY_SINGULAR: Final = frozendict(
    {name.lower(): kind for kind, names in ALL_KINDS.items() for name in (names.russian, names.english)}
)
_KINDS_BY_PLURAL: Final = frozendict(
    {
        name.lower(): kind
        for kind, names in ALL_KINDS.items()
        for name in (names.russian_plural, names.english_plural)
    }
)
# The Designer dump has only the names of these in their owner's file.
_KINDS_WITH_NAME_ONLY: Final = ("Form", "Template", "Recalculation")
_SEPARABLE_KINDS: Final = f"{OBJECTS} {REGISTERS} DocumentJournal Constant ScheduledJob".split()


@cache
def describe_project(configuration: Configuration) -> ProjectRoot:
    assert isinstance(configuration, ProjectConfiguration)
    return ProjectRoot(configuration)


class ProjectObject(MetadataObject):
    """There is one instance per object, so that `=` compares objects by identity."""

    __slots__ = ("_children", "_definition", "_field", "_values", "configuration", "kind")

    def __init__(
        self,
        configuration: ProjectConfiguration,
        kind: str,
        name: str,
        parent: ProjectObject | None,
        definition: Definition | None = None,
        field: Field | None = None,
    ) -> None:
        self.configuration, self.kind, self.name, self.parent = configuration, kind, name, parent
        self._definition, self._field = definition, field
        self._values: dict[str, Value] = {}
        self._children: dict[str, MetadataCollection] = {}
        russian = ALL_KINDS[kind].russian if parent else "Конфигурация"
        prefix = f"{parent.full_name}." if parent and parent.parent else ""
        self.full_name = f"{prefix}{kind if configuration.project.is_english else russian}.{name}"

    @property
    def definition(self) -> Definition:
        if self._definition is None:
            path = ".".join(self.full_name.split(".")[1::2])
            self._definition = self.configuration.project.get_object(self.kind, path)
        return self._definition

    def get_member(self, key: str, name: str) -> Value:
        if key not in self._values:
            self._values[key] = self._compute_member(key, name)
        return self._values[key]

    def get_property_names(self) -> Iterator[str]:
        """List the names that `ЗаполнитьЗначенияСвойств` may copy, in both languages."""
        yield from ("имя", "name", "синоним", "synonym", "комментарий", "comment")
        yield from (key for key, kind in _KINDS_BY_PLURAL.items() if self._has_collection(kind))
        yield from (key for key, kinds in _PROPERTIES.items() if self.kind in kinds)

    def _compute_member(self, key: str, name: str) -> Value:
        if key in ("имя", "name"):
            return self.name
        if self.kind in _KINDS_WITH_NAME_ONLY:
            raise Unsupported(f"{ALL_KINDS[self.kind].russian}.{name} in metadata")
        if (child_kind := _KINDS_BY_PLURAL.get(key)) and self._has_collection(child_kind):
            return self.get_collection(child_kind)
        match key, self.kind:
            case "синоним" | "synonym", _:
                return self.configuration.project.localize(self.definition)
            case "комментарий" | "comment", _:
                return self.definition.get_text("Comment")
            case "тип" | "type", _ if self._field:
                return get_type_description(self._field.type)
            case "свойстваобъектов" | "objectproperties", "Configuration":
                return EnumeratedProperties()
            case "состав" | "content", "ExchangePlan" | "CommonAttribute" | "FunctionalOption":
                return Content(self._iter_content())
            case "имяметода" | "methodname", "ScheduledJob":
                return self.definition.get_text("MethodName").partition(".")[2]
            case "обработчик" | "handler", "EventSubscription":
                return self.definition.get_text("Handler").partition(".")[2]
        if info := _PROPERTIES.get(key, {}).get(self.kind):
            return self._convert_property(info, name)
        if self._is_absent(key):
            raise messages.UNKNOWN_PROPERTY(name)
        raise Unsupported(f"ОбъектМетаданных.{name}")

    def _is_absent(self, key: str) -> bool:
        """Return True if 1C certainly has no property `key` for this kind: programs probe for properties."""
        if key in _KINDS_BY_PLURAL:
            return self.kind != "ExternalDataSource"
        kinds = _PROPERTIES.get(key, {})
        has_fixed_meaning = all(
            info.form in (ValueForm.LOCALIZED, ValueForm.FLAG, ValueForm.NUMBER, ValueForm.OBJECTS)
            for info in kinds.values()
        )
        return bool(kinds) and has_fixed_meaning and self.kind.lower() in KINDS_BY_NAME

    def _has_collection(self, child_kind: str) -> bool:
        return self.kind in CHILD_COLLECTIONS.get(child_kind, "").split()

    def _convert_property(self, info: PropertyInfo, name: str) -> Value:
        definition, tag = self.definition, info.tag
        match info.form:
            case ValueForm.TEXT:
                return definition.get_text(tag)
            case ValueForm.LOCALIZED:
                return self.configuration.project.localize(definition, tag)
            case ValueForm.FLAG:
                return definition.get_flag(tag)
            case ValueForm.NUMBER:
                return definition.get_number(tag)
            case ValueForm.TYPE:
                owner = self
                while owner.kind not in TOP_LEVEL_KINDS:
                    owner = owner.parent
                return get_type_description(
                    self.configuration.resolve_type(owner.definition, definition, tag)
                )
            case ValueForm.OBJECT:
                return self._root.find_by_full_name(definition.get_text(tag))
            case ValueForm.OBJECTS:
                return _make_collection(
                    filter(None, map(self._root.find_by_full_name, definition.get_list(tag)))
                )
        text = definition.get_text(tag)
        try:
            # EDT writes a compatibility mode as 8.3.21, and Designer as Version8_3_21.
            return _ENUMERATIONS[info.enumeration].get_value(
                f"Version{text.replace('.', '_')}" if "." in text else text
            )
        except KeyError:
            raise Unsupported(f"the value '{text}' of {self.full_name}.{name}") from None

    def _iter_content(self) -> Iterator[ContentItem]:
        root, values = self._root, self.definition.get_map("Content")
        if self.kind == "CommonAttribute":
            uses = _ENUMERATIONS["CommonAttributeUse"]
            for item in (item for kind in _SEPARABLE_KINDS for item in root.get_collection(kind).items):
                yield ContentItem(item, use=uses.get_value(values.get(f"{item.kind}.{item.name}") or "Auto"))
            return
        for full_name in self.definition.get_list("Content"):
            if item := root.find_by_full_name(full_name):
                yield ContentItem(
                    item, auto_record=AUTO_CHANGE_RECORD.values[values.get(full_name) == "Allow"]
                )

    @property
    def _root(self) -> ProjectRoot:
        return describe_project(self.configuration)

    def get_collection(self, kind: str) -> MetadataCollection:
        if kind not in self._children:
            self._children[kind] = _make_collection(self._iter_children(kind))
        return self._children[kind]

    def _iter_children(self, kind: str) -> Iterator[ProjectObject]:
        configuration = self.configuration
        if kind != "StandardAttribute":
            for child in self.definition.get_children(kind):
                yield ProjectObject(
                    configuration, kind, child.name, self, None if kind == "Subsystem" else child
                )
        elif table := self._find_table():
            for field in table.get_fields(FieldRole.STANDARD):
                if field.column != "version" and not (table.parent and field.column == "ref"):
                    name = field.english if configuration.project.is_english else field.name
                    definition = complete_definition(Definition(kind, name, field.definition.properties), "")
                    yield ProjectObject(configuration, kind, name, self, definition, field)

    def _find_table(self) -> Table | None:
        if self.kind == "TabularSection":
            owner: Table | None = self.parent._find_table()
            return owner and owner.find_section(self.name)
        kind = KINDS_BY_NAME.get(self.kind.lower())
        return kind and self.configuration.find_table(kind, self.name)

    def find_child(self, kind: str, name: str) -> ProjectObject | None:
        collection = self.get_collection(kind)
        if (
            kind == "StandardAttribute"
            and (table := self._find_table())
            and (field := table.find_field(name))
        ):
            return next((item for item in collection.items if item._field is field), None)
        child: ProjectObject | None = collection.find_item(name)
        return child

    def get_presentation(self) -> str:
        return self.configuration.project.localize(self.definition) or self.name

    @method("ПолучитьИменаПредопределенных", "GetPredefinedNames")
    def list_predefined_names(self) -> FixedArray:
        if self.kind not in CHARTS.split():
            raise messages.UNKNOWN_METHOD("ПолучитьИменаПредопределенных")
        return FixedArray([item.name for item in self.definition.get_children("PredefinedItem")])

    @method("РасширениеКонфигурации", "ConfigurationExtension")
    def get_extension(self) -> Value:
        if self.definition.extension:
            raise Unsupported("РасширениеКонфигурации of an object that an extension adds")
        return None


class ProjectRoot(ProjectObject):
    __slots__ = ()

    def __init__(self, configuration: ProjectConfiguration) -> None:
        root = configuration.project.root
        super().__init__(configuration, root.kind, root.name, None, root)

    def _has_collection(self, child_kind: str) -> bool:
        return child_kind in TOP_LEVEL_KINDS

    def _iter_children(self, kind: str) -> Iterator[ProjectObject]:
        for name in self.configuration.project.list_names(kind) if kind in TOP_LEVEL_KINDS else ():
            yield ProjectObject(self.configuration, kind, name, self)

    def describe_table(self, table: Table) -> ProjectObject:
        owner = self.describe_table(table.parent) if table.parent else self
        if (result := owner.find_child(table.kind.english, table.name)) is None:
            raise Unsupported(f"the metadata of the standard tabular section {table.name}")
        return result

    @method("НайтиПоПолномуИмени", "FindByFullName")
    def find_by_full_name(self, full_name: str) -> ProjectObject | None:
        parts = full_name.lower().split(".")
        if len(parts) % 2:
            return None
        if parts[0] in ("конфигурация", "configuration"):
            return self if parts[1:] == [self.name.lower()] else None
        found: ProjectObject | None = self
        for kind_name, name in zip(parts[::2], parts[1::2], strict=True):
            kind = _KINDS_BY_SINGULAR.get(kind_name)
            found = found.find_child(kind, name) if found and kind else None
        return found

    @method("НайтиПоТипу", "FindByType")
    def find_by_type(self, bsl_type: BslType) -> Value:
        prefix, *names = bsl_type.name.split(".")
        for kind in Kind:
            if names and kind is not Kind.SECTION and prefix.startswith(kind.russian):
                owner = self.find_child(kind.english, names[0])
                return owner.find_child("TabularSection", names[1]) if owner and names[1:] else owner
        return None


def _make_collection(objects: Iterable[ProjectObject]) -> MetadataCollection:
    """A list such as `Движения` may have several objects of one name, so the items are kept separately."""
    items = list(objects)
    collection = MetadataCollection((item.name, item) for item in items)
    collection.items = list(items)
    return collection
