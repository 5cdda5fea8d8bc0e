"""The 1C query language, compiled to SQL and executed on the infobase's SQLite database.

Each stage imports only those listed after it:

- `query_object`: the `Запрос` type.
- `checking`: binds a batch without running it.
- `execution`: runs a batch of statements.
- `results`: the result, selection and temporary table types that BSL code sees.
- `planning`: lowers a statement's clauses to an execution plan.
- `virtual`: the virtual tables of registers.
- `binding`: resolves names against the metadata, and lowers expressions to typed SQL.
- `sql`: static types, SQL expressions, and the Python functions that the SQL calls.
- `syntax`: parses query text.
"""

from assay.infobase.query.execution.batch import run_query
from assay.infobase.query.query_object import QueryObject
from assay.infobase.query.results.result import QueryResult

__all__ = ["QueryObject", "QueryResult", "run_query"]
