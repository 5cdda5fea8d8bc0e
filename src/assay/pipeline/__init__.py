"""Tests a code question-answering pipeline stage by stage: router, retrieval, answer.

result = run("cases", subject=my_pipeline)
assert result.passed, result.path
"""

from assay.pipeline.api import rejudge, run
from assay.pipeline.collect.adapters import connect_pipeline
from assay.pipeline.collect.planning import Subject
from assay.pipeline.schema.contract import Citation, Hit, Mode, Pipeline, Request, Response
from assay.pipeline.synthesis import synthesize_cases

__all__ = [
    "Citation",
    "Hit",
    "Mode",
    "Pipeline",
    "Request",
    "Response",
    "Subject",
    "connect_pipeline",
    "rejudge",
    "run",
    "synthesize_cases",
]
