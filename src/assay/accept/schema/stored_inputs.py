"""The copies of the criteria and the case table in a run's `inputs` directory."""

from collections.abc import Mapping
from typing import Any

from assay.accept.schema.cases import JUDGING_VERSION, CaseTable
from assay.accept.schema.criteria import Criteria, read_criteria
from assay.core import exact_json, secrets
from assay.core.loading import Document
from assay.runs import Run, RunSpec

CASES_FILE = "cases.csv"


def build_run_spec(
    criteria: Criteria,
    document: Document,
    redacted_data: Any,
    cases: CaseTable,
    redacted_table: bytes,
    settings: Mapping[str, object],
) -> RunSpec:
    """Return the spec that stores the redacted contents of `document` and of `cases`."""
    for name in (*cases.table.columns, *criteria.ignore_fields, *criteria.requests):
        if (redacted_name := secrets.redact_text(name)) != name:
            cause = f"a secret of the request is part of the name {redacted_name!r}, which must be stored"
            raise document.make_error(f"{cause}; if it is not a secret, write it literally", "request")
    file_name = "criteria.json" if document.path.suffix.lower() == ".json" else "criteria.yaml"
    text = document.text
    if redacted_data != document.data:
        # Redacting the text could change its meaning: YAML parses [redacted] as a list.
        file_name, text = "criteria.json", exact_json.dumps(redacted_data, indent=2)
    settings = {**settings, "judging_version": JUDGING_VERSION, "cases_from_workbook": cases.is_workbook}
    return RunSpec(
        criteria.name or document.path.stem, {file_name: text, CASES_FILE: redacted_table}, settings
    )


def read_stored_criteria(run: Run) -> tuple[Criteria, Document]:
    criteria_file = next(name for name in run.manifest.inputs if name != CASES_FILE)
    return read_criteria(run.inputs_directory / criteria_file)


def read_stored_cases(run: Run, criteria: Criteria, version: int) -> CaseTable:
    is_workbook = run.manifest.settings.get("cases_from_workbook", False)
    return CaseTable(run.inputs_directory / CASES_FILE, criteria, version, is_workbook=is_workbook)


def load_stored_inputs(run: Run) -> tuple[Criteria, CaseTable]:
    criteria, _ = read_stored_criteria(run)
    return criteria, read_stored_cases(run, criteria, run.manifest.settings.get("judging_version", 1))
