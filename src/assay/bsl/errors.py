"""Compile-time diagnostics and run-time exceptions."""

from dataclasses import dataclass
from enum import StrEnum


class ErrorKind(StrEnum):
    """The category of an error, independent of the dialect's message text."""

    # Compile-time errors.
    BAD_CHARACTER = "bad_character"
    BAD_LITERAL = "bad_literal"
    BAD_DIRECTIVE = "bad_directive"
    BAD_EXPRESSION = "bad_expression"
    BAD_STATEMENT = "bad_statement"
    EXPECTED_NAME = "expected_name"
    EXPECTED_SEMICOLON = "expected_semicolon"
    EXPECTED_TOKEN = "expected_token"
    MISPLACED = "misplaced"
    DUPLICATE_NAME = "duplicate_name"
    UNKNOWN_VARIABLE = "unknown_variable"
    UNKNOWN_FUNCTION = "unknown_function"
    # Compile-time or run-time errors, depending on the dialect and the call.
    UNKNOWN_TYPE = "unknown_type"
    ARGUMENT_COUNT = "argument_count"
    PROCEDURE_AS_FUNCTION = "procedure_as_function"
    # Run-time errors.
    UNKNOWN_METHOD = "unknown_method"
    UNKNOWN_PROPERTY = "unknown_property"
    UNKNOWN_CONSTRUCTOR = "unknown_constructor"
    READ_ONLY = "read_only"
    NOT_AN_OBJECT = "not_an_object"
    NOT_INDEXABLE = "not_indexable"
    NOT_ITERABLE = "not_iterable"
    INDEX_OUT_OF_RANGE = "index_out_of_range"
    CONVERSION = "conversion"
    COMPARISON = "comparison"
    DIVISION_BY_ZERO = "division_by_zero"
    OVERFLOW = "overflow"
    ARGUMENT_TYPE = "argument_type"
    ARGUMENT_VALUE = "argument_value"
    QUERY = "query"
    RAISED = "raised"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """A compile error. Lines and columns count from 1."""

    line: int
    column: int
    kind: ErrorKind
    message: str


@dataclass(frozen=True, slots=True)
class Location:
    """A line of a module. `file` is empty unless the module belongs to a project."""

    module: str
    file: str
    line: int
    text: str


class BslError(Exception):
    """A run-time error of the program, which `Попытка` can catch.

    The engine fills in `module` and `line` when the error is caught or leaves the program.
    """

    def __init__(self, message: str, kind: ErrorKind = ErrorKind.OTHER) -> None:
        super().__init__(message, kind)
        self.message = message
        self.kind = kind
        self.module = ""
        self.file = ""
        self.line = 0
        self.source_line = ""
        # The original error, if a 1C method or constructor added its own prefix to the message.
        self.cause: BslError | None = None
        # The `ИнформацияОбОшибке` value that the program raised, if it raised one.
        self.template: object = None

    def __str__(self) -> str:
        return self.message


class Limit(StrEnum):
    STEPS = "steps"
    DEPTH = "depth"
    STRING = "string"
    NUMBER = "number"
    COLLECTION = "collection"
    REGEX = "regex"
    MEMORY = "memory"
    EXIT = "exit"


class LimitExceeded(Exception):
    """The program exceeded a documented limit. This counts as its result, and `Попытка` cannot catch it."""

    def __init__(self, limit: Limit, message: str) -> None:
        super().__init__(limit, message)
        self.limit = limit
        self.message = message
        self.file = ""
        self.line = 0

    def __str__(self) -> str:
        return self.message


class Unsupported(Exception):
    """The program uses a real feature that this engine lacks.

    The program cannot be scored, and `Попытка` cannot catch this.
    """

    def __init__(self, feature: str) -> None:
        super().__init__(feature)
        self.feature = feature
        self.file = ""
        self.line = 0
