"""`assay pipeline`."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

from assay.cli.execution import run_and_exit
from assay.cli.options import (
    BaseUrl,
    CatalogueFile,
    Json,
    MaxCost,
    Out,
    Resume,
    RunDirectory,
    create_names_option,
)
from assay.core.errors import ExitCode, InputError, describe_unknown
from assay.core.system import format_command_line
from assay.report.terminal import (
    OnProgress,
    print_json,
    print_note,
    print_table,
    print_text,
    show_progress,
)
from assay.report.text import format_count, format_one_line
lazy from assay import codeqa
lazy from assay import pipeline as api
lazy from assay.codeqa import Answer, CodeQA, IndexResult, Snapshot
lazy from assay.codeqa.answers.prompts import load_prompts
lazy from assay.core.files import write_atomically
lazy from assay.models import Budget, Client, ModelError, Recording, find_model
lazy from assay.pipeline.collect.adapters.builtin import convert_hits
lazy from assay.pipeline.collect.resolution import resolve_response
lazy from assay.pipeline.judge.citations import find_citation_problem
lazy from assay.pipeline.render.outputs import FIGURE_HEADER, build_figure_rows, format_headline
lazy from assay.pipeline.schema.cases import Runner
lazy from assay.pipeline.schema.contract import Mode, Response
lazy from assay.pipeline.schema.report import PipelineReport
lazy from assay.pipeline.schema.samples import format_span
lazy from assay.runs import RunResult

app = typer.Typer(
    help="Test a code question-answering pipeline.\n\n"
    "Example: assay pipeline run --cases-dir examples/pipeline/cases --run-name smoke",
    no_args_is_help=True,
    rich_markup_mode=None,
)

_MAX_LISTED_ITEMS = 20


def _create_option(flag: str, metavar: str, help: str, **settings: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, **settings)


CasesDir = Annotated[
    Path, _create_option("--cases-dir", "DIR", "A directory of YAML case files, or one file.")
]
CaseIds = Annotated[list[str] | None, create_names_option("--case", help="Only the cases with these ids.")]
RepoPath = Annotated[Path, _create_option("--repo-path", "PATH", "The repository.")]
ProjectId = Annotated[
    str | None, _create_option("--project-id", "ID", "Checkouts with one id share an index.")
]
ModelName = Annotated[
    str | None, _create_option("--model", "NAME", "Have this model write the built-in answers.")
]
Prompts = Annotated[Path | None, _create_option("--prompts", "FILE", "The llm_prompts.yaml to use.")]
Record = Annotated[Path | None, _create_option("--record", "FILE", "Save the model's replies in this file.")]
Replay = Annotated[
    Path | None, _create_option("--replay", "FILE", "Read the replies from this file, offline.")
]


@app.command()
def run(
    cases_dir: CasesDir,
    run_name: Annotated[
        str | None, _create_option("--run-name", "NAME", "Default: the directory's name.")
    ] = None,
    cases: CaseIds = None,
    pipeline: Annotated[
        str | None,
        _create_option(
            "--pipeline", "SPEC", "Your pipeline: python:FILE:NAME, 'command:PROGRAM ...' or an HTTP URL."
        ),
    ] = None,
    timeout: Annotated[
        float,
        _create_option(
            "--timeout", "SECONDS", "The timeout of your pipeline, per case.", min=0.001, max=86_400
        ),
    ] = 120,
    pass_env: Annotated[
        list[str] | None, create_names_option("--pass-env", help="Secret variables that your pipeline needs.")
    ] = None,
    token_env: Annotated[
        str | None, _create_option("--token-env", "NAME", "The variable with your endpoint's bearer token.")
    ] = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    catalogue: CatalogueFile = None,
    prompts: Prompts = None,
    record: Record = None,
    replay: Replay = None,
    judge_model: Annotated[
        str | None, _create_option("--judge-model", "NAME", "The model for `llm.faithful` and `llm.judge`.")
    ] = None,
    max_cost: MaxCost = None,
    max_p95: Annotated[
        float | None,
        _create_option("--max-p95", "SECONDS", "Fail if the p95 latency of the cases is higher."),
    ] = None,
    jobs: Annotated[
        int, _create_option("--jobs", "N", "The number of concurrent cases.", min=1, max=256)
    ] = 1,
    out: Out = None,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Run cases against the built-in pipeline, or your own.

    Example: assay pipeline run --cases-dir examples/pipeline/cases --run-name smoke
    """
    if pipeline is None and (pass_env or token_env):
        raise InputError("--pass-env and --token-env require --pipeline")

    def start_run(on_progress: OnProgress) -> RunResult[PipelineReport]:
        with ExitStack() as exit_stack:
            client, judge = _open_clients(
                exit_stack, (model, judge_model), base_url, catalogue, prompts, record, replay, max_cost
            )
            adapter = None
            if pipeline is not None:
                adapter = exit_stack.enter_context(
                    api.connect_pipeline(
                        pipeline, timeout=timeout, pass_env=pass_env or (), token_env=token_env
                    )
                )
            # The query string of a URL may contain a key, so it is not part of the stored name.
            subject = api.Subject(adapter, pipeline and pipeline.partition("?")[0], client, prompts)
            return api.run(
                cases_dir,
                run_name,
                subject=subject,
                cases=cases,
                out=out,
                resume=resume,
                jobs=jobs,
                judge=judge,
                max_p95=max_p95,
                on_progress=on_progress,
                on_indexed=_print_index_summary,
            )

    run_and_exit("Cases", start_run, _print_result, as_json=as_json)


@app.command()
def rejudge(
    run_path: RunDirectory, cases_dir: CasesDir, cases: CaseIds = None, out: Out = None, as_json: Json = False
) -> None:
    """Judge a run's responses against changed expectations, without calling the pipeline.

    Example: assay pipeline rejudge results/smoke/20260101_120000 --cases-dir cases
    """

    def start_run(_: OnProgress) -> RunResult[PipelineReport]:
        return api.rejudge(run_path, cases_dir, cases=cases, out=out)

    run_and_exit("Judging", start_run, _print_result, as_json=as_json)


@app.command()
def index(repo_path: RepoPath, project_id: ProjectId = None, as_json: Json = False) -> None:
    """Snapshot a repository, and print its rag_session_id.

    Example: assay pipeline index --repo-path examples/pipeline/shop
    """
    result = _index_repository(repo_path, project_id)
    if as_json:
        print_json(result)
    else:
        print_text(f"rag_session_id={result.rag_session_id}")


@app.command()
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="In Russian or English.")],
    repo_path: Annotated[Path | None, _create_option("--repo-path", "PATH", "The repository.")] = None,
    project_id: ProjectId = None,
    session_id: Annotated[
        str | None, _create_option("--rag-session-id", "UUID", "A snapshot, instead of a path.")
    ] = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    catalogue: CatalogueFile = None,
    prompts: Prompts = None,
    record: Record = None,
    replay: Replay = None,
    as_json: Json = False,
) -> None:
    """Ask the built-in pipeline one question.

    Example: assay pipeline ask --repo-path examples/pipeline/shop "Как работает OrderService?"
    """
    if (repo_path is None) == (session_id is None):
        raise InputError("exactly one of --repo-path and --rag-session-id is required")
    with ExitStack() as exit_stack:
        (client,) = _open_clients(exit_stack, (model,), base_url, catalogue, prompts, record, replay, None)
        if repo_path:
            session_id = _index_repository(repo_path, project_id).rag_session_id
        snapshot = exit_stack.enter_context(Snapshot(session_id or ""))
        answer = _ask_model(snapshot, client, prompts, question) if client else CodeQA(snapshot).ask(question)
    if as_json:
        print_json(
            {
                "rag_session_id": snapshot.id,
                "router": answer.route,
                "retrieval": {"hits": answer.hits},
                "llm": {"answer": answer.text},
                "pipeline": {"answer_mode": answer.mode},
            }
        )
    else:
        print_note(
            f"intent={answer.route.intent} sub_intent={answer.route.sub_intent} answer_mode={answer.mode}"
        )
        print_text(answer.text)


@app.command()
def synth(
    repo_path: RepoPath,
    out: Annotated[
        Path | None,
        _create_option("--out", "PATH", "A .yaml file, or a directory for synthetic.yaml. Default: stdout."),
    ] = None,
    project_id: ProjectId = None,
    count: Annotated[int, _create_option("--count", "N", "The maximum number of cases.", min=1)] = 60,
    seed: Annotated[int, _create_option("--seed", "N", "The seed for choosing symbols.")] = 0,
    runner: Annotated[
        str, _create_option("--runner", "NAME", "code_qa_eval, or runtime for your own pipeline.")
    ] = "code_qa_eval",
) -> None:
    """Write golden cases from a repository's symbols.

    Example: assay pipeline synth --repo-path examples/pipeline/shop --out cases
    """
    if runner not in list(Runner):
        raise InputError(describe_unknown("runner", runner, map(str, Runner)))
    output_file = out if out is None or out.suffix.lower() in (".yaml", ".yml") else out / "synthetic.yaml"
    if output_file and output_file.exists():
        raise InputError("the file already exists, and is never overwritten", output_file)
    with Snapshot(_index_repository(repo_path, project_id).rag_session_id) as snapshot:
        root = snapshot.root
        # On Windows, there is no relative path to another drive.
        if output_file and output_file.resolve().anchor == root.anchor:
            root = Path(os.path.relpath(root, output_file.resolve().parent))
        text = api.synthesize_cases(snapshot, root.as_posix(), count=count, seed=seed, runner=Runner(runner))
    if output_file:
        write_atomically(output_file, text.encode())
        cases_dir = format_command_line(output_file.parent)
        print_text(f"Wrote {output_file}. Run it with: assay pipeline run --cases-dir {cases_dir}")
    else:
        print_text(text.rstrip())


def _open_clients(
    exit_stack: ExitStack,
    models: Sequence[str | None],
    base_url: str | None,
    catalogue: Path | None,
    prompts: Path | None,
    record: Path | None,
    replay: Path | None,
    max_cost: Decimal | None,
) -> list[Client | None]:
    """Return a client or None for each of `models`, the answering one first. They share one budget."""
    if prompts and not models[0]:
        raise InputError("--prompts requires --model")
    if not any(models):
        if base_url or catalogue or record or replay or max_cost is not None:
            flags = "--base-url, --catalogue, --record, --replay and --max-cost"
            raise InputError(f"{flags} require --model or --judge-model")
        return [None] * len(models)
    if record and replay:
        raise InputError("--record and --replay cannot be combined")
    model_specs = [find_model(name, base_url, catalogue) if name else None for name in models]
    recording_path = record or replay
    recording = (
        exit_stack.enter_context(Recording(recording_path, replay=bool(replay))) if recording_path else None
    )
    budget = None if max_cost is None else Budget(max_cost)
    return [Client(spec, budget=budget, recording=recording) if spec else None for spec in model_specs]


def _ask_model(snapshot: Snapshot, client: Client, prompts: Path | None, question: str) -> Answer:
    """Return the model's answer, and print a warning for each invalid citation in it."""
    try:
        answer = CodeQA(snapshot, client, load_prompts(prompts)).ask(question)
    except ModelError as error:
        print_note(f"error: {error}")
        raise typer.Exit(ExitCode.NOT_MEASURED) from None
    response = Response(hits=convert_hits(answer.hits), answer=answer.text)
    resolved = resolve_response(response, question, Mode.FULL_CHAIN, snapshot)
    for citation in resolved["citations"]:
        if problem := find_citation_problem(citation, resolved["hits"] or []):
            print_note(f"warning: the model's citation {format_span(citation)} {problem}")
    for unknown in resolved.get("unknown_names", ()):
        print_note(f"warning: the model's {unknown['kind']} {unknown['name']} is not in the snapshot")
    return answer


def _index_repository(repo_path: Path, project_id: str | None) -> IndexResult:
    with show_progress("Indexing") as on_progress:
        result = codeqa.index(repo_path, project_id, on_progress=on_progress)
    _print_index_summary(repo_path, result)
    return result


def _print_index_summary(root: Path, result: IndexResult) -> None:
    file_count = format_count(result.files, "file")
    print_note(
        f"Indexed {root}: {file_count}, {result.parsed} new or changed, {len(result.skipped)} skipped."
    )
    unexpected_skips = [file for file in result.skipped if file.surprising]
    for file in unexpected_skips[:_MAX_LISTED_ITEMS]:
        print_note(f"warning: {file.path} is not indexed: {file.reason}")
    if (omitted_count := len(unexpected_skips) - _MAX_LISTED_ITEMS) > 0:
        print_note(f"warning: and {omitted_count} more, which `assay pipeline index --json` lists")


def _print_result(result: RunResult[PipelineReport]) -> None:
    report = result.report
    rows = [
        (case["id"], case["outcome"], case["failed_stage"] or "", format_one_line(case["reason"], 200))
        for case in report["cases"]
        if case["reason"]
    ]
    if rows:
        print_table(("Case", "Outcome", "First failed stage", "Why"), rows[:_MAX_LISTED_ITEMS])
        omitted_count = len(rows) - _MAX_LISTED_ITEMS
        print_text(f"... and {omitted_count} more in summary.md\n" if omitted_count > 0 else "")
    print_table(FIGURE_HEADER, build_figure_rows(report), numeric=(1, 2))
    print_text(f"\n{format_headline(report, is_complete=result.complete)}")
