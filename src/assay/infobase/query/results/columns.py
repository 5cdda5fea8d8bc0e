"""The BSL types that describe the columns of a result or of a temporary table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from assay.bsl.declare import getter, global_type, method
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import NULL_TYPE, BslObject, Value
from assay.infobase.metadata.model import FieldType
from assay.infobase.query.sql.expressions import Column
from assay.infobase.query.sql.types import StaticType
from assay.infobase.storage.coercion import get_type_description


def describe_type(static_type: StaticType) -> TypeDescription:
    """Return the `ОписаниеТипов` of a column. It always includes NULL, which any query field can be."""
    types = (*sorted(static_type.types, key=lambda bsl_type: bsl_type.name), NULL_TYPE)
    field_type = static_type.field_type
    return get_type_description(replace(field_type, types=types) if field_type else FieldType(types))


class NamedCollection(BslObject):
    """A read-only collection with access by index and by name. The keys of `members` are in lower case."""

    __slots__ = ("_members",)

    def __init__(self, members: Mapping[str, BslObject]) -> None:
        self._members = members

    def __iter__(self) -> Iterator[Value]:
        return iter(list(self._members.values()))

    def __getitem__(self, index: Value) -> Value:
        return super().__getitem__(index) if type(index) is str else self.get_item(to_integer(index))

    def get_member(self, key: str, name: str) -> Value:
        return self._members.get(key) or super().get_member(key, name)

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self._members)

    @method("Получить", "Get")
    def get_item(self, index: int) -> Value:
        if not 0 <= index < len(self._members):
            raise errors.OUT_OF_RANGE()
        return list(self._members.values())[index]

    @method("Найти", "Find")
    def find_item(self, name: str) -> Value:
        return self._members.get(name.lower())

    @method("Индекс", "IndexOf")
    def find_index(self, item: Value) -> int:
        return next((index for index, member in enumerate(self._members.values()) if member is item), -1)


class FieldDescription(BslObject):
    """The name and type of a column or of a parameter."""

    __slots__ = ("_name", "_value_type")

    def __init__(self, name: str, value_type: TypeDescription) -> None:
        self._name = name
        self._value_type = value_type

    @getter("Имя", "Name")
    def get_name(self) -> str:
        return self._name

    @getter("ТипЗначения", "ValueType")
    def get_value_type(self) -> TypeDescription:
        return self._value_type


@global_type("КолонкаРезультатаЗапроса", "QueryResultColumn")
class ResultColumn(FieldDescription):
    __slots__ = ()

    @getter("Ширина", "Width")
    def get_width(self) -> int:
        return self._value_type.string.length or self._value_type.number.digits


@global_type("КоллекцияКолонокРезультатаЗапроса", "QueryResultColumnsCollection")
class ResultColumns(NamedCollection):
    __slots__ = ()

    @staticmethod
    def from_columns(columns: Iterable[Column]) -> ResultColumns:
        return ResultColumns(
            {column.name.lower(): ResultColumn(column.name, describe_type(column.type)) for column in columns}
        )
