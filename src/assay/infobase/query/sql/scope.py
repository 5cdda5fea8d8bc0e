"""The tables whose fields an expression can name."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from assay.infobase.metadata.model import Table
from assay.infobase.query.errors import QueryError
from assay.infobase.query.sql.expressions import WILDCARD_COLUMN, Column, SqlExpr


@dataclass(frozen=True, slots=True)
class BalanceSeries:
    """The column templates of a virtual table that is split into periods, by their role."""

    keys: frozenset[str]
    periods: frozenset[str]
    opening_balances: frozenset[str]
    closing_balances: frozenset[str]


@dataclass(eq=False)
class Source:
    """A table in `ИЗ`."""

    alias: str
    columns: Sequence[Column]
    # Called with `used_templates` after binding, because a virtual table's SQL depends on them.
    build_sql: Callable[[set[str]], str] = lambda used_templates: ""
    # The keys of each name that can qualify the source's fields.
    qualifiers: Sequence[tuple[str, ...]] = ()
    # Set for the main table of an object, which also has tabular sections and a presentation.
    object_table: Table | None = None
    # True for a value table parameter. Its references can be dereferenced only via a temporary table.
    is_external: bool = False
    series: BalanceSeries | None = None
    # The templates of the columns that the query reads.
    used_templates: set[str] = field(default_factory=set)

    @cached_property
    def columns_by_key(self) -> dict[str, Column]:
        return {
            name.lower(): column for column in self.columns for name in (column.english_name, column.name)
        }

    @property
    def has_unknown_columns(self) -> bool:
        return WILDCARD_COLUMN.name in self.columns_by_key

    @property
    def reference(self) -> SqlExpr:
        return self.columns_by_key["ссылка"].to_expression(self.alias)

    def get_expression(self, column: Column) -> SqlExpr:
        """Return the SQL for `column`. An object's field has the `origin` of an attribute of `reference`."""
        expression = column.to_expression(self.alias)
        if self.object_table is None or expression == self.reference:
            return expression
        return replace(expression, origin=(*self.reference.origin, column.name.lower()))

    def use_column(self, column: Column, offset: int) -> SqlExpr:
        """Add `column` to `used_templates` and return its SQL."""
        if not column.is_selectable:
            raise QueryError(offset, "Тип не может быть выбран в запросе")
        self.used_templates.add(column.template)
        return self.get_expression(column)


@dataclass(frozen=True, slots=True)
class Scope:
    sources: Sequence[Source]
    # For a correlated subquery, the scope of the enclosing query.
    outer: Scope | None = None
