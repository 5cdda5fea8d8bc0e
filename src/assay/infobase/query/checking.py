"""Binds a query against the metadata without running it."""

from collections.abc import Iterator

from assay.bsl.errors import LimitExceeded, Unsupported
from assay.infobase.metadata.model import Configuration
from assay.infobase.query.errors import QueryError, UnknownNameError
from assay.infobase.query.planning.plan import build_plan
from assay.infobase.query.sql.context import TableType
from assay.infobase.query.syntax.nodes import Name
from assay.infobase.query.syntax.parser import parse_batch

type BindingFailure = QueryError | Unsupported | LimitExceeded


def check_query(configuration: Configuration, text: str) -> None:
    """Raise `QueryError` for a syntax error, or its subclass `UnknownNameError` for an unknown name.

    Raise `Unsupported` if the engine cannot bind a statement. Errors in types and grouping are not raised,
    because they depend on the parameters, which a program may also replace with other text.
    """
    failures = list(iter_binding_failures(configuration, text))
    project = configuration.project
    if failures and project and project.lacks_configuration:
        raise Unsupported("a query on adopted objects without the configuration that they belong to")
    for error_type in (UnknownNameError, Unsupported):
        if failure := next((failure for failure in failures if isinstance(failure, error_type)), None):
            raise failure


def iter_binding_failures(configuration: Configuration, text: str) -> Iterator[BindingFailure]:
    """Yield the first failure of each statement. Raise `QueryError` if `text` does not parse.

    A parameter has any type. A temporary table that the batch does not create has any fields.
    """
    tables: dict[str, TableType] = {}
    for statement in parse_batch(text):
        query = statement.body
        if isinstance(query, Name):
            tables.pop(query.key, None)
            continue
        inputs = tuple((key, tables[key]) for key in statement.temporary_tables if key in tables)
        into = query.selects[0].into
        if into:
            tables.pop(into.key, None)
        try:
            plan = build_plan(configuration, query, inputs, checks_only=True)
        except (QueryError, Unsupported, LimitExceeded) as failure:
            yield failure
        else:
            if into and not query.selects[0].appends:
                tables[into.key] = TableType(plan.columns)
