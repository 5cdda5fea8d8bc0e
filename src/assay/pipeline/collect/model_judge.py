"""Asks the judge model about an answer, with the retrieved code as its evidence."""

from collections.abc import Callable

from assay.codeqa import Snapshot
from assay.pipeline.schema.cases import Case
from assay.pipeline.schema.samples import Judgement, ResolvedResponse, format_span
lazy from assay.models import Client
lazy from assay.models.judge import query_judge

# The judge's cost is bounded by showing it only the hits that fit, cited ones first.
_MAX_EVIDENCE_CHARACTERS = 200_000


def collect_judgement(
    judge: Client,
    case: Case,
    response: ResolvedResponse,
    snapshot: Snapshot | None,
    redact: Callable[[str], str],
) -> Judgement:
    evidence = {"answer": response["answer"] or ""}
    cited_paths = {citation["path"] for citation in response["citations"]}
    remaining_characters = _MAX_EVIDENCE_CHARACTERS
    for hit in sorted(response["hits"] or (), key=lambda hit: hit["path"] not in cited_paths):
        if snapshot and hit["file_lines"] and remaining_characters > 0:
            text = redact(snapshot.get_text(hit["path"], max(hit["start_line"], 1), hit["end_line"]))
            evidence[format_span(hit)] = text[:remaining_characters]
            remaining_characters -= len(text)
    replies = [
        query_judge(judge, request=case.query, evidence=evidence, statement=statement)
        for statement in case.judge_statements
    ]
    return {"evidence": evidence, "replies": list(map(vars, replies))}
