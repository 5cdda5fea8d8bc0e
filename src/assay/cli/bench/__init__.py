"""Benchmark 1C (BSL) code written by language models.

Example: assay bench run --category A --mock canonical
"""

from assay.cli.lazy import CommandGroup, Commands, LazyCommand
lazy from assay.cli.bench.artifacts import artifacts_command, try_command
lazy from assay.cli.bench.audit import audit_command, snapshot_command
lazy from assay.cli.bench.authoring import new_task_command, tasks_command
lazy from assay.cli.bench.check import check_command, doctor_command
lazy from assay.cli.bench.crosscheck import crosscheck_command
lazy from assay.cli.bench.generate import generate_command
lazy from assay.cli.bench.leaderboard import compare_command, funnel_command, leaderboard_command
lazy from assay.cli.bench.models import models_command, ping_command
lazy from assay.cli.bench.review import agreement_command, review_command
lazy from assay.cli.bench.run import run_command
lazy from assay.cli.bench.score import score_command
lazy from assay.cli.bench.submit import submit_command

# Each command's file is imported only when that command runs.
COMMANDS: Commands = {
    # Scoring
    "score": LazyCommand(lambda: score_command, "Score models' answers on the SMOP axes."),
    "leaderboard": LazyCommand(lambda: leaderboard_command, "Print the leaderboard of finished runs."),
    "artifacts": LazyCommand(lambda: artifacts_command, "Show one answer's code, tests and costs."),
    # Generating answers
    "run": LazyCommand(lambda: run_command, "Generate answers, score them and print the leaderboard."),
    "generate": LazyCommand(lambda: generate_command, "Ask models to solve the tasks."),
    "models": LazyCommand(lambda: models_command, "List the catalogue of models."),
    "ping": LazyCommand(lambda: ping_command, "Test the keys with a small request."),
    # Tasks
    "tasks": LazyCommand(lambda: tasks_command, "List the tasks of a bank."),
    "new-task": LazyCommand(lambda: new_task_command, "Create a task from a template."),
    "try": LazyCommand(lambda: try_command, "Score one solution to one task."),
    "check": LazyCommand(lambda: check_command, "Validate the rules and the tasks."),
    "doctor": LazyCommand(lambda: doctor_command, "Report installed and missing components."),
    # Results
    "funnel": LazyCommand(lambda: funnel_command, "Count answers by failure stage and blame."),
    "compare": LazyCommand(lambda: compare_command, "Compare two models with a paired test."),
    "audit": LazyCommand(lambda: audit_command, "Check that scores do not contradict themselves."),
    "snapshot": LazyCommand(lambda: snapshot_command, "Save scores as a baseline with checksums."),
    "submit": LazyCommand(lambda: submit_command, "Package a run, or verify and merge a submission."),
    "review": LazyCommand(lambda: review_command, "Score a sample of answers as an expert."),
    "agreement": LazyCommand(lambda: agreement_command, "Measure agreement between experts and the machine."),
    # Engines
    "crosscheck": LazyCommand(lambda: crosscheck_command, "Run the same answers on two engines."),
}
GROUP = CommandGroup(COMMANDS, help=__doc__)
