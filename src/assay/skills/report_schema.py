"""The structure of a skill run's report.json."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NotRequired, TypedDict

from assay.agents import AgentDescription
from assay.core.outcome import Blame, Outcome
from assay.skills.schema import FailureClass

# `class` is a keyword, so this key needs the functional syntax.
_Classified = TypedDict("_Classified", {"class": FailureClass | None})


class CommandEntry(TypedDict):
    # The string "not run" if the command did not run. Then `reason` explains why.
    command: Sequence[str] | str
    reason: NotRequired[str]
    stdout: str
    stderr: str
    exit_code: int | None
    # For a lookup: why the broker rejected its arguments, or None.
    refused: NotRequired[str | None]


class TokenCounts(TypedDict):
    """The tokens of an agent's model requests, without the judge's. `input` includes cached tokens."""

    input: int
    output: int


class TokenComparison(TypedDict):
    """The mean tokens of an attempt, over the repeats that have counts both with and without the skill."""

    with_skill: TokenCounts
    without_skill: TokenCounts


class AttemptRecord(TypedDict):
    attempt: str
    prompt: str
    visible_files: list[str]
    fact_sources: list[str]
    files_opened: list[str]
    lookups: list[CommandEntry]
    commands: list[str]
    blocked_paths: list[str]
    processes: list[CommandEntry]
    answer: str | None
    files: Mapping[str, str]
    seal: str | None
    interpreter: CommandEntry
    model_requests: int
    cost: Decimal | None
    seconds: Decimal | None
    # A run of judge version 1 lacks these. `interpreter` is the last of `interpreters`.
    interpreters: NotRequired[list[CommandEntry]]
    verifiers: NotRequired[list[CommandEntry]]
    tokens: NotRequired[TokenCounts | None]


class CheckEntry(_Classified):
    name: str
    outcome: Outcome
    evidence: str
    # For a pattern that did not match, or a verifier that failed: the start of the actual text.
    actual: NotRequired[str]


class Verdict(_Classified):
    outcome: Outcome
    reason: str | None
    blame: Blame | None


class AttemptEntry(Verdict):
    repeat: int
    # The outcome of only those checks that a baseline attempt can pass too.
    result: Outcome | None
    checks: list[CheckEntry]
    # None if the attempt never started.
    record: AttemptRecord | None


class PassRate(TypedDict):
    passed: int
    measured: int
    planned: int
    pass_rate: float | None
    # The 95% Wilson interval of `pass_rate`.
    interval: list[float] | None


class CaseBaseline(TypedDict):
    with_skill: PassRate
    without_skill: PassRate
    # The attempts without the skill.
    attempts: list[AttemptEntry]
    tokens: NotRequired[TokenComparison]


class CaseEntry(Verdict, PassRate):
    id: str
    route: str
    attempts: list[AttemptEntry]
    baseline: CaseBaseline | None


class BaselineGain(TypedDict):
    # The number of scenarios that were measured both with and without the skill, out of `planned`.
    scenarios: int
    planned: int
    gain: float | None
    # The 95% bootstrap interval of `gain`.
    interval: list[float] | None
    tokens: NotRequired[TokenComparison]


class Summary(PassRate):
    outcomes: dict[Outcome, int]
    classes: dict[FailureClass, int]
    cost: Decimal | None
    baseline: BaselineGain | None


class IsolationEntry(TypedDict):
    sandbox: str
    level: str
    gaps: Sequence[str]


class SkillReport(TypedDict):
    suite: str
    name: str
    skill: str
    agent: AgentDescription
    model: str | None
    platform: str
    isolation: IsolationEntry
    repeat: int
    judges: list[str]
    summary: Summary
    # The mean tokens of an attempt with the skill, if any were counted.
    tokens: NotRequired[TokenCounts]
    cases: list[CaseEntry]
