"""The scores of one search, as its signals are added."""

import heapq
from collections import defaultdict
from dataclasses import dataclass, field

from assay.codeqa.indexing.snapshot import IndexedFile
from assay.codeqa.query.question import Question
from assay.codeqa.query.router import Intent
from assay.codeqa.retrieval.lexical import Scores
from assay.codeqa.rules import load_rules


@dataclass(slots=True)
class SearchState:
    question: Question
    intent: Intent
    # The influence of `intent` on the ranking, from 0 to 1.
    intent_strength: float
    # Normalized to a maximum of 1 before `boost_chunk` is applied.
    chunk_scores: Scores
    # The weighted sum of `signals`, before the weight of each file's role.
    file_scores: Scores = field(default_factory=lambda: defaultdict(float))
    # The unweighted scores, from which tools/train_ranker.py fits the weights. A name may repeat.
    signals: list[tuple[str, Scores]] = field(default_factory=list)
    focus_lines: dict[int, int] = field(default_factory=dict)

    def add_signal(self, signal: str, scores: Scores) -> None:
        short_weight, long_weight = load_rules("ranking")["signals"][signal]
        weight = long_weight if self.question.is_long else short_weight
        self.signals.append((signal, scores))
        for file, score in scores.items():
            self.file_scores[file] += weight * score

    def boost_chunk(self, chunk: int, boost: float, line: int | None = None) -> None:
        if line:
            self.focus_lines.setdefault(chunk, line)
        self.chunk_scores[chunk] = self.chunk_scores.get(chunk, 0) + boost

    def select_top_chunks(self, file: IndexedFile) -> list[int]:
        matching = sorted(
            filter(self.chunk_scores.__contains__, file.chunks),
            key=self.chunk_scores.__getitem__,
            reverse=True,
        )
        return matching[: load_rules("ranking")["hits_per_file"]] or list(file.chunks[:1])


def normalize_scores(scores: Scores) -> Scores:
    max_score = max(scores.values(), default=0) or 1
    return {index: score / max_score for index, score in scores.items()}


def select_top(scores: Scores, count: int) -> list[int]:
    min_score = min(heapq.nlargest(count, scores.values()), default=0)
    ranked = sorted((-score, index) for index, score in scores.items() if score >= min_score)
    return [index for _, index in ranked[:count]]
