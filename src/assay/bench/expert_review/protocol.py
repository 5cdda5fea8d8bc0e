"""The expert scoring protocol, `smop_l2_expert.yaml`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt

from assay.bench.scoring.rules import DEFAULT_METRICS_DIRECTORY, Axis, resolve_metrics_directory
from assay.bench.validation.findings import Finding, Level
from assay.core import limits
from assay.core.loading import StrictModel, load_model

PROTOCOL_FILE = "smop_l2_expert.yaml"


class Sampling(StrictModel):
    size: Annotated[int, Field(ge=1, le=limits.REVIEW_ITEMS)]
    seed: int


class Scale(StrictModel):
    question: str
    # The description of each allowed score.
    steps: Annotated[dict[NonNegativeInt, str], Field(min_length=2)]


class ExpertProtocol(StrictModel):
    version: str
    sample: Sampling
    guidance: str
    axes: Annotated[dict[Axis, Scale], Field(min_length=1)]


def load_protocol(metrics: Path | None = None) -> ExpertProtocol:
    # A preset of the automatic rules shares the default expert protocol.
    is_preset = metrics is not None and resolve_metrics_directory(metrics) != metrics
    directory = DEFAULT_METRICS_DIRECTORY if metrics is None or is_preset else metrics
    return load_model(directory / PROTOCOL_FILE, ExpertProtocol)


def check_expert_protocol() -> Iterator[Finding]:
    yield Finding(Level.OK, "expert protocol", f"version {load_protocol().version}")
