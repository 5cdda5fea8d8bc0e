"""Typed fragments of SQL: expressions, columns and relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from assay.bsl.errors import Limit, LimitExceeded
from assay.bsl.runtime.values import STRING_TYPE, Number
from assay.infobase.query.sql.types import UNKNOWN, StaticType
from assay.infobase.storage.sqlite import COLLATION

# Each dereference of a composite field repeats the SQL before it, so the text can grow exponentially.
_MAX_SQL_LENGTH: Final = 1_000_000


@dataclass(frozen=True, slots=True)
class SqlExpr:
    text: str
    type: StaticType
    # For a field: its source's alias, its column's template, and the keys of the dereferenced attributes.
    origin: tuple[str, ...] = ()
    # The value of a numeric constant.
    number: Number | None = None

    def __post_init__(self) -> None:
        if len(self.text) > _MAX_SQL_LENGTH:
            raise LimitExceeded(Limit.STRING, f"a query grew past {_MAX_SQL_LENGTH:,} characters of SQL")

    def __str__(self) -> str:
        return self.text

    def depends_on(self, other: SqlExpr) -> bool:
        """Return True if this expression is the field `other`, or an attribute reached through it."""
        return bool(other.origin) and self.origin[: len(other.origin)] == other.origin

    @property
    def collated_text(self) -> str:
        """The text to use wherever values are compared: strings get the 1C collation."""
        return f"{self.text} COLLATE {COLLATION}" if STRING_TYPE in self.type.types else self.text


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    # SQL in which `@` is a placeholder for the table's alias.
    template: str
    type: StaticType
    english_name: str = ""
    # True for a column that `*` omits.
    is_hidden: bool = False
    # False for a value table's column that has no declared type, or values that cannot be stored.
    is_selectable: bool = True

    def to_expression(self, alias: str) -> SqlExpr:
        return SqlExpr(self.template.replace("@", alias), self.type, (alias, self.template))


# In a query that is only checked, this stands for any number of columns whose names are not known.
WILDCARD_COLUMN: Final = Column("*", "@.any", UNKNOWN)


@dataclass(frozen=True, slots=True)
class Relation:
    sql: str
    columns: tuple[Column, ...]


@dataclass(frozen=True, slots=True)
class ScratchTable:
    """An SQLite table that is filled just before a statement reads it."""

    name: str
    column_definitions: str
    column_count: int

    @staticmethod
    def from_types(slot: int, types: Sequence[StaticType]) -> ScratchTable:
        """Return the table for `slot`. Its name encodes its layout, so that statements can reuse it."""
        text_flags = [STRING_TYPE in column.types or column.is_point_in_time for column in types]
        definitions = ", ".join(
            f"c{index} {f'COLLATE {COLLATION}' if is_text else 'INTEGER'}"
            for index, is_text in enumerate(text_flags)
        )
        layout = "".join("t" if is_text else "i" for is_text in text_flags)
        return ScratchTable(f"temp.s{slot}_{layout}", definitions, len(types))
