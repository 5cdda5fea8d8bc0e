"""Puts an answer into the source of a project's module, in place of one of its methods."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Final

from assay.bsl import ONEC, tokenize
from assay.bsl.program import MethodInfo
from assay.bsl.syntax.statements import METHOD_STARTS
from assay.bsl.syntax.tokens import NAME

# Appended to the name of an answer's helper if the module already has a method of that name.
_HELPER_SUFFIX: Final = "_Ответ"


@dataclass(frozen=True, slots=True)
class SplicedModule:
    text: str
    # The 1-based lines of `text` that hold the answer.
    answer_lines: range

    def to_answer_line(self, line: int) -> int | None:
        """Return the answer's own number of `line`, or None if the line is the module's."""
        return line - self.answer_lines.start + 1 if line in self.answer_lines else None

    def to_module_line(self, line: int) -> int:
        return line - len(self.answer_lines) if line >= self.answer_lines.stop else line


def splice_answer(
    source: str,
    methods: Sequence[MethodInfo],
    answer: str,
    answer_methods: Iterable[str],
    answer_entry: str,
    entry: str,
) -> SplicedModule:
    """Replace the method `entry` of `source`, whose methods are `methods`, with `answer_entry` of `answer`.

    The answer cannot replace any other method, since the tests may rely on it.
    """
    reserved_names = {entry.lower(), *(method.name.lower() for method in methods)}
    new_names = {
        name.lower(): name + _HELPER_SUFFIX for name in answer_methods if name.lower() in reserved_names
    }
    answer_lines = _rename_methods(answer, new_names | {answer_entry.lower(): entry}).split("\n")
    lines = source.split("\n")
    for method in methods:
        if method.name.lower() == entry.lower():
            start = method.line - 1
            while start and lines[start - 1].lstrip().startswith("&"):
                start -= 1
            lines[start : method.end_line] = [""] * (method.end_line - start)
    offset = _count_declaration_lines(source)
    text = "\n".join([*lines[:offset], *answer_lines, *lines[offset:]])
    return SplicedModule(text, range(offset + 1, offset + len(answer_lines) + 1))


def _count_declaration_lines(source: str) -> int:
    """Return the number of the line that ends the last declaration of a module variable, or 0."""
    line_count, is_in_declaration = 0, False
    for token in takewhile(lambda token: token.kind not in METHOD_STARTS, tokenize(source, ONEC)):
        if is_in_declaration:
            line_count = token.line
        is_in_declaration = token.kind == "var" or (is_in_declaration and token.kind != ";")
    return line_count


def _rename_methods(source: str, new_names: Mapping[str, str]) -> str:
    """Rename the definitions and calls of the methods whose lower-case names are keys of `new_names`."""
    tokens = tokenize(source, ONEC)
    parts, position = [], 0
    for previous, token, following in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_method = token.kind == NAME and following.kind == "(" and previous.kind not in (".", "new")
        if is_method and token.value in new_names:
            parts += [source[position : token.start], new_names[token.value]]
            position = token.end
    return "".join([*parts, source[position:]])
