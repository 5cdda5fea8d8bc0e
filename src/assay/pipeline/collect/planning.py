"""Validates the options and cases of a run, indexes their repositories, and selects a pipeline per runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from assay.codeqa import Snapshot
from assay.codeqa.answers.prompts import PROMPTS_FILE, load_prompts
from assay.core.errors import InputError
from assay.core.hashing import compute_fingerprint
from assay.core.secrets import redact_text
from assay.pipeline.collect.adapters.builtin import BuiltinAdapter
from assay.pipeline.collect.snapshot_cache import OnIndexed, SnapshotCache
from assay.pipeline.schema.case_files import (
    LoadedCase,
    find_case_files,
    find_prompts,
    select_cases,
    validate_builtin_labels,
    validate_snapshot_labels,
)
from assay.pipeline.schema.cases import Case, Input, Runner
from assay.pipeline.schema.contract import Mode, Pipeline
from assay.pipeline.schema.rules import JUDGING_VERSION, JudgingRules
from assay.pipeline.schema.storage import CASES_FILE, dump_cases, get_artifact_names
from assay.runs import LoadContext, RunSpec
from assay.runs.store import MANIFEST_FILE
lazy from assay.models import Client

BUILTIN_NAME = "built-in"


@dataclass(frozen=True, slots=True)
class Subject:
    """The pipeline that `runtime` cases call: the user's, or else the built-in one with an optional model."""

    pipeline: Pipeline | None = None
    # The name of `pipeline` in reports. The default is its qualified name.
    name: str | None = None
    client: Client | None = None
    # The default is the nearest llm_prompts.yaml at or above the cases, or else the built-in one.
    prompts: Path | None = None

    def __post_init__(self) -> None:
        if self.pipeline is not None and (self.client or self.prompts):
            raise InputError("a model and prompts apply only to the built-in pipeline")

    @property
    def display_name(self) -> str:
        if self.pipeline is None:
            return BUILTIN_NAME
        default_name: str = getattr(self.pipeline, "__qualname__", type(self.pipeline).__qualname__)
        return redact_text(self.name or default_name)


@dataclass(frozen=True, slots=True)
class PipelineOptions:
    cases_path: Path
    run_name: str | None
    subject: Subject
    # None selects all cases.
    case_ids: Sequence[str] | None
    job_count: int
    on_indexed: OnIndexed | None
    judge: Client | None = None
    max_p95_seconds: Decimal | None = None


@dataclass(frozen=True, slots=True)
class CasePlan:
    cases: Sequence[Case]
    # Both are keyed by case id. A case that is `router_only` or has its own session may have no snapshot.
    snapshots: Mapping[str, Snapshot]
    own_sessions: Mapping[str, Input]
    pipelines: Mapping[Runner, Pipeline]
    job_count: int
    judge: Client | None


def load_plan(options: PipelineOptions, context: LoadContext) -> tuple[RunSpec, CasePlan]:
    subject, cases_path = options.subject, options.cases_path
    case_files = find_case_files(cases_path)
    loaded_cases = select_cases(case_files, options.case_ids, cases_path)
    _validate_subject(subject, loaded_cases, cases_path)
    if options.max_p95_seconds and all(loaded.case.runner is not Runner.RUNTIME for loaded in loaded_cases):
        raise InputError(
            "no case has `runner: runtime`, so the p95 latency would not be measured", cases_path
        )
    prompts = load_prompts(subject.prompts or find_prompts(cases_path)) if subject.pipeline is None else None
    validate_output_directory(context.output_directory, loaded_cases)
    snapshot_cache = context.resources.enter_context(SnapshotCache(case_files, options.on_indexed))
    snapshots = _open_snapshots(snapshot_cache, subject, loaded_cases)
    _validate_judge(options.judge, loaded_cases, snapshots, cases_path)
    own_sessions = {
        loaded.case.id: loaded.input
        for loaded in loaded_cases
        if loaded.input.rag_session_id and (loaded.input.repo_path or loaded.case.id not in snapshots)
    }

    cases = [loaded.case for loaded in loaded_cases]
    inputs: dict[str, bytes | str] = {CASES_FILE: dump_cases(cases)}
    if prompts and subject.client:
        inputs[PROMPTS_FILE] = prompts.text
    settings: dict[str, object] = {
        "pipeline": subject.display_name,
        "model": subject.client.model.name if subject.client else None,
        "snapshots": _describe_snapshots(snapshots),
    }
    # A resumed run keeps the rules that it started with.
    resumed_rules = context.resumed_run and JudgingRules.from_settings(context.resumed_run.manifest.settings)
    version = resumed_rules.version if resumed_rules else JUDGING_VERSION
    settings |= JudgingRules(version, options.max_p95_seconds).to_settings()
    if options.judge:
        settings["judge"] = options.judge.model.name
    if own_sessions:
        session_ids = {case_id: source.rag_session_id for case_id, source in own_sessions.items()}
        settings["own_sessions"] = compute_fingerprint(session_ids)
    default_name = context.resumed_run.manifest.name if context.resumed_run else cases_path.resolve().stem
    spec = RunSpec(options.run_name or default_name, inputs, settings)

    runtime = subject.pipeline
    if runtime is None:
        runtime = BuiltinAdapter(snapshot_cache.open_snapshot, subject.client, prompts)
    pipelines = {Runner.RUNTIME: runtime, Runner.CODE_QA_EVAL: BuiltinAdapter(snapshot_cache.open_snapshot)}
    return spec, CasePlan(cases, snapshots, own_sessions, pipelines, options.job_count, options.judge)


def validate_output_directory(directory: Path | None, loaded_cases: Sequence[LoadedCase]) -> None:
    """Raise InputError if a case's artifact would overwrite a file that does not belong to a run."""
    if directory is None or not directory.is_dir() or (directory / MANIFEST_FILE).exists():
        return
    existing_names = {path.name.casefold() for path in directory.iterdir()}
    for loaded in loaded_cases:
        for name in get_artifact_names(loaded.case.id):
            if name.casefold() in existing_names:
                raise InputError(f"a run here would overwrite {name}; choose another directory", directory)


def _validate_subject(subject: Subject, loaded_cases: Sequence[LoadedCase], cases_path: Path) -> None:
    """Raise InputError if no case calls the user's pipeline or model, since the run would pass without it."""
    runtime_cases = [loaded.case for loaded in loaded_cases if loaded.case.runner is Runner.RUNTIME]
    if subject.pipeline is not None and not runtime_cases:
        raise InputError("no case has `runner: runtime`, so your pipeline would never be called", cases_path)
    if subject.client and not any(case.mode is Mode.FULL_CHAIN for case in runtime_cases):
        cause = "no `runtime` case has `mode: full_chain`, so the model would never be called"
        raise InputError(cause, cases_path)
    for loaded in loaded_cases:
        if subject.pipeline is None or loaded.case.runner is Runner.CODE_QA_EVAL:
            validate_builtin_labels(loaded)


def _validate_judge(
    judge: Client | None,
    loaded_cases: Sequence[LoadedCase],
    snapshots: Mapping[str, Snapshot],
    cases_path: Path,
) -> None:
    judged_cases = [loaded for loaded in loaded_cases if loaded.case.judge_statements]
    if judge and not judged_cases:
        raise InputError(
            "no case has `llm.faithful` or `llm.judge`, so the judge would never be called", cases_path
        )
    for loaded in judged_cases:
        if judge is None:
            raise loaded.make_error("`faithful` and `judge` need --judge-model", "expected", "llm")
        if loaded.case.id not in snapshots:
            raise loaded.make_error(
                "the judge reads the retrieved code; add input.repo_path", "expected", "llm"
            )


def _open_snapshots(
    snapshot_cache: SnapshotCache, subject: Subject, loaded_cases: Sequence[LoadedCase]
) -> dict[str, Snapshot]:
    snapshots = {}
    for loaded in loaded_cases:
        calls_own_pipeline = subject.pipeline is not None and loaded.case.runner is Runner.RUNTIME
        if snapshot := snapshot_cache.open_case_snapshot(loaded, allow_own_session=calls_own_pipeline):
            validate_snapshot_labels(loaded, snapshot)
            snapshots[loaded.case.id] = snapshot
    return snapshots


def _describe_snapshots(snapshots: Mapping[str, Snapshot]) -> dict[str, object]:
    """Map each session id to a digest of the ids of its cases, so that `--resume` detects a change."""
    case_ids_by_session: dict[str, list[str]] = {}
    for case_id, snapshot in snapshots.items():
        case_ids_by_session.setdefault(snapshot.id, []).append(case_id)
    return {
        session_id: {"cases": len(case_ids), "digest": compute_fingerprint(case_ids)}
        for session_id, case_ids in case_ids_by_session.items()
    }
