"""The request and response types, which are the same for a Python object, a subprocess and an endpoint."""

import re
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any, Protocol, Self, runtime_checkable

from pydantic import ConfigDict, Field, model_validator

from assay.core import exact_json
from assay.core.errors import InputError
from assay.core.loading import StrictModel, parse_json
from assay.core.outcome import NotMeasured

_LINE_FIELD = re.compile(
    r"(?:start|end|first|last|from|to)?_?lines?(?:_?(?:start|end|range|no|numbers?))?|start|end",
    re.IGNORECASE,
)


class Mode(StrEnum):
    ROUTER_ONLY = "router_only"
    ROUTER_RAG = "router_rag"
    FULL_CHAIN = "full_chain"


@dataclass(frozen=True, slots=True)
class Request:
    query: str
    mode: Mode
    # The response should contain hits from at least this many files.
    k: int
    # None for a `router_only` case without a repository.
    repo_path: str | None = None
    project_id: str | None = None
    rag_session_id: str | None = None


class Span(StrictModel):
    """A range of 1-based lines in a file. Without `start_line`, it is the whole file."""

    model_config = ConfigDict(extra="ignore")

    path: str = Field(min_length=1)
    start_line: int | None = None
    end_line: int | None = None

    @model_validator(mode="before")
    @classmethod
    def _validate_line_fields(cls, fields: object) -> object:
        """Ignoring a misspelt line field would widen the span to the whole file, and match more labels."""
        if isinstance(fields, dict) and "start_line" not in fields:
            for name in filter(_LINE_FIELD.fullmatch, map(str, fields)):
                if name != "end_line":
                    raise ValueError(f"unknown key {name!r}; lines are given by start_line and end_line")
        return fields

    @model_validator(mode="after")
    def _validate_line_range(self) -> Self:
        if self.start_line is None and self.end_line is not None:
            raise ValueError("end_line needs a start_line")
        return self


class Hit(Span):
    score: float | None = None
    symbol: str | None = None


class Citation(Span):
    quote: str | None = None


class Response(StrictModel):
    """The output of a pipeline. The fields of stages that the mode does not reach are omitted."""

    model_config = ConfigDict(extra="allow")

    intent: str | None = None
    sub_intent: str | None = None
    # Ordered by rank, best first.
    hits: list[Hit] | None = None
    answer: str | None = None
    answer_mode: str | None = None
    # In addition to the citations written in `answer` as `path:first-last`.
    citations: list[Citation] = Field(default_factory=list)
    # An error message. It fails the case, and the process keeps running for the next one.
    error: str | None = None
    # Arbitrary data to store in the evidence.
    trace: dict[str, Any] | None = None


class Pipeline(Protocol):
    def __call__(self, request: Request, /) -> Response | Mapping[str, Any]: ...


@runtime_checkable
class Preparable(Protocol):
    def prepare_call(self) -> None:
        """Do the start-up work for this thread's next call, so that it does not count as latency."""


class PipelineError(Exception):
    """The pipeline crashed, timed out or violated the contract, which fails the case."""


class UnavailableError(Exception):
    """An external cause stopped the pipeline. `partial_response` has the stages that completed."""

    def __init__(self, not_measured: NotMeasured, partial_response: Response | None = None) -> None:
        super().__init__(str(not_measured))
        self.not_measured = not_measured
        self.partial_response = partial_response


def format_crash(error: BaseException) -> str:
    """Return `repr(error)` on the first line, then the traceback without the caller's frame."""
    frames = error.__traceback__ and error.__traceback__.tb_next
    return f"{error!r}\n{''.join(traceback.format_exception(type(error), error, frames))}"


def parse_response(value: object) -> Response:
    """Validate `value`, which is JSON bytes or the return value of a Python pipeline."""
    try:
        if isinstance(value, Response) and value.trace is None:
            return value
        text = value.decode("utf-8-sig") if isinstance(value, bytes) else exact_json.dumps(value)
        return parse_json(text, Path("response")).validate_as(Response)
    except (InputError, TypeError, ValueError, RecursionError) as error:
        cause = error.cause if isinstance(error, InputError) else str(error)
        preview = (
            f"; it starts with {value[:80].decode(errors='replace')!r}" if isinstance(value, bytes) else ""
        )
        raise PipelineError(f"the response breaks the contract: {cause}{preview}") from None
