"""Compares category B verdicts of the 1c engine, run on the tests' fake 1C, with the embedded engine's.

python benchmarks/onec_stand_in.py [BANK [EXPERIMENT]]

Without an experiment it scores the canonical solutions. It exits 1 if any verdict differs.
"""

import json
import os
import sys
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from assay.bench.engines.embedded.engine import EmbeddedEngine
from assay.bench.engines.onec import OneCEngine, installation, workspace
from assay.bench.scoring.extraction import extract_code
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import Measurement, judge_answer, needs_cost_measurement
from assay.bench.tasks.bank import load_bank
from assay.bench.tasks.task import CANONICAL_FILE
from assay.sandbox import JobResult

# The default rules also score steps, which the 1c engine cannot count.
RULES = load_rules(Path("prism"))
CONDITIONS = replace(RULES.conditions, record_outputs=True)


class InProcessSandbox:
    name = "stand-in"

    def run(self, job):
        code, stdout = import_module("onec").main(job.command[1:], job.cwd)
        return JobResult(code, stdout.encode(), b"", None, 0, 0)


def score_answer(engine, task, code):
    trial = engine.run_tests(task, code, CONDITIONS)
    curve = (
        engine.measure_cost(task, code, CONDITIONS) if needs_cost_measurement(task, trial, RULES) else None
    )
    verdict = judge_answer(task, Measurement(code, trial, curve), RULES)
    return (
        verdict["compiles"],
        verdict["scores"],
        verdict["outcome"]["code"],
        verdict["detail"]["O"].get("costs"),
        # The 1c engine records only a result that the workload returns as text.
        [point.get("outputs") for point in curve["points"]]
        if curve and "Возврат" in task.perf.call
        else None,
    )


def load_answers(bank=None, experiment=None):
    tasks = load_bank(bank and Path(bank))
    if experiment is None:
        return [
            (task, CANONICAL_FILE, task.files[CANONICAL_FILE])
            for task in tasks.values()
            if task.category == "B"
        ]
    return [
        (tasks[result["task_id"]], result["model_name"], extract_code(run["response"]).code)
        for result in json.loads(Path(experiment).read_bytes())["task_results"]
        for run in result["runs"]
    ]


def main():
    sys.path.append(str(Path(__file__).parents[1] / "tests/stand_ins"))
    workspace.get_sandbox = installation.get_sandbox = lambda name: InProcessSandbox()
    answers, agreed_count = load_answers(*sys.argv[1:]), 0
    with TemporaryDirectory() as cache_directory:
        os.environ["ASSAY_1C_BASES"] = cache_directory
        for task, author, code in answers:
            onec_verdict, embedded_verdict = (
                score_answer(engine, task, code) for engine in (OneCEngine(image="any"), EmbeddedEngine())
            )
            agreed_count += onec_verdict == embedded_verdict
            if onec_verdict != embedded_verdict:
                print(f"{task.id}, {author}: {onec_verdict} instead of {embedded_verdict}", flush=True)
    print(f"{agreed_count} of {len(answers)} agree")
    return agreed_count != len(answers)


if __name__ == "__main__":
    sys.exit(main())
