"""Helpers that depend on the dialect of the running session."""

from assay.bsl.dialect import ONEC
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.conversion import to_integer
from assay.bsl.runtime.values import Value


def is_onec() -> bool:
    """Return True in the 1C dialect, and False in the OneScript dialect."""
    return get_context().dialect is ONEC


def to_integer_argument(value: Value) -> int:
    """Convert `value` to an integer. OneScript converts `Неопределено` to 0."""
    return 0 if value is None and not is_onec() else to_integer(value)
