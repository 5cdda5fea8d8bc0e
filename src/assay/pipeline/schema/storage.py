"""The cases, samples and per-case files in a run directory."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from assay.core.errors import InputError
from assay.core.files import read_bytes
from assay.core.limits import JSON_FILE_BYTES
from assay.pipeline.schema.cases import Case
from assay.pipeline.schema.report import CaseVerdict, PipelineReport
from assay.pipeline.schema.samples import ResolvedResponse, Sample
from assay.runs import Run

CASES_FILE = "cases.json"

_CASE_LIST = TypeAdapter(list[Case])


@dataclass(frozen=True, slots=True)
class CaseResult:
    case: Case
    verdict: CaseVerdict
    # None if the run was interrupted before this case.
    sample: Sample | None

    @property
    def response(self) -> ResolvedResponse | None:
        return self.sample.get("response") if self.sample else None


def get_artifact_names(case_id: str) -> tuple[str, str]:
    return f"{case_id}.json", f"{case_id}.md"


def dump_cases(cases: Sequence[Case]) -> bytes:
    return _CASE_LIST.dump_json(list(cases), exclude_defaults=True, indent=1)


def load_stored_cases(run: Run) -> list[Case]:
    path = run.inputs_directory / CASES_FILE
    try:
        return _CASE_LIST.validate_json(read_bytes(path, JSON_FILE_BYTES))
    except ValidationError as error:
        raise InputError(f"the file is damaged: {error.errors()[0]['msg']}", path) from None


def load_latest_samples(run: Run) -> dict[str, Sample]:
    """Return the last sample of each case. A resumed run repeats the cases that were not measured."""
    return {sample["case"]: sample for sample in run.iter_samples()}


def load_case_results(run: Run, report: PipelineReport) -> list[CaseResult]:
    samples = load_latest_samples(run)
    pairs = zip(load_stored_cases(run), report["cases"], strict=True)
    return [CaseResult(case, verdict, samples.get(case.id)) for case, verdict in pairs]
