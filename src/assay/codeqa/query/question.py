"""Parses a question into the identifiers, file names and plain words that it contains."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from assay.codeqa.roles import Role, classify_file, get_code_suffixes, get_suffix
from assay.codeqa.rules import load_rules
from assay.core import limits
from assay.core.errors import InputError

_TOKEN = re.compile(r"(?:(?<![\w.])\.)?\w+(?:(?:[./\\-]|::|->|#)+\w+)*")
_CODE_SHAPE = re.compile(r"_|[a-zа-яё]\d*[A-ZА-ЯЁ]|[A-ZА-ЯЁ]\d*[A-ZА-ЯЁ][a-zа-яё]{2}|[^\W\d]\w\.[^\W\d]\w")
_MEMBER_SEPARATOR = re.compile("::|->|#")
_QUOTES = re.compile(r"""[`"«»]|\(\)|'(?=_)|(?<=_)'(?!s\b)""")
# The number of characters on each side of a token that are used to classify it.
_CONTEXT_LENGTH = 24


@dataclass(frozen=True, slots=True)
class Question:
    text: str
    # Definite identifiers: `order_total`, `OrderService.place`, `main()`, "class Order", a word in backticks.
    identifiers: tuple[str, ...]
    # Possible identifiers: a capitalized word in mid-sentence, a Latin word in a Russian question, or X in
    # "who calls X".
    possible_names: tuple[str, ...]
    files: tuple[str, ...]
    # The text in lower case, with identifiers replaced by `_symbol_` and file names by `_file_`.
    masked_text: str
    # The 1C event handlers that the question describes without naming them, as in "when it is posted".
    handlers: tuple[str, ...] = ()

    @property
    def is_long(self) -> bool:
        return bool(self.text.count(" ") >= load_rules("ranking")["long_question"])


@cache
def get_word_list(name: str) -> frozenset[str]:
    return frozenset(load_rules("vocabulary")[name].split())


@cache
def get_context_pattern(name: str) -> re.Pattern[str]:
    return re.compile(load_rules("vocabulary")["contexts"][name], re.IGNORECASE | re.VERBOSE)


def parse_question(text: str) -> Question:
    # Under an ASCII locale, the non-ASCII bytes of a command-line argument arrive as surrogate escapes.
    text = text.encode(errors="surrogateescape").decode(errors="replace")
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not 0 < len(text) <= limits.QUERY_CHARACTERS:
        raise InputError(f"a question must have from 1 to {limits.QUERY_CHARACTERS:,} characters")
    classifier = _TokenClassifier(text)
    masked_text = _QUOTES.sub("", _TOKEN.sub(classifier.mask_token, text).lower().replace("ё", "е"))
    return Question(
        text,
        tuple(classifier.identifiers),
        tuple(classifier.possible_names),
        tuple(classifier.files),
        masked_text,
    )


def is_file_name(token: str) -> bool:
    name = re.split(r"[/\\]", token)[-1]
    if name.lower() in get_word_list("bare_files"):
        return not name.islower() or name.endswith(("file", "readme"))
    suffix = get_suffix(name)
    is_known_suffix = suffix in get_code_suffixes() or suffix in get_word_list("file_suffixes")
    if name.startswith("."):
        return is_known_suffix or name.endswith(("ignore", "rc", "config", ".example"))
    return is_known_suffix and name.endswith(suffix)


class _TokenClassifier:
    def __init__(self, text: str) -> None:
        self._text = text
        self._is_russian = re.search("[а-яё]{2}", text) is not None
        # In Title Case Text, capitalization does not indicate an identifier.
        self._is_title_case = text.count(" ") > 2 and text.istitle()
        self.identifiers: dict[str, None] = {}
        self.possible_names: dict[str, None] = {}
        self.files: dict[str, None] = {}

    def mask_token(self, match: re.Match[str]) -> str:
        """Record the token in `match` if it is a name or a file, and return its text for `masked_text`."""
        token, lowered = match[0], match[0].lower()
        before = self._text[max(match.start() - _CONTEXT_LENGTH, 0) : match.start()]
        after = self._text[match.end() : match.end() + _CONTEXT_LENGTH]
        is_call = after.startswith("(") and not after.startswith("(s)")
        is_code = is_call or (before.endswith("`") and after.startswith("`"))
        if not is_code and (lowered in get_word_list("not_names") or lowered in get_word_list("stop")):
            return token
        if not is_call and is_file_name(token):
            self.files[token] = None
            return "_file_ docs" if self._asks_about_document(token) else "_file_"
        name = _MEMBER_SEPARATOR.sub(".", token).lstrip(".")
        # In `FooBar-based` and `a_b/c_d`, each piece is classified separately.
        pieces = [piece for piece in re.split(r"[-/\\]|\.\.+", name) if piece and not piece[0].isdigit()]
        is_single_name = pieces == [name]
        starts_sentence = not before or before.endswith((". ", "? ", "! "))
        is_capitalized = token.istitle() and not starts_sentence and not self._is_title_case
        context = f"{before}@{after}"
        if is_single_name and (is_code or (is_capitalized and get_context_pattern("kind").search(context))):
            identifiers = pieces
        else:
            identifiers = list(filter(is_identifier, pieces))
        if identifiers:
            self.identifiers |= dict.fromkeys(identifiers)
            # `main` stays unmasked, because it is a cue for the entry_points intent.
            return token if lowered == "main" else "_symbol_"
        is_in_name_position = (
            token.isascii()
            and token.islower()
            and lowered not in get_word_list("generic")
            and (self._is_russian or get_context_pattern("slot").search(context))
        )
        if is_single_name and (is_capitalized or is_in_name_position or token == self._text.rstrip("?")):
            self.possible_names[name] = None
        return token

    def _asks_about_document(self, path: str) -> bool:
        """Return True for "What does the README say about retries?", and False for "open README"."""
        return classify_file(path) is Role.DOCUMENTATION and bool(
            get_context_pattern("about").search(self._text)
        )


def is_identifier(word: str) -> bool:
    has_code_shape = bool(word.strip("_") and _CODE_SHAPE.search(word))
    return has_code_shape and word.lower() not in get_word_list("not_names")
