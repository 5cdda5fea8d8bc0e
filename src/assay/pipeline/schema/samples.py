"""The schema of a line of samples.jsonl.

A sample includes everything that the judge needs from the snapshot, so a run verifies without its index.
"""

from collections.abc import Mapping
from typing import Any, Literal, NotRequired, TypedDict

from assay.core.outcome import Blame
from assay.pipeline.schema.cases import Case, Runner
from assay.pipeline.schema.contract import Mode


class RequestKey(TypedDict):
    """The fields of a case that determine its response."""

    query: str
    runner: Runner
    mode: Mode
    k: int


class LineRange(TypedDict):
    path: str
    start_line: int
    end_line: int


class ResolvedSpan(LineRange):
    # The line count of the file, or None if the snapshot does not contain it.
    file_lines: int | None
    # The files that `path` may mean, if it is an ambiguous base name.
    candidates: NotRequired[list[str]]
    # Present if there is no snapshot, or the index skips the file. Says whether the span gave lines.
    unindexed: NotRequired[Literal["file", "lines"]]


class ResolvedHit(ResolvedSpan):
    score: float | None
    # The symbol that the pipeline reported, and the snapshot's symbols that overlap the lines.
    symbol: str | None
    symbols: list[str]


class ResolvedCitation(ResolvedSpan):
    whole_file: bool
    blank_lines: list[int]
    # The text that the answer quotes, and the snapshot's text of the same lines.
    quote: str | None
    text: str | None


class UnknownName(TypedDict):
    kind: Literal["file", "symbol"]
    name: str


class TextMatches(TypedDict):
    """Whether an answer contains each expected text, and matches each expected pattern."""

    texts: dict[str, bool]
    patterns: dict[str, bool]


class Judgement(TypedDict):
    evidence: dict[str, str]
    # The fields of each `assay.models.judge.JudgeReply`.
    replies: list[dict[str, Any]]


class ResolvedResponse(TypedDict):
    """A response with the snapshot's data for each span. Stages that the mode does not reach are absent."""

    intent: str | None
    sub_intent: str | None
    trace: NotRequired[Mapping[str, object]]
    hits: NotRequired[list[ResolvedHit] | None]
    answer: NotRequired[str | None]
    answer_mode: NotRequired[str | None]
    citations: NotRequired[list[ResolvedCitation]]
    # The names in the answer's prose that the repository does not have.
    unknown_names: NotRequired[list[UnknownName]]
    # Present if a credential was redacted from `answer`.
    original_matches: NotRequired[TextMatches]
    # The fields of the response that the contract does not define.
    ignored_fields: NotRequired[list[str]]


class NotMeasuredDetail(TypedDict):
    reason: str
    blame: Blame


class Sample(TypedDict):
    case: str
    asked: RequestKey
    rag_session_id: NotRequired[str]
    # The id that was sent instead of `rag_session_id`, for a pipeline with its own index.
    own_session_id: NotRequired[str]
    # The content digest of the snapshot.
    snapshot: NotRequired[str]
    seconds: float
    # With `not_measured`, `response` has the stages that completed, if any. With `error`, it is absent.
    not_measured: NotRequired[NotMeasuredDetail]
    error: NotRequired[str]
    response: NotRequired[ResolvedResponse]
    judgement: NotRequired[Judgement]


def get_request_key(case: Case) -> RequestKey:
    return {"query": case.query, "runner": case.runner, "mode": case.mode, "k": case.k}


def format_span(span: LineRange) -> str:
    start, end = span["start_line"], span["end_line"]
    return f"{span['path']}:{start}" if start == end else f"{span['path']}:{start}-{end}"
