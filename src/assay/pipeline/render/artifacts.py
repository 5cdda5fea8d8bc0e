"""The artifact of a case: the content of its `<id>.json`, and the same as Markdown for `<id>.md`."""

from collections.abc import Iterator, Mapping
from typing import NotRequired, TypedDict

from assay.pipeline.judge.citations import find_citation_problem
from assay.pipeline.schema.cases import Runner
from assay.pipeline.schema.contract import Mode
from assay.pipeline.schema.report import CaseVerdict
from assay.pipeline.schema.samples import LineRange, ResolvedHit, ResolvedSpan, format_span
from assay.pipeline.schema.storage import CaseResult
from assay.report.markdown import escape_text, render_code_block, render_table


class HitSummary(LineRange):
    score: float | None
    symbol: str | None


class CitationSummary(LineRange):
    problem: str | None


class RouterOutput(TypedDict):
    intent: str | None
    sub_intent: str | None


class RetrievalOutput(TypedDict):
    hits: list[HitSummary]


class LlmOutput(TypedDict):
    answer: str | None
    citations: list[CitationSummary]


class PipelineOutput(TypedDict):
    answer_mode: str | None


class Artifact(CaseVerdict):
    file: str
    query: str
    runner: Runner
    mode: Mode
    rag_session_id: str | None
    expected: Mapping[str, object]
    # The output of each stage that ran.
    router: NotRequired[RouterOutput]
    retrieval: NotRequired[RetrievalOutput]
    llm: NotRequired[LlmOutput]
    pipeline: NotRequired[PipelineOutput]
    trace: NotRequired[Mapping[str, object]]
    error: NotRequired[str]


def build_artifact(result: CaseResult) -> Artifact:
    case, verdict, sample = result.case, result.verdict, result.sample
    artifact: Artifact = {
        "id": case.id,
        "file": case.file,
        "query": case.query,
        "runner": case.runner,
        "mode": case.mode,
        "rag_session_id": sample.get("own_session_id", sample.get("rag_session_id")) if sample else None,
        "outcome": verdict["outcome"],
        "failed_stage": verdict["failed_stage"],
        "reason": verdict["reason"],
        "not_measured": verdict["not_measured"],
        "figures": verdict["figures"],
        "checks": verdict["checks"],
        "expected": case.expected.model_dump(exclude_defaults=True),
    }
    if response := result.response:
        artifact["router"] = {"intent": response["intent"], "sub_intent": response["sub_intent"]}
        if (hits := response.get("hits")) is not None:
            artifact["retrieval"] = {"hits": list(map(_summarize_hit, hits))}
        if "answer" in response and not verdict["not_measured"]:
            citations: list[CitationSummary] = [
                {**_get_line_range(citation), "problem": find_citation_problem(citation, hits or [])}
                for citation in response["citations"]
            ]
            artifact["llm"] = {"answer": response["answer"], "citations": citations}
            artifact["pipeline"] = {"answer_mode": response["answer_mode"]}
        if "trace" in response:
            artifact["trace"] = response["trace"]
    if sample and "error" in sample:
        artifact["error"] = sample["error"]
    return artifact


def render_artifact_markdown(artifact: Artifact) -> str:
    return "\n\n".join(_iter_markdown_blocks(artifact)) + "\n"


def _get_line_range(span: ResolvedSpan) -> LineRange:
    return {"path": span["path"], "start_line": span["start_line"], "end_line": span["end_line"]}


def _summarize_hit(hit: ResolvedHit) -> HitSummary:
    return {**_get_line_range(hit), "score": hit["score"], "symbol": hit["symbol"]}


def _iter_markdown_blocks(artifact: Artifact) -> Iterator[str]:
    stage = artifact["failed_stage"]
    outcome = f"fail, first at the {stage} stage" if stage else artifact["outcome"].replace("_", " ")
    yield f"# {escape_text(artifact['id'])}: {outcome}"
    yield f"> {escape_text(artifact['query'])}"
    session = f", session {artifact['rag_session_id']}" if artifact["rag_session_id"] else ""
    yield f"Runner {artifact['runner']}, mode {artifact['mode']}{session}."
    if artifact["reason"]:
        yield escape_text(artifact["reason"])
    if artifact["checks"]:
        check_rows = [
            (check["stage"], check["name"], "pass" if check["passed"] else "FAIL", check["detail"])
            for check in artifact["checks"]
        ]
        yield render_table(("Stage", "Check", "Result", "Detail"), check_rows)
    if "error" in artifact:
        yield "## Error"
        yield render_code_block(artifact["error"])
    if router := artifact.get("router"):
        yield "## Router"
        yield escape_text(" / ".join(filter(None, (router["intent"], router["sub_intent"]))) or "No intent.")
    if "retrieval" in artifact:
        hit_rows = [
            (rank, format_span(hit), hit["symbol"] or "", "" if hit["score"] is None else hit["score"])
            for rank, hit in enumerate(artifact["retrieval"]["hits"], 1)
        ]
        yield "## Retrieval"
        yield render_table(("Rank", "Lines", "Symbol", "Score"), hit_rows, numeric=(0, 3))
    if "llm" in artifact:
        yield f"## Answer ({escape_text(artifact['pipeline']['answer_mode'] or 'no mode')})"
        yield render_code_block(artifact["llm"]["answer"] or "")
