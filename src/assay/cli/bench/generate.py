"""`assay bench generate`, and the options that `run` and `ping` share with it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

from assay.bench import generation
from assay.bench.generation import GenerationInterrupted, GenerationResult, Order, Plan
from assay.bench.generation.mocks import MockKind
from assay.bench.generation.runner import DEFAULT_CONCURRENCY
from assay.bench.scoring.experiment import Answer
from assay.cli.bench.models import ModelNames, Timeout
from assay.cli.bench.options import Bank, CategoryOption
from assay.cli.options import BaseUrl, CatalogueFile, Json, MaxCost, Repeats, Resume, Tasks, parse_amount
from assay.core.system import format_command_line
from assay.models import Finish, Parameters, Retries
from assay.models.catalogue import list_missing_variables
from assay.models.client import DEFAULT_RETRY_COUNT
from assay.report.terminal import print_json, print_note, print_table, print_text, show_progress
from assay.report.text import format_count

_MAX_REASONS_PER_MODEL = 3


def _parse_temperature(text: str) -> Decimal:
    if (temperature := parse_amount(text)) > 2:
        raise typer.BadParameter("expected a number from 0 to 2")
    return temperature


EditionName = Annotated[
    str | None, typer.Option("--edition", metavar="NAME", help="core (default), schema, repair or a file.")
]
Concurrency = Annotated[
    int, typer.Option("--concurrency", min=1, max=1024, metavar="N", help="Maximum concurrent requests.")
]
RetryCount = Annotated[
    int, typer.Option("--retries", min=0, metavar="N", help="Retries of a failed request.")
]
Temperature = Annotated[
    Decimal | None,
    typer.Option(
        "--temperature", parser=_parse_temperature, metavar="T", help="Sampling temperature for every model."
    ),
]
MaxTokens = Annotated[
    int | None, typer.Option("--max-tokens", min=1, metavar="N", help="Token limit of each reply.")
]
Seed = Annotated[
    int | None, typer.Option("--seed", metavar="N", help="Seed of the first run; each further run adds 1.")
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the planned requests without sending them.")]
MockOption = Annotated[
    MockKind | None, typer.Option("--mock", help="Answer with the reference solutions, or with a stub.")
]


def build_parameters(**values: Any) -> Parameters:
    return Parameters(**{name: value for name, value in values.items() if value is not None})


def _format_cost(cost: Decimal | float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}"


def _sum_known[Number: (int, float, Decimal)](values: Sequence[Number | None]) -> Number | int | None:
    """Return the sum of `values`, or None if any of them is None."""
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None


@dataclass(frozen=True, slots=True)
class _ModelPlan:
    """One model's row in the output of --dry-run. The field names are JSON keys."""

    model: str
    channel: str
    answers: int
    most_cost: Decimal | int | None
    # The environment variables that the channel needs and that are not set.
    missing: list[str]
    parameters: dict[str, Any]


def _summarize_plan(plan: Plan, model_name: str) -> _ModelPlan:
    model = plan.models[model_name]
    # All runs of a task have the same maximum cost, so it is estimated once per task.
    run_counts = Counter(key._replace(run=0) for key in plan.pending if key.model == model_name)
    max_costs = [
        None if (max_cost := plan.estimate_max_cost(key)) is None else max_cost * run_count
        for key, run_count in run_counts.items()
    ]
    return _ModelPlan(
        model=model_name,
        channel=model.channel_name,
        answers=run_counts.total(),
        most_cost=_sum_known(max_costs),
        missing=list_missing_variables(model.channel),
        parameters=model.parameters.to_json(),
    )


def print_plan(plan: Plan, as_json: bool) -> None:
    setup, rows = plan.setup, [_summarize_plan(plan, name) for name in plan.models]
    if as_json:
        prompts = {task_id: setup.tasks[task_id].messages for task_id in plan.dialogues}
        print_json({"category": setup.category, "edition": setup.edition, "models": rows, "prompts": prompts})
        return
    cells = [
        (row.model, row.channel, row.answers, _format_cost(row.most_cost), ", ".join(row.missing))
        for row in rows
    ]
    print_table(("Model", "Channel", "Answers", "At most", "Not set"), cells, numeric=(2, 3))
    answers, tasks = format_count(len(plan.pending), "answer"), format_count(len(plan.dialogues), "task")
    print_text(f"{answers} to ask: {tasks}, edition {setup.edition}. Nothing was sent.")
    if setup.repairs or any(dialogue.tools for dialogue in plan.dialogues.values()):
        print_text("The cost is that of each answer's first request; tool calls and repairs add more.")


def generate_with_progress(
    plan: Plan, out: Path | None, concurrency: int, retries: int, timeout: float | None
) -> GenerationResult:
    """Run `plan` with a progress bar. On Ctrl-C, print how to resume, then re-raise."""
    try:
        with show_progress("Generating") as update:
            return generation.generate(
                plan,
                out=out,
                concurrency=concurrency,
                retries=Retries(retries),
                timeout=timeout,
                on_note=print_note,
                on_progress=update,
            )
    except GenerationInterrupted as interrupt:
        print_finish_reasons(interrupt.result)
        _print_unconfirmed_cost(interrupt.result)
        resume_option = format_command_line("--resume", interrupt.result.path)
        print_note(f"Interrupted. To continue the experiment, repeat the command with {resume_option}")
        raise


def _print_unconfirmed_cost(generated: GenerationResult) -> None:
    if cost := generated.unconfirmed_cost:
        print_note(f"Lost or uncounted requests may add up to {_format_cost(cost)} to the bill.")


def print_failures(generated: GenerationResult, command: str) -> None:
    """Print why answers are missing, and how to resume `command` to request them."""
    reason_counts: Counter[str] = Counter()
    failures = generated.failures
    for (model, reason), answer_count in failures.most_common():
        reason_counts[model] += 1
        if reason_counts[model] <= _MAX_REASONS_PER_MODEL:
            answers = format_count(answer_count, "answer")
            print_note(f"{model}: {answers} not measured (blame environment): {reason}")
    _print_unconfirmed_cost(generated)
    if failures:
        resume_command = f"assay bench {command} --resume {format_command_line(generated.path)}"
        print_note(f"To request the missing answers: {resume_command}")


@dataclass(frozen=True, slots=True)
class _ModelSummary:
    """One model's row in the output of `generate`. The field names are JSON keys and column titles."""

    model: str
    answered: int
    missing: int
    refused: int
    empty: int
    cut: int
    tokens: int | None
    cost: float | None


def _summarize_by_model(generated: GenerationResult) -> list[_ModelSummary]:
    answers_by_model: defaultdict[str, list[Answer]] = defaultdict(list)
    for result, answer in generated.experiment.iter_answers():
        answers_by_model[result.model_name].append(answer)
    return [_summarize_answers(model, answers) for model, answers in answers_by_model.items()]


def _summarize_answers(model: str, answers: Sequence[Answer]) -> _ModelSummary:
    finish_counts = Counter(answer.finish_reason for answer in answers)
    billed = [answer for answer in answers if answer.model_extra and answer.model_extra["requests"]]
    cost = _sum_known([answer.cost_total for answer in billed])
    return _ModelSummary(
        model=model,
        answered=len(answers) - finish_counts[None],
        missing=finish_counts[None],
        refused=finish_counts[Finish.REFUSAL],
        empty=finish_counts[Finish.EMPTY],
        cut=finish_counts[Finish.LENGTH],
        tokens=_sum_known([answer.tokens_total for answer in billed]),
        cost=None if cost is None else round(cost, 10),
    )


def print_finish_reasons(generated: GenerationResult) -> None:
    """Print each model's cost and its count of refused, empty and truncated answers."""
    for row in _summarize_by_model(generated):
        if row.answered:
            counts = {
                "refused": row.refused,
                "empty": row.empty,
                "cut at the token limit (--max-tokens)": row.cut,
            }
            abnormal = "".join(f", {count} {label}" for label, count in counts.items() if count)
            answers = format_count(row.answered, "answer")
            print_note(f"{row.model}: {answers}{abnormal}; cost {_format_cost(row.cost)}")


def generate_command(
    category: CategoryOption = None,
    models: ModelNames = None,
    base_url: BaseUrl = None,
    tasks: Tasks = None,
    edition: EditionName = None,
    runs: Repeats = None,
    concurrency: Concurrency = DEFAULT_CONCURRENCY,
    max_cost: MaxCost = None,
    retries: RetryCount = DEFAULT_RETRY_COUNT,
    timeout: Timeout = None,
    temperature: Temperature = None,
    max_tokens: MaxTokens = None,
    seed: Seed = None,
    dry_run: DryRun = False,
    mock: MockOption = None,
    bank: Bank = None,
    catalogue: CatalogueFile = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="PATH", help="A .json file or a directory. Default: results."),
    ] = None,
    resume: Resume = None,
    as_json: Json = False,
) -> None:
    """Ask models to solve the tasks, and write an experiment file for `assay bench score`.

    Example: assay bench generate --category A --models gpt-5-mini --max-cost 1
    """
    order = Order(
        category=category,
        models=models,
        base_url=base_url,
        tasks=tasks,
        edition=edition,
        runs=runs,
        parameters=build_parameters(temperature=temperature, max_tokens=max_tokens, seed=seed),
        max_cost=max_cost,
        mock=mock,
        bank=bank,
        catalogue=catalogue,
        resume=resume,
    )
    plan = generation.prepare(order)
    if dry_run:
        print_plan(plan, as_json)
        return
    generated = generate_with_progress(plan, out, concurrency, retries, timeout)
    rows = _summarize_by_model(generated)
    if as_json:
        print_json({"experiment": generated.path, "models": rows})
    else:
        titles = [field.name.title() for field in fields(_ModelSummary)]
        cells = [(*astuple(row)[:-2], row.tokens or "", _format_cost(row.cost)) for row in rows]
        print_table(titles, cells, numeric=range(1, len(titles)))
        print_text(f"The experiment is in {generated.path}")
    print_failures(generated, "generate")
    raise typer.Exit(generated.exit_code)
