"""The schema of a case file."""

import re
from decimal import Decimal
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from assay.codeqa.qa import DEFAULT_K
from assay.core import limits
from assay.core.loading import StrictModel
from assay.pipeline.schema.contract import Mode
from assay.pipeline.text_matching import map_strings, normalize_text
from assay.runs.store import MANIFEST_FILE, REPORT_FILE, SUMMARY_FILE

FAITHFULNESS_STATEMENT = (
    "Every claim that the part named `answer` makes about the repository is supported by the other parts of "
    "the evidence, which are the retrieved code. An answer that only declines to answer makes no claim."
)

_MAX_ID_BYTES = 200
_RUN_FILES = (MANIFEST_FILE, REPORT_FILE, SUMMARY_FILE)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


class Runner(StrEnum):
    RUNTIME = "runtime"
    CODE_QA_EVAL = "code_qa_eval"


class Stage(StrEnum):
    ROUTER = "router"
    RETRIEVAL = "retrieval"
    LLM = "llm"
    PIPELINE = "pipeline"


STAGES_BY_MODE = frozendict(
    {
        Mode.ROUTER_ONLY: (Stage.ROUTER,),
        Mode.ROUTER_RAG: (Stage.ROUTER, Stage.RETRIEVAL),
        Mode.FULL_CHAIN: tuple(Stage),
    }
)


def _validate_case_id(case_id: str) -> str:
    if not re.fullmatch(r"\w([\w.-]*\w)?", case_id) or len(case_id.encode()) > _MAX_ID_BYTES:
        raise ValueError(
            f"{case_id[:60]!r} is not a safe file name; use letters, digits and _, with . or - between them, "
            f"up to {_MAX_ID_BYTES} bytes"
        )
    if _WINDOWS_DEVICE.fullmatch(case_id):
        raise ValueError(f"{case_id!r} is not a safe file name on Windows")
    for file in _RUN_FILES:
        if file in (f"{case_id.lower()}.json", f"{case_id.lower()}.md"):
            raise ValueError(f"the artifacts of {case_id!r} would collide with the run's {file}")
    return case_id


def _validate_not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("the text is empty")
    return text


def _validate_pattern(pattern: str) -> str:
    try:
        if re.search(pattern, "") and re.search(pattern, "\0"):
            raise ValueError(f"the pattern {pattern!r} matches any answer")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a valid regular expression: {error}") from None
    return pattern


def normalize_path(path: str) -> str:
    return re.sub(r"^(\./)+", "", path.strip().replace("\\", "/"))


def path_matches(path: str, pattern: str) -> bool:
    """Return True if `pattern` is `path`, one of its directories, or a glob that matches it."""
    return path == pattern or path.startswith(pattern.rstrip("/") + "/") or fnmatchcase(path, pattern)


def _coerce_to_list(value: object) -> object:
    return [value] if isinstance(value, str | int | Decimal) else value


def _normalize_label(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _normalize_decimal_mark(value: object) -> object:
    return value.replace(",", ".") if isinstance(value, str) else value


Text = Annotated[str, AfterValidator(_validate_not_blank)]
Name = Annotated[Text, AfterValidator(str.strip)]
Label = Annotated[Text, BeforeValidator(_normalize_label)]
Ratio = Annotated[Decimal, Field(gt=0, le=1), BeforeValidator(_normalize_decimal_mark)]
Seconds = Annotated[Decimal, Field(gt=0), BeforeValidator(_normalize_decimal_mark)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_coerce_to_list)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_coerce_to_list)]
Paths = Annotated[
    tuple[Annotated[Text, AfterValidator(normalize_path)], ...], BeforeValidator(_coerce_to_list)
]
Patterns = Annotated[
    tuple[Annotated[Text, AfterValidator(_validate_pattern)], ...], BeforeValidator(_coerce_to_list)
]
CaseInsensitiveRunner = Annotated[Runner, BeforeValidator(_normalize_label)]
CaseInsensitiveMode = Annotated[Mode, BeforeValidator(_normalize_label)]


class _Expectations(StrictModel):
    @model_validator(mode="after")
    def _validate_not_empty(self) -> Self:
        if not any(value for name, value in self.__dict__.items() if name != "k"):
            raise ValueError("nothing is expected here; add at least one expectation")
        return self


class RouterExpected(_Expectations):
    intent: Label | None = None
    sub_intent: Label | None = None


class RetrievalExpected(_Expectations):
    k: int = Field(default=DEFAULT_K, ge=1, le=1000)
    files: Paths = ()
    # Files that count in the metrics without being required.
    relevant: Paths = ()
    symbols: Names = ()
    forbid_files: Paths = ()
    min_recall: Ratio | None = None
    min_mrr: Ratio | None = None
    min_ndcg: Ratio | None = None

    @model_validator(mode="after")
    def _validate_metric_labels(self) -> Self:
        minimum = self.min_recall or self.min_mrr or self.min_ndcg
        if minimum and not (self.files or self.relevant):
            raise ValueError("a minimum needs `files` or `relevant` to compute the metric from")
        if self.relevant and not (minimum or self.files or self.symbols or self.forbid_files):
            raise ValueError("`relevant` alone cannot fail; add min_recall, min_mrr or min_ndcg")
        return self


class LlmExpected(_Expectations):
    contains: Texts = ()
    not_contains: Texts = ()
    patterns: Patterns = ()
    cited_files: Paths = ()
    # These two are decided by the judge model.
    faithful: bool = False
    judge: Texts = ()


class PipelineExpected(_Expectations):
    answer_mode: Label | None = None
    max_seconds: Seconds | None = None


class Expected(_Expectations):
    router: RouterExpected | None = None
    retrieval: RetrievalExpected | None = None
    llm: LlmExpected | None = None
    pipeline: PipelineExpected | None = None

    def apply_latency_limit(self, max_seconds: Decimal | None) -> Self:
        """Return these expectations with `max_seconds`, unless it is None or they have their own limit."""
        if max_seconds is None or (self.pipeline and self.pipeline.max_seconds):
            return self
        answer_mode = self.pipeline.answer_mode if self.pipeline else None
        return self.model_copy(
            update={"pipeline": PipelineExpected(answer_mode=answer_mode, max_seconds=max_seconds)}
        )


class Input(StrictModel):
    repo_path: Name | None = None
    project_id: Name | None = None
    rag_session_id: Name | None = None

    def apply_defaults(self, defaults: Input) -> Input:
        source = self if self.repo_path or self.rag_session_id else defaults
        return source.model_copy(update={"project_id": self.project_id or defaults.project_id})


class Defaults(StrictModel):
    runner: CaseInsensitiveRunner = Runner.RUNTIME
    mode: CaseInsensitiveMode = Mode.FULL_CHAIN
    input: Input = Field(default_factory=Input)
    max_seconds: Seconds | None = None


class CaseEntry(StrictModel):
    id: Annotated[str, AfterValidator(str.strip), AfterValidator(_validate_case_id)]
    query: Annotated[str, Field(max_length=limits.QUERY_CHARACTERS), AfterValidator(_validate_not_blank)]
    runner: CaseInsensitiveRunner | None = None
    mode: CaseInsensitiveMode | None = None
    input: Input | None = None
    expected: Expected


class CaseFile(StrictModel):
    defaults: Defaults = Field(default_factory=Defaults)
    cases: list[CaseEntry] = Field(min_length=1, fail_fast=True)


class Case(StrictModel):
    """A case with the defaults of its file applied, as stored in a run."""

    id: str
    file: str
    query: str
    runner: Runner
    mode: Mode
    expected: Expected

    @property
    def k(self) -> int:
        """The `k` of the request: at least DEFAULT_K, so a small expected `k` cannot affect retrieval."""
        return max(self.expected.retrieval.k if self.expected.retrieval else 0, DEFAULT_K)

    @property
    def judge_statements(self) -> list[str]:
        """The statements that the judge model decides."""
        llm = self.expected.llm
        return [*[FAITHFULNESS_STATEMENT] * llm.faithful, *map(normalize_text, llm.judge)] if llm else []

    def normalize_labels(self) -> Self:
        """Return the case with the texts of its expectations in NFC."""
        labels = map_strings(self.expected.model_dump(exclude_defaults=True), normalize_text)
        return self.model_copy(update={"expected": Expected.model_validate(labels)})
