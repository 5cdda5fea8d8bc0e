"""The slices of an information register. The condition filters the records before the slice is taken."""

from assay.infobase.query.binding.metadata import get_table_columns
from assay.infobase.query.sql.scope import Source
from assay.infobase.query.virtual.arguments import RECORDS_ALIAS, TableArguments


def build_slice_first(arguments: TableArguments) -> Source:
    return _build_slice(arguments, is_last=False)


def build_slice_last(arguments: TableArguments) -> Source:
    return _build_slice(arguments, is_last=True)


def _build_slice(arguments: TableArguments, *, is_last: bool) -> Source:
    arguments.declare_parameters("period", "condition")
    register = arguments.register
    columns = get_table_columns(register)

    def build_select(used_templates: set[str]) -> str:
        bound = arguments.bind_interval_bound("period")
        conditions = [
            bound.build_end_condition() if is_last else bound.build_start_condition(),
            arguments.bind_condition("condition", columns),
        ]
        sort_keys = ["period"]
        if register.recorders:
            conditions.append("active = 1")
            sort_keys += ["recorder", "line"]
        partition_by = ", ".join(dimension.column for dimension in register.dimensions) or "NULL"
        order_by = ", ".join(key + " DESC" * is_last for key in sort_keys)
        window = f"PARTITION BY {partition_by} ORDER BY {order_by}"
        return (
            f"SELECT * FROM (SELECT *, row_number() OVER ({window}) AS rowno "
            f"FROM {register.sql_name} AS {RECORDS_ALIAS} WHERE {' AND '.join(conditions)}) WHERE rowno = 1"
        )

    return arguments.make_source(columns, build_select)
