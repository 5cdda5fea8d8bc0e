"""`ДеревоЗначений`."""

from collections.abc import Iterable

from assay.bsl.declare import constructor, getter, global_type, method
from assay.bsl.dialect import ONEC, ONESCRIPT
from assay.bsl.library.collections import errors
from assay.bsl.library.collections.active_dialect import is_onec
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.columns import Column, Columns
from assay.bsl.library.collections.equality import are_equal
from assay.bsl.library.collections.rows import (
    Criteria,
    Row,
    Rows,
    filter_rows,
    get_column_values,
    sum_numbers,
)
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.library.collections.type_description import TypeDescription
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_number
from assay.bsl.runtime.values import BslObject, Value


@global_type("КолонкаДереваЗначений", "ValueTreeColumn", title="Колонка дерева значений")
class TreeColumn(Column):
    __slots__ = ()


@global_type(
    "КоллекцияКолонокДереваЗначений", "ValueTreeColumnCollection", title="Коллекция колонок дерева значений"
)
class TreeColumns(Columns):
    __slots__ = ()

    item_class = TreeColumn
    validates_names = False
    out_of_range_error = errors.INDEX_VALUE
    invalid_offset_error = None

    @method("Получить", "Get")
    def get(self, index: Value) -> Column:
        return super().get(index)

    @method("Сдвинуть", "Move")
    def move(self, column: Value, offset: int | None) -> None:
        super().move(column, offset)

    def get_by_name(self, name: str) -> Column:
        return super().get_by_name(name) if is_onec() else self[name.strip()]


@global_type("СтрокаДереваЗначений", "ValueTreeRow", title="Строка дерева значений")
class TreeRow(Row):
    __slots__ = ("children", "siblings")

    def __init__(self, siblings: TreeRows, cells: dict[str, Value]) -> None:
        self.siblings = siblings
        self.columns = siblings.columns
        self.cells = cells
        self.children = TreeRows(siblings.tree, self)

    @getter("Родитель", "Parent")
    def get_parent(self) -> Value:
        return self.siblings.parent

    @getter("Строки", "Rows")
    def get_children(self) -> Value:
        return self.children

    @method("Владелец", "Owner")
    def get_owner(self) -> Value:
        return self.siblings.tree

    @method("Уровень", "Level")
    def get_level(self) -> int:
        return self.siblings.level


@global_type(
    "КоллекцияСтрокДереваЗначений", "ValueTreeRowCollection", title="Коллекция строк дерева значений"
)
class TreeRows(Rows[TreeRow]):
    __slots__ = ("level", "parent", "tree")

    item_class = TreeRow
    out_of_range_error = errors.INDEX_VALUE
    invalid_offset_error = None

    def __init__(self, tree: ValueTree, parent: TreeRow | None) -> None:
        self.items = []
        self.columns = tree.columns
        self.tree = tree
        self.parent = parent
        self.level: int = 0 if parent is None else parent.siblings.level + 1

    def __getitem__(self, index: Value) -> Value:
        return super().__getitem__(index if is_onec() else to_number(index))

    def append(self, values: Iterable[Value]) -> TreeRow:
        """Append a row with one value per column, without type conversion."""
        row = self.add()
        row.cells.update(zip((column.key for column in self.columns.items), values, strict=True))
        return row

    def list_rows(self, recursive: bool | None = True) -> list[TreeRow]:
        """Return these rows and, if `recursive`, their descendants, in pre-order."""
        if not recursive:
            return self.items
        rows: list[TreeRow] = []
        stack = self.items[::-1]
        while stack:
            rows.append(stack.pop())
            stack += rows[-1].children.items[::-1]
        return rows

    @getter("Родитель", "Parent")
    def get_parent(self) -> Value:
        return self.parent

    @method("Владелец", "Owner")
    def get_owner(self) -> Value:
        return self.tree

    @method("Добавить", "Add")
    def add(self) -> TreeRow:
        self.items.append(TreeRow(self, {}))
        return self.items[-1]

    @method("Вставить", "Insert")
    def insert(self, index: int | None) -> TreeRow:
        return self.insert_item(index or 0, TreeRow(self, {}))

    @method("Удалить", "Delete")
    def delete(self, row: Value) -> None:
        if type(row) is int and not 0 <= row < len(self.items):
            raise errors.LIST_INDEX()
        self.remove_item(row)

    @method("Очистить", "Clear")
    def clear(self) -> None:
        self.items.clear()

    @method("Индекс", "IndexOf")
    def get_index(self, row: Value) -> int:
        return self.find_index(row) if isinstance(row, TreeRow) or is_onec() else -1

    @method("Итог", "Total")
    def compute_total(self, column: Value, recursive: bool | None = False) -> Value:
        rows = self.list_rows(recursive)
        charge_steps(len(rows))
        return sum_numbers(get_column_values(rows, self.columns.resolve_argument(column)))

    @method("Найти", "Find")
    def find_row(self, value: Value, names: str | None = None, recursive: bool | None = False) -> Value:
        if names is None or (not names and is_onec()):
            columns = self.columns.items
        else:
            columns = self.columns.parse_name_list(names.strip())
        rows = self.list_rows(recursive)
        for scanned_count, row in enumerate(rows, 1):
            if any(are_equal(row.read(column), value) for column in columns):
                charge_steps(scanned_count * len(columns))
                return row
        charge_steps(len(rows) * max(len(columns), 1))
        return None

    @method("НайтиСтроки", "FindRows")
    def find_rows(self, row_filter: Value, recursive: bool | None = False) -> Array:
        if not isinstance(row_filter, StructureBase):
            raise messages.ARGUMENT_TYPE(1)
        criteria: Criteria = self.parse_criteria(row_filter) if self.items or is_onec() else []
        return Array(filter_rows(self.list_rows(recursive), criteria))

    @method("Сортировать", "Sort")
    def sort_rows(self, order: str, recursive: bool | None = False, comparison: Value = None) -> None:
        rules = self.parse_sort_rules(order)
        self.sort_by_rules(rules, comparison)
        if recursive:
            rows = self.list_rows()
            charge_steps(len(rows))
            for row in rows:
                row.children.sort_by_rules(rules, comparison)


@global_type("ДеревоЗначений", "ValueTree", title="Дерево значений")
class ValueTree(BslObject):
    __slots__ = ("columns", "rows")

    def __init__(self, columns: Iterable[tuple[str, TypeDescription | None]] = ()) -> None:
        self.columns: Columns = TreeColumns(lambda: self.rows.list_rows())
        self.rows: TreeRows = TreeRows(self, None)
        for name, value_type in columns:
            self.columns.append(name, value_type)

    @staticmethod
    @constructor()
    def create_instance() -> ValueTree:
        return ValueTree()

    @getter("Колонки", "Columns")
    def get_columns(self) -> Value:
        return self.columns

    @getter("Строки", "Rows")
    def get_rows(self) -> Value:
        return self.rows

    @method("Скопировать", "Copy", only=ONESCRIPT)
    def copy_ignoring_arguments(self, rows: Value = None, names: Value = None) -> ValueTree:
        return self.copy()

    @method("Скопировать", "Copy", only=ONEC)
    def copy(self) -> ValueTree:
        copy = ValueTree()
        copy.columns.copy_from(self.columns.items)
        children: dict[TreeRow | None, TreeRows] = {None: copy.rows}
        rows = self.rows.list_rows()
        charge_steps(len(rows) * max(len(self.columns.items), 1))
        for row in rows:
            row_copy = children[row.siblings.parent].add()
            row_copy.cells.update(row.cells)
            children[row] = row_copy.children
        return copy
