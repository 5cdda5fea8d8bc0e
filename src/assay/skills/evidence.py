"""The records of samples.jsonl, and their grouping into attempts.

Field names are part of the stored format.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from assay.agents import AgentActivity, CommandRun, Exchange, ProcessRun
from assay.core.hashing import compute_fingerprint
from assay.core.outcome import Blame, NotMeasured
from assay.models.judge import JudgeReply
from assay.runs.store import Run, RunWriter


class AttemptKey(NamedTuple):
    scenario: str
    repeat: int
    baseline: bool


@dataclass(frozen=True)
class AttemptStart:
    scenario: str
    repeat: int
    baseline: bool
    prompt: str
    visible: Sequence[str]
    workspace: str
    # The host paths of the withheld fact sources.
    sources: Sequence[str]
    # The host paths of the suite file, evals/ and the run's own files.
    graders: Sequence[str]


@dataclass(frozen=True, kw_only=True)
class LookupRun(CommandRun):
    arguments: Sequence[str]
    # Why the broker rejected the arguments, if it did.
    refused: str | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    files: Mapping[str, str]
    seal: str
    seconds: Decimal
    problem: str | None = None
    blame: str | None = None
    # The visible files that the agent removed.
    deleted: Sequence[str] = ()

    @property
    def not_measured(self) -> NotMeasured | None:
        return NotMeasured(self.problem, Blame(self.blame or "")) if self.problem else None


def compute_seal(text: str, files: Mapping[str, str]) -> str:
    return compute_fingerprint(text, files)


@dataclass(frozen=True, kw_only=True)
class InterpreterRun(CommandRun):
    # A digest of the sealed answer's file and of the interpreter's settings.
    subject: str


@dataclass(frozen=True, kw_only=True)
class VerifierRun(CommandRun):
    # A digest of the sealed answer, and of the verifier's command and files.
    subject: str


type Record = (
    AttemptStart | LookupRun | ProcessRun | Exchange | Answer | InterpreterRun | VerifierRun | JudgeReply
)
_RECORD_TYPES: Mapping[str, Callable[..., Record]] = frozendict(
    {
        "start": AttemptStart,
        "lookup": LookupRun,
        "process": ProcessRun,
        "exchange": Exchange,
        "answer": Answer,
        "interpreter": InterpreterRun,
        "verifier": VerifierRun,
        "opinion": JudgeReply,
    }
)
_KIND_NAMES = {record_type: kind for kind, record_type in _RECORD_TYPES.items()}


def sum_costs(costs: Sequence[Decimal | None]) -> Decimal | None:
    """Return the total, or None if any cost is unknown."""
    return None if None in costs else sum((cost or Decimal(0) for cost in costs), Decimal(0))


@dataclass
class Attempt(AgentActivity):
    id: str
    start: AttemptStart
    lookups: list[LookupRun] = field(default_factory=list)
    answer: Answer | None = None
    # The latest run for each `subject`.
    interpreter_runs: dict[str, InterpreterRun] = field(default_factory=dict)
    verifier_runs: dict[str, VerifierRun] = field(default_factory=dict)
    judge_replies: list[JudgeReply] = field(default_factory=list)

    @property
    def key(self) -> AttemptKey:
        return AttemptKey(self.start.scenario, self.start.repeat, self.start.baseline)

    @property
    def cost(self) -> Decimal | None:
        return sum_costs([item.cost for item in self.exchanges] + [item.cost for item in self.judge_replies])

    def add(self, record: Record) -> None:
        match record:
            case LookupRun():
                self.lookups.append(record)
            case ProcessRun():
                self.processes.append(record)
            case Exchange():
                self.exchanges.append(record)
            case Answer():
                self.answer = self.answer or record
            case InterpreterRun():
                self.interpreter_runs[record.subject] = record
            case VerifierRun():
                self.verifier_runs[record.subject] = record
            case JudgeReply():
                self.judge_replies.append(record)


class AttemptRecorder:
    """Appends one attempt's records to the run.

    After a failed write, every later call raises the same error, so an attempt with incomplete evidence never
    gets an answer.
    """

    def __init__(self, run: RunWriter, attempt: Attempt) -> None:
        self.attempt = attempt
        self._run = run
        self._error: OSError | None = None

    def add(self, record: Record) -> None:
        if self._error:
            raise self._error
        try:
            self._run.append({"attempt": self.attempt.id, "kind": _KIND_NAMES[type(record)], **vars(record)})
        except OSError as error:
            self._error = error
            raise
        self.attempt.add(record)

    def put_blob(self, content: bytes | str) -> str:
        if self._error:
            raise self._error
        try:
            return self._run.put_blob(content)
        except OSError as error:
            self._error = error
            raise

    def close(self) -> None:
        """Reject further records, such as those of a server thread that missed its shutdown deadline."""
        self._error = OSError(f"the attempt {self.attempt.id} has ended")


def read_attempts(run: Run) -> list[Attempt]:
    """Return the attempts in start order. A retry has the same `key` as the attempt that it replaces."""
    attempts: dict[str, Attempt] = {}
    for sample in run.iter_samples():
        attempt_id = sample.pop("attempt")
        record = _RECORD_TYPES[sample.pop("kind")](**sample)
        if isinstance(record, AttemptStart):
            attempts[attempt_id] = Attempt(attempt_id, record)
        else:
            attempts[attempt_id].add(record)
    return list(attempts.values())
