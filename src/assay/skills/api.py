"""The Python API: run a skill suite, or judge a stored run under new rules."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from assay.agents import AgentSetup
from assay.core.errors import InputError
from assay.core.secrets import redact_text
from assay.models import Model
from assay.report.terminal import OnProgress
from assay.runs import RunResult, RunSpec, execute_run, open_intact_run, rejudge_run
from assay.skills.load.project import load_project
from assay.skills.plan import Plan
from assay.skills.report_schema import SkillReport
from assay.skills.settings import read_settings
from assay.skills.suite import SkillOptions, SkillSuite


def run_suite(
    suite: Path | str,
    agent: AgentSetup,
    *,
    scenarios: Sequence[str] | None = None,
    repeat: int = 1,
    baseline: bool = False,
    judge: Model | None = None,
    max_cost: Decimal | None = None,
    sandbox: str | None = None,
    jobs: int | None = None,
    out: Path | None = None,
    resume: Path | None = None,
    on_progress: OnProgress | None = None,
) -> RunResult[SkillReport]:
    """Run the suite file `suite`. Raise InputError for bad input, and SandboxError if no sandbox works."""
    options = SkillOptions(
        suite_file=Path(suite),
        agent=agent,
        scenarios=scenarios,
        repeat=repeat,
        baseline=baseline,
        judge=judge,
        max_cost=max_cost,
        sandbox=sandbox,
        jobs=jobs,
    )
    return execute_run(SkillSuite(), options, out=out, resume=resume, on_progress=on_progress)


def rejudge(source: Path | str, suite: Path | str, *, out: Path | None = None) -> RunResult[SkillReport]:
    """Judge the evidence of the run `source` under the rules in `suite`, as a new run. No agent runs."""
    run, suite_file = open_intact_run(source, SkillSuite.name), Path(suite)
    stored_plan, settings = Plan.from_run(run), read_settings(run)
    plan = load_project(suite_file).plan
    # Only the rules and the verifiers' files are new: the evidence refers to the files that the agents saw.
    files = dict(stored_plan.files)
    for verifier in plan.verifiers:
        files |= plan.select_verifier_files(verifier)
    for scenario in stored_plan.suite.scenarios:
        files |= {path: stored_plan.files[path] for path in stored_plan.list_visible_files(scenario)}
    plan = replace(plan, skill_name=stored_plan.skill_name, files=files)
    settings = {**settings, "judge_version": plan.judge_version}
    for name in settings["scenarios"]:
        if name not in plan.scenarios:
            raise InputError(f"the run has the scenario {name!r}, which the suite lacks", suite_file)
        if _get_agent_inputs(plan, name) != _get_agent_inputs(stored_plan, name):
            cause = f"the prompt or the profile of {name!r} has changed, so it needs a new run"
            raise InputError(cause, suite_file)
    return rejudge_run(SkillSuite(), run, RunSpec(plan.suite.name, plan.to_inputs(), settings), out=out)


def _get_agent_inputs(plan: Plan, scenario_id: str) -> tuple[str, list[str]]:
    scenario = plan.scenarios[scenario_id]
    return redact_text(plan.build_prompt(scenario)), plan.list_visible_files(scenario)
