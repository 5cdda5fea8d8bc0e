"""The syntax tree of a query. Expressions compare by structure, ignoring offsets and spelling."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from assay.bsl.runtime.values import Value


@dataclass(frozen=True, slots=True)
class Node:
    # The position that 1C reports for an error in the node: its operator if it has one, else its start.
    offset: int = field(compare=False)


@dataclass(frozen=True, slots=True)
class Name(Node):
    """An identifier. `key` is `text` in lower case."""

    key: str
    text: str = field(compare=False)


@dataclass(frozen=True, slots=True)
class Path(Node):
    """A dotted name."""

    names: tuple[Name, ...]

    @property
    def text(self) -> str:
        return ".".join(name.text for name in self.names)

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(name.key for name in self.names)


@dataclass(frozen=True, slots=True)
class Literal(Node):
    value: Value


@dataclass(frozen=True, slots=True)
class Parameter(Node):
    name: Name


@dataclass(frozen=True, slots=True)
class Operation(Node):
    """`operator` is a symbol or an English keyword, and `spelling` is its text in the query."""

    operator: str
    operands: tuple[Node, ...]
    spelling: str = field(compare=False)


@dataclass(frozen=True, slots=True)
class Call(Node):
    """`function` is the English name, or empty if the function is unknown."""

    function: str
    arguments: tuple[Node, ...]
    spelling: str = field(compare=False)
    distinct: bool = False


@dataclass(frozen=True, slots=True)
class Row(Node):
    """A parenthesized list of two or more expressions."""

    items: tuple[Node, ...]


@dataclass(frozen=True, slots=True)
class InPredicate(Node):
    operand: Node
    candidates: tuple[Node, ...] | Query
    in_hierarchy: bool


@dataclass(frozen=True, slots=True)
class Case(Node):
    branches: tuple[tuple[Node, Node], ...]
    default: Node | None


@dataclass(frozen=True, slots=True)
class Cast(Node):
    operand: Node
    target: Path
    qualifiers: tuple[int, ...]
    attributes: tuple[Name, ...]


@dataclass(frozen=True, slots=True)
class Dereference(Node):
    """`(Выражение).Реквизит`."""

    operand: Node
    attributes: tuple[Name, ...]


@dataclass(frozen=True, slots=True)
class Star(Node):
    """`*`, `Таблица.*`, or with `items`, `ТабличнаяЧасть.(Поле, ...)`."""

    owner: Path | None = None
    items: tuple[SelectItem, ...] = ()


@dataclass(frozen=True, slots=True)
class SelectItem:
    expression: Node
    alias: Name | None = None


@dataclass(frozen=True, slots=True)
class OrderItem(Node):
    expression: Node
    descending: bool = False
    by_hierarchy: bool = False


@dataclass(frozen=True, slots=True)
class TableSource:
    table: Path | Parameter | Query
    # An omitted argument is None.
    arguments: tuple[Node | None, ...]
    alias: Name | None


@dataclass(frozen=True, slots=True)
class Join:
    kind: str
    left: TableSource | Join
    right: TableSource | Join
    condition: Node


@dataclass(frozen=True, slots=True)
class Select(Node):
    distinct: bool
    top: int | None
    items: tuple[SelectItem, ...]
    into: Name | None
    # True for `ДОБАВИТЬ`, which appends the rows to the existing table `into`.
    appends: bool
    sources: tuple[TableSource | Join, ...]
    where: Node | None
    group_by: tuple[Node, ...]
    grouping_sets: tuple[tuple[Node, ...], ...]
    having: Node | None
    # The offset of the first of СГРУППИРОВАТЬ, ИМЕЮЩИЕ and ДЛЯ ИЗМЕНЕНИЯ.
    grouping_offset: int | None
    # True if `ОБЪЕДИНИТЬ ВСЕ` precedes this select.
    is_union_all: bool


@dataclass(frozen=True, slots=True)
class ControlPoint:
    """One grouping in `ИТОГИ ... ПО`."""

    item: SelectItem
    hierarchy: bool
    only_hierarchy: bool
    # The arguments of `ПЕРИОДАМИ`.
    period_arguments: tuple[Node | None, ...]


@dataclass(frozen=True, slots=True)
class Totals(Node):
    items: tuple[SelectItem, ...]
    overall: bool
    control_points: tuple[ControlPoint, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Query:
    offset: int
    selects: tuple[Select, ...]
    order_by: tuple[OrderItem, ...]
    auto_order: bool
    totals: Totals | None
    index_by: tuple[Node, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Statement:
    """One statement of a batch. `body` is a query, or the name of a temporary table to drop."""

    body: Query | Name
    text: str
    parameters: tuple[Name, ...]
    # The keys of the temporary tables that the statement may read.
    temporary_tables: tuple[str, ...]


def get_row_items(node: Node) -> tuple[Node, ...]:
    """Return the items of a `Row`, or any other `node` as a single item."""
    return node.items if isinstance(node, Row) else (node,)


def match_keyword(node: Node | None, keywords: Mapping[str, str]) -> str | None:
    """Return the English spelling of `node` if it is a bare name in `keywords`, else None."""
    return keywords.get(node.text.upper()) if isinstance(node, Path) else None
