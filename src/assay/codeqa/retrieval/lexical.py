"""Scores chunks and whole files with BM25, and scores matches in file paths."""

import math
from collections import defaultdict
from collections.abc import Sequence, Set
from functools import lru_cache
from itertools import chain

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.query.terms import Concept, TermVariants
from assay.codeqa.roles import split_subject
from assay.codeqa.rules import load_rules

type Scores = dict[int, float]

_TERM_CACHE_SIZE = 4096
_MAX_CANDIDATE_CHUNKS = 400


def _compute_idf(document_frequency: int, document_count: int) -> float:
    return math.log(1 + (document_count - document_frequency + 0.5) / (document_frequency + 0.5))


def _compute_length_norms(lengths: list[int], k1: float, b: float) -> list[float]:
    average = sum(lengths) / max(len(lengths), 1) or 1
    return [k1 * (1 - b + b * length / average) for length in lengths]


class LexicalScorer:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._layout = layout = snapshot.layout
        settings = load_rules("ranking")["bm25"]
        self._title_weight: float = settings["title"]
        file_lengths = [
            sum(layout.chunk_lengths[file.chunks.start : file.chunks.stop]) for file in layout.files
        ]
        self._chunk_norms = _compute_length_norms(layout.chunk_lengths, settings["k1"], settings["b"])
        self._file_norms = _compute_length_norms(file_lengths, settings["file_k1"], settings["file_b"])
        self._get_scores = lru_cache(_TERM_CACHE_SIZE)(self._score_variants)
        # Both map a term to {file index: the fraction of the name that the term covers}.
        self._file_name_index: defaultdict[str, Scores] = defaultdict(dict)
        self._directory_name_index: defaultdict[str, Scores] = defaultdict(dict)
        for index, file in enumerate(layout.files):
            directory, name = split_subject(file.path)
            # A package name describes all of its files, so its `__init__` gets only half of the weight.
            fraction = 1.0 if name in file.path.rpartition("/")[2] else 0.5
            self._file_name_index[words.make_identifier_term(name)][index] = fraction
            for term in (terms := words.extract_stems(name)):
                self._file_name_index[term][index] = fraction / len(terms)
            for term in words.extract_stems(directory):
                self._directory_name_index[term][index] = 1.0

    def score_terms(self, terms: Sequence[TermVariants]) -> tuple[Scores, Scores]:
        """Return the BM25 scores by chunk and by file."""
        chunk_totals: Scores = defaultdict(float)
        file_totals: Scores = defaultdict(float)
        # Rare terms come first. Once they have matched _MAX_CANDIDATE_CHUNKS chunks, a common term only
        # reranks those.
        term_scores = sorted(map(self._get_scores, terms), key=lambda scores: len(scores[0]))
        for chunk_scores, file_scores in term_scores:
            rerank_only = min(len(chunk_totals), len(chunk_scores)) > _MAX_CANDIDATE_CHUNKS
            for chunk in chunk_scores.keys() & chunk_totals.keys() if rerank_only else chunk_scores:
                chunk_totals[chunk] += chunk_scores[chunk]
            for file, score in file_scores.items():
                file_totals[file] += score
        return chunk_totals, file_totals

    def score_paths(self, terms: Sequence[TermVariants]) -> tuple[Scores, Scores]:
        """Return, by file, how well `terms` match the file's name and its directory's name, from 0 to 1."""
        scores: tuple[Scores, Scores] = {}, {}
        file_count, full_weight_idf = len(self._layout.files), load_rules("ranking")["bm25"]["telling_rarity"]
        name_indexes = (self._file_name_index, self._directory_name_index)
        for totals, name_index in zip(scores, name_indexes, strict=True):
            for term, weight in chain.from_iterable(terms):
                if files := name_index.get(term):
                    # A word that is frequent in the code, such as the project's name, is weak evidence in a
                    # path too.
                    text_idf = _compute_idf(len(self._snapshot.get_term_counts(term)), len(self._chunk_norms))
                    relative_path_idf = _compute_idf(len(files), file_count) / _compute_idf(1, file_count)
                    strength = weight * min(text_idf / full_weight_idf, 1) * relative_path_idf
                    for file, fraction in files.items():
                        totals[file] = min(totals.get(file, 0) + fraction * strength, 1.0)
        return scores

    def get_file_scores(self, concept: Concept) -> Scores:
        return self._get_scores(concept.variants)[1]

    def compute_concept_weights(self, concepts: Sequence[Concept]) -> list[tuple[float, Set[int]]]:
        """Return the normalized IDF weight of each concept that has terms, and the chunks that contain it."""
        chunk_sets = [self._get_scores(concept.variants)[0].keys() for concept in concepts if concept.terms]
        weights = [concept.weight for concept in concepts if concept.terms]
        idf_weights = [
            weight * _compute_idf(len(chunks), len(self._chunk_norms))
            for weight, chunks in zip(weights, chunk_sets, strict=True)
        ]
        total = sum(idf_weights)
        return [
            (idf_weight / total, chunks) for idf_weight, chunks in zip(idf_weights, chunk_sets, strict=True)
        ]

    def _score_variants(self, variants: TermVariants) -> tuple[Scores, Scores]:
        best, *others = [self._score_term(term, weight) for term, weight in variants] or [({}, {})]
        for other in others:
            for best_scores, scores in zip(best, other, strict=True):
                best_scores |= {
                    index: score for index, score in scores.items() if score > best_scores.get(index, 0)
                }
        return best

    def _score_term(self, term: str, weight: float) -> tuple[Scores, Scores]:
        layout, counts = self._layout, self._snapshot.get_term_counts(term)
        norms, file_by_chunk = self._chunk_norms, layout.file_by_chunk
        idf = weight * _compute_idf(len(counts), len(norms))
        chunk_scores = {chunk: idf * count / (count + norms[chunk]) for chunk, count in counts.items()}
        title_bonus = idf * self._title_weight
        for chunk in self._snapshot.get_term_counts(words.TITLE_PREFIX + term):
            chunk_scores[chunk] = chunk_scores.get(chunk, 0) + title_bonus
        file_counts: defaultdict[int, int] = defaultdict(int)
        for chunk, count in counts.items():
            file_counts[file_by_chunk[chunk]] += count
        norms = self._file_norms
        idf = weight * _compute_idf(len(file_counts), len(norms))
        file_scores = {file: idf * count / (count + norms[file]) for file, count in file_counts.items()}
        return chunk_scores, file_scores
