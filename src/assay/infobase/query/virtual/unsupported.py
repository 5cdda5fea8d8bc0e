"""The tables that 1C has and the engine cannot read. A query on them can be checked, but not run."""

from typing import Final

from assay.infobase.metadata.model import Kind, Table
from assay.infobase.query.binding.metadata import make_column
from assay.infobase.query.sql.context import LoweringContext
from assay.infobase.query.sql.expressions import WILDCARD_COLUMN, Column
from assay.infobase.query.sql.types import INTEGER, UNKNOWN
from assay.infobase.query.syntax.nodes import Path
from assay.infobase.storage.sqlite import get_key_columns

_KINDS_WITHOUT_TABLES: Final = frozendict(
    {
        "критерийотбора": "FilterCriterion",
        "filtercriterion": "FilterCriterion",
        "внешнийисточникданных": "ExternalDataSource",
        "externaldatasource": "ExternalDataSource",
    }
)
_TABLE_KEYS: Final = frozendict(
    {
        Kind.TASK: ("задачипоисполнителю", "tasksbyexecutive", "tasksbyperformer"),
        Kind.BUSINESS_PROCESS: ("точки", "points"),
        Kind.SEQUENCE: ("границы", "boundaries"),
    }
)
_CHANGE_COLUMNS: Final = (
    Column("Узел", "@.node", UNKNOWN, "Node"),
    Column("НомерСообщения", "@.message", INTEGER, "MessageNo"),
)


def find_unsupported_columns(
    context: LoweringContext, path: Path, table: Table | None
) -> tuple[Column, ...] | None:
    """Return the columns of the table `path` if it is one of these. `table` is its main table."""
    keys, project = path.keys, context.configuration.project
    if project is None or len(keys) < 2:
        return None
    if table is None:
        return (
            (WILDCARD_COLUMN,) if project.find_name(_KINDS_WITHOUT_TABLES.get(keys[0], ""), keys[1]) else None
        )
    if len(keys) == 2 or table.find_section(keys[2]):
        return None
    if keys[2:] in (("изменения",), ("changes",)):
        if table.kind is Kind.CONSTANT:
            return (WILDCARD_COLUMN,)
        key = ["recorder"] if table.is_subordinate else ["ref", *get_key_columns(table)]
        return (*_CHANGE_COLUMNS, *(make_column(field) for field in table.fields if field.column in key))
    if table.kind is Kind.CALCULATION or keys[2] in _TABLE_KEYS.get(table.kind, ()):
        return (WILDCARD_COLUMN,)
    return None
