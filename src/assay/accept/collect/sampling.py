"""Validates the inputs of a run, then sends its requests and appends a sample for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import batched, chain
from pathlib import Path

from assay.accept.collect.connection import Connection
from assay.accept.collect.redaction import Redactor, redact_criteria
from assay.accept.collect.request_builder import (
    RequestBuilder,
    compile_endpoints,
    sanitize_url,
    validate_cells,
)
from assay.accept.collect.response import Response
from assay.accept.collect.sample_encoder import SampleEncoder
from assay.accept.collect.setup import Session
from assay.accept.schema.cases import CaseTable
from assay.accept.schema.criteria import Criteria, read_criteria
from assay.accept.schema.stored_inputs import build_run_spec
from assay.core import exact_json, secrets
from assay.core.loading import Document
from assay.report.terminal import OnProgress
from assay.runs import RunSpec, RunWriter
lazy from assay.accept.collect.client import Job, TimedClient

_MAX_PROGRESS_UPDATES = 1000
_JOB_BATCH_SIZE = 32


@dataclass(frozen=True, slots=True)
class AcceptOptions:
    criteria_path: Path
    cases_path: Path
    base_url: str
    connection: Connection
    # The version of the service, as the user names it.
    build: str | None = None


@dataclass(frozen=True, slots=True)
class RequestPlan:
    options: AcceptOptions
    criteria: Criteria
    document: Document
    cases: CaseTable
    session: Session
    redactor: Redactor
    request_count: int


def load_plan(options: AcceptOptions) -> tuple[RunSpec, RequestPlan]:
    criteria, document = read_criteria(options.criteria_path)
    cases = CaseTable(options.cases_path, criteria)
    settings = {"base_url": sanitize_url(options.base_url), "build": options.build}
    secrets.register_inline_secrets(options.base_url)
    session = Session(criteria, document, options.base_url)
    session.validate_steps()
    builders = compile_endpoints(document, cases, options.base_url, session.resolve_variable)
    compilers = {name: builder.compiler for name, builder in builders.items()}
    case_count = cases.validate_rows({name: compiler.number_columns for name, compiler in compilers.items()})
    validate_cells(cases, builders)
    options.connection.validate_options()
    redacted_data = redact_criteria(document.data)
    secret_columns = (column for compiler in compilers.values() for column in compiler.secret_columns)
    redactor = Redactor(criteria, cases, secret_columns)
    spec = build_run_spec(criteria, document, redacted_data, cases, redactor.redact_table(), settings)
    return spec, RequestPlan(
        options, criteria, document, cases, session, redactor, case_count * criteria.passes
    )


def send_requests(plan: RequestPlan, run: RunWriter, on_progress: OnProgress) -> None:
    options, session = plan.options, plan.session
    if setup_records := session.run_steps(options.connection, plan.redactor):
        # A blob keeps samples.jsonl at exactly one line for each measured request.
        run.put_blob(exact_json.dumps(setup_records))
        if setup_records[-1]["error"]:
            return
    builders = compile_endpoints(plan.document, plan.cases, options.base_url, session.resolve_variable)
    encoder = SampleEncoder(plan.criteria, plan.cases, plan.redactor)
    completed_count = next_report_count = 0
    total_count = plan.request_count
    progress_interval = total_count // _MAX_PROGRESS_UPDATES + 1

    def record_samples(completed: list[tuple[Job, Response]]) -> None:
        nonlocal completed_count, next_report_count
        if lines := [encoder.encode(job[1], job[2], response) for job, response in completed]:
            run.journal.append_json("\n".join(lines))
        completed_count += len(lines)
        if completed_count >= next_report_count:
            next_report_count = min(completed_count + progress_interval, total_count)
            on_progress(completed_count, total_count)

    client = TimedClient(
        plan.criteria,
        options.connection,
        session.cookies,
        record_samples,
        records_headers=encoder.needs_headers,
    )
    # Building requests in batches keeps that code in the CPU's caches, which a wait for the network evicts.
    client.send_all(chain.from_iterable(batched(_iter_jobs(plan, builders), _JOB_BATCH_SIZE, strict=False)))


def _iter_jobs(plan: RequestPlan, builders: Mapping[str, RequestBuilder]) -> Iterator[Job]:
    cases = plan.cases
    for round_number in range(1, plan.criteria.passes + 1):
        for _, cells in cases.table:
            builder = builders[cases.get_endpoint(cells).name]
            yield cells[cases.id_column], cells, round_number, builder, builder.build_request(cells)
