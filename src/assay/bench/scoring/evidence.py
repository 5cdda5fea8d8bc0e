"""The evidence of an `assay bench` run: the content of `inputs/` and `samples.jsonl`."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, NotRequired, TypedDict

from assay.bench.engines.jobs import Stage
from assay.bench.scoring.report_schema import RecordKey
from assay.bench.scoring.rules import Rules, load_rules
from assay.bench.scoring.verdict import Measurement, Verdict, judge_answer
from assay.bench.tasks.bank import load_bank, natural_sort_key
from assay.bench.tasks.task import Task
from assay.core.outcome import Blame, NotMeasured
from assay.runs.store import Run

SUITE_NAME = "bench"
EXPERIMENTS_DIRECTORY, TASKS_DIRECTORY, METRICS_DIRECTORY = "experiments", "tasks", "metrics"


class ExtractedCode(TypedDict):
    text: str
    extraction: str
    # The key of this code's measurement samples.
    key: str
    # The key of the fallback engine's samples, which exist only if the primary engine left a gap.
    fallback_key: NotRequired[str]
    # The keys of the canonical solution's cost sample on each engine, if the rules compare costs with it.
    reference_key: NotRequired[str]
    fallback_reference_key: NotRequired[str]


class AnswerSample(TypedDict):
    kind: Literal["answer"]
    task_id: str
    model_id: str
    model_name: str
    run_index: int
    response_hash: str
    finish_reason: str | None
    usage: dict[str, int | float | Decimal]
    axes: list[str] | None
    # Exactly one is present: `code`, or `failure` with the reason why the request failed.
    code: NotRequired[ExtractedCode]
    failure: NotRequired[str]
    # In an edition with repair, the model's first attempt, before it saw any compile errors.
    first: NotRequired[ExtractedCode]


class MeasurementSample(TypedDict):
    kind: Stage
    key: str
    engine: str
    # A `Trial` for the tests stage, or a `Curve` for the cost stage.
    result: Any


def list_stored_experiments(run: Run) -> list[Path]:
    """Return the experiment files of `run`, in the order in which they were given."""
    paths = (run.inputs_directory / EXPERIMENTS_DIRECTORY).glob("*.json")
    return sorted(paths, key=lambda path: natural_sort_key(path.name))


def get_record_key(answer: AnswerSample) -> RecordKey:
    return answer["task_id"], answer["model_name"], answer["run_index"]


def partition_samples(
    samples: Iterable[Any],
) -> tuple[dict[RecordKey, AnswerSample], dict[tuple[Stage, str], MeasurementSample]]:
    """Split `samples` into answers and measurements, each indexed by its key.

    A later measurement replaces an earlier one with the same key, which lets a resumed run retry it.
    """
    answers, measurements = {}, {}
    for sample in samples:
        if sample["kind"] == "answer":
            answers[get_record_key(sample)] = sample
        else:
            measurements[Stage(sample["kind"]), sample["key"]] = sample
    return answers, measurements


@dataclass(frozen=True, slots=True)
class Evidence:
    rules: Rules
    tasks: dict[str, Task]
    answers: dict[RecordKey, AnswerSample]
    measurements: dict[tuple[Stage, str], MeasurementSample]

    @staticmethod
    def read(run: Run) -> Evidence:
        return Evidence(
            load_rules(run.inputs_directory / METRICS_DIRECTORY),
            load_bank(run.inputs_directory / TASKS_DIRECTORY),
            *partition_samples(run.iter_samples()),
        )

    def get_measurement(
        self, answer: AnswerSample, *, first_attempt: bool = False
    ) -> Measurement | NotMeasured:
        code = answer.get("first") if first_attempt else answer.get("code")
        if code is None:
            return NotMeasured(f"the request failed: {answer['failure']}", Blame.ENVIRONMENT)
        trial, curve = (self.measurements.get((stage, self._get_measurement_key(code))) for stage in Stage)
        if trial is None:
            return NotMeasured("the run ended before this answer was measured", Blame.ENVIRONMENT)
        is_primary = self._get_measurement_key(code) == code["key"]
        reference_key = code.get("reference_key" if is_primary else "fallback_reference_key", "")
        reference = self.measurements.get((Stage.COST, str(reference_key)))
        return Measurement(
            code["text"], trial["result"], curve and curve["result"], reference and reference["result"]
        )

    def judge_answer(self, answer: AnswerSample, *, first_attempt: bool = False) -> Verdict:
        measurement = self.get_measurement(answer, first_attempt=first_attempt)
        return judge_answer(self.tasks[answer["task_id"]], measurement, self.rules, answer["axes"])

    def get_engine_name(self, answer: AnswerSample) -> str | None:
        if "code" not in answer:
            return None
        trial = self.measurements.get((Stage.TESTS, self._get_measurement_key(answer["code"])))
        return trial["engine"] if trial else None

    def _get_measurement_key(self, code: ExtractedCode) -> str:
        fallback_key = code.get("fallback_key", "")
        return fallback_key if (Stage.TESTS, fallback_key) in self.measurements else code["key"]
