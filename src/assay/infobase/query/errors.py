"""Query errors. Their messages imitate those of 1C."""

from collections.abc import Iterator
from contextlib import contextmanager

from assay.bsl.errors import BslError, ErrorKind


class QueryError(Exception):
    """An error in the query text, `offset` characters from its start. The message quotes `subject`."""

    def __init__(self, offset: int, message: str, subject: str | None = None) -> None:
        super().__init__(offset, message, subject)
        self.offset = offset
        self.subject = subject
        self.message = message if subject is None else f'{message} "{subject}"'

    def to_bsl_error(self, query_text: str) -> BslError:
        """Return the error with its line and column, followed by that line of `query_text`."""
        before = query_text[query_text.rfind("\n", 0, self.offset) + 1 : self.offset]
        after = query_text[self.offset :].partition("\n")[0]
        line = query_text.count("\n", 0, self.offset) + 1
        excerpt = f"{before}<<?>>{after}".strip()
        return BslError(f"{{({line}, {len(before) + 1})}}: {self.message}\n{excerpt}", ErrorKind.QUERY)


class InvalidParametersError(QueryError):
    def __init__(self, offset: int, subject: str) -> None:
        super().__init__(offset, "Неверные параметры", subject)


class IncompatibleTypesError(QueryError):
    def __init__(self, offset: int, subject: str) -> None:
        super().__init__(offset, "Несовместимые типы", subject)


class IncomparableError(QueryError):
    def __init__(self, offset: int) -> None:
        super().__init__(
            offset,
            "Неверные параметры в операции сравнения. Нельзя сравнивать поля\n"
            "неограниченной длины и поля несовместимых типов.",
        )


class UnknownNameError(QueryError):
    """`subject` is a table, field or predefined value that the metadata does not have."""


class UnknownTableError(UnknownNameError):
    def __init__(self, offset: int, name: str) -> None:
        super().__init__(offset, "Таблица не найдена", name)


class NotAllowedInClauseError(QueryError):
    def __init__(self, offset: int, clause: str) -> None:
        super().__init__(offset, "Операция не разрешена в предложении", clause)


class IntegerOverflowError(Exception):
    """A number exceeded SQLite's integer range, so the statement must be rerun with boxed arithmetic."""


@contextmanager
def translate_query_errors(query_text: str) -> Iterator[None]:
    """Re-raise a `QueryError` as a `BslError` that gives its position in `query_text`."""
    try:
        yield
    except QueryError as error:
        raise error.to_bsl_error(query_text) from None


def make_execution_error(cause: str) -> BslError:
    """Return a run-time error, which has no position in the query text."""
    return BslError(f"Ошибка выполнения запроса: {cause}", ErrorKind.QUERY)
