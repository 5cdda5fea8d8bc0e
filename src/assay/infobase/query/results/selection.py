"""`ВыборкаИзРезультатаЗапроса`, a cursor over the records of a result."""

from collections.abc import Callable, Iterator, Sequence
from typing import Final

from assay.bsl.declare import global_type, method
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_steps
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import NULL, BslObject, Value
from assay.infobase.query.planning.totals import GroupingLevel
from assay.infobase.query.results.records import (
    Record,
    RecordKind,
    ResultData,
    flatten_hierarchy,
    iter_preorder,
)
from assay.infobase.query.sql.periods import add_periods, get_period_end, get_period_start

ITERATION: Final = Enumeration(
    "ОбходРезультатаЗапроса",
    "QueryResultIteration",
    "Прямой Linear",
    "ПоГруппировкам ByGroups",
    "ПоГруппировкамСИерархией ByGroupsWithHierarchy",
)
LINEAR, BY_GROUPS, WITH_HIERARCHY = ITERATION.values
_RECORD_TYPE: Final = Enumeration(
    "ТипЗаписиЗапроса",
    "QueryRecordType",
    "ДетальнаяЗапись DetailRecord",
    "ИтогПоГруппировке GroupTotal",
    "ИтогПоИерархии TotalByHierarchy",
    "ОбщийИтог Overall",
)
BSL_GLOBALS: Final = (ITERATION, _RECORD_TYPE)
_RECORD_TYPE_BY_KIND: Final = frozendict(zip(RecordKind, _RECORD_TYPE.values, strict=True))
_OVERALL_KEYS: Final = ("общие", "overall")
_STEPS_PER_PERIOD: Final = 10


def create_selection(
    result: ResultData, parent: Record | None, iteration: Value, grouping: str, value_scope: str
) -> QuerySelection:
    """Select the children of `parent`, or the root records if it is None.

    `iteration`, `grouping` and `value_scope` are the arguments of `Выбрать`.
    """
    children = parent.children if parent else result.root_records
    if (mode := ITERATION.check_argument(iteration, 1)) is LINEAR:
        records = list(iter_preorder(children))
    else:
        children = _select_grouping(result, children, grouping) if grouping.strip() else children
        records = flatten_hierarchy(children) if mode is BY_GROUPS else list(children)
        if value_scope.strip():
            records = _add_missing_groups(result, parent, records, grouping, value_scope)
    charge_steps(len(records))
    return QuerySelection(result, records)


def _get_level(result: ResultData, name: str) -> GroupingLevel:
    if "," in name:
        raise Unsupported("a query selection by several groupings at once")
    level = next((level for level in result.levels if level.name.lower() == name.strip().lower()), None)
    if level is None:
        raise BslError(f'Измерение не найдено "{name}"')
    return level


def _select_grouping(result: ResultData, records: Sequence[Record], name: str) -> Sequence[Record]:
    """Descend from `records` to the totals of the grouping `name`."""
    if name.strip().lower() in _OVERALL_KEYS:
        return [record for record in records if record.kind is RecordKind.OVERALL]
    level = _get_level(result, name)
    while records and records[0].level is not level:
        records = [child for record in records for child in record.children]
    if len({record.values[level.column_index] for record in records}) < len(records) and not level.hierarchy:
        raise Unsupported("a query selection by groupings in another order than that of ИТОГИ")
    return records


def _add_missing_groups(
    result: ResultData, parent: Record | None, records: list[Record], grouping: str, value_scope: str
) -> list[Record]:
    """Return a record for each value of `grouping` in the whole result, and for each of its `ПЕРИОДАМИ`."""
    if value_scope.strip().lower() not in ("все", "all") or not grouping.strip():
        raise Unsupported("a query selection of the values within another grouping")
    level = _get_level(result, grouping)
    if level.hierarchy:
        raise Unsupported("a query selection of all the values of a hierarchy")
    column = level.column_index
    level_records = (record for record in iter_preorder(result.root_records) if record.level is level)
    values = list(dict.fromkeys(record.values[column] for record in level_records))
    if level.period_unit:
        period_starts = _iter_period_starts(level.period_unit, result.date_ranges[level], values)
        values = sorted({*period_starts, *values} - {NULL})
    records_by_value = {record.values[column]: record for record in records}
    grouping_columns = {grouping_level.column_index for grouping_level in result.levels}
    defaults = [
        parent.values[index] if parent and index in grouping_columns else NULL
        for index in range(len(result.columns))
    ]
    depth = parent.depth + 1 if parent else 0
    return [
        records_by_value.get(value)
        or Record([*defaults[:column], value, *defaults[column + 1 :]], RecordKind.GROUP, depth, level)
        for value in values
    ]


def _iter_period_starts(unit: str, date_range: Sequence[Value], values: list[Value]) -> Iterator[Value]:
    """Yield the start of each period in `date_range`. A NULL end defaults to the extreme of `values`."""
    dates = [value for value in values if value is not NULL]
    first = min(dates, default=None) if date_range[0] is NULL else date_range[0]
    last = max(dates, default=None) if date_range[1] is NULL else date_range[1]
    date = first and get_period_start(unit, first)
    while date and last and date <= last:
        charge_steps(_STEPS_PER_PERIOD)
        yield date
        date = add_periods("SECOND", get_period_end(unit, date), 1)


@global_type("ВыборкаИзРезультатаЗапроса", "QueryResultSelection")
class QuerySelection(BslObject):
    """Before the cursor moves to the first record, every field is `Неопределено`."""

    __slots__ = (
        "_column_indexes",
        "_group_values",
        "_index",
        "_is_record_pending",
        "_record",
        "_records",
        "_result",
    )

    def __init__(self, result: ResultData, records: list[Record]) -> None:
        self._result = result
        self._column_indexes = result.column_indexes
        self._records = records
        self.reset_cursor()

    def __getitem__(self, index: Value) -> Value:
        return super().__getitem__(index) if type(index) is str else self.get_value(to_integer(index))

    def get_member(self, key: str, name: str) -> Value:
        index = self._column_indexes.get(key)
        return super().get_member(key, name) if index is None else self._record.values[index]

    def get_property_names(self) -> list[str]:
        return [column.name for column in self._result.columns]

    @method("Сбросить", "Reset")
    def reset_cursor(self) -> None:
        self._index = -1
        self._record = Record([None] * len(self._result.columns))
        # The current value of each column that СледующийПоЗначениюПоля iterates over, outermost first.
        self._group_values: dict[int, Value] = {}
        # True if the current record starts a group, and the next inner loop must return it first.
        self._is_record_pending = False

    @method("Следующий", "Next")
    def move_next(self) -> bool:
        if self._is_record_pending:
            self._is_record_pending = False
            return True
        index = self._index + 1
        return index < len(self._records) and self._is_in_current_group(index) and self._move_to(index)

    @method("СледующийПоЗначениюПоля", "NextByFieldValue")
    def move_to_next_value(self, name: str) -> bool:
        column = self._get_column_index(name)
        if column in self._group_values:
            while next(reversed(self._group_values)) != column:
                self._group_values.popitem()
            previous_value = self._group_values.pop(column)
            has_record = self._move_to_match(lambda values: values[column] != previous_value)
        else:
            has_record = self._is_record_pending or self.move_next()
        if has_record:
            self._group_values[column] = self._record.values[column]
        self._is_record_pending = has_record
        return has_record

    @method("НайтиСледующий", "FindNext")
    def find_next(self, criterion: Value, name: str | None = None) -> bool:
        if name is not None:
            pairs = [(name, criterion)]
        elif isinstance(criterion, StructureBase):
            pairs = criterion.get_pairs()
        else:
            raise messages.ARGUMENT_TYPE(1)
        filters = [(self._get_column_index(key), value) for key, value in pairs]
        return self._move_to_match(lambda values: all(values[index] == value for index, value in filters))

    @method("Количество", "Count")
    def get_count(self) -> int:
        return len(self._records)

    @method("Получить", "Get")
    def get_value(self, index: int) -> Value:
        if not 0 <= index < len(self._record.values):
            raise messages.INDEX_OUT_OF_RANGE()
        return self._record.values[index]

    @method("Выбрать", "Select")
    def select_children(
        self, iteration: Value = None, grouping: str = "", value_scope: str = ""
    ) -> QuerySelection:
        return create_selection(self._result, self._record, iteration, grouping, value_scope)

    @method("Уровень", "Level")
    def get_depth(self) -> int:
        return self._record.depth

    @method("ТипЗаписи", "RecordType")
    def get_record_type(self) -> Value:
        return _RECORD_TYPE_BY_KIND[self._record.kind]

    @method("Группировка", "Group")
    def get_grouping_name(self) -> str:
        return self._record.level.name if self._record.level else ""

    @method("Владелец", "Owner")
    def get_owner(self) -> Value:
        return self._result

    def _get_column_index(self, name: str) -> int:
        if (index := self._column_indexes.get(name.lower())) is None:
            raise BslError(f'Поле не найдено "{name}"')
        return index

    def _move_to(self, index: int) -> bool:
        self._index, self._record = index, self._records[index]
        return True

    def _is_in_current_group(self, index: int) -> bool:
        return not self._group_values or all(
            self._records[index].values[column] == value for column, value in self._group_values.items()
        )

    def _move_to_match(self, predicate: Callable[[Sequence[Value]], bool]) -> bool:
        """Move to the next record of the current group that satisfies `predicate`, if there is one."""
        for index in range(self._index + 1, len(self._records)):
            charge_steps(1)
            if not self._is_in_current_group(index):
                break
            if predicate(self._records[index].values):
                return self._move_to(index)
        return False
