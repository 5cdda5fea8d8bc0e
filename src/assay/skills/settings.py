"""The settings that a skill run stores in its manifest, and the attempts that they define."""

from typing import NotRequired, TypedDict, cast

from assay.agents import AgentDescription
from assay.runs.store import Run
from assay.skills.evidence import AttemptKey
from assay.skills.plan import Plan
from assay.skills.report_schema import IsolationEntry

SUITE_NAME = "skill"


class RunSettings(TypedDict):
    agent: AgentDescription
    model: str | None
    platform: str
    isolation: IsolationEntry
    scenarios: list[str]
    repeat: int
    baseline: bool
    # Absent in a run of version 1.
    judge_version: NotRequired[int]


def read_settings(run: Run) -> RunSettings:
    return cast(RunSettings, run.manifest.settings)


def list_attempt_keys(plan: Plan, settings: RunSettings) -> list[AttemptKey]:
    """List the planned attempts. A baseline needs a condition that can be met without the skill."""
    keys = []
    for repeat in range(1, settings["repeat"] + 1):
        for name in settings["scenarios"]:
            conditions = plan.scenarios[name].conditions
            is_comparable = any(
                (conditions.answer, conditions.files, conditions.verify, conditions.judge, conditions.handoff)
            )
            keys.append(AttemptKey(name, repeat, baseline=False))
            if settings["baseline"] and is_comparable:
                keys.append(AttemptKey(name, repeat, baseline=True))
    return keys
