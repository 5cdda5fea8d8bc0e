"""The `Agent` protocol, and the `Session` through which an agent runs commands."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NotRequired, Protocol, TypedDict, cast

from assay.agents.limits import AttemptLimits
from assay.agents.records import ProcessRun, Recorder, TracedAccess, TracedCommand, extract_output
from assay.agents.runtime import Runtime
from assay.agents.workspace import AttemptDirectories
from assay.core.hashing import compute_digest, compute_file_digest
from assay.core.outcome import Blame, NotMeasured
from assay.sandbox import Job, JobResult, Limits, Sandbox, Trace
from assay.sandbox.filesystem import to_directory_prefixes

_BASE_ENV = frozendict(NO_COLOR="1", TERM="dumb", PYTHONDONTWRITEBYTECODE="1", GIT_CONFIG_NOSYSTEM="1")
# A smaller file can equal a withheld file by coincidence.
_MIN_COPY_BYTES = 64


class WithheldFiles:
    """An index of the files that the agent must not see, for detecting copies of them by content."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._names_by_size_and_digest: dict[int, dict[str, str]] = {}
        for name, content in files.items():
            if len(content) >= _MIN_COPY_BYTES:
                self._names_by_size_and_digest.setdefault(len(content), {})[compute_digest(content)] = name

    def find_original(self, path: Path) -> str | None:
        """Return the name of the withheld file that has the same content as `path`, if any."""
        try:
            names_by_digest = self._names_by_size_and_digest.get(path.stat().st_size)
            return (
                names_by_digest.get(compute_file_digest(path)) if names_by_digest and path.is_file() else None
            )
        except OSError:
            return None


@dataclass(frozen=True, kw_only=True)
class Session:
    """The inputs and the environment of one attempt."""

    prompt: str
    # Appended to the built-in agent's system prompt. A headless agent has its own system prompt.
    instructions: str = ""
    limits: AttemptLimits
    sandbox: Sandbox
    directories: AttemptDirectories
    runtime: Runtime
    recorder: Recorder
    withheld_files: WithheldFiles

    def run_command(
        self,
        command: Sequence[str],
        limits: Limits,
        *,
        stdin: bytes = b"",
        env: Mapping[str, str] = frozendict(),
        ports: Sequence[int] = (),
        from_model: bool = False,
    ) -> JobResult:
        """Run `command` in the sandbox with tracing, and record it as a `ProcessRun`."""
        directories = self.directories
        directory_env = {"HOME": str(directories.home), "TMPDIR": str(directories.temporary)}
        job = Job(
            command,
            cwd=directories.workspace,
            read=self.runtime.readable_paths,
            write=[directories.root],
            env={"PATH": self.runtime.search_path, **directory_env, **_BASE_ENV, **env},
            stdin=stdin,
            limits=limits,
            ports=ports,
            trace=True,
        )
        result = self.sandbox.run(job)
        trace = result.trace
        assert trace
        process = ProcessRun(
            command=command,
            from_model=from_model,
            commands=[cast(TracedCommand, asdict(command)) for command in trace.commands],
            accesses=list(self._iter_relevant_accesses(trace)),
            problem=None if trace.complete else "the trace exceeded its size limit",
            **extract_output(result),
        )
        self.recorder.add(process)
        return result

    def _iter_relevant_accesses(self, trace: Trace) -> Iterator[TracedAccess]:
        """Skip accesses to the runtime, and those to the attempt's other directories that failed.

        An access to a copy of a withheld file in the runtime is kept, with `copy_of` set. Hidden files in the
        agent's home are its CLI's state, and are skipped too.
        """
        workspace_prefixes = to_directory_prefixes([self.directories.workspace])
        root_prefixes = to_directory_prefixes([self.directories.root])
        state_prefix = f"{self.directories.home}/."
        runtime_prefixes = to_directory_prefixes(path.resolve() for path in self.runtime.readable_paths)
        for access in trace.accesses:
            entry = TracedAccess(
                path=access.path, command=access.command, granted=access.granted, look=access.look
            )
            if access.write:
                entry["write"] = True
            path = f"{access.path}/"
            if path.startswith(runtime_prefixes):
                if access.granted and (original := self.withheld_files.find_original(Path(access.path))):
                    yield {**entry, "copy_of": original}
            elif (
                path.startswith(workspace_prefixes)
                or not path.startswith(root_prefixes)
                or (access.granted and not path.startswith(state_prefix))
            ):
                yield entry


@dataclass(frozen=True)
class AgentOutput:
    text: str
    # Why the agent did not finish. With `Blame.SUBJECT`, it is the agent's own failure.
    not_measured: NotMeasured | None = None


TRUNCATED_REPLY = NotMeasured("the model's last reply was cut off at its token limit", Blame.SUBJECT)


class AgentDescription(TypedDict):
    """Identifies an agent and its version in a run's manifest and report."""

    name: str
    command: NotRequired[str]
    version: NotRequired[str]
    # The digest of each file that a custom command names.
    files: NotRequired[dict[str, str]]


class Agent(Protocol):
    name: str
    # The paths that the agent's executable needs to read.
    readable_paths: Sequence[Path]

    def build_description(self, sandbox: Sandbox, runtime: Runtime) -> AgentDescription:
        """Identify the agent. Raise SandboxError if it cannot start in `sandbox`."""

    def run_attempt(self, session: Session) -> AgentOutput:
        """Run the agent to completion. Raise SandboxError or TimeoutError if the infrastructure fails."""

    def cancel_requests(self) -> None:
        """Stop sending model requests from this process, because the run was interrupted."""
