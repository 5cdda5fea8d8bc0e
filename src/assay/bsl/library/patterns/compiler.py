"""Compiles a pattern's tree into linked instructions for the matcher."""

from typing import Any, Final

import regex

from assay.bsl.library.patterns.parser import (
    Alternation,
    Backreference,
    Conditional,
    Group,
    Leaf,
    Lookaround,
    Node,
    Repeat,
)
from assay.bsl.library.patterns.scanner import FLAGS

# An opcode, the successor instruction, and the operands.
type Instruction = list[Any]

# The opcodes, each with its operands. They are plain integers because the matcher's inner loop compares them.
MATCH_LEAF: Final = 0  # pattern, width
REPEAT_LEAF: Final = 1  # pattern, min_count, max_count, source
SPLIT: Final = 2  # alternative
OPEN_GROUP: Final = 3  # register
CLOSE_GROUP: Final = 4  # register, group, balanced_group
ENTER_LOOP: Final = 5  # register
LOOP: Final = 6  # register, min_count, max_count, greedy, body
LOOKAROUND: Final = 7  # body, successor_on_failure, consumes
BACKREFERENCE: Final = 8  # group, ignore_case, backward
IF_CAPTURED: Final = 9  # group, successor_if_not_captured
ACCEPT: Final = 10

_ACCEPT: Final[Instruction] = [ACCEPT, None]


class Compiler:
    """Allocates one register per group for its captures, then registers for group starts and loop counts."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self.register_count = len(names)

    def compile_tree(self, tree: Node, backward: bool = False) -> Instruction:
        return self._compile_node(tree, _ACCEPT, backward)

    def _allocate_register(self) -> int:
        self.register_count += 1
        return self.register_count - 1

    def _get_group_number(self, name: str) -> int:
        return self._names.index(name) if name in self._names else int(name)

    def _compile_sequence(self, nodes: list[Node], successor: Instruction, backward: bool) -> Instruction:
        merged: list[Node] = []
        for node in nodes:
            if merged and isinstance(node, Leaf) and isinstance(last := merged[-1], Leaf):
                merged[-1] = Leaf(last.source + node.source, last.width + node.width)
            else:
                merged.append(node)
        for node in merged if backward else reversed(merged):
            successor = self._compile_node(node, successor, backward)
        return successor

    def _compile_node(self, node: Node, successor: Instruction, backward: bool) -> Instruction:
        """Compile `node` to continue at `successor`. In a lookbehind it matches `backward`, right to left."""
        match node:
            case Leaf(source, width):
                source = f"(?<={source})" if backward else source
                return [MATCH_LEAF, successor, regex.compile(FLAGS + source), -width if backward else width]
            case Alternation(branches):
                *others, result = (self._compile_sequence(branch, successor, backward) for branch in branches)
                for branch in reversed(others):
                    result = [SPLIT, branch, result]
                return result
            case Repeat(Leaf(source, 1), min_count, max_count, True) if not backward:
                pattern = regex.compile(f"{FLAGS}(?:{source})*+")
                return [REPEAT_LEAF, successor, pattern, min_count, max_count, source]
            case Repeat(body, min_count, max_count, greedy):
                loop = [LOOP, successor, register := self._allocate_register(), min_count, max_count, greedy]
                loop.append(self._compile_node(body, loop, backward))
                return [ENTER_LOOP, loop, register]
            case Group(body, name, balanced_name):
                numbers = (
                    self._get_group_number(group_name) if group_name else None
                    for group_name in (name, balanced_name)
                )
                close = [CLOSE_GROUP, successor, register := self._allocate_register(), *numbers]
                return [OPEN_GROUP, self._compile_node(body, close, backward), register]
            case Lookaround(body, behind, positive, consumes):
                inner = self.compile_tree(body, backward if consumes else behind)
                on_match, on_failure = (successor, None) if positive else (None, successor)
                return [LOOKAROUND, on_match, inner, on_failure, consumes]
            case Backreference(name, ignore_case):
                return [BACKREFERENCE, successor, self._get_group_number(name), ignore_case, backward]
            case Conditional(test, true_branch, false_branch):
                first = self._compile_sequence(true_branch, successor, backward)
                second = self._compile_sequence(false_branch, successor, backward)
                if isinstance(test, str):
                    return [IF_CAPTURED, first, self._get_group_number(test), second]
                first, second = (first, second) if test.positive else (second, first)
                return [LOOKAROUND, first, self.compile_tree(test.body, test.behind), second, False]


def find_prefix_pattern(instruction: Instruction) -> str | None:
    """Return a simple pattern that matches at the start of every match, or None if there is none."""
    while instruction[0] == OPEN_GROUP:
        instruction = instruction[1]
    if instruction[0] == MATCH_LEAF:
        return instruction[2].pattern  # type: ignore[no-any-return]
    return FLAGS + instruction[5] if instruction[0] == REPEAT_LEAF and instruction[3] else None
