"""Translates character classes, escapes and anchors into the syntax of the `regex` package."""

import re
from dataclasses import dataclass
from typing import Final

import regex

from assay.bsl.errors import Unsupported

# Enable set operations, and use simple (one-to-one) case folding.
FLAGS: Final = "(?V1-f)"

_DOTNET_SETS: Final = frozendict(
    {
        "w": r"\p{L}\p{Mn}\p{Mc}\p{Nd}\p{Pc}",
        "d": r"\p{Nd}",
        "s": r"\t-\r\x85\p{Z}",
    }
)
_ICU_SETS: Final = _DOTNET_SETS | {
    "w": r"\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d",
    "h": r"\t\p{Zs}",
    "v": r"\n-\r\x85\u2028\u2029",
}
_CONTROL_ESCAPES: Final = frozendict(zip("abefnrtv", "\a\b\x1b\f\n\r\t\v", strict=True))
_HEX_ESCAPE: Final = re.compile(r"x([0-9A-Fa-f]{2})|u([0-9A-Fa-f]{4})")
_ICU_HEX_ESCAPE: Final = re.compile(
    r"x\{([0-9A-Fa-f]{1,5})\}|U000([0-9A-Fa-f]{5})|x([0-9A-Fa-f])(?![0-9A-Fa-f])"
)
_PROPERTY: Final = re.compile(r"([pP])\{([\w =-]+)\}")
_POSIX_CLASS: Final = re.compile(r":(\^?)([\w =]+):\]")
_MAX_DEPTH: Final = 50


class PatternError(Exception):
    """A syntax error in a pattern, which the real engine also rejects."""


def escape_literal(character: str) -> str:
    return f"\\U{ord(character):08x}"


@dataclass(slots=True)
class Scanner:
    text: str
    icu: bool
    options: frozenset[str]
    position: int = 0

    def accept_text(self, expected: str) -> bool:
        matched = self.text.startswith(expected, self.position)
        self.position += len(expected) * matched
        return matched

    def accept_pattern(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def read_character(self) -> str:
        if self.position == len(self.text):
            raise PatternError("the pattern ends too early")
        self.position += 1
        return self.text[self.position - 1]

    def translate_line_break(self) -> str:
        return f"[{_ICU_SETS['v']}]" if self.icu else r"[\n]"

    def translate_dot(self) -> str:
        return "(?s:.)" if "s" in self.options else "[^" + self.translate_line_break()[1:]

    def translate_anchor(self, symbol: str) -> str:
        line_break = self.translate_line_break()
        not_inside_crlf = r"(?!(?<=\r)\n)" * self.icu
        if symbol in "bB":
            word = f"[{(_ICU_SETS if self.icu else _DOTNET_SETS)['w']}]"
            after_word, after_non_word = ("!", "=") if symbol == "b" else ("=", "!")
            return f"(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_non_word}{word}))"
        if symbol == "^" and "m" in self.options:
            return rf"(?:\A|(?<={line_break}){not_inside_crlf}" + r"(?!\Z)" * self.icu + ")"
        if symbol == "$" and "m" in self.options:
            return rf"(?={line_break}|\Z){not_inside_crlf}"
        if symbol in "$Z":
            return rf"(?=(?:\r\n|{line_break})?\Z){not_inside_crlf}" if self.icu else r"(?=\n?\Z)"
        return r"\Z" if symbol == "z" else r"\A"

    def parse_class_escape(self) -> str | None:
        """Parse the escape after a backslash if it denotes a character class, else return None."""
        letter = self.text[self.position : self.position + 1]
        if members := (_ICU_SETS if self.icu else _DOTNET_SETS).get(letter.lower()):
            self.position += 1
            return f"[{'^' * letter.isupper()}{members}]"
        if letter not in ("p", "P"):
            return None
        if match := self.accept_pattern(_PROPERTY):
            return self._translate_property(match[2], match[1] == "P")
        raise PatternError("a property needs a name in braces")

    def _translate_property(self, name: str, negated: bool) -> str:
        if not self.icu and name.startswith("Is"):
            name = "Block=" + name[2:]
        elif not self.icu and not re.fullmatch("[LMNPSZC][a-z]?", name):
            raise PatternError(f"there is no property {name}")
        source = f"\\{'P' if negated else 'p'}{{{name}}}"
        try:
            regex.compile(source)
        except regex.error:
            raise PatternError(f"there is no property {name}") from None
        return source

    def parse_character_escape(self) -> str:
        if match := self.accept_pattern(_HEX_ESCAPE) or (self.icu and self.accept_pattern(_ICU_HEX_ESCAPE)):
            return chr(int(match[match.lastindex or 0], 16))
        if match := self.accept_pattern(re.compile("0[0-7]{1,3}" if self.icu else "[0-7]{1,3}")):
            return chr(int(match[0], 8) & 0xFF)
        if match := self.accept_pattern(re.compile("c([@-_a-z])")):
            return chr(ord(match[1]) & 0x1F)
        character = self.read_character()
        if character in _CONTROL_ESCAPES:
            return _CONTROL_ESCAPES[character]
        if character in "xu" or (not self.icu and (character.isalnum() or character == "_")):
            raise PatternError(f"\\{character} means nothing")
        return character

    def parse_character_class(self, depth: int = 0) -> str:
        """Parse a character class, starting after its `[`."""
        if depth > _MAX_DEPTH:
            raise Unsupported(f"sets nested more than {_MAX_DEPTH} deep in a regular expression")
        if self.icu and (match := self.accept_pattern(_POSIX_CLASS)):
            return self._translate_property(match[2], bool(match[1]))
        opening = "[^" if self.accept_text("^") else "["
        members = ""
        while not (members and self.accept_text("]")):
            if members and not self.icu and self.accept_text("-["):
                subtracted = self.parse_character_class(depth + 1)
                if not self.accept_text("]"):
                    raise PatternError("a subtraction must end its set")
                return f"[{opening}{members}]--{subtracted}]"
            if members and self.icu and (match := self.accept_pattern(re.compile(r"(&&|--)(?!\])"))):
                members = f"[{members}]{match[0]}"
            if self.icu and self.accept_text("["):
                members += self.parse_character_class(depth + 1)
            else:
                members += self._parse_class_member()
        return f"{opening}{members}]"

    def _parse_class_member(self) -> str:
        first = self.read_character()
        if first == "\\":
            if members := self.parse_class_escape():
                return members
            first = self.parse_character_escape()
        if not self.accept_pattern(re.compile(r"-(?![]\[-])" if self.icu else r"-(?![]\[])")):
            return escape_literal(first)
        last = self.read_character()
        if last == "\\":
            if self.parse_class_escape():
                raise PatternError("a range cannot end in a set")
            last = self.parse_character_escape()
        if last < first:
            raise PatternError("a range runs backwards")
        return f"{escape_literal(first)}-{escape_literal(last)}"
