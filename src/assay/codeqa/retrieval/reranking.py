"""The signals that are computed only for the best files, because they read chunks one by one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.query.terms import Concept
from assay.codeqa.retrieval.lexical import LexicalScorer, Scores
from assay.codeqa.retrieval.search_state import SearchState, normalize_scores
from assay.codeqa.rules import load_rules

_CHUNK_CACHE_SIZE = 4096
_RERANKED_CHUNK_COUNT = 3


@lru_cache(maxsize=1 << 16)
def _extract_word_stems(word: str) -> list[str]:
    return words.extract_stems(word)


class Reranker:
    def __init__(self, snapshot: Snapshot, scorer: LexicalScorer) -> None:
        self._snapshot = snapshot
        self._scorer = scorer
        self._get_chunk_stems = lru_cache(_CHUNK_CACHE_SIZE)(self._extract_chunk_stems)

    def add_signals(self, state: SearchState, concepts: Sequence[Concept], files: Sequence[int]) -> None:
        """Reward `files` that match many concepts, close together: one rare word can dominate BM25."""
        settings = load_rules("ranking")["reranking"]
        concepts = [concept for concept in concepts if concept.terms]
        concept_weights = self._scorer.compute_concept_weights(concepts)
        # A word's own stem takes precedence over the same term as another word's synonym.
        index_by_term = {term: index for index, concept in enumerate(concepts) for term in concept.terms} | {
            words.stem_word(concept.word): index for index, concept in enumerate(concepts)
        }
        leading_scores = [
            (1 / (1 + (index / settings["leading_words"]) ** 2), self._scorer.get_file_scores(concept))
            for index, concept in enumerate(concepts)
        ]

        def compute_coverage(chunks: Iterable[int]) -> float:
            return sum(weight for weight, matches in concept_weights if not matches.isdisjoint(chunks))

        signals: dict[str, Scores] = {}
        for index in files:
            file = self._snapshot.layout.files[index]
            top_chunks = state.select_top_chunks(file)[:_RERANKED_CHUNK_COUNT]
            pairs = set().union(*(self._find_adjacent_pairs(chunk, index_by_term) for chunk in top_chunks))
            values = {
                "further_chunks": sum(min(state.chunk_scores[chunk], 1) for chunk in top_chunks[1:]) / 2,
                "words_in_chunk": max((compute_coverage([chunk]) for chunk in top_chunks), default=0),
                "words_in_file": compute_coverage(file.chunks),
                "words_in_header": compute_coverage(file.chunks[: settings["header_chunks"]]),
                "phrases": sum(min(concept_weights[side][0] for side in pair) for pair in sorted(pairs)),
                "leading_words": sum(weight * scores.get(index, 0) for weight, scores in leading_scores),
                "shallow_path": 1 / (1 + file.path.count("/")),
            }
            for name, value in values.items():
                signals.setdefault(name, {})[index] = value
        for name, scores in signals.items():
            state.add_signal(
                name, normalize_scores(scores) if name in ("phrases", "leading_words") else scores
            )

    def _find_adjacent_pairs(self, chunk: int, index_by_term: Mapping[str, int]) -> set[tuple[int, int]]:
        """Return the pairs of concepts that are neighbours both in the question and in `chunk`."""
        max_distance = load_rules("ranking")["reranking"]["phrase_distance"]
        stems = self._get_chunk_stems(chunk)
        matches = [
            (offset, index_by_term[stem]) for offset, stem in enumerate(stems) if stem in index_by_term
        ]
        return {
            (min(first, second), max(first, second))
            for (offset, first), (next_offset, second) in pairwise(matches)
            if next_offset - offset <= max_distance and 0 < abs(first - second) <= max_distance
        }

    def _extract_chunk_stems(self, chunk: int) -> list[str]:
        start, end, _ = self._snapshot.layout.chunks[chunk]
        text = self._snapshot.get_text(self._snapshot.layout.get_chunk_file(chunk).path, start, end)
        return list(chain.from_iterable(map(_extract_word_stems, words.split_words(text))))
