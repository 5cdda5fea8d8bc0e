"""Base classes of the object model, and the types named after metadata objects: `СправочникОбъект.Товары`."""

from functools import cache
from typing import ClassVar, Final, NoReturn

from assay.bsl.errors import BslError, Unsupported
from assay.bsl.runtime.values import BslObject, BslType
from assay.infobase.metadata.model import Configuration, Kind, Table

_OBJECT_KINDS: Final[tuple[Kind, ...]] = tuple(
    kind for kind in Kind if kind.has_references and kind is not Kind.ENUM
)
_REGISTER_KINDS: Final = (Kind.INFORMATION, Kind.ACCUMULATION, Kind.ACCOUNTING, Kind.CALCULATION)
# A family is the part of a type name after the kind, such as `Объект` in `СправочникОбъект.Товары`.
# Each maps to its English name and to the kinds that have a type of that family.
_FAMILIES: Final[frozendict[str, tuple[str, tuple[Kind, ...]]]] = frozendict(
    {
        "Ссылка": ("Ref", (*_OBJECT_KINDS, Kind.ENUM)),
        "Менеджер": ("Manager", tuple(kind for kind in Kind if kind is not Kind.SECTION)),
        "Объект": ("Object", (*_OBJECT_KINDS, Kind.DATA_PROCESSOR, Kind.REPORT)),
        "Выборка": ("Selection", (*_OBJECT_KINDS, *_REGISTER_KINDS, Kind.JOURNAL)),
        "НаборЗаписей": ("RecordSet", (*_REGISTER_KINDS, Kind.SEQUENCE)),
        "Запись": ("Record", (*_REGISTER_KINDS, Kind.SEQUENCE)),
        "КлючЗаписи": ("RecordKey", _REGISTER_KINDS),
        "МенеджерЗаписи": ("RecordManager", (Kind.INFORMATION,)),
        "МенеджерЗначения": ("ValueManager", (Kind.CONSTANT,)),
        "Субконто": ("ExtDimensions", (Kind.ACCOUNTING,)),
        "ТабличнаяЧасть": ("TabularSection", (Kind.SECTION,)),
        "ТабличнаяЧастьСтрока": ("TabularSectionRow", (Kind.SECTION,)),
    }
)
_ROUTE_POINT_PREFIXES: Final = ("ТочкаМаршрутаБизнесПроцессаСсылка", "BusinessProcessRoutePointRef")
# By the lower-case part of a type name before the first dot.
_TYPE_PREFIXES: Final = frozendict(
    (prefix.lower(), (kind, family))
    for kind in Kind
    for family, (english, _) in _FAMILIES.items()
    for prefix in (kind.russian + family, kind.english + english)
)


class PlatformObject(BslObject):
    __slots__ = ()

    # Space-separated names of the members that exist in 1C but are not implemented. A method's name ends
    # in `()`. A subclass adds to the lists of its base classes.
    unsupported_members: ClassVar[str] = ""

    def _raise_if_unsupported(self, key: str, name: str, *, is_method: bool) -> None:
        spelling = key + "()" * is_method
        for cls in type(self).__mro__:
            if spelling in vars(cls).get("unsupported_members", "").lower().split():
                raise Unsupported(f"{self.bsl_type.name.partition('.')[0]}.{name}")


def reject_filled_check() -> NoReturn:
    """Raise 1C's error for `ЗначениеЗаполнено` of a mutable object that is not a collection."""
    raise BslError("Проверка мутабельных значений на заполненность не поддерживается")


class TableObject(PlatformObject):
    """An object whose BSL type is determined by its `table` and its `family`."""

    __slots__ = ("table",)

    family: ClassVar[str]

    def __init__(self, table: Table) -> None:
        self.table = table

    @property
    def bsl_type(self) -> BslType:
        return make_family_type(self.table, self.family)


@cache
def make_family_type(table: Table, family: str) -> BslType:
    if family == "Ссылка":
        return table.reference_type
    kind, name = (table.parent or table).kind, table.full_name.partition(".")[2]
    return BslType(f"{kind.russian}{family}.{name}", f"{kind.english}{_FAMILIES[family][0]}.{name}")


def make_route_point_type(process: Table) -> BslType:
    return BslType(*(f"{prefix}.{process.name}" for prefix in _ROUTE_POINT_PREFIXES))


def find_configuration_type(configuration: Configuration, key: str) -> tuple[BslType, Table] | None:
    """Return the type that has the lower-case name `key`, and its table. Only that table is loaded."""
    prefix, name, *section_names = *key.split("."), ""
    if prefix in map(str.lower, _ROUTE_POINT_PREFIXES):
        process = configuration.find_table(Kind.BUSINESS_PROCESS, name)
        return (make_route_point_type(process), process) if process else None
    if prefix not in _TYPE_PREFIXES or len(section_names) > 2:
        return None
    kind, family = _TYPE_PREFIXES[prefix]
    table = configuration.find_table(kind, name)
    if table and len(section_names) == 2:
        table = table.find_section(section_names[0])
    return (make_family_type(table, family), table) if table and table.kind in _FAMILIES[family][1] else None
