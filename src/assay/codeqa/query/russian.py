"""Maps words between Russian and English with a dictionary of roots and phonetic keys for loanwords."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from assay.codeqa import words
from assay.codeqa.rules import DATA_DIRECTORY

_TRANSLITERATION = str.maketrans(
    dict(zip("бвгджзклмнпрстфхц", "bvgdgsklmnprstfhs", strict=True)) | dict.fromkeys("чшщ", "sh")
)
_PHONETIC_REPLACEMENTS = frozendict(ph="f", th="t", ch="sh", dg="g", x="ks", w="v", q="k", j="g", z="s")
_PHONETIC_PATTERN = re.compile("|".join(_PHONETIC_REPLACEMENTS))
# Suffixes that form a verb from a root: рассчит-ыва-ть, рассчит-а-ть.
_VERB_ENDING = re.compile("(?<=....)(?:ирова|иру|ыва|ива|ова|[аяиеу])$")
_MIN_ROOT_LENGTH = 5


class _Entry(NamedTuple):
    russian: tuple[str, ...]
    english: tuple[str, ...]


@cache
def _load_dictionary() -> dict[str, _Entry]:
    """Return the entries by search term, which is a complete stem or a root followed by WILDCARD."""
    entries: dict[str, _Entry] = {}
    for line in (DATA_DIRECTORY / "russian.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            roots, _, english = line.partition(":")
            terms = (root[:-1] if root[-1] == "." else root + words.WILDCARD for root in roots.split())
            entry = _Entry(tuple(terms), tuple(words.extract_stems(english)))
            entries |= dict.fromkeys(entry.russian, entry)
    return entries


@cache
def _build_reverse_dictionary() -> dict[str, list[str]]:
    terms_by_stem: dict[str, list[str]] = {}
    for term, entry in _load_dictionary().items():
        for stem in entry.english:
            terms_by_stem.setdefault(stem, []).append(term)
    return terms_by_stem


def translate_from_english(stem: str) -> list[str]:
    return _build_reverse_dictionary().get(stem, [])


def find_by_root[Value](word: str, table: Mapping[str, Value]) -> Value | None:
    """Return the value for the stem of `word`, or else for the longest root that `word` starts with."""
    word = word.replace("ё", "е")
    keys = (words.stem_word(word), *(word[:length] + words.WILDCARD for length in range(len(word), 1, -1)))
    return next(filter(None, map(table.get, keys)), None)


def find_related_terms(word: str) -> _Entry:
    """Return the terms for the other forms of the Russian `word`, and the stems of its translations."""
    if entry := find_by_root(word, _load_dictionary()):
        return entry
    root = _VERB_ENDING.sub("", words.stem_word(word))
    return _Entry((root + words.WILDCARD,) if len(root) >= _MIN_ROOT_LENGTH else (), ())


def compute_phonetic_key(word: str) -> str:
    """Return the consonants that a loanword shares with its source: blprnt for блюпринт and blueprint."""
    key = word.translate(_TRANSLITERATION)
    key = _PHONETIC_PATTERN.sub(lambda match: _PHONETIC_REPLACEMENTS[match[0]], key)
    key = re.sub("c(?=[eiy])|t(?=ion)", "s", key)
    return re.sub(r"(.)\1+", r"\1", re.sub("[^b-df-hk-np-tv]", "", key.replace("c", "k")))
