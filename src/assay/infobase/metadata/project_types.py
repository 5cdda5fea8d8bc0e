"""Resolves the English type names in source files to BSL types."""

from collections.abc import Iterable, Iterator
from typing import Final

from assay.bsl.runtime.values import BOOLEAN_TYPE, DATE_TYPE, NULL_TYPE, NUMBER_TYPE, STRING_TYPE, BslType
from assay.infobase.metadata.definitions import Definition
from assay.infobase.metadata.kind_names import TOP_LEVEL_KINDS
from assay.infobase.metadata.model import UUID_TYPE, VALUE_STORAGE_TYPE, FieldType, Kind
from assay.infobase.metadata.project import Project
from assay.infobase.metadata.standard_fields import TYPE_DESCRIPTION_TYPE
from assay.infobase.metadata.system_enums import STORED_ENUMS

_PLATFORM_TYPES: Final = frozendict(
    (bsl_type.english, bsl_type)
    for bsl_type in (
        *(BOOLEAN_TYPE, DATE_TYPE, NULL_TYPE, NUMBER_TYPE, STRING_TYPE, UUID_TYPE, VALUE_STORAGE_TYPE),
        *(TYPE_DESCRIPTION_TYPE, *STORED_ENUMS),
        BslType("Массив", "Array"),
        BslType("Структура", "Structure"),
        BslType("Соответствие", "Map"),
        BslType("ФиксированныйМассив", "FixedArray", "Фиксированный массив"),
        BslType("ФиксированнаяСтруктура", "FixedStructure", "Фиксированная структура"),
        BslType("ФиксированноеСоответствие", "FixedMap", "Фиксированное соответствие"),
        BslType("СписокЗначений", "ValueList", "Список значений"),
        BslType("ТаблицаЗначений", "ValueTable", "Таблица значений"),
        BslType("ДеревоЗначений", "ValueTree", "Дерево значений"),
        BslType("ДвоичныеДанные", "BinaryData", "Двоичные данные"),
        BslType("СтандартныйПериод", "StandardPeriod", "Стандартный период"),
        BslType("СтандартнаяДатаНачала", "StandardBeginningDate", "Стандартная дата начала"),
        BslType("ТабличныйДокумент", "SpreadsheetDocument", "Табличный документ"),
        BslType("ТекстовыйДокумент", "TextDocument", "Текстовый документ"),
        BslType("КонстантыНабор", "ConstantsSet"),
    )
)
_FAMILIES: Final = frozendict(
    Ref="Ссылка",
    Object="Объект",
    Manager="Менеджер",
    RecordSet="НаборЗаписей",
    RecordManager="МенеджерЗаписи",
    ValueManager="МенеджерЗначения",
)
# For example, "CatalogObject" maps to "Catalog" and "СправочникОбъект".
_PREFIXES: Final = frozendict(
    {
        f"{kind}{family}": (kind, f"{names.russian}{russian_family}")
        for kind, names in TOP_LEVEL_KINDS.items()
        for family, russian_family in _FAMILIES.items()
    }
    | {"BusinessProcessRoutePointRef": ("BusinessProcess", "ТочкаМаршрутаБизнесПроцессаСсылка")}
)
_ALIAS_KINDS: Final = frozendict(DefinedType="DefinedType", Characteristic="ChartOfCharacteristicTypes")


class TypeResolver:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._types_by_name: dict[str, tuple[BslType, ...]] = {}

    def resolve_type(self, definition: Definition, key: str = "Type") -> FieldType:
        """Return the type in the property `key`. Raise `LookupError` if it names an unknown object."""
        names: list[str] = []
        qualifiers: dict[str, str] = {}
        pending, visited = [(definition, key)], set()
        for source, source_key in pending:
            qualifiers = {**source.get_map(source_key), **qualifiers}
            for name in source.get_type_names(source_key):
                prefix, _, object_name = name.partition(".")
                if prefix not in _ALIAS_KINDS:
                    names.append(name)
                elif name not in visited:
                    visited.add(name)
                    if (alias := self._project.find_object(_ALIAS_KINDS[prefix], object_name)) is None:
                        raise LookupError(name)
                    pending.append((alias, "Type"))
        return FieldType(
            self.resolve_names(names),
            int(qualifiers.get("Digits", 0)),
            int(qualifiers.get("FractionDigits", 0)),
            qualifiers.get("AllowedSign") == "Nonnegative",
            int(qualifiers.get("Length", 0)),
            qualifiers.get("DateFractions") != "Date",
            qualifiers.get("DateFractions") != "Time",
            qualifiers.get("AllowedLength") == "Fixed",
        )

    def resolve_names(self, names: Iterable[str]) -> tuple[BslType, ...]:
        types: dict[BslType, None] = {}
        for name in names:
            if name not in self._types_by_name:
                self._types_by_name[name] = tuple(self._iter_types(name))
            types |= dict.fromkeys(self._types_by_name[name])
        return tuple(types)

    def _iter_types(self, name: str) -> Iterator[BslType]:
        prefix, _, object_name = name.partition(".")
        if name == "AnyRef":
            yield from self.resolve_names(f"{kind.english}Ref" for kind in Kind if kind.has_references)
        elif prefix in _PREFIXES:
            kind, russian_prefix = _PREFIXES[prefix]
            names = (
                [self._project.find_name(kind, object_name)]
                if object_name
                else self._project.list_names(kind)
            )
            for exact_name in names:
                if exact_name is None:
                    raise LookupError(name)
                title = exact_name if prefix == f"{kind}Ref" else ""
                yield BslType(f"{russian_prefix}.{exact_name}", f"{prefix}.{exact_name}", title)
        else:
            # The engine has no values of the remaining types, such as `Chart`, so their name is enough.
            yield _PLATFORM_TYPES.get(name) or BslType(name, name)
