"""The Python API of `assay accept`."""

from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, cast

from assay.accept.collect.connection import Connection
from assay.accept.collect.redaction import redact_criteria
from assay.accept.collect.sampling import AcceptOptions
from assay.accept.schema.cases import JUDGING_VERSION
from assay.accept.schema.criteria import Criteria, read_criteria
from assay.accept.schema.report import AcceptReport
from assay.accept.schema.stored_inputs import build_run_spec, read_stored_cases, read_stored_criteria
from assay.accept.suite import AcceptSuite
from assay.core.loading import Document
from assay.core.outcome import Outcome
from assay.report.terminal import OnProgress
from assay.runs import RunResult, execute_run, open_intact_run, rejudge_run

# The keys of the criteria file that do not affect the samples.
_REJUDGEABLE_KEYS = frozenset({"name", "criteria", "ignore_fields", "expected_status"})


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of one criterion."""

    metric: str
    op: str
    threshold: Decimal
    source: str
    observed: float | None
    outcome: Outcome
    # The named request that the verdict covers, or None for the whole run.
    request: str | None = None
    # For `mismatches` and `rerun_diffs`, the number of cases when every round is compared.
    observed_in_all_rounds: int | None = None


class Acceptance(RunResult[AcceptReport]):
    """The result of an acceptance run, with the main fields of its report as attributes."""

    @property
    def metrics(self) -> dict[str, float | None]:
        return self.report["metrics"]

    @property
    def criteria(self) -> list[Verdict]:
        return [
            Verdict(
                row["metric"],
                row["op"],
                row["threshold"],
                row["source"],
                row["observed"],
                row["outcome"],
                row.get("request"),
                row.get("observed_in_all_rounds"),
            )
            for row in self.report["criteria"]
        ]

    @property
    def mismatched_cases(self) -> list[str]:
        return self.report["mismatched_cases"]

    @property
    def rerun_diff_cases(self) -> list[str]:
        return self.report["rerun_diff_cases"]


def run_acceptance(
    criteria: Path | str,
    cases: Path | str,
    base_url: str,
    *,
    out: Path | str | None = None,
    build: str | None = None,
    connection: Connection | None = None,
    on_progress: OnProgress | None = None,
) -> Acceptance:
    """Send every case once per pass, and judge the responses. Bad input raises InputError before that."""
    options = AcceptOptions(Path(criteria), Path(cases), base_url, connection or Connection(), build)
    result = execute_run(AcceptSuite(), options, out=out, on_progress=on_progress, result_type=Acceptance)
    return cast(Acceptance, result)


def rejudge(run: Path | str, criteria: Path | str, *, out: Path | str | None = None) -> Acceptance:
    """Judge the samples of `run` under another criteria file, as a new run. No request is sent."""
    source = open_intact_run(run, AcceptSuite.name)
    new_criteria, document = read_criteria(Path(criteria))
    redacted_data = redact_criteria(document.data)
    _validate_same_conditions(read_stored_criteria(source)[1], redacted_data, document)
    cases = read_stored_cases(source, new_criteria, JUDGING_VERSION)
    cases.validate_rows()
    settings = {"measured": source.manifest.created} | source.manifest.settings
    spec = build_run_spec(new_criteria, document, redacted_data, cases, cases.table.data, settings)
    return cast(Acceptance, rejudge_run(AcceptSuite(), source, spec, out=out, result_type=Acceptance))


def _validate_same_conditions(old_document: Document, new_data: dict[str, Any], document: Document) -> None:
    """Raise InputError at the first key of `document` whose change would have affected the samples."""
    old, new = (Criteria.model_validate(data) for data in (redact_criteria(old_document.data), new_data))
    for key in Criteria.model_fields:
        if key not in _REJUDGEABLE_KEYS and _dump_value(old, key) != _dump_value(new, key):
            raise document.make_error("differs from the run's value; changing it requires a new run", key)


def _dump_value(criteria: Criteria, key: str) -> object:
    return criteria.model_dump(include={key}, exclude={"requests": {"__all__": {"expected_status"}}})
