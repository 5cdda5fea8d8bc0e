"""Converts a question into weighted search terms."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import pairwise

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.query import russian
from assay.codeqa.query.question import Question, get_word_list
from assay.codeqa.roles import Role
from assay.codeqa.rules import load_rules

# Alternative (term, weight) pairs for one concept. Only the best-scoring one counts.
type TermVariants = tuple[tuple[str, float], ...]

_MIN_COMPOUND_PART_LENGTH = 3
_MIN_UNKNOWN_PART_LENGTH = 6
# Unrelated words often share a shorter phonetic key.
_MIN_PHONETIC_KEY_LENGTH = 4


@dataclass(frozen=True, slots=True)
class Concept:
    """One word of the question, with the index terms that match it."""

    word: str
    # The matching terms that occur in the repository, each with its similarity to `word`, from 0 to 1.
    terms: dict[str, float]
    is_generic: bool
    # From 0 to 1. It is low for a word that the repository uses in prose, but seldom in a definition's name.
    topicality: float = 1.0

    @property
    def weight(self) -> float:
        return self.topicality * (
            float(load_rules("ranking")["terms"]["generic"]) if self.is_generic else 1.0
        )

    @property
    def variants(self) -> TermVariants:
        return tuple((term, similarity * self.weight) for term, similarity in self.terms.items())


@cache
def _load_generic_stems() -> frozenset[str]:
    return frozenset(map(words.stem_word, get_word_list("generic")))


@cache
def _load_synonyms() -> dict[str, list[str]]:
    synonyms: dict[str, list[str]] = {}
    for line in load_rules("vocabulary")["synonyms"].splitlines():
        group = words.extract_stems(line)
        for stem in group:
            synonyms.setdefault(stem, []).extend(group)
    return synonyms


@cache
def _load_technical_stems() -> frozenset[str]:
    return _load_generic_stems().union(_load_synonyms(), map(words.stem_word, get_word_list("technical")))


@lru_cache(maxsize=1 << 14)
def is_technical(word: str) -> bool:
    """Return True if `word` is common in source code."""
    stem = words.stem_word(word)
    if stem in _load_technical_stems():
        return True
    return bool(russian.translate_from_english(stem) or russian.find_related_terms(word).english)


class Glossary:
    """Maps the words of a question to the terms that one repository uses for them."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def extract_concepts(
        self, question: Question, is_intent_keyword: Callable[[str], bool] = lambda word: False
    ) -> list[Concept]:
        identifier_parts = set(words.split_identifier(" ".join(question.identifiers)))
        parts = [part for part in words.split_identifier(question.text) if len(part) > 1]
        content_words = [
            part for part in parts if part in identifier_parts or part not in get_word_list("stop")
        ] or parts
        identifier_stems = set(map(words.stem_word, identifier_parts))
        return [
            Concept(
                word,
                self._expand_word(word),
                stem not in identifier_stems and (stem in _load_generic_stems() or is_intent_keyword(word)),
                self._compute_topicality(stem) if question.is_long and stem not in identifier_stems else 1.0,
            )
            for stem, word in {words.stem_word(word): word for word in content_words}.items()
        ]

    def _compute_topicality(self, stem: str) -> float:
        settings = load_rules("ranking")["topicality"]
        title_count = len(self._snapshot.get_term_counts(words.TITLE_PREFIX + stem))
        chunk_count, full_share = len(self._snapshot.get_term_counts(stem)), settings["title_share"]
        share = (title_count + full_share * settings["prior_chunks"]) / (
            chunk_count + settings["prior_chunks"]
        )
        return float(min(share / full_share, 1) ** settings["exponent"])

    def is_defined(self, text: str) -> bool:
        definitions = self._snapshot.find_definitions(text) if text.isidentifier() else []
        files = self._snapshot.layout.files
        return any(symbol.name == text and files[file].role is Role.SOURCE for file, symbol in definitions)

    def has_role(self, role: Role) -> bool:
        return any(file.role is role for file in self._snapshot.layout.files)

    def compute_known_ratio(self, question: Question, *, names_only: bool) -> float:
        """Return the fraction of the question's words that occur in the repository.

        With `names_only`, only the names of source files and definitions count.
        """
        stems = self._name_stems if names_only else None
        concepts = self.extract_concepts(question)
        known = [
            bool(concept.terms if stems is None else stems & concept.terms.keys()) for concept in concepts
        ]
        return sum(known) / max(len(known), 1)

    def _expand_word(self, word: str) -> dict[str, float]:
        weights = load_rules("ranking")["terms"]
        terms = {words.stem_word(word): 1.0}
        for kind, related_terms in self._iter_related_terms(word):
            terms = dict.fromkeys(related_terms, weights[kind]) | terms
        return {term: weight for term, weight in terms.items() if self._has_term(term)}

    def _has_term(self, term: str) -> bool:
        return bool(self._snapshot.get_term_counts(term)) or term in self._path_stems

    @cached_property
    def _path_stems(self) -> set[str]:
        return set(words.extract_stems(" ".join(self._snapshot.paths)))

    def _iter_related_terms(self, word: str) -> Iterator[tuple[str, Sequence[str]]]:
        """Yield (kind, terms) for `word`, where `kind` is a key of the `terms` table in ranking.toml."""
        stem = words.stem_word(word)
        if word.isascii():
            yield "form", [words.stem_word(stem[:-2])] if stem.endswith("er") else [stem + "er"]
            yield "compound", self._compounds.get(stem, ())
            yield "synonym", _load_synonyms().get(stem, ())
            yield "synonym", russian.translate_from_english(stem) if self._has_russian_names else ()
            return
        forms, english = russian.find_related_terms(word)
        if not english and not self._snapshot.get_term_counts(stem):
            english = self._stems_by_phonetic_key.get(russian.compute_phonetic_key(stem), ())
        yield "translation", english
        yield "form", forms
        yield "compound", [compound for other in english for compound in self._compounds.get(other, ())]

    @cached_property
    def _name_words(self) -> set[str]:
        """The words in the paths and definition names of files with the SOURCE or METADATA role."""
        files = [file for file in self._snapshot.layout.files if file.role in (Role.SOURCE, Role.METADATA)]
        names = {symbol.short_name for file in files for symbol in file.symbols}
        return set(words.split_identifier(" ".join([*names, *(file.path for file in files)])))

    @cached_property
    def _name_stems(self) -> set[str]:
        return set(map(words.stem_word, self._name_words))

    @cached_property
    def _has_russian_names(self) -> bool:
        return not "".join(self._name_words).isascii()

    @cached_property
    def _compounds(self) -> dict[str, list[str]]:
        """Maps a stem to the compound words that contain it: both `url` and `parse` map to `urlparse`."""
        compounds: dict[str, list[str]] = {}
        known_words, prefixes = self._name_words, get_word_list("prefixes")
        for word in sorted(known_words):
            for split_index in range(2, len(word) - _MIN_COMPOUND_PART_LENGTH + 1):
                first, second = word[:split_index], word[split_index:]
                is_word = second in known_words or second.removesuffix("s") in known_words
                if is_word and first in known_words and split_index >= _MIN_COMPOUND_PART_LENGTH:
                    parts = [first, second]
                elif first in prefixes and (is_word or len(second) >= _MIN_UNKNOWN_PART_LENGTH):
                    parts = [second]
                else:
                    continue
                for part in parts:
                    compounds.setdefault(words.stem_word(part), []).append(words.stem_word(word))
        return compounds

    @cached_property
    def _stems_by_phonetic_key(self) -> dict[str, tuple[str, ...]]:
        stems_by_key: dict[str, tuple[str, ...]] = {}
        for word in sorted(filter(str.isascii, self._name_words)):
            if len(key := russian.compute_phonetic_key(word.removesuffix("s"))) >= _MIN_PHONETIC_KEY_LENGTH:
                stems_by_key[key] = (*stems_by_key.get(key, ()), words.stem_word(word))
        return stems_by_key


def build_search_terms(question: Question, concepts: Sequence[Concept]) -> list[TermVariants]:
    weights = load_rules("ranking")["terms"]
    identifier_terms = {}
    # "error handlers" may be written `error_handler` or `errorhandler`.
    question_words = [word.lower() for word in words.WORD.findall(question.text)]
    for first, second in pairwise(question_words):
        if not {first, second} & get_word_list("stop"):
            for second_form in (second, second.removesuffix("s")):
                identifier_terms[words.make_identifier_term(first + second_form)] = weights["joined"]
    for name in question.identifiers:
        identifier_terms |= {
            words.make_identifier_term(word): weights["identifier"] for word in name.split(".")
        }
    return [*(concept.variants for concept in concepts), *((pair,) for pair in identifier_terms.items())]
