"""The records of an agent's processes and model requests. Field names are part of the stored format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NotRequired, Protocol, TypedDict

from assay.models.messages import Usage
from assay.sandbox import JobResult


def decode_lossless(data: bytes) -> str:
    """Decode UTF-8, mapping each invalid byte to a lone surrogate so that encoding restores it."""
    return data.decode("utf-8", "surrogateescape")


def encode_lossless(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


@dataclass(frozen=True, kw_only=True)
class CommandRun:
    command: Sequence[str]
    stdout: str = ""
    stderr: str = ""
    # None if the command was not run.
    exit_code: int | None = None
    # The sandbox limit that the command exceeded.
    stopped: str | None = None
    # An infrastructure error, for which the agent is not responsible.
    problem: str | None = None


class CapturedOutput(TypedDict):
    """The fields of a `CommandRun` that come from the sandbox."""

    stdout: str
    stderr: str
    exit_code: int
    stopped: str | None


def extract_output(result: JobResult) -> CapturedOutput:
    return {
        "stdout": decode_lossless(result.stdout),
        "stderr": decode_lossless(result.stderr),
        "exit_code": result.exit_code,
        "stopped": result.stopped,
    }


class TracedCommand(TypedDict):
    argv: Sequence[str]
    cwd: str
    # An index into `ProcessRun.commands`, or None for the root process.
    parent: int | None
    # The executed path, and the targets of descriptors 0 and 1. Older runs lack all three.
    program: NotRequired[str]
    stdin: NotRequired[str]
    stdout: NotRequired[str]


class TracedAccess(TypedDict):
    path: str
    # An index into `ProcessRun.commands`.
    command: int
    granted: bool
    # True for a metadata query, such as stat().
    look: bool
    # Present if the path was opened for writing.
    write: NotRequired[bool]
    # The withheld file whose content equals this file's.
    copy_of: NotRequired[str]


@dataclass(frozen=True, kw_only=True)
class ProcessRun(CommandRun):
    """A headless agent's process, or one command of the built-in agent."""

    # True if the model wrote this command.
    from_model: bool
    commands: Sequence[TracedCommand]
    accesses: Sequence[TracedAccess]


@dataclass(frozen=True)
class Exchange:
    """One model request. `request` and `response` are the digests of the blobs that contain the bodies."""

    request: str
    response: str | None
    cost: Decimal | None
    problem: str | None = None
    # None if the server did not count tokens.
    input_tokens: int | None = None
    output_tokens: int | None = None
    # True if the reply was cut off at the output token limit.
    truncated: bool = False

    @staticmethod
    def from_reply(
        request: str, response: str, cost: Decimal | None, usage: Usage | None, *, truncated: bool
    ) -> Exchange:
        input_tokens, output_tokens = (usage.input, usage.output) if usage else (None, None)
        return Exchange(request, response, cost, None, input_tokens, output_tokens, truncated)


@dataclass(kw_only=True)
class AgentActivity:
    """The records that an agent produced in one attempt, in chronological order."""

    processes: list[ProcessRun] = field(default_factory=list)
    exchanges: list[Exchange] = field(default_factory=list)


class Recorder(Protocol):
    """Stores the records of one attempt."""

    @property
    def attempt(self) -> AgentActivity:
        """The records added so far."""

    def add(self, record: ProcessRun | Exchange) -> None: ...

    def put_blob(self, content: bytes | str) -> str:
        """Store `content` and return its digest."""
