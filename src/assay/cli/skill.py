"""`assay skill`."""

from pathlib import Path
from typing import Annotated

import typer

from assay.cli.execution import run_and_exit
from assay.cli.options import (
    BaseUrl,
    CatalogueFile,
    Jobs,
    Json,
    MaxCost,
    Out,
    Repeats,
    Resume,
    RunDirectory,
    SandboxName,
    create_names_option,
)
from assay.core.errors import ExitCode, InputError
from assay.report.terminal import OnProgress, print_note, print_table, print_text
lazy from assay import skills
lazy from assay.models import find_model
lazy from assay.runs import RunResult
lazy from assay.sandbox import SandboxError
lazy from assay.skills import AgentSetup, SkillReport, run_suite
lazy from assay.skills.render import build_case_table, format_reasons, format_summary

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Evaluate an agent skill in isolation.\n\nExample: assay skill run suite.yaml --model M",
)

SuitePath = Annotated[Path, typer.Argument(metavar="SUITE", help="A suite in YAML, or a skill's evals.json.")]


def _print_result(result: RunResult[SkillReport]) -> None:
    print_table(*build_case_table(result.report))
    summary = format_summary(result.report, is_complete=result.complete)
    print_text("\n".join(["", *format_reasons(result.report), *summary]))


@app.command()
def run(
    suite: SuitePath,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="builtin (the default), codex, claude or opencode.")
    ] = None,
    agent_command: Annotated[
        str | None,
        typer.Option(
            metavar="CMD",
            help="A command that reads the prompt and prints the answer. With --agent: that CLI's path.",
        ),
    ] = None,
    agent_read: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH", help="An extra path that the agent may read; its bin/ is added to PATH."
        ),
    ] = None,
    model: Annotated[str | None, typer.Option("--model", metavar="NAME", help="The agent's model.")] = None,
    judge_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="The model for `judge` conditions.")
    ] = None,
    base_url: BaseUrl = None,
    catalogue: CatalogueFile = None,
    max_cost: MaxCost = None,
    scenarios: Annotated[
        list[str] | None, create_names_option("--scenarios", "--scenario", help="Only these scenarios.")
    ] = None,
    repeat: Repeats = None,
    baseline: Annotated[bool, typer.Option("--baseline", help="Also run without the skill.")] = False,
    sandbox: SandboxName = None,
    jobs: Jobs = None,
    out: Out = None,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Run each scenario with a new, isolated agent, and judge the evidence.

    Example: assay skill run examples/skill/suite.yaml --agent codex --model M --repeat 5 --baseline
    """
    if base_url and not (model or judge_model):
        raise InputError("--base-url needs --model or --judge-model")
    agent_model, judge = (
        find_model(name, base_url, catalogue) if name else None for name in (model, judge_model)
    )

    def start_run(on_progress: OnProgress) -> RunResult[SkillReport]:
        return run_suite(
            suite,
            AgentSetup(agent, agent_command, agent_model, agent_read or ()),
            scenarios=scenarios,
            repeat=repeat or 1,
            baseline=baseline,
            judge=judge,
            max_cost=max_cost,
            sandbox=sandbox,
            jobs=jobs,
            out=out,
            resume=resume,
            on_progress=on_progress,
        )

    try:
        run_and_exit("Attempts", start_run, _print_result, as_json=as_json)
    except SandboxError as error:
        print_note(f"error: {error}")
        raise typer.Exit(ExitCode.NOT_MEASURED) from None


@app.command()
def rejudge(run_directory: RunDirectory, suite: SuitePath, out: Out = None, as_json: Json = False) -> None:
    """Judge a run's evidence under changed rules, offline, into a new run.

    Example: assay skill rejudge results/bsl-syntax/20260101_120000 suite.yaml
    """
    run_and_exit(
        "Judging", lambda _: skills.rejudge(run_directory, suite, out=out), _print_result, as_json=as_json
    )
