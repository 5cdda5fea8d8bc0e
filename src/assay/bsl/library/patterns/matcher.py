"""A backtracking matcher that counts its steps.

A third-party matcher can be interrupted only by a timeout. This one stops catastrophic backtracking at the
same step on every machine, and charges the steps to the program.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Final

import regex

from assay.bsl.errors import Limit, LimitExceeded, Unsupported
from assay.bsl.library.patterns.compiler import (
    ACCEPT,
    BACKREFERENCE,
    CLOSE_GROUP,
    IF_CAPTURED,
    LOOKAROUND,
    LOOP,
    MATCH_LEAF,
    OPEN_GROUP,
    REPEAT_LEAF,
    SPLIT,
    Compiler,
    Instruction,
    find_prefix_pattern,
)
from assay.bsl.library.patterns.parser import Alternation, Leaf, Parser
from assay.bsl.runtime.context import charge_steps

MAX_PATTERN_LENGTH: Final = 10_000
# The step limit of one call is STEPS_PER_CALL + STEPS_PER_CHARACTER * len(text).
STEPS_PER_CALL: Final = 1_000_000
STEPS_PER_CHARACTER: Final = 100
# Each backtrack point takes about 300 bytes.
MAX_BACKTRACK_POINTS: Final = 500_000
_STEPS_PER_COMPILED_CHARACTER: Final = 20

type Span = tuple[int, int]
# The spans of the entire match and of each group. An unmatched group has None.
type Spans = list[Span | None]
type _Registers = tuple[Any, ...]


class Pattern:
    def __init__(self, source: str, icu: bool, options: str, anchor_end: bool) -> None:
        tree, self.names = Parser(source, icu, frozenset(options)).parse_pattern()
        compiler = Compiler(self.names)
        self.start = compiler.compile_tree(Alternation([[tree, Leaf(r"\Z", 0)]]) if anchor_end else tree)
        self.initial_registers: _Registers = (None,) * compiler.register_count
        self.prefix = regex.compile(prefix) if (prefix := find_prefix_pattern(self.start)) else None


_compile_cached: Final = lru_cache(maxsize=256)(Pattern)


def compile_pattern(
    source: str, *, icu: bool, ignore_case: bool, multiline: bool, anchor_end: bool = False
) -> Pattern:
    """Compile `source`, or raise `PatternError`. If `anchor_end`, a match must end at the end of the text."""
    if len(source) > MAX_PATTERN_LENGTH:
        raise Unsupported(f"a regular expression of more than {MAX_PATTERN_LENGTH:,} characters")
    charge_steps(len(source) * _STEPS_PER_COMPILED_CHARACTER)
    return _compile_cached(source, icu, "i" * ignore_case + "m" * multiline, anchor_end)


class Matcher:
    """Matches one pattern against one text, within the step limit of one call."""

    __slots__ = ("_pattern", "_remaining_steps", "_text")

    def __init__(self, pattern: Pattern, text: str) -> None:
        self._pattern = pattern
        self._text = text
        self._remaining_steps = STEPS_PER_CALL + STEPS_PER_CHARACTER * len(text)

    def iter_matches(self, start: int = 0) -> Iterator[Spans]:
        """Yield the non-overlapping matches from left to right, beginning at index `start`."""
        prefix, text = self._pattern.prefix, self._text
        while start <= len(text):
            if prefix is not None:
                prefix_match = prefix.search(text, start)
                charge_steps((prefix_match.start() if prefix_match else len(text)) - start)
                if prefix_match is None:
                    return
                start = prefix_match.start()
            spans = self.match_at(start)
            if spans is not None:
                yield spans
            start = max(start + 1, spans[0][1] if spans and spans[0] else 0)

    def match_at(self, start: int) -> Spans | None:
        pattern, steps_before = self._pattern, self._remaining_steps
        result = self._run(pattern.start, start, pattern.initial_registers)
        charge_steps(steps_before - self._remaining_steps)
        if result is None:
            return None
        end, registers = result
        return [(start, end), *(capture and capture[:2] for capture in registers[1 : len(pattern.names)])]

    def _run(self, op: Any, position: int, registers: _Registers) -> tuple[int, _Registers] | None:
        """Execute from instruction `op`. Return the end position and the registers, or None on failure.

        `op` becomes None when an instruction fails, which triggers backtracking. A capture register holds
        `(start, end, previous_capture)`.
        """
        text, remaining_steps = self._text, self._remaining_steps
        # Each entry is (instruction, max_position, min_position, registers), and resumes at each position in
        # that range in descending order.
        backtrack_stack: list[tuple[Instruction, int, int, _Registers]] = []
        while True:
            remaining_steps -= 1
            if remaining_steps < 0 or len(backtrack_stack) > MAX_BACKTRACK_POINTS:
                raise LimitExceeded(Limit.REGEX, "a regular expression backtracks too much")
            if op is None:
                if not backtrack_stack:
                    self._remaining_steps = remaining_steps
                    return None
                op, position, min_position, registers = backtrack_stack.pop()
                if position > min_position:
                    backtrack_stack.append((op, position - 1, min_position, registers))
            opcode = op[0]
            if opcode == MATCH_LEAF:
                op, position = (op[1], position + op[3]) if op[2].match(text, position) else (None, position)
            elif opcode == REPEAT_LEAF:
                # Clamp the end position, because on Windows `regex` rejects one above 2**31.
                end = op[2].match(text, position, min(position + op[4], len(text))).end()
                remaining_steps -= end - position
                min_position, position = position + op[3], end
                if end > min_position:
                    backtrack_stack.append((op[1], end - 1, min_position, registers))
                op = op[1] if end >= min_position else None
            elif opcode == SPLIT:
                backtrack_stack.append((op[2], position, position, registers))
                op = op[1]
            elif opcode == ACCEPT:
                self._remaining_steps = remaining_steps
                return position, registers
            elif opcode == LOOKAROUND:
                self._remaining_steps = remaining_steps
                inner = self._run(op[2], position, registers)
                remaining_steps = self._remaining_steps
                if inner is not None:
                    position, registers = inner[0] if op[4] else position, inner[1]
                op = op[3] if inner is None else op[1]
            elif opcode == IF_CAPTURED:
                op = op[1] if registers[op[2]] else op[3]
            elif opcode == BACKREFERENCE:
                capture = registers[op[2]]
                if capture:
                    remaining_steps -= capture[1] - capture[0]
                    op, position = _match_backreference(op, text, position, capture)
                else:
                    op = None
            else:
                # Charge for copying the registers.
                remaining_steps -= len(registers) >> 3
                if opcode == LOOP:
                    op, registers = _advance_loop(op, position, registers, backtrack_stack)
                elif opcode == CLOSE_GROUP:
                    op, registers = _close_group(op, position, registers)
                else:
                    initial_value = position if opcode == OPEN_GROUP else (0, -1)
                    op, registers = op[1], _set_register(registers, op[2], initial_value)


def _set_register(registers: _Registers, number: int, value: Any) -> _Registers:
    return (*registers[:number], value, *registers[number + 1 :])


def _advance_loop(
    op: Instruction, position: int, registers: _Registers, backtrack_stack: list[Any]
) -> tuple[Instruction, _Registers]:
    _, successor, register, min_count, max_count, greedy, body = op
    count, iteration_start = registers[register]
    repeat = body, _set_register(registers, register, (count + 1, position))
    if count < min_count:
        return repeat
    # An iteration that matched the empty string ends the loop.
    if count == max_count or iteration_start == position:
        return successor, registers
    first, second = (repeat, (successor, registers)) if greedy else ((successor, registers), repeat)
    backtrack_stack.append((second[0], position, position, second[1]))
    return first


def _close_group(
    op: Instruction, position: int, registers: _Registers
) -> tuple[Instruction | None, _Registers]:
    _, successor, register, group, balanced_group = op
    start, end = sorted((registers[register], position))
    if balanced_group is not None:
        capture = registers[balanced_group]
        if capture is None:
            return None, registers
        registers = _set_register(registers, balanced_group, capture[2])
        start, end = sorted((capture[1], start))
    if group is not None:
        registers = _set_register(registers, group, (start, end, registers[group]))
    return successor, registers


def _match_backreference(
    op: Instruction, text: str, position: int, capture: Any
) -> tuple[Instruction | None, int]:
    _, successor, _, ignore_case, backward = op
    expected = text[capture[0] : capture[1]]
    end = position - len(expected) if backward else position + len(expected)
    actual = text[max(end, 0) : position] if backward else text[position:end]
    is_match = actual == expected or (ignore_case and actual.lower() == expected.lower())
    return successor if is_match else None, end
