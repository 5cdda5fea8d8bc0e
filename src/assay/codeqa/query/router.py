"""Classifies the intent of a Russian or English question with a linear model over words and cues.

A cue is a class of words that play the same role in a question. The cues are listed in data/router.toml.
"""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from itertools import groupby, pairwise

from assay.codeqa import words
from assay.codeqa.query import russian
from assay.codeqa.query.onec import asks_for_structure
from assay.codeqa.query.question import Question, get_word_list
from assay.codeqa.query.terms import Glossary, is_technical
from assay.codeqa.roles import Role
from assay.codeqa.rules import DATA_DIRECTORY, load_rules

WEIGHTS_PATH = DATA_DIRECTORY / "router_weights.tsv"
# The weights are stored as integers, so their sums are identical on every machine.
WEIGHT_SCALE = 100

_MIN_FALLBACK_PROBABILITY = 0.6
_MASK_TOKENS = ("_symbol_", "_file_")


class Intent(StrEnum):
    DEFINITION = "definition"
    EXPLANATION = "explanation"
    USAGES = "usages"
    TESTS = "tests"
    OPEN_FILE = "open_file"
    ENTRY_POINTS = "entry_points"
    DOCUMENTATION = "documentation"
    OUT_OF_SCOPE = "out_of_scope"


class SubIntent(StrEnum):
    """The kind of entity that the question refers to."""

    SYMBOL = "symbol"
    FILE = "file"
    TOPIC = "topic"
    NONE = "none"


@dataclass(frozen=True, slots=True)
class Route:
    intent: Intent
    sub_intent: SubIntent
    # The classifier's probability for `intent`. It scales the intent's influence on retrieval.
    confidence: float = 1.0


def classify_question(question: Question, glossary: Glossary | None = None) -> Route:
    """Return the route of `question`.

    `glossary` is used only to decide whether a single word, or an everyday subject such as the weather,
    refers to the repository.
    """
    if glossary and glossary.is_defined(question.text):
        return Route(Intent.DEFINITION, SubIntent.SYMBOL)
    scores = _score_intents(extract_features(question))
    intent, runner_up = sorted(scores, key=scores.__getitem__, reverse=True)[:2]
    margin = scores[intent] - scores[runner_up]
    if intent is Intent.OUT_OF_SCOPE and _is_about_repository(question, glossary, margin):
        del scores[intent]
        is_likely = _compute_probability(scores, runner_up) >= _MIN_FALLBACK_PROBABILITY
        intent = runner_up if is_likely else Intent.EXPLANATION
    elif (
        glossary and intent in (Intent.TESTS, Intent.USAGES) and not _is_plausible(question, intent, glossary)
    ):
        intent = Intent.EXPLANATION
    return Route(intent, _classify_sub_intent(question, intent), _compute_probability(scores, intent))


def _is_plausible(question: Question, intent: Intent, glossary: Glossary) -> bool:
    """Return False if no word asks for `intent` and the repository suggests another reading.

    "Where is the stock checked?" asks for tests only if there are any, and "Which attributes does `Order`
    have?" does not ask for the uses of a 1C object.
    """
    if any(is_intent_keyword(word, intent) for word in words.WORD.findall(question.masked_text)):
        return True
    if intent is Intent.TESTS:
        return glossary.has_role(Role.TEST)
    return not (glossary.has_role(Role.METADATA) and asks_for_structure(question))


def _compute_probability(scores: Mapping[Intent, float], intent: Intent) -> float:
    return round(1 / math.fsum(math.exp(score - scores[intent]) for score in scores.values()), 2)


def _classify_sub_intent(question: Question, intent: Intent) -> SubIntent:
    if intent is Intent.OUT_OF_SCOPE:
        return SubIntent.NONE
    if question.files and (intent is Intent.OPEN_FILE or not question.identifiers):
        return SubIntent.FILE
    return SubIntent.SYMBOL if question.identifiers or question.possible_names else SubIntent.TOPIC


def is_intent_keyword(word: str, intent: Intent) -> bool:
    """Return True if `word` only expresses `intent`, and so says nothing about the question's subject."""
    return _find_cue(word) in load_rules("router")["asking"].get(intent, ())


def extract_features(question: Question) -> set[str]:
    """Return the features of `question`: stems, character n-grams, cues and sequences of those.

    `^` and `$` mark the start and the end, and `~` stands for a run of other words.
    """
    tokens = words.WORD.findall(_extract_main_clause(question))
    stop_words = get_word_list("stop")
    stems = ["^", *(word if word in _MASK_TOKENS else words.stem_word(word) for word in tokens), "$"]
    cues = ["^", *filter(None, map(_find_cue, tokens)), "$"]
    features = {*stems, *cues, *map(" ".join, pairwise(stems)), *map(" ".join, pairwise(cues))}
    features |= {f"{first}..{later}" for index, first in enumerate(cues[1:-1], 2) for later in cues[index:-1]}
    shape = ["^", *(_find_cue(word) or (word if word in stop_words else "~") for word in tokens), "$"]
    shape = [part for part, _ in groupby(shape)]
    features |= {" ".join(shape[index : index + size]) for size in (2, 3) for index in range(len(shape) - 1)}
    for word in tokens:
        features.update(_extract_ngrams(word))
    content_words = [word for word in tokens if len(word) > 2 and word not in stop_words]
    technical_count = sum(word in _MASK_TOKENS or is_technical(word) for word in content_words)
    technical_bucket, plain_bucket = min(technical_count, 2), min(len(content_words) - technical_count, 3)
    return features | {f"#{technical_bucket}", f"#:{plain_bucket}", f"#{technical_bucket}:{plain_bucket}"}


@lru_cache(maxsize=1 << 14)
def _extract_ngrams(word: str) -> tuple[str, ...]:
    """Return the prefixes and 4-grams of `word`, which also match its inflections and misspellings."""
    if word in _MASK_TOKENS:
        return ()
    prefixes = (word[:length] + "*" for length in (3, 4, 5) if len(word) >= length)
    return (*prefixes, *("*" + word[index : index + 4] for index in range(1, len(word) - 3)))


@cache
def _load_cues() -> dict[str, str]:
    return {
        word if word.endswith(words.WILDCARD) else words.stem_word(word): name.upper()
        for name, word_list in load_rules("router")["cues"].items()
        for word in word_list.split()
    } | {name: name for name in _MASK_TOKENS}


@lru_cache(maxsize=1 << 14)
def _find_cue(word: str) -> str | None:
    return _load_cues().get(word if word in _MASK_TOKENS else "") or russian.find_by_root(word, _load_cues())


@cache
def _load_weights() -> Mapping[str, str]:
    """Map each feature to its weights in `Intent` order. They stay unparsed until the feature is used."""
    return dict(line.split("\t") for line in WEIGHTS_PATH.read_text(encoding="utf-8").splitlines())


def _score_intents(features: Iterable[str]) -> dict[Intent, float]:
    rows: Iterable[Sequence[str]] = map(str.split, filter(None, map(_load_weights().get, features)))
    sums = (sum(map(int, column)) / WEIGHT_SCALE for column in zip(*rows, strict=True))
    return dict(zip(Intent, sums, strict=True))


def _extract_main_clause(question: Question) -> str:
    """Return the text that determines the intent: in a long question, the start of the asking sentence."""
    if not question.is_long:
        return question.masked_text
    sentences = re.split(r"(?<=[.?!]) ", question.masked_text)
    clause_words = next((sentence for sentence in sentences if sentence.endswith("?")), sentences[-1]).split()
    is_long = len(clause_words) > load_rules("ranking")["long_question"]
    return " ".join(clause_words[: load_rules("router")["clause_words"]] if is_long else clause_words)


def _is_about_repository(question: Question, glossary: Glossary | None, margin: float) -> bool:
    if question.identifiers or question.files or glossary is None:
        return bool(question.identifiers or question.files)
    settings = load_rules("router")
    known_ratio = glossary.compute_known_ratio(question, names_only=margin >= settings["certain_margin"])
    return bool(known_ratio >= settings["known_share"])
