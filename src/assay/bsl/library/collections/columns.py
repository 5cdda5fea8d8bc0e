"""The columns of a value table or tree."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import ClassVar, Final, Protocol

from assay.bsl.declare import getter, global_type, method, setter
from assay.bsl.dialect import ONEC
from assay.bsl.errors import ErrorKind
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.sequence import OwnedSequence
from assay.bsl.library.collections.structure import is_identifier
from assay.bsl.library.collections.type_description import ANY_TYPE, TypeDescription
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.messages import Message
from assay.bsl.runtime.values import BslObject, Value

_INVALID_NAME: Final = Message(ErrorKind.ARGUMENT_VALUE, "Wrong column name '{0}'", "Неверное имя колонки")
INVALID_NAME_UNSPECIFIED: Final = Message(
    ErrorKind.ARGUMENT_VALUE, "Wrong column name", "Неверное имя колонки"
)
_DUPLICATE_COLUMN: Final = Message(
    ErrorKind.ARGUMENT_VALUE, "Column '{0}' already exists", "Неверное имя колонки"
)


class CellContainer(Protocol):
    """A row, whose cells must be updated when a column is renamed or deleted."""

    cells: dict[str, Value]


class ColumnIndex(Protocol):
    """An index that includes a column, and must be notified of changes to it."""

    # The rows modified since the last lookup, as an ordered set.
    stale_rows: dict[Value, None]

    def remove_column(self, column: Column) -> None: ...


@global_type("КолонкаТаблицыЗначений", "ValueTableColumn", title="Колонка таблицы значений")
class Column(BslObject):
    """`key` is the lowercase name, under which each row stores this column's cell."""

    __slots__ = ("indexes", "key", "name", "owner", "title", "value_type", "width")

    def __init__(
        self, owner: Columns, name: str, value_type: TypeDescription | None, title: str | None, width: int
    ) -> None:
        self.owner = owner
        self.name = name
        self.key = name.lower() or f"#{id(self)}"
        self.value_type = value_type or ANY_TYPE
        self.title = title
        self.width = width
        self.indexes: list[ColumnIndex] = []

    @getter("Имя", "Name")
    def get_name(self) -> str:
        return self.name

    @setter("Имя", "Name")
    def set_name(self, name: str) -> None:
        self.owner.rename_column(self, name)

    @getter("Заголовок", "Title")
    def get_title(self) -> str:
        return ("" if is_onec() else self.name) if self.title is None else self.title

    @setter("Заголовок", "Title")
    def set_title(self, title: str | None) -> None:
        self.title = title

    @getter("ТипЗначения", "ValueType")
    def get_value_type(self) -> TypeDescription:
        return self.value_type

    @getter("Ширина", "Width")
    def get_width(self) -> int:
        return self.width

    @setter("Ширина", "Width")
    def set_width(self, width: int | None) -> None:
        self.width = width or 0


@global_type(
    "КоллекцияКолонокТаблицыЗначений",
    "ValueTableColumnCollection",
    title="Коллекция колонок таблицы значений",
)
class Columns(OwnedSequence[Column]):
    __slots__ = ("_get_all_rows", "by_key")

    item_class: ClassVar[type[Column]] = Column
    validates_names: ClassVar[bool] = True

    def __init__(self, get_all_rows: Callable[[], Sequence[CellContainer]]) -> None:
        super().__init__()
        self.by_key: dict[str, Column] = {}
        self._get_all_rows = get_all_rows

    def append(
        self, name: str, value_type: TypeDescription | None = None, title: str | None = None, width: int = 0
    ) -> Column:
        """Append a column without validating `name`."""
        column = self.item_class(self, name, value_type, title, width)
        self.items.append(column)
        self.by_key[column.key] = column
        return column

    def copy_from(self, columns: Iterable[Column]) -> None:
        for column in columns:
            self.append(column.name, column.value_type, column.title, column.width).key = column.key
        self.by_key = {column.key: column for column in self.items}

    def get_by_name(self, name: str) -> Column:
        column = self.by_key.get(name.strip().lower())
        if column is None:
            raise _INVALID_NAME(name)
        return column

    def parse_name_list(self, names: str | None) -> list[Column]:
        """Return the distinct columns named in a list such as `"Товар, Склад"`."""
        parts = (names or "").split(",")
        if is_onec():
            parts = [part.strip() for part in parts]
        return list(dict.fromkeys(self.get_by_name(part) for part in parts if part))

    def __getitem__(self, index: Value) -> Column:
        if type(index) is str:
            return self.get_member(index.lower(), index)
        if type(index) is int or type(index) is Decimal:
            return self.get_item(index)
        if isinstance(index, Column):
            return index
        raise errors.INDEX_TYPE()

    def resolve_argument(self, column: Value, position: int = 1) -> Column:
        """Return the column for the argument at `position`, which is a name, an index or a column."""
        if is_onec():
            if type(column) is str:
                return self.get_by_name(column)
            if not isinstance(column, int | Decimal | Column):
                raise messages.ARGUMENT_TYPE(position)
        return self[column]

    def get_member(self, key: str, name: str) -> Column:
        column = self.by_key.get(key)
        if column is None:
            raise messages.UNKNOWN_PROPERTY(name)
        return column

    def rename_column(self, column: Column, name: str) -> None:
        key = name.lower()
        existing = self.by_key.get(key)
        onec = is_onec()
        if (existing and not (onec and existing is column)) or (onec and not is_identifier(name)):
            raise INVALID_NAME_UNSPECIFIED()
        if self.by_key.get(column.key) is column:
            for row in self._charge_and_get_rows():
                if column.key in row.cells:
                    row.cells[key] = row.cells.pop(column.key)
            self.by_key[key] = self.by_key.pop(column.key)
        if column.title == column.name and not onec:
            column.title = name
        column.name, column.key = name, key

    @method("Добавить", "Add", only=ONEC)
    def add_optionally_named(
        self,
        name: str = "",
        value_type: TypeDescription | None = None,
        title: str = "",
        width: int | None = 0,
    ) -> Column:
        return self.add(name, value_type, title, width) if name else self.append("", value_type, title)

    @method("Добавить", "Add")
    def add(
        self,
        name: str,
        value_type: TypeDescription | None = None,
        title: str | None = None,
        width: int | None = 0,
    ) -> Column:
        return self.insert(len(self.items), name, value_type, title, width)

    @method("Вставить", "Insert")
    def insert(
        self,
        index: int | None,
        name: str,
        value_type: TypeDescription | None = None,
        title: str | None = None,
        width: int | None = 0,
    ) -> Column:
        if not is_identifier(name) and (self.validates_names or is_onec()):
            raise _INVALID_NAME(name)
        if name.lower() in self.by_key:
            raise _DUPLICATE_COLUMN(name)
        column = self.insert_item(index or 0, self.item_class(self, name, value_type, title, width or 0))
        self.by_key[column.key] = column
        return column

    @method("Найти", "Find")
    def find(self, name: str) -> Value:
        return self.by_key.get(name.lower())

    @method("Индекс", "IndexOf")
    def get_index(self, column: Value) -> int:
        return -1 if column is None and not is_onec() else self.find_index(column)

    @method("Получить", "Get", only=ONEC)
    def get(self, index: Value) -> Column:
        return self.get_item(index)

    @method("Сдвинуть", "Move", only=ONEC)
    def move(self, column: Value, offset: int | None) -> None:
        self.move_item(self.resolve_argument(column), offset or 0)

    @method("Удалить", "Delete")
    def delete(self, column: Value) -> None:
        target = self.resolve_argument(column)
        if self.by_key.get(target.key) is not target:
            return
        self.remove_item(target)
        del self.by_key[target.key]
        for row in self._charge_and_get_rows():
            row.cells.pop(target.key, None)
        for index in target.indexes:
            index.remove_column(target)

    @method("Очистить", "Clear")
    def clear(self) -> None:
        for column in self.items[::-1]:
            self.delete(column)

    def _charge_and_get_rows(self) -> Sequence[CellContainer]:
        rows = self._get_all_rows()
        charge_steps(len(rows))
        return rows
