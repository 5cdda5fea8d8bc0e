"""The built-in pipeline: route, retrieve, answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.codeqa.answers.evidence import AnswerMode, Assessment, Retrieval, assess_evidence
from assay.codeqa.answers.extractive import (
    build_extractive_answer,
    describe_omitted_usages,
    format_abstention,
    wrap_in_fence,
)
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.query.onec import OneCNames
from assay.codeqa.query.question import Question
from assay.codeqa.query.router import Intent, Route, classify_question, is_intent_keyword
from assay.codeqa.query.terms import Concept, Glossary
from assay.codeqa.retrieval.lexical import Scores
from assay.codeqa.retrieval.retriever import Hit, Retriever
from assay.codeqa.retrieval.search_state import SearchState
from assay.codeqa.retrieval.usage_search import Usage, iter_usages
from assay.codeqa.roles import get_code_suffixes, get_suffix
from assay.codeqa.rules import load_rules
from assay.core.secrets import redact_credentials
lazy from assay.codeqa.answers.prompts import Prompt, PromptCatalogue, load_prompts
lazy from assay.models import Client, Message, Parameters, Reply

DEFAULT_K = 10

_ABSTENTION_MARKER = "INSUFFICIENT_EVIDENCE"


@dataclass(frozen=True, slots=True)
class Answer:
    route: Route
    hits: list[Hit]
    mode: AnswerMode
    text: str
    # Set only if a model generated `text`.
    prompt: Prompt | None = None
    reply: Reply | None = None


class CodeQA:
    """Answers questions about one snapshot by quoting it or, if `client` is given, with a model."""

    def __init__(
        self, snapshot: Snapshot, client: Client | None = None, prompts: PromptCatalogue | None = None
    ) -> None:
        self._snapshot = snapshot
        self._client = client
        self._custom_prompts = prompts
        self._glossary = Glossary(snapshot)
        self._names = OneCNames(snapshot)

    def classify_query(self, query: str) -> Route:
        return classify_question(self._names.parse_question(query), self._glossary)

    def retrieve(self, query: str, k: int = DEFAULT_K) -> Retrieval:
        """Route `query` and find up to 2 * `k` hits from the `k` best files."""
        question = self._names.parse_question(query)
        route = classify_question(question, self._glossary)
        if route.intent is Intent.OUT_OF_SCOPE:
            return Retrieval(question, route, [], Assessment(AnswerMode.OUT_OF_SCOPE))
        concepts, usages = self._analyze_question(question, route)
        hits = self._retriever.select_hits(
            *self._retriever.rank_files(question, concepts, route, usages, k), k
        )
        assessment = assess_evidence(self._snapshot, question, concepts, route.intent, hits)
        return Retrieval(question, route, hits, assessment, concepts, usages)

    def rank_files(self, query: str, k: int = DEFAULT_K) -> tuple[SearchState, Scores]:
        """Return the signals behind the ranking for `query`, and the score of each file by its index."""
        question = self._names.parse_question(query)
        route = classify_question(question, self._glossary)
        concepts, usages = self._analyze_question(question, route)
        return self._retriever.rank_files(question, concepts, route, usages, k)

    def _analyze_question(self, question: Question, route: Route) -> tuple[list[Concept], list[Usage]]:
        concepts = self._glossary.extract_concepts(
            question, lambda word: is_intent_keyword(word, route.intent)
        )
        return concepts, list(iter_usages(self._snapshot, question)) if route.intent is Intent.USAGES else []

    def ask(self, query: str, k: int = DEFAULT_K) -> Answer:
        return self.generate_answer(self.retrieve(query, k))

    def generate_answer(self, retrieval: Retrieval) -> Answer:
        """Answer from the hits of `retrieval`. Raises `assay.models.ModelError` if the model call fails."""
        question, route, hits = retrieval.question, retrieval.route, retrieval.hits
        assessment = retrieval.assessment
        if assessment.mode is not AnswerMode.NORMAL:
            return Answer(
                route, hits, assessment.mode, format_abstention(self._snapshot, question, assessment)
            )
        if self._client is None:
            text = build_extractive_answer(self._snapshot, retrieval)
            return Answer(route, hits, AnswerMode.NORMAL, text)

        prompt = self._prompts.build_prompt(route, question.text, self._build_context(hits))
        messages = [Message.system(prompt.system)] if prompt.system else []
        reply = self._client.chat(
            [*messages, Message.user(prompt.user)], parameters=Parameters(temperature=0)
        )
        mode, text = AnswerMode.NORMAL, reply.text.strip()
        if text.lstrip('*`"').startswith(_ABSTENTION_MARKER):
            mode = AnswerMode.INSUFFICIENT_EVIDENCE
            text = format_abstention(None, question, Assessment(mode))
        elif note := describe_omitted_usages(
            self._snapshot, retrieval, hits[: load_rules("ranking")["answer"]["context_hits"]]
        ):
            text = f"{text}\n\n{note}"
        return Answer(route, hits, mode, text, prompt, reply)

    @cached_property
    def _retriever(self) -> Retriever:
        return Retriever(self._snapshot)

    @cached_property
    def _prompts(self) -> PromptCatalogue:
        return self._custom_prompts or load_prompts()

    def _build_context(self, hits: Sequence[Hit]) -> str:
        settings = load_rules("ranking")["answer"]
        max_excerpt_length = settings["context_characters"] // settings["context_hits"]
        excerpts = []
        for hit in hits[: settings["context_hits"]]:
            source = self._snapshot.get_text(hit.path, hit.start_line, hit.end_line)
            # A hard-coded credential is sent neither to the model nor to a recording.
            lines = redact_credentials(source, is_code=get_suffix(hit.path) in get_code_suffixes()).split(
                "\n"
            )
            numbered_lines = (f"{number}| {line}" for number, line in enumerate(lines, hit.start_line))
            text = "\n".join(numbered_lines)[:max_excerpt_length]
            end = hit.start_line + text.count("\n")
            excerpts.append(f"{hit.path}:{hit.start_line}-{end}\n{wrap_in_fence(text, get_suffix(hit.path))}")
        return "\n\n".join(excerpts)
