"""Maps the error text of a real engine to an `ErrorKind`."""

import re
from typing import Final

from assay.bsl.dialect import ONEC, Dialect
from assay.bsl.errors import ErrorKind
from assay.bsl.library.standard import STANDARD_MODULES
from assay.bsl.runtime import messages
from assay.bsl.runtime.messages import Message
from assay.bsl.syntax import diagnostics

# Where two messages have the same text, the earlier one decides.
_MESSAGES: Final = tuple(
    value
    for module in (messages, diagnostics, *STANDARD_MODULES)
    for value in vars(module).values()
    if isinstance(value, Message) and value.kind is not ErrorKind.OTHER
)


def classify_error(text: str, dialect: Dialect) -> ErrorKind:
    """Return the kind of the longest message template that `text` contains, or `OTHER` if there is none."""
    best_length, best_kind = 0, ErrorKind.OTHER
    for message in _MESSAGES:
        parts = re.split(r"\{\d\}", message.onec if dialect is ONEC else message.onescript)
        length = sum(map(len, parts))
        if length > best_length and all(part in text for part in parts):
            best_length, best_kind = length, message.kind
    return best_kind
