"""The built-in code question-answering pipeline, which needs no model and no download.

with Snapshot(index("path/to/repo").rag_session_id) as snapshot:
    print(CodeQA(snapshot).ask("How does OrderService work?").text)
"""

lazy from assay.codeqa.answers.evidence import AnswerMode as AnswerMode
lazy from assay.codeqa.answers.evidence import Retrieval as Retrieval
lazy from assay.codeqa.indexing.indexer import IndexResult as IndexResult
lazy from assay.codeqa.indexing.indexer import index as index
lazy from assay.codeqa.indexing.snapshot import Snapshot as Snapshot
lazy from assay.codeqa.qa import Answer as Answer
lazy from assay.codeqa.qa import CodeQA as CodeQA
lazy from assay.codeqa.query.router import Intent as Intent
lazy from assay.codeqa.query.router import Route as Route
lazy from assay.codeqa.query.router import SubIntent as SubIntent
lazy from assay.codeqa.retrieval.retriever import Hit as Hit
