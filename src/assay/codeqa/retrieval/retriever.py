"""Ranks files by a weighted sum of signals, then selects the best chunks of the best files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.parsing.symbol import Symbol, SymbolKind, get_short_name
from assay.codeqa.query.onec import asks_for_structure
from assay.codeqa.query.question import Question
from assay.codeqa.query.router import Intent, Route
from assay.codeqa.query.terms import Concept, build_search_terms
from assay.codeqa.retrieval.lexical import LexicalScorer, Scores
from assay.codeqa.retrieval.reranking import Reranker
from assay.codeqa.retrieval.search_state import SearchState, normalize_scores, select_top
from assay.codeqa.retrieval.usage_search import MatchesByChunk, Usage, find_entry_points, select_best_usages
from assay.codeqa.roles import Role, split_subject
from assay.codeqa.rules import load_rules

# The number of top-ranked files whose references and tests receive a boost.
_TOP_FILE_COUNT = 3
# The number of files beyond `k` that are reranked.
_EXTRA_CANDIDATE_COUNT = 15
# A name that is defined in more files than this is too ambiguous to be a signal.
_MAX_DEFINING_FILES = 3
_TEST_WORDS = frozenset(("test", "spec", "тест"))


@dataclass(frozen=True, slots=True)
class Hit:
    path: str
    start_line: int
    end_line: int
    score: float
    # The name of the enclosing definition or section.
    symbol: str | None = None
    # The line that the question refers to, if any: a definition, a use or an entry point.
    focus: int | None = None


def _compute_intent_strength(question: Question, route: Route) -> float:
    settings = load_rules("ranking")["steering"]
    min_confidence, full_confidence = settings["confidence"]
    strength = min(max((route.confidence - min_confidence) / (full_confidence - min_confidence), 0), 1)
    return float(strength * (settings["long"] if question.is_long else 1))


def _compute_role_weights(state: SearchState) -> dict[str, float]:
    roles = load_rules("ranking")["roles"]
    about_tests = _TEST_WORDS.intersection(words.extract_stems(state.question.text))
    base_weights = roles["default"] | (roles["about_tests"] if about_tests else {})
    base_weights |= roles["about_structure"] if asks_for_structure(state.question) else {}
    intent_weights = base_weights | roles.get(state.intent, {})
    return {
        role: weight + (intent_weights[role] - weight) * state.intent_strength
        for role, weight in base_weights.items()
    }


class Retriever:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._layout = snapshot.layout
        self._scorer = LexicalScorer(snapshot)
        self._reranker = Reranker(snapshot, self._scorer)
        self._roles = [file.role.value for file in self._layout.files]
        self._empty_files = [index for index, file in enumerate(self._layout.files) if not file.chunks]

    def rank_files(
        self, question: Question, concepts: Sequence[Concept], route: Route, usages: Sequence[Usage], k: int
    ) -> tuple[SearchState, Scores]:
        """Return the signals and the final score of each file. Somewhat more than `k` files are reranked."""
        intent = route.intent
        terms = build_search_terms(question, concepts)
        chunk_scores, file_scores = self._scorer.score_terms(terms)
        state = SearchState(
            question, intent, _compute_intent_strength(question, route), normalize_scores(chunk_scores)
        )
        state.add_signal("best_chunk", self._compute_file_maxima(state.chunk_scores))
        state.add_signal("whole_file", normalize_scores(file_scores))
        file_name_scores, directory_name_scores = self._scorer.score_paths(terms)
        state.add_signal("file_name", file_name_scores)
        state.add_signal("folder_name", directory_name_scores)
        self._add_name_signals(state)
        if intent is Intent.USAGES:
            self._add_intent_signal(state, select_best_usages(usages))
        elif intent is Intent.ENTRY_POINTS:
            self._add_intent_signal(state, self._entry_points)
        weights = _compute_role_weights(state)
        candidates = select_top(
            self._apply_role_weights(state.file_scores, weights), k + _EXTRA_CANDIDATE_COUNT
        )
        self._reranker.add_signals(state, concepts, candidates)
        self._add_related_file_signals(state, self._apply_role_weights(state.file_scores, weights))
        scores = self._apply_role_weights(state.file_scores, weights)
        for file in self._empty_files:
            scores.pop(file, None)
        return state, scores

    def select_hits(self, state: SearchState, scores: Scores, k: int) -> list[Hit]:
        """Return up to 2 * `k` hits from the `k` best files, best first."""
        if state.intent is Intent.OPEN_FILE:
            files = [(self._layout.files[file], round(scores[file], 4)) for file in select_top(scores, k)]
            return [Hit(file.path, 1, file.line_count, score) for file, score in files]
        return self._build_hits(state, scores, k)

    def _compute_file_maxima(self, chunk_scores: Scores) -> Scores:
        maxima: Scores = defaultdict(float)
        file_by_chunk = self._layout.file_by_chunk
        for chunk, score in chunk_scores.items():
            if score > maxima[file_by_chunk[chunk]]:
                maxima[file_by_chunk[chunk]] = score
        return maxima

    def _apply_role_weights(self, file_scores: Scores, weights: dict[str, float]) -> Scores:
        roles = self._roles
        return {file: score * weights[roles[file]] for file, score in file_scores.items()}

    def _add_name_signals(self, state: SearchState) -> None:
        question, layout = state.question, self._layout
        state.add_signal("defines", self._score_definitions(state, question.identifiers, boost=1))
        state.add_signal(
            "defines_possible", self._score_definitions(state, question.possible_names, boost=0.5)
        )
        for name in question.handlers:
            for file, symbol in self._resolve_name(name):
                state.add_signal("handles_event", {file: 1})
                self._boost_definition(state, file, symbol, 1)
        for name in question.identifiers:
            chunks = self._snapshot.find_chunks(get_short_name(name))
            files = {layout.file_by_chunk[chunk] for chunk in chunks}
            state.add_signal(
                "mentions", dict.fromkeys(files, (len(files) * len(question.identifiers) or 1) ** -0.5)
            )
        is_open_file = state.intent is Intent.OPEN_FILE
        for name in question.files or (
            question.identifiers + question.possible_names if is_open_file else ()
        ):
            for rank, path in enumerate(paths := self._snapshot.find_files(name)):
                file = layout.file_by_path[path]
                if is_open_file:
                    state.add_signal("intended", {file: 1 + 1 / (rank + 1)})
                if state.intent not in (Intent.USAGES, Intent.TESTS):
                    state.add_signal("named_file", {file: 1 / len(paths)})

    def _score_definitions(self, state: SearchState, names: tuple[str, ...], boost: float) -> Scores:
        """Score the files that define `names`, and add `boost` to the chunks of the definitions."""
        scores: Scores = defaultdict(float)
        for name in names:
            definitions = self._resolve_name(name)
            files = {file for file, _ in definitions}
            for file in files:
                scores[file] += len(files) ** -0.5 / len(names) ** 0.5
            if state.intent not in (Intent.USAGES, Intent.ENTRY_POINTS):
                for file, symbol in definitions:
                    self._boost_definition(state, file, symbol, boost)
        return scores

    def _resolve_name(self, name: str) -> list[tuple[int, Symbol]]:
        """Return the definitions that `name` most probably refers to, each with its file index."""
        owner, _, member = name.rpartition(".")
        definitions = (
            self._snapshot.find_definitions(name)
            or self._find_module_definitions(owner, member)
            or self._snapshot.find_definitions(member)
            or self._snapshot.find_definitions(owner)
        )
        same_case = [(file, symbol) for file, symbol in definitions if symbol.short_name == member]
        definitions = same_case or definitions
        # A variable with the same name usually only refers to the function or class in question.
        non_variables = [(file, symbol) for file, symbol in definitions if symbol.kind != SymbolKind.VARIABLE]
        return non_variables or definitions

    def _find_module_definitions(self, module: str, name: str) -> list[tuple[int, Symbol]]:
        paths = self._snapshot.find_files(get_short_name(module)) if module else []
        definitions = self._snapshot.find_definitions(name)
        return [(file, symbol) for file, symbol in definitions if self._layout.files[file].path in paths]

    def _boost_definition(self, state: SearchState, file: int, symbol: Symbol, boost: float) -> None:
        """Add `boost` to the first chunk of `symbol`, and half of it to the remaining chunks."""
        first_chunk = self._layout.find_chunk(file, symbol.start_line)
        state.boost_chunk(first_chunk, boost, symbol.start_line)
        for chunk in range(first_chunk + 1, self._layout.find_chunk(file, symbol.end_line) + 1):
            state.boost_chunk(chunk, boost / 2)

    def _add_intent_signal(self, state: SearchState, matches: MatchesByChunk) -> None:
        chunk_scores = {chunk: match.weight * state.intent_strength for chunk, match in matches.items()}
        state.add_signal("intended", self._compute_file_maxima(chunk_scores))
        for chunk, match in matches.items():
            state.boost_chunk(chunk, match.weight, match.line)

    @cached_property
    def _entry_points(self) -> MatchesByChunk:
        return find_entry_points(self._snapshot)

    def _add_related_file_signals(self, state: SearchState, scores: Scores) -> None:
        """Reward the files that the top-ranked files reference, and their test or source counterparts."""
        layout = self._layout
        referenced: Scores = defaultdict(float)
        counterparts: Scores = {}
        top_files = select_top(scores, _TOP_FILE_COUNT)
        for top_file in top_files:
            weight = (scores[top_file] / (scores[top_files[0]] or 1)) ** 2
            for counterpart in self._counterparts.get(top_file, ()):
                counterparts[counterpart] = max(counterparts.get(counterpart, 0), weight)
            for chunk in state.select_top_chunks(layout.files[top_file])[:1]:
                start, end, _ = layout.chunks[chunk]
                text = self._snapshot.get_text(layout.files[top_file].path, start, end)
                for word in sorted(set(words.WORD.findall(text))):
                    defining_files = self._defining_files_by_name.get(word, ())
                    if len(defining_files) <= _MAX_DEFINING_FILES and top_file not in defining_files:
                        for file in defining_files:
                            referenced[file] += weight / len(defining_files)
        state.add_signal("referenced", {file: count / (count + 1) for file, count in referenced.items()})
        state.add_signal("counterpart", counterparts)

    @cached_property
    def _defining_files_by_name(self) -> dict[str, set[int]]:
        files_by_name: dict[str, set[int]] = {}
        for index, file in enumerate(self._layout.files):
            if file.role is Role.SOURCE:
                for symbol in file.symbols:
                    if symbol.kind != SymbolKind.VARIABLE:
                        files_by_name.setdefault(symbol.short_name, set()).add(index)
        return files_by_name

    @cached_property
    def _counterparts(self) -> dict[int, list[int]]:
        """Maps each source file to its tests and vice versa, such as `orders.py` and `test_orders.py`."""
        by_subject: dict[tuple[Role, str], list[int]] = {}
        for index, file in enumerate(self._layout.files):
            subject = " ".join(
                stem for stem in words.extract_stems(split_subject(file.path)[1]) if stem not in _TEST_WORDS
            )
            by_subject.setdefault((file.role, subject), []).append(index)
        opposite = {Role.SOURCE: Role.TEST, Role.TEST: Role.SOURCE}
        return {
            file: others
            for (role, subject), files in by_subject.items()
            if role in opposite
            and 0 < len(others := by_subject.get((opposite[role], subject), [])) <= _MAX_DEFINING_FILES
            for file in files
        }

    def _build_hits(self, state: SearchState, scores: Scores, k: int) -> list[Hit]:
        """Return the best chunk of each of the `k` best files, and the `k` best of their other chunks."""
        decay, chunk_scores = load_rules("ranking")["decay"], state.chunk_scores
        hit_scores: Scores = {}
        secondary_scores: Scores = {}
        for file in select_top(scores, k):
            first, *rest = state.select_top_chunks(self._layout.files[file])
            hit_scores[first] = scores[file]
            for rank, chunk in enumerate(rest, 1):
                secondary_scores[chunk] = (
                    scores[file] * decay**rank * chunk_scores[chunk] / chunk_scores[first]
                )
        for chunk in select_top(secondary_scores, k):
            hit_scores[chunk] = secondary_scores[chunk]
        hits = []
        for chunk in select_top(hit_scores, len(hit_scores)):
            start, end, title = self._layout.chunks[chunk]
            path, score = self._layout.get_chunk_file(chunk).path, round(hit_scores[chunk], 4)
            hits.append(Hit(path, start, end, score, title or None, state.focus_lines.get(chunk)))
        return hits
