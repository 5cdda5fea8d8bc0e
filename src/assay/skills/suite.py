"""The skill suite's implementation of the common run lifecycle."""

import platform
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from pathlib import Path
from typing import override

from assay.agents import AgentSetup, create_agent
from assay.core.errors import InputError, select_names
from assay.core.outcome import Outcome
from assay.core.system import count_cpus
from assay.models import Budget, Client, Model
from assay.report.terminal import OnProgress
from assay.runs import LoadContext, Record, Run, RunSpec, RunWriter, Suite
from assay.runs.store import JUNIT_FILE, PAGE_FILE, RESULTS_DIRECTORY, SUMMARY_FILE
from assay.sandbox import open_sandbox
from assay.skills.judge.report import build_report
from assay.skills.plan import Plan, is_within, read_judge_version
from assay.skills.report_schema import CaseEntry, SkillReport
from assay.skills.settings import SUITE_NAME, RunSettings
lazy from assay.skills.collect.collector import Collector
lazy from assay.skills.collect.scheduler import AttemptScheduler
lazy from assay.skills.load.project import load_project
lazy from assay.skills.render import render_html, render_junit_report, render_markdown


@dataclass(frozen=True, kw_only=True)
class SkillOptions:
    suite_file: Path
    agent: AgentSetup
    scenarios: Sequence[str] | None
    repeat: int
    baseline: bool
    judge: Model | None
    max_cost: Decimal | None
    sandbox: str | None
    jobs: int | None


class SkillSuite(Suite[SkillOptions, AttemptScheduler, SkillReport]):
    name = SUITE_NAME

    @override
    def load(self, options: SkillOptions, context: LoadContext) -> tuple[RunSpec, AttemptScheduler]:
        project = load_project(options.suite_file)
        if context.resumed_run:
            stored_version = read_judge_version(context.resumed_run)
            project = replace(project, plan=replace(project.plan, judge_version=stored_version))
        plan, budget = project.plan, Budget(options.max_cost)
        scenario_ids = select_names("scenario", options.scenarios, plan.scenarios, options.suite_file)
        if options.repeat < 1:
            raise InputError("--repeat must be at least 1")
        agent = create_agent(options.agent, budget)
        judge = Client(options.judge, budget=budget) if options.judge else None

        temporary_directory = context.resources.enter_context(
            tempfile.TemporaryDirectory(prefix="assay-", ignore_cleanup_errors=True)
        )
        sandbox, isolation = context.resources.enter_context(open_sandbox(options.sandbox, trace=True))
        collector = Collector(
            project,
            agent=agent,
            judge=judge,
            sandbox=sandbox,
            temporary_directory=Path(temporary_directory).resolve(),
            extra_paths=[path.resolve() for path in options.agent.read],
        )
        collector.check_exposure(context.output_directory or RESULTS_DIRECTORY)
        settings: RunSettings = {
            "agent": agent.build_description(sandbox, collector.runtime),
            "model": options.agent.model.key if options.agent.model else None,
            "platform": f"{platform.system()} {platform.machine()}",
            "isolation": {"sandbox": isolation.sandbox, "level": isolation.level, "gaps": isolation.gaps},
            "scenarios": scenario_ids,
            "repeat": options.repeat,
            "baseline": options.baseline,
        }
        if not plan.is_legacy:
            settings["judge_version"] = plan.judge_version
        scheduler = AttemptScheduler(plan, collector, budget, options.jobs or count_cpus())
        return RunSpec(plan.suite.name, plan.to_inputs(), settings), scheduler

    @override
    def collect(self, plan: AttemptScheduler, run: RunWriter, on_progress: OnProgress) -> None:
        plan.run_attempts(run, on_progress)

    @override
    def judge(self, run: Run) -> SkillReport:
        return build_report(run)

    @override
    def render_outputs(self, run: Run, report: SkillReport) -> Mapping[str, str]:
        return {
            SUMMARY_FILE: render_markdown(report, is_complete=run.manifest.complete),
            JUNIT_FILE: render_junit_report(report),
            PAGE_FILE: render_html(report, is_complete=run.manifest.complete),
        }

    @override
    def list_records(self, run: Run, report: SkillReport) -> Iterator[Record]:
        plan = Plan.from_run(run)
        suite = plan.suite
        subject_files = {
            path: plan.files[path] for path in plan.files if is_within(path, [plan.skill_directory])
        }
        for case in report["cases"]:
            scenario = plan.scenarios[case["id"]]
            # The content of the skill's files belongs to the subject, not to the case.
            visible_files = {
                path: None if path in subject_files else plan.files[path]
                for path in plan.list_visible_files(scenario)
            }
            conditions = scenario.conditions
            interpreters = [suite.interpreters.get(item.interpreter or "") for item in conditions.files]
            verifier_files = [plan.select_verifier_files(verifier) for verifier in conditions.verify]
            suite_rules = (suite.lookup, suite.withheld, suite.leak, plan.answer_class, plan.judge_version)
            yield Record(
                case["id"],
                Outcome(case["outcome"]),
                _format_verdict(case),
                subject=(report["agent"], report["model"], subject_files),
                case=(plan.build_prompt(scenario), visible_files, report["repeat"]),
                rules=(conditions, scenario.forbidden, verifier_files, suite_rules),
                engine=(run.manifest.assay_version, report["isolation"], report["judges"], interpreters),
                behavior=_summarize_behavior(case),
            )


def _format_verdict(case: CaseEntry) -> str:
    failure_class = f" ({case['class']})" if case["class"] else ""
    pass_count = f" {case['passed']}/{case['measured']}" if case["planned"] > 1 else ""
    return f"{case['outcome']}{failure_class}{pass_count}"


def _summarize_behavior(case: CaseEntry) -> list[object]:
    """Return each attempt's seal, lookup outputs and commands."""
    records = (attempt["record"] for attempt in case["attempts"])
    return [
        record and (record["seal"], [run["stdout"] for run in record["lookups"]], record["commands"])
        for record in records
    ]
