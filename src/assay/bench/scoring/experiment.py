"""The schema of `experiment_*.json`, which holds models' answers. PRISM writes the same format."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from assay.core import exact_json, limits
from assay.core.files import read_text, write_atomically
from assay.core.loading import parse_json
from assay.core.secrets import is_credential_name, redact_data, redact_text

_JSON_KEY = re.compile(r'"([^"\n]{1,100}+)"\s*+:')


class _ExtensibleModel(BaseModel):
    """Preserves unknown keys, because each program that writes these files adds its own."""

    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True, protected_namespaces=())


class Answer(_ExtensibleModel):
    run_index: int
    response: str | None
    # False if the request failed. Such an answer is not measured.
    success: bool = True
    error: str | None = None
    finish_reason: str | None = None
    # In an edition with repair rounds, the response before any compile error was reported.
    first_response: str | None = None
    tokens_input: int | None = None
    tokens_output: int | None = None
    tokens_total: int | None = None
    elapsed_time: float | None = None
    cost_total: float | None = None


class TaskResult(_ExtensibleModel):
    task_id: str
    model_name: Annotated[str, Field(min_length=1)]
    model_id: str = ""
    runs: Annotated[list[Answer], Field(min_length=1, fail_fast=True)]


class Experiment(_ExtensibleModel):
    experiment_name: str
    category: str | None = None
    edition: str = "core"
    # The axes that the edition scores. None means all that apply.
    axes: list[str] | None = None
    task_results: Annotated[list[TaskResult], Field(min_length=1, fail_fast=True)]

    def iter_answers(self) -> Iterator[tuple[TaskResult, Answer]]:
        return ((result, answer) for result in self.task_results for answer in result.runs)


def parse_experiment(text: str, path: Path) -> Experiment:
    document = parse_json(text, path)
    experiment = document.validate_as(Experiment)
    seen = set()
    for index, result in enumerate(experiment.task_results):
        for answer in result.runs:
            key = (result.task_id, result.model_name, answer.run_index)
            if key in seen:
                cause = f"run {answer.run_index} of {result.model_name!r} on {result.task_id} appears twice"
                raise document.make_error(cause, "task_results", index)
            seen.add(key)
    return experiment


def redact_experiment(text: str) -> str:
    """Return the JSON `text` without the values of credential-named keys, such as a generator's `api_key`."""
    if not any(map(is_credential_name, set(_JSON_KEY.findall(text)))):
        return text
    data = exact_json.loads(text)
    redacted = redact_data(data)
    return text if redacted == data else exact_json.dumps(redacted, indent=1)


def read_experiment(path: Path) -> Experiment:
    return parse_experiment(read_text(path, limits.JSON_FILE_BYTES), path)


def write_experiment(path: Path, experiment: Experiment) -> None:
    text = exact_json.dumps(experiment.model_dump(exclude_unset=True), indent=1)
    write_atomically(path, exact_json.encode_text(redact_text(text) + "\n"))
