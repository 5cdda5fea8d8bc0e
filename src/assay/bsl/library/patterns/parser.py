"""Parses a pattern into a tree. Each leaf is a fixed-width pattern for the `regex` package."""

import re
from dataclasses import dataclass, field
from typing import Final

from assay.bsl.errors import Unsupported
from assay.bsl.library.patterns.scanner import PatternError, Scanner, escape_literal

UNBOUNDED: Final = 2**31 - 1
_MAX_DEPTH: Final = 100
_QUANTIFIER: Final = re.compile(r"([*+?])|\{([0-9]+)(,?)([0-9]*)\}")
_OPTIONS: Final = re.compile(r"\?([imnsx]*)(?:-([imnsx]*))?([:)])", re.IGNORECASE)
_NAMED_GROUP: Final = re.compile(r"\?(?:<(\w*)(?:-(\w+))?>|'(\w*)(?:-(\w+))?')")
_NAMED_REFERENCE: Final = re.compile(r"k<(\w+)>|k'(\w+)'")
_COMMENTS: Final = re.compile(r"(?:\(\?#[^)]*\))*")
_COMMENTS_AND_WHITESPACE: Final = re.compile(r"(?:\s|#[^\n]*|\(\?#[^)]*\))*")
_LOOKAROUNDS: Final = frozendict(
    {"?=": (False, True), "?!": (False, False), "?<=": (True, True), "?<!": (True, False)}
)


@dataclass(slots=True)
class Leaf:
    """A pattern that matches exactly `width` characters without backtracking. An anchor has width 0."""

    source: str
    width: int = 1


@dataclass(slots=True)
class Alternation:
    branches: list[list[Node]]


@dataclass(slots=True)
class Repeat:
    body: Node
    min_count: int
    max_count: int
    greedy: bool


@dataclass(slots=True)
class Group:
    """A capturing group. `name` is the group's number if it is unnamed.

    A .NET balancing group, `(?<-x>…)`, pops the last capture of the group `balanced_name`.
    """

    body: Alternation
    name: str
    balanced_name: str = ""


@dataclass(slots=True)
class Lookaround:
    """A subpattern that is never backtracked into: a lookaround or, if `consumes`, an atomic group."""

    body: Node
    behind: bool = False
    positive: bool = True
    consumes: bool = False


@dataclass(slots=True)
class Backreference:
    name: str
    ignore_case: bool


@dataclass(slots=True)
class Conditional:
    test: str | Lookaround
    true_branch: list[Node]
    false_branch: list[Node]


type Node = Leaf | Alternation | Repeat | Group | Lookaround | Backreference | Conditional


@dataclass(slots=True)
class Parser(Scanner):
    # Group names in the order of their opening parentheses.
    groups: list[str] = field(default_factory=list)
    _unnamed_count: int = 0
    # The number of lookbehinds that enclose the current position.
    _lookbehind_depth: int = 0
    _referenced_names: list[str] = field(default_factory=list)

    def parse_pattern(self) -> tuple[Alternation, list[str]]:
        """Return the tree and the group names by number. .NET numbers named groups after unnamed ones."""
        tree = self._parse_alternation(0)
        if self.position < len(self.text):
            raise PatternError("a bracket closes nothing")
        names = ["0", *dict.fromkeys(self.groups)]
        if not self.icu:
            names.sort(key=lambda name: int(name) if name.isdecimal() else UNBOUNDED)
        for name in self._referenced_names:
            if name not in names and not (name.isdecimal() and int(name) < len(names)):
                raise PatternError(f"there is no group {name}")
        return tree, names

    def _parse_alternation(self, depth: int) -> Alternation:
        if depth > _MAX_DEPTH:
            raise Unsupported(f"a regular expression nested more than {_MAX_DEPTH} deep")
        options = self.options
        branches: list[list[Node]] = [[]]
        while True:
            self._skip_ignored()
            if self.position == len(self.text) or self.text[self.position] == ")":
                self.options = options
                return Alternation(branches)
            if self.accept_text("|"):
                branches.append([])
            elif self.icu and self.accept_text("\\Q"):
                quoted = self.text[self.position :].partition("\\E")[0]
                self.position = min(self.position + len(quoted) + 2, len(self.text))
                leaves = [self._make_leaf(escape_literal(character)) for character in quoted]
                branches[-1] += [*leaves[:-1], *map(self._parse_repetition, leaves[-1:])]
            elif (atom := self._parse_atom(depth)) is not None:
                branches[-1].append(self._parse_repetition(atom))

    def _skip_ignored(self) -> None:
        self.accept_pattern(_COMMENTS_AND_WHITESPACE if "x" in self.options else _COMMENTS)

    def _parse_quantifier(self) -> tuple[int, int] | None:
        self._skip_ignored()
        match = self.accept_pattern(_QUANTIFIER)
        if match is None:
            return None
        if match[1]:
            return int(match[1] == "+"), 1 if match[1] == "?" else UNBOUNDED
        min_count = int(match[2][:11])
        max_count = int(match[4][:11] or UNBOUNDED) if match[3] else min_count
        if not min_count <= max_count <= UNBOUNDED:
            raise PatternError("the counts in braces are out of order or too large")
        return min_count, max_count

    def _parse_repetition(self, atom: Node) -> Node:
        counts = self._parse_quantifier()
        if counts is None:
            return atom
        if self.icu and isinstance(atom, Lookaround) and not atom.consumes:
            raise PatternError("a look-around cannot be repeated")
        if self.icu and self._lookbehind_depth and counts[1] == UNBOUNDED:
            raise PatternError("a look-behind must have a longest length")
        self._skip_ignored()
        repeat = Repeat(atom, *counts, greedy=not self.accept_text("?"))
        is_possessive = self.icu and repeat.greedy and self.accept_text("+")
        return Lookaround(repeat, consumes=True) if is_possessive else repeat

    def _make_leaf(self, source: str) -> Leaf:
        return Leaf(f"(?i:{source})" if "i" in self.options else source)

    def _parse_atom(self, depth: int) -> Node | None:
        if self._parse_quantifier() or (self.icu and self.text[self.position] in "{}"):
            raise PatternError("a quantifier has nothing to repeat")
        character = self.read_character()
        if character == "(":
            return self._parse_group(depth + 1)
        if character == "[":
            return self._make_leaf(self.parse_character_class())
        if character == ".":
            return Leaf(self.translate_dot())
        if character in "^$":
            return Leaf(self.translate_anchor(character), 0)
        return self._parse_escape() if character == "\\" else self._make_leaf(escape_literal(character))

    def _parse_escape(self) -> Node:
        if self.text.startswith(tuple("AZzbB"), self.position):
            return Leaf(self.translate_anchor(self.read_character()), 0)
        if self.icu and self.accept_text("R"):
            breaks: list[list[Node]] = [[Leaf(r"\r\n", 2)], [Leaf(self.translate_line_break())]]
            return Lookaround(Alternation(breaks), consumes=True)
        if self.accept_text("G") or (self.icu and self.accept_text("X")):
            raise Unsupported(f"\\{self.text[self.position - 1]} in a regular expression")
        match = self.accept_pattern(_NAMED_REFERENCE) or self.accept_pattern(re.compile("([1-9][0-9]{0,8})"))
        if match is None:
            return self._make_leaf(self.parse_class_escape() or escape_literal(self.parse_character_escape()))
        self._referenced_names.append(match[match.lastindex or 0])
        return Backreference(self._referenced_names[-1], "i" in self.options)

    def _parse_group(self, depth: int) -> Node | None:
        if not self.text.startswith("?", self.position):
            if "n" in self.options:
                return self._parse_group_body(depth)
            return self._parse_capture("", "", depth)
        if match := self.accept_pattern(_OPTIONS):
            outer_options = self.options
            self.options = (outer_options | set(match[1].lower())) - set((match[2] or "").lower())
            if match[3] == ")":
                if match[0] == "?)":
                    raise PatternError("a quantifier has nothing to repeat")
                return None
            body = self._parse_group_body(depth)
            self.options = outer_options
            return body
        for opening, (behind, positive) in _LOOKAROUNDS.items():
            if self.accept_text(opening):
                self._lookbehind_depth += behind
                lookaround = Lookaround(self._parse_group_body(depth), behind, positive)
                self._lookbehind_depth -= behind
                return lookaround
        if self.accept_text("?>"):
            return Lookaround(self._parse_group_body(depth), consumes=True)
        if match := self.accept_pattern(_NAMED_GROUP):
            name, balanced_name = match[1] or match[3] or "", match[2] or match[4] or ""
            if self._is_valid_name(name, balanced_name, match[0]):
                return self._parse_capture(name, balanced_name, depth)
        elif not self.icu and self.accept_text("?("):
            return self._parse_conditional(depth)
        raise PatternError("this kind of group is not known")

    def _is_valid_name(self, name: str, balanced_name: str, spelling: str) -> bool:
        if self.icu:
            return name not in self.groups and bool(re.fullmatch(r"\?<[A-Za-z][A-Za-z0-9]*>", spelling))
        if name.isdecimal():
            raise Unsupported("a group named by a number in a regular expression")
        return not name[0].isdecimal() if name else bool(balanced_name)

    def _parse_capture(self, name: str, balanced_name: str, depth: int) -> Group:
        if balanced_name:
            self._referenced_names.append(balanced_name)
        elif not name:
            self._unnamed_count += 1
            name = str(len(self.groups) + 1 if self.icu else self._unnamed_count)
        self.groups += [name] * bool(name)
        return Group(self._parse_group_body(depth), name, balanced_name)

    def _parse_conditional(self, depth: int) -> Conditional:
        test: str | Node | None = None
        if match := self.accept_pattern(re.compile(r"(\w+)\)")):
            test = match[1]
        elif self.text.startswith("?", self.position):
            test = self._parse_group(depth + 1)
        if not isinstance(test, str | Lookaround) or (isinstance(test, str) and test not in self.groups):
            raise Unsupported("this kind of condition in a regular expression")
        true_branch, *others = self._parse_group_body(depth).branches
        if len(others) > 1:
            raise PatternError("a condition has more than two branches")
        return Conditional(test, true_branch, others[0] if others else [])

    def _parse_group_body(self, depth: int) -> Alternation:
        body = self._parse_alternation(depth)
        if not self.accept_text(")"):
            raise PatternError("a bracket is not closed")
        return body
