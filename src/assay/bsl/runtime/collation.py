"""String collation: both engines sort in dictionary order, not by code point.

This follows the root order of the Unicode Collation Algorithm for Latin and Cyrillic text: spaces and
punctuation, then digits, then letters. Accents (and `ё`) only break ties. After accents, lower case sorts
before upper case.
"""

import unicodedata
from functools import lru_cache
from typing import Final

_BEFORE_LETTERS: Final = "\t\n\v\f\r _-–—,;:!?.…'\"«»()[]{}§@*/\\&#%`^°+<=>|~$0123456789"
_LETTERS_START: Final = 0x100
_LAST_CHARACTER: Final = 0x10FFFF
_MAX_CACHED_LENGTH: Final = 100


class _PrimaryWeights(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code).lower()
        # `й` is a separate letter, although Unicode decomposes it into `и` and a combining mark.
        letters = character if character == "й" else unicodedata.normalize("NFKD", character).lower()
        weights = self[code] = "".join(map(_get_primary_weight, letters))
        return weights


def _get_primary_weight(character: str) -> str:
    if character in _BEFORE_LETTERS:
        return chr(1 + _BEFORE_LETTERS.index(character))
    if unicodedata.category(character) in ("Mn", "Cc", "Cf"):
        return ""
    return chr(min(ord(character) + _LETTERS_START, _LAST_CHARACTER))


_PRIMARY_WEIGHTS: Final = _PrimaryWeights()


def get_collation_key(text: str) -> tuple[str, str, str]:
    """Return the sort key of `text`. The first two elements alone give a case-insensitive order."""
    return _compute_cached_key(text) if len(text) < _MAX_CACHED_LENGTH else _compute_key(text)


def _compute_key(text: str) -> tuple[str, str, str]:
    return text.translate(_PRIMARY_WEIGHTS), text.lower(), text.swapcase()


# Programs compare the same short strings repeatedly.
_compute_cached_key: Final = lru_cache(4096)(_compute_key)
