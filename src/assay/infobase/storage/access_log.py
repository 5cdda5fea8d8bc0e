"""Counts database accesses and the rows that they return: the counterpart of 1C's technological log."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from assay.bsl.runtime.context import get_context
from assay.infobase.metadata.model import Table


class AccessKind(StrEnum):
    QUERY = "query"
    # A manager's method or a selection, such as `НайтиПоКоду` or `Остатки`.
    METHOD = "method"
    # The implicit read for a reference's field (`Ссылка.Поле`) or presentation.
    DOT = "dot"
    # An explicit read of an object, a record set or a constant.
    READ = "read"
    WRITE = "write"


@dataclass(frozen=True, slots=True)
class Access:
    # The module whose code was running, or "" for the host.
    module: str
    operation: AccessKind
    tables: tuple[str, ...]
    # A query's text, or a method's or an attribute's name.
    detail: str
    reads_register: bool


class AccessLog:
    """Equal accesses share one counter, so a query in an endless loop uses constant memory."""

    def __init__(self) -> None:
        self.counts: Counter[Access] = Counter()
        # The rows that reads returned to the program.
        self.row_count = 0
        # The steps that were charged for compiling and executing queries.
        self.database_steps = 0
        self._counts_rows = True
        self._attributed_module: str | None = None

    def add_access(self, operation: AccessKind, tables: Iterable[Table], detail: str = "") -> None:
        unique_tables = dict.fromkeys(tables)
        module = get_context().running_module
        module_name = self._attributed_module or (module.name if module else "")
        reads_register = operation is not AccessKind.WRITE and any(
            table.kind.is_register for table in unique_tables
        )
        names = tuple(table.full_name for table in unique_tables)
        self.counts[Access(module_name, operation, names, detail, reads_register)] += 1

    def add_rows(self, row_count: int) -> None:
        if self._counts_rows:
            self.row_count += row_count

    @contextmanager
    def exclude_rows(self) -> Iterator[None]:
        """Do not count the rows that the block reads, such as those of the uniqueness check of a write."""
        counts_rows, self._counts_rows = self._counts_rows, False
        try:
            yield
        finally:
            self._counts_rows = counts_rows

    @contextmanager
    def count_database_steps(self) -> Iterator[None]:
        """Add the steps that the block is charged to `database_steps`. Nested blocks are counted once."""
        context = get_context()
        offset = self.database_steps - context.steps
        try:
            yield
        finally:
            self.database_steps = context.steps + offset

    @contextmanager
    def attribute_to(self, module: str) -> Iterator[None]:
        """Log the block's accesses under `module`, including those of the modules that it calls."""
        previous = self._attributed_module, self._counts_rows
        self._attributed_module, self._counts_rows = module, True
        try:
            yield
        finally:
            self._attributed_module, self._counts_rows = previous

    def count_accesses(self, module: str, *, registers_only: bool = False) -> int:
        return sum(
            count
            for access, count in self.counts.items()
            if access.module == module and (access.reads_register or not registers_only)
        )
