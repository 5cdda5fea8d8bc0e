"""Find a file's lines in other text, ignoring case, wrapping, line numbers and punctuation."""

import re
from collections.abc import Mapping

from assay.skills.schema import LeakThreshold

# Chinese has no spaces, so each of its characters is a word.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def split_words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


class LineIndex:
    def __init__(self, files: Mapping[str, str], threshold: LeakThreshold) -> None:
        self._prefix_length = threshold.words
        self._lines_by_prefix: dict[tuple[str, ...], dict[tuple[str, ...], str]] = {}
        for name, text in files.items():
            for line in text.splitlines():
                words = tuple(split_words(line))
                if len(words) >= threshold.words and len(" ".join(words)) >= threshold.characters:
                    self._lines_by_prefix.setdefault(words[: threshold.words], {}).setdefault(words, name)

    def find_lines(self, text: str) -> dict[str, str]:
        """Map each indexed line that occurs in `text` to the name of its file."""
        matches = {}
        sequence = tuple(split_words(text)) if self._lines_by_prefix else ()
        for start in range(len(sequence)):
            for line, name in self._lines_by_prefix.get(
                sequence[start : start + self._prefix_length], {}
            ).items():
                if sequence[start : start + len(line)] == line:
                    matches[" ".join(line)] = name
        return matches
