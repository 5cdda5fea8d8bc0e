"""A string builder that charges steps for its output and enforces the string length limit."""

from assay.bsl.runtime.context import charge_string, get_context


class TextBuilder:
    __slots__ = ("_parts", "length")

    def __init__(self) -> None:
        self._parts: list[str] = []
        self.length = 0

    def add(self, text: str) -> None:
        context = get_context()
        self.length += len(text)
        context.remaining_steps -= len(text) or 1
        if context.remaining_steps < 0 or self.length > context.limits.string_length:
            charge_string(self.length)
        if text:
            self._parts.append(text)

    def get_text(self) -> str:
        return "".join(self._parts)
