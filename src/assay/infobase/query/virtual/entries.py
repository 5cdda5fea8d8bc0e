"""The virtual tables that list an accounting register's entries: `ДвиженияССубконто` and `Субконто`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Final

from assay.bsl.runtime.values import UNDEFINED_TYPE
from assay.infobase.metadata.model import Field, FieldRole, Table
from assay.infobase.metadata.system_enums import ACCOUNTING_RECORD_TYPE, CREDIT, DEBIT
from assay.infobase.query.binding.metadata import get_table_columns, make_column
from assay.infobase.query.errors import QueryError
from assay.infobase.query.sql.expressions import Column
from assay.infobase.query.sql.scope import Source
from assay.infobase.query.sql.types import make_static_type
from assay.infobase.query.syntax.nodes import OrderItem, get_row_items
from assay.infobase.query.virtual.arguments import RECORDS_ALIAS, TableArguments
from assay.infobase.storage.references import SERIAL_MASK

_SIDE_SUFFIX: Final = re.compile("_[dc]r")
_RECORD_KEY_TEMPLATES: Final = ("@.period", "@.recorder", "@.line")


def drop_credit_fields(fields: Iterable[Field]) -> list[Field]:
    """Reduce each debit and credit pair in `fields` to its debit field."""
    return [field for field in fields if field.side != "Кт"]


def make_half_entry_column(field: Field) -> Column:
    """Return the column for `field` in `build_half_entries`, which has no side suffix."""
    column = make_column(field)
    if not field.side:
        return column
    english_name = re.sub(r"(Dr|Cr)(\d*)$", r"\2", field.english)
    template = _SIDE_SUFFIX.sub("", column.template)
    return replace(column, name=field.base_name, english_name=english_name, template=template)


def build_half_entries(register: Table) -> str:
    """Return a subquery with a row for each side of each entry.

    `sign` is 1 for debit and -1 for credit. The columns of the opposite side have the prefix `other_`.
    """
    if not register.correspondence:
        return (
            f"(SELECT *, CASE movement WHEN {DEBIT.code} THEN 1 ELSE -1 END AS sign FROM {register.sql_name})"
        )
    selects = []
    for side, sign in (("Дт", 1), ("Кт", -1)):
        columns_by_alias = {
            ("" if field.side in ("", side) else "other_") + _SIDE_SUFFIX.sub("", field.column): field.column
            for field in register.fields
        }
        columns = ", ".join(f"{column} AS {alias}" for alias, column in sorted(columns_by_alias.items()))
        # An entry on an off-balance account may have an empty account on the other side.
        has_account = f"{columns_by_alias['account']} & {SERIAL_MASK}"
        selects.append(f"SELECT {columns}, {sign} AS sign FROM {register.sql_name} WHERE {has_account}")
    return f"({' UNION ALL '.join(selects)})"


def build_records_with_ext_dimensions(arguments: TableArguments) -> Source:
    arguments.declare_parameters("start", "end", "condition", "order", "top")
    register = arguments.register
    columns = [*get_table_columns(register), *map(make_column, register.get_fields(FieldRole.EXT_DIMENSION))]

    def build_select(used_templates: set[str]) -> str:
        start, end = arguments.bind_interval_bound("start"), arguments.bind_interval_bound("end")
        interval = f"{start.build_start_condition()} AND {end.build_end_condition()}"
        # In the condition, a name without a side suffix matches either side.
        conditions = dict.fromkeys(
            arguments.bind_condition("condition", [*columns, *_make_side_columns(register, side)])
            for side in ("Дт", "Кт")
        )
        return (
            f"SELECT * FROM {register.sql_name} AS {RECORDS_ALIAS} "
            f"WHERE {interval} AND ({' OR '.join(conditions)}) "
            f"ORDER BY {_bind_order(arguments, columns)} LIMIT {_bind_limit(arguments)}"
        )

    return arguments.make_source(columns, build_select)


def build_ext_dimensions(arguments: TableArguments) -> Source:
    register = arguments.register
    # With correspondence, the fields come in debit and credit pairs.
    *_, kind, value = map(
        make_column, register.get_fields(FieldRole.EXT_DIMENSION)[:: 1 + register.correspondence]
    )
    columns = [
        column
        for column in get_table_columns(register)
        if column.template in _RECORD_KEY_TEMPLATES or column.is_hidden
    ]
    columns += [
        Column("ВидДвижения", "@.side", make_static_type(ACCOUNTING_RECORD_TYPE.type), "RecordType"),
        Column("Вид", "@.kind", kind.type, "ExtDimensionType"),
        Column("Значение", "@.ext", value.type, "Value"),
    ]
    sql = " UNION ALL ".join(
        f"SELECT period, recorder, line, CASE sign WHEN 1 THEN {DEBIT.code} ELSE {CREDIT.code} END AS side, "
        f"kind{slot} AS kind, ext{slot} AS ext FROM {build_half_entries(register)} WHERE kind{slot} NOTNULL"
        for slot in range(1, register.max_ext_dimensions + 1)
    )
    return arguments.make_source(columns, lambda used_templates: sql)


def _make_side_columns(register: Table, side: str) -> list[Column]:
    """Return the fields of `side` without their suffix, and those of the other side with the prefix `Кор`."""
    columns = []
    for field in register.fields:
        if field.side:
            column = replace(make_half_entry_column(field), template=f"@.{field.column}")
            if field.side != side:
                column = replace(column, name=f"Кор{column.name}", english_name="")
            columns.append(column)
    return columns


def _bind_order(arguments: TableArguments, columns: Sequence[Column]) -> str:
    node, direction = arguments.get_argument("order"), ""
    if isinstance(node, OrderItem):
        node, direction = node.expression, " DESC"
    binder = arguments.make_binder(columns)
    try:
        keys = [
            binder.bind_expression(item).collated_text + direction
            for item in (get_row_items(node) if node else ())
        ]
    except QueryError:
        raise arguments.make_error("order") from None
    return ", ".join([*keys, *(template.replace("@", RECORDS_ALIAS) for template in _RECORD_KEY_TEMPLATES)])


def _bind_limit(arguments: TableArguments) -> str:
    limit = arguments.bind_scalar("top")
    if limit is None or limit.type.is_only(UNDEFINED_TYPE):
        return "-1"
    if limit.type.scale != 0:
        raise arguments.make_error("top")
    return limit.text
