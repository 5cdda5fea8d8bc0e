"""An agent that is an external program: it reads the prompt from stdin and writes the answer to stdout."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from assay.agents.presets import PRESETS, configure_command
from assay.agents.programs import Program
from assay.agents.records import Exchange, decode_lossless, encode_lossless
from assay.agents.runtime import Runtime
from assay.agents.session import TRUNCATED_REPLY, AgentDescription, AgentOutput, Session
from assay.core.hashing import compute_file_digest
from assay.core.outcome import Blame, NotMeasured
from assay.core.secrets import redact_text
from assay.report.text import format_one_line
from assay.sandbox import Job, JobResult, Limits, Sandbox, SandboxError
lazy from assay.agents.proxy import RecordingProxy

# The name of an agent that has a command line and no preset.
COMMAND_AGENT = "command"
# The shell's exit codes for "not executable" and "not found".
_EXEC_FAILURE_CODES = (126, 127)
_VERSION_TIMEOUT_SECONDS = 120


class HeadlessAgent:
    def __init__(self, name: str, program: Program, proxy: RecordingProxy | None) -> None:
        self.name = name
        self.readable_paths = program.readable_paths
        self._program = program
        self._proxy = proxy

    def build_description(self, sandbox: Sandbox, runtime: Runtime) -> AgentDescription:
        command = self._program.command
        description = AgentDescription(name=self.name, command=shlex.join(map(redact_text, command)))
        if self.name == COMMAND_AGENT:
            files = [path for path in self.readable_paths if str(path) in command and path.is_file()]
            return {**description, "files": {path.name: compute_file_digest(path) for path in files}}
        if self.name == "opencode" and not shutil.which("rg", path=runtime.search_path):
            raise SandboxError("opencode needs ripgrep and cannot download it in the sandbox; install rg")
        return {**description, "version": self._query_version(sandbox, runtime)}

    def _query_version(self, sandbox: Sandbox, runtime: Runtime) -> str:
        with tempfile.TemporaryDirectory(prefix="assay-") as directory:
            home = Path(directory).resolve()
            env = {"HOME": str(home), "TMPDIR": str(home), "PATH": runtime.search_path, **self._program.env}
            command = [*self._program.command, "--version"]
            limits = Limits(wall_seconds=_VERSION_TIMEOUT_SECONDS)
            result = sandbox.run(Job(command, home, runtime.readable_paths, [home], env, limits=limits))
        if result.exit_code:
            raise SandboxError(f"{self.name} does not start in the sandbox: {_format_output_tail(result)}")
        return format_one_line(decode_lossless(result.stdout), 100)

    def run_attempt(self, session: Session) -> AgentOutput:
        command, env, ports = self._program.command, self._program.env, []
        with ExitStack() as exit_stack:
            if self._proxy:
                endpoint = exit_stack.enter_context(
                    self._proxy.open_endpoint(session.recorder, session.limits.model_failures)
                )
                options = PRESETS.get(self.name, configure_command)(endpoint, session.directories)
                command, env, ports = [*command, *options.arguments], {**options.env, **env}, [endpoint.port]
            stdin = encode_lossless(session.prompt)
            result = session.run_command(
                command, session.limits.agent_limits, stdin=stdin, env=env, ports=ports
            )
        cause = self._find_unmeasured_cause(result, session.recorder.attempt.exchanges)
        return AgentOutput(decode_lossless(result.stdout), cause)

    def cancel_requests(self) -> None:
        """Do nothing: the agent's process sends the requests, and closing the sandbox terminates it."""

    def _find_unmeasured_cause(self, result: JobResult, exchanges: Sequence[Exchange]) -> NotMeasured | None:
        """Check `exchanges` before the exit code, because a CLI may exit 0 after a model error."""
        if exchanges and (problem := exchanges[-1].problem):
            return NotMeasured(f"the model request failed: {problem}", Blame.ENVIRONMENT)
        if self.name != COMMAND_AGENT and not exchanges:
            reason = f"{self.name} sent no model request: {_format_output_tail(result)}"
            return NotMeasured(reason, Blame.ENVIRONMENT)
        if exchanges and exchanges[-1].truncated:
            return TRUNCATED_REPLY
        if result.stopped:
            return NotMeasured(f"the agent was stopped at its limit of {result.stopped}", Blame.SUBJECT)
        if result.exit_code:
            is_unstarted = result.exit_code in _EXEC_FAILURE_CODES and not (result.stdout or exchanges)
            blame = Blame.ENVIRONMENT if is_unstarted else Blame.SUBJECT
            reason = f"the agent exited with code {result.exit_code}"
            if result.stderr and (denied_path := _find_denied_path(result)):
                reason += f" (it may need --agent-read {denied_path})"
            return NotMeasured(f"{reason}: {_format_output_tail(result)}", blame)
        return None


def _find_denied_path(result: JobResult) -> str | None:
    """Return the last path that exists on the host and that the agent's root process failed to open."""
    accesses = result.trace.accesses if result.trace else ()
    paths = [access.path for access in accesses if not (access.granted or access.look or access.command)]
    return next((path for path in reversed(paths) if os.access(path, os.F_OK)), None)


def _format_output_tail(result: JobResult) -> str:
    return format_one_line(decode_lossless((result.stderr or result.stdout)[-1000:]))[-300:] or "no output"
