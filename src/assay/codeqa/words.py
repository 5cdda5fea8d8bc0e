"""Converts words and identifiers into search terms, identically for the index and for questions."""

import re
from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

WORD = re.compile(r"\w+")
# A term without a prefix is a stem. These prefixes mark a whole identifier and a stem in a chunk title.
IDENTIFIER_PREFIX, TITLE_PREFIX = "=", "@"
# A query term that ends with WILDCARD matches every term with that prefix.
WILDCARD = "*"

_PART = re.compile(r"[A-ZА-ЯЁ]+(?![a-zа-яё])|[A-ZА-ЯЁ]?[a-zа-яё]+|\d+|[^\W\d_]+")
_NON_WORD_TO_SPACE = "".join(letter if WORD.match(letter) else " " for letter in map(chr, range(128)))
_MAX_WORD_LENGTH = 200


def split_words(text: str) -> list[str]:
    """Return `WORD.findall(text)`. This is several times faster for ASCII text."""
    return text.translate(_NON_WORD_TO_SPACE).split() if text.isascii() else WORD.findall(text)


def split_identifier(text: str) -> list[str]:
    """Return the lowercase parts of `text`: parse, http and header for `parseHTTP_Header`."""
    return [part.lower() for part in _PART.findall(text)]


@lru_cache(maxsize=1 << 17)
def stem_word(word: str) -> str:
    # A stemmer is not thread-safe, and creating one takes about a microsecond.
    stemmer = Stemmer.Stemmer("english" if word.isascii() else "russian", 0)
    return str(stemmer.stemWord(word.replace("ё", "е")))


def extract_stems(text: str) -> list[str]:
    return [stem_word(part) for part in split_identifier(text) if len(part) > 1]


def make_identifier_term(word: str) -> str:
    """Return a term that ignores case and underscores, so `order_service` matches `OrderService`."""
    return IDENTIFIER_PREFIX + word.replace("_", "").lower()


def extract_index_terms(word: str) -> list[str]:
    return [] if len(word) > _MAX_WORD_LENGTH else [make_identifier_term(word), *extract_stems(word)]


def compile_word_pattern(name: str) -> re.Pattern[str]:
    """Return a pattern for `name` as a whole word. It ignores case, as BSL and most questions do."""
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
