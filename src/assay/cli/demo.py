"""`assay demo`."""

from functools import partial

from assay.bench.commands.demo import run_demo
from assay.bench.scoring.report_schema import BenchReport
from assay.cli.bench.score import print_score_result
from assay.cli.execution import run_and_exit
from assay.cli.options import Jobs, Json, Out
from assay.core.system import format_command_line
from assay.report.terminal import print_note
from assay.runs import RunResult


def _print_demo_result(result: RunResult[BenchReport]) -> None:
    print_score_result(result)
    path, record = format_command_line(result.path), result.report["tasks"][1]
    print_note("These answers are samples written for the demo, with deliberate defects. Next:")
    print_note(f"  assay bench artifacts {path} {record['task_id']} {record['model_id']}")
    print_note(f"  assay view {path}\n  assay verify {path}")


def demo_command(out: Out = None, jobs: Jobs = None, as_json: Json = False) -> None:
    """Score bundled sample answers and print a leaderboard. Needs no key and no network.

    Example: assay demo
    """
    run_and_exit("Scoring", partial(run_demo, out, jobs), _print_demo_result, as_json=as_json)
