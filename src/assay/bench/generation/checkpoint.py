"""The checkpoint: an append-only journal next to the experiment file.

Each reply is appended before it is processed further.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from assay.bench.generation.dialogue import Exchange, Turn
from assay.core import system
from assay.core.errors import InputError
from assay.core.journal import Journal, read_journal
from assay.core.loading import StrictModel
from assay.models import Message, ModelError, Price, Reply
from assay.runs.store import MANIFEST_FILE, RESULTS_DIRECTORY, Run

FORMAT_VERSION = 1
SUFFIX = ".jsonl"
_ZERO = Decimal(0)


class AnswerKey(NamedTuple):
    task: str
    model: str
    run: int


class TaskSetup(StrictModel):
    name: str
    fingerprint: str
    messages: list[dict[str, Any]]
    # The metadata objects that are described in the prompt.
    shown: list[str]


class ModelSetup(StrictModel):
    # `lookup` and `base_url` are the arguments of `find_model`.
    lookup: str
    base_url: str | None
    id: str
    channel: str
    vendor: str
    parameters: dict[str, Any]
    price: Price | None


class ExperimentSetup(StrictModel):
    """The definition of an experiment. Each `--resume` appends a setup that extends the previous one."""

    format_version: int = FORMAT_VERSION
    created: str
    category: str
    edition: str
    edition_source: str
    edition_fingerprint: str
    axes: list[str]
    repairs: bool
    mock: str | None
    bank: Path | None
    catalogue: Path | None
    overrides: dict[str, Any]
    max_cost: Decimal | None
    runs: int
    tasks: dict[str, TaskSetup]
    models: dict[str, ModelSetup]

    def get_parameters(self, key: AnswerKey) -> dict[str, Any]:
        """Return the request parameters. The run index is added to the seed so that runs differ."""
        parameters = self.models[key.model].parameters
        return parameters | {"seed": parameters["seed"] + key.run} if "seed" in parameters else parameters


@dataclass(slots=True)
class AnswerState:
    """The state of one answer, derived from its events in the journal."""

    exchanges: list[Exchange] = field(default_factory=list)
    # The cost of the input tokens of each exchange, or None if it is unknown.
    input_costs: list[Decimal | None] = field(default_factory=list)
    done: bool = False
    opened_objects: list[str] = field(default_factory=list)
    error: str | None = None
    failed_attempts: int = 0
    # An upper bound on the cost of requests that were lost, timed out or returned no usage.
    unconfirmed_cost: Decimal = _ZERO
    _in_flight_cost: Decimal = _ZERO

    def add_request(self, max_cost: Decimal) -> None:
        self.unconfirmed_cost += max_cost
        self._in_flight_cost = max_cost

    def settle_request(self, *, cost_known: bool) -> None:
        if cost_known:
            self.unconfirmed_cost -= self._in_flight_cost
        self._in_flight_cost = _ZERO

    def add_reply(self, exchange: Exchange, input_cost: Decimal | None) -> None:
        self.settle_request(cost_known=exchange.reply.cost is not None)
        self.exchanges.append(exchange)
        self.input_costs.append(input_cost)

    def add_failure(self, *, may_be_billed: bool) -> None:
        self.settle_request(cost_known=not may_be_billed)
        self.failed_attempts += 1

    def mark_ended(self, opened_objects: list[str], error: str | None) -> None:
        self.done, self.opened_objects, self.error = error is None, opened_objects, error

    @property
    def cost(self) -> Decimal:
        return sum((exchange.reply.cost or _ZERO for exchange in self.exchanges), _ZERO)


@dataclass
class CheckpointState:
    setup: ExperimentSetup | None = None
    answers: defaultdict[AnswerKey, AnswerState] = field(default_factory=lambda: defaultdict(AnswerState))

    @property
    def spent(self) -> Decimal:
        return sum((answer.cost + answer.unconfirmed_cost for answer in self.answers.values()), _ZERO)


def sum_unconfirmed_cost(answers: Mapping[AnswerKey, AnswerState]) -> Decimal:
    return sum((answer.unconfirmed_cost for answer in answers.values()), _ZERO)


def create_checkpoint(category: str, out: Path | None) -> Path:
    """Create an empty journal under a name that no existing experiment uses, and return its path.

    `out` is the experiment file, or the directory in which to generate a name.
    """
    experiment_file = out if out and out.suffix == ".json" else None
    directory = experiment_file.parent if experiment_file else out or RESULTS_DIRECTORY
    stem = (
        experiment_file.stem if experiment_file else f"experiment_{category}_{datetime.now():%Y%m%d_%H%M%S}"
    )
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError, PermissionError) as error:
        raise InputError(f"cannot write an experiment here: {error.strerror}", directory) from None
    suffixes = count(2)
    journal = directory / f"{stem}{SUFFIX}"
    while not _try_create_journal(journal):
        if experiment_file and not experiment_file.exists() and next(read_journal(journal), None) is None:
            break  # A previous run was killed before it wrote anything.
        if experiment_file:
            raise InputError(
                "an experiment is never overwritten; use --resume or another name", experiment_file
            )
        journal = directory / f"{stem}_{next(suffixes)}{SUFFIX}"
    return journal


def _try_create_journal(journal: Path) -> bool:
    if journal.with_suffix(".json").exists():
        return False
    try:
        journal.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def find_checkpoint(run: Path) -> Path:
    """Return the journal of the experiment that `run` identifies.

    `run` may be the experiment file, the journal, the experiment's name, its directory, or a run that scored
    it.
    """
    name = (run.stem if run.suffix in (".json", SUFFIX) else run.name) + SUFFIX
    candidates = [run.parent / name, RESULTS_DIRECTORY / run.parent / name]
    if run.is_dir():
        contained = sorted(run.glob(f"experiment_*{SUFFIX}"))
        if len(contained) > 1:
            raise InputError(f"the directory contains {len(contained)} experiments; specify one of them", run)
        candidates = contained + candidates
        if (run / MANIFEST_FILE).is_file():
            candidates.append(RESULTS_DIRECTORY / f"{Run.open(run).manifest.name}{SUFFIX}")
    if journal := next((path for path in candidates if path.is_file()), None):
        return journal
    raise InputError(f"there is no checkpoint ({SUFFIX}) to resume from", run)


def read_state(path: Path) -> CheckpointState:
    state = CheckpointState()
    for line_number, event in enumerate(read_journal(path), 1):
        try:
            _apply_event(state, event)
        except LookupError, TypeError, ValueError, AttributeError, ArithmeticError:
            cause = f"the line is not an event of a checkpoint of format version {FORMAT_VERSION}"
            raise InputError(cause, path, line_number) from None
    if state.setup is None:
        raise InputError("the checkpoint is empty; start the experiment again", path)
    return state


def _apply_event(state: CheckpointState, event: dict[str, Any]) -> None:
    kind = event.pop("event")
    if kind == "setup":
        if event["format_version"] != FORMAT_VERSION:
            raise ValueError(kind)
        state.setup = ExperimentSetup.model_validate(event)
        for answer in state.answers.values():
            answer.settle_request(cost_known=False)
        return
    answer = state.answers[AnswerKey(event["task"], event["model"], event["run"])]
    if kind == "sent":
        answer.add_request(Decimal(event["most"]))
    elif kind == "failure":
        answer.add_failure(may_be_billed=event["may_be_billed"])
    elif kind == "reply":
        turn = Turn(tuple(map(Message.from_json, event["added"])), event["forbid_calls"], event["repair"])
        input_cost = None if event["input_cost"] is None else Decimal(event["input_cost"])
        answer.add_reply(Exchange(turn, Reply.from_json(event["reply"])), input_cost)
    elif kind == "end":
        answer.mark_ended(event["opened"], event["error"])
    else:
        raise ValueError(kind)


@contextmanager
def open_checkpoint(path: Path) -> Iterator[Journal]:
    """Open the journal at `path` for appending, holding an exclusive lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_name(f".{path.stem}.lock").open("ab") as lock:
        if not system.try_lock(lock):
            raise InputError("another process is generating this experiment", path)
        journal = Journal(path)
        try:
            yield journal
        finally:
            journal.close()


def write_setup(journal: Journal, setup: ExperimentSetup) -> None:
    journal.append({"event": "setup", **setup.model_dump()})


class AnswerRecorder:
    """Appends one answer's events to the journal, and updates its state as `read_state` would."""

    def __init__(self, journal: Journal, key: AnswerKey, answer: AnswerState) -> None:
        self._journal = journal
        self._key_fields = key._asdict()
        self._answer = answer

    def _append_event(self, event: str, **fields: object) -> None:
        self._journal.append({"event": event, **self._key_fields, **fields})

    def on_send(self, max_cost: Decimal) -> None:
        if max_cost:
            self._append_event("sent", most=max_cost)
            self._answer.add_request(max_cost)

    def on_failure(self, error: ModelError, possible_cost: Decimal) -> None:
        may_be_billed = bool(possible_cost)
        self._append_event("failure", failure=error.failure, detail=error.detail, may_be_billed=may_be_billed)
        self._answer.add_failure(may_be_billed=may_be_billed)

    def record_reply(self, turn: Turn, reply: Reply, price: Price | None) -> None:
        input_cost = None
        if price and reply.usage and reply.cost is not None:
            input_cost = min(price.compute_input_cost(reply.usage), reply.cost)
        self._append_event(
            "reply",
            added=[message.to_json() for message in turn.added],
            forbid_calls=turn.forbid_calls,
            repair=turn.repair,
            reply=reply.to_json(),
            input_cost=input_cost,
        )
        self._answer.add_reply(Exchange(turn, reply), input_cost)

    def record_end(self, opened_objects: list[str], error: ModelError | None = None) -> None:
        reason = None if error is None else str(error)
        self._append_event("end", opened=opened_objects, error=reason)
        self._answer.mark_ended(opened_objects, reason)
