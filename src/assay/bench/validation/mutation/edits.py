"""Source edits and token scanning shared by BSL and query mutations."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol


class MutationOperator(StrEnum):
    BOUND = "bound"
    COMPARISON = "comparison"
    ARITHMETIC = "arithmetic"
    LOGIC = "logic"
    CONSTANT = "constant"
    DROPPED_CONDITION = "dropped condition"
    DROPPED_CALL = "dropped call"
    OPPOSITE = "opposite"
    JOIN = "join kind"


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    text: str
    operator: MutationOperator
    in_query: bool = False

    def apply_to(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


class Lexeme(Protocol):
    """A BSL token or a query token."""

    @property
    def kind(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


_REPLACEMENTS = frozendict(
    {
        "<": (("<=", MutationOperator.BOUND), (">=", MutationOperator.COMPARISON)),
        "<=": (("<", MutationOperator.BOUND), (">", MutationOperator.COMPARISON)),
        ">": ((">=", MutationOperator.BOUND), ("<=", MutationOperator.COMPARISON)),
        ">=": ((">", MutationOperator.BOUND), ("<", MutationOperator.COMPARISON)),
        "=": (("<>", MutationOperator.COMPARISON),),
        "<>": (("=", MutationOperator.COMPARISON),),
        "+": (("-", MutationOperator.ARITHMETIC),),
        "-": (("+", MutationOperator.ARITHMETIC),),
        "*": (("/", MutationOperator.ARITHMETIC),),
        "/": (("*", MutationOperator.ARITHMETIC),),
        "%": (("/", MutationOperator.ARITHMETIC),),
        "and": (("ИЛИ", MutationOperator.LOGIC),),
        "or": (("И", MutationOperator.LOGIC),),
        "not": (("", MutationOperator.LOGIC),),
        "true": (("ЛОЖЬ", MutationOperator.CONSTANT),),
        "false": (("ИСТИНА", MutationOperator.CONSTANT),),
    }
)


def mutate_operator(lexeme: Lexeme) -> Iterator[Edit]:
    for text, operator in _REPLACEMENTS.get(lexeme.kind, ()):
        yield Edit(lexeme.start, lexeme.end, text, operator)


def increment_number(lexeme: Lexeme) -> Edit:
    integer_part, point, fraction = lexeme.text.partition(".")
    text = f"{int(integer_part) + 1}{point}{fraction}"
    return Edit(lexeme.start, lexeme.end, text, MutationOperator.CONSTANT)


def build_swap_table(*pairs: tuple[str, str]) -> frozendict[str, str]:
    """Map each name in `pairs`, in lower case, to the other name of its pair."""
    return frozendict({name.lower(): opposite for pair in pairs for name, opposite in (pair, pair[::-1])})


def scan_top_level(lexemes: Sequence[Lexeme], start: int, terminators: Container[str]) -> Iterator[int]:
    """Yield the indexes of the lexemes outside brackets, beginning at `start`.

    The last index is that of a terminator or an unmatched closing bracket, or else `len(lexemes)`.
    """
    depth = 0
    for index in range(start, len(lexemes)):
        kind = lexemes[index].kind
        if not depth:
            yield index
            if kind in terminators or kind in (")", "]", "end"):
                return
        depth += (kind in ("(", "[", "case")) - (kind in (")", "]", "end"))
    yield len(lexemes)


def drop_operands(lexemes: Sequence[Lexeme], indexes: Sequence[int]) -> Iterator[Edit]:
    """Yield an edit for each operand of an И/ИЛИ chain that replaces it with a neutral constant.

    `indexes` is the result of `scan_top_level`.
    """
    operator_indexes = []
    is_inside_between = False
    for index in indexes[:-1]:
        kind = lexemes[index].kind
        # The И of `МЕЖДУ a И b` does not separate operands.
        if kind == "between" or (kind == "and" and is_inside_between):
            is_inside_between = not is_inside_between
        elif kind in ("and", "or"):
            operator_indexes.append(index)
    starts = [indexes[0], *(index + 1 for index in operator_indexes)]
    for start, end in zip(starts, [*operator_indexes, indexes[-1]], strict=True):
        if start < end:
            adjacent = {lexemes[index].kind for index in (start - 1, end) if index in operator_indexes}
            text = "ЛОЖЬ" if adjacent == {"or"} else "ИСТИНА"
            yield Edit(lexemes[start].start, lexemes[end - 1].end, text, MutationOperator.DROPPED_CONDITION)
