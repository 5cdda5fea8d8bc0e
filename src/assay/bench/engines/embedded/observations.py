"""Conversion of the embedded engine's diagnostics and exceptions to evidence, for both categories."""

from collections.abc import Iterable
from typing import Final

from assay.bench.engines.protocol import CANDIDATE_MODULE, Conditions, Ending, Problem, make_gap
from assay.bsl.errors import BslError, Diagnostic, LimitExceeded, Unsupported
from assay.bsl.runtime.context import Limits
from assay.core.outcome import Blame

EXECUTION_ERRORS: Final = (BslError, LimitExceeded, Unsupported)

_MAX_DIAGNOSTICS = 200
_MAX_MESSAGE_LENGTH = 2_000


def build_limits(conditions: Conditions, steps: int) -> Limits:
    return Limits(steps, conditions.depth, conditions.string_length, conditions.collection_size)


def convert_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[Problem]:
    return [
        Problem(
            kind=str(diagnostic.kind),
            message=diagnostic.message[:_MAX_MESSAGE_LENGTH],
            line=diagnostic.line,
            column=diagnostic.column,
        )
        for diagnostic in list(diagnostics)[:_MAX_DIAGNOSTICS]
    ]


def convert_runtime_error(error: BslError) -> Problem:
    problem = Problem(kind=str(error.kind), message=error.message[:_MAX_MESSAGE_LENGTH], line=error.line)
    if error.module and CANDIDATE_MODULE not in error.module:
        problem["module"] = error.module
    return problem


def convert_to_ending(error: BslError | LimitExceeded | Unsupported) -> Ending:
    if isinstance(error, BslError):
        return {"error": convert_runtime_error(error)}
    if isinstance(error, LimitExceeded):
        return {"limit": Problem(kind=str(error.limit), message=error.message, line=error.line)}
    location = f" (line {error.line})" if error.line else ""
    reason = f"the embedded engine lacks {error.feature[:_MAX_MESSAGE_LENGTH]}{location}"
    return make_gap(Blame.HARNESS, reason)
