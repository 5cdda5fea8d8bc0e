"""The built-in agent: a tool-calling loop in which a model runs shell commands in the sandbox."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

from assay import __version__
from assay.agents.limits import DEFAULT_MAX_TOKENS
from assay.agents.records import Exchange
from assay.agents.runtime import Runtime
from assay.agents.session import TRUNCATED_REPLY, AgentDescription, AgentOutput, Session
from assay.core import exact_json
from assay.core.errors import InputError
from assay.models import Client, Finish, Message, ModelError, Parameters, Tool, ToolCall
from assay.sandbox import Sandbox

BUILTIN_AGENT = "builtin"
_MAX_OUTPUT_CHARACTERS = 60_000
_MAX_COMMAND_BYTES = 100_000
_SHELL_TOOL = Tool(
    "shell",
    "Run a shell command in the workspace. Returns its exit code, stdout and stderr.",
    {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]},
)
_SYSTEM_PROMPT = (
    "You are a coding agent in a workspace without network. End by giving the user your whole answer."
)


class BuiltinAgent:
    name = BUILTIN_AGENT
    readable_paths: Sequence[Path] = ()

    def __init__(self, client: Client) -> None:
        if not client.model.tools:
            raise InputError(
                f"the built-in agent needs tool calls, which {client.model.key} does not support"
            )
        self._client = client
        has_cost_limit = client.budget.limit is not None
        self._parameters = Parameters(max_tokens=DEFAULT_MAX_TOKENS) if has_cost_limit else None

    def build_description(self, sandbox: Sandbox, runtime: Runtime) -> AgentDescription:
        return {"name": self.name, "version": __version__}

    def run_attempt(self, session: Session) -> AgentOutput:
        recorder = session.recorder
        system_prompt = "\n\n".join(filter(None, (_SYSTEM_PROMPT, session.instructions)))
        messages = [Message.system(system_prompt), Message.user(session.prompt)]
        for remaining_turns in reversed(range(session.limits.agent_turns)):
            request = recorder.put_blob(exact_json.dumps({"messages": [item.to_json() for item in messages]}))
            try:
                reply = self._client.chat(
                    messages,
                    tools=[_SHELL_TOOL],
                    parameters=self._parameters,
                    forbid_calls=not remaining_turns,
                )
            except ModelError as error:
                recorder.add(Exchange(request, None, Decimal(0), str(error)))
                return AgentOutput("", error.not_measured)
            response, usage = recorder.put_blob(exact_json.dumps(reply.to_json())), reply.usage
            is_truncated = reply.finish is Finish.LENGTH
            recorder.add(Exchange.from_reply(request, response, reply.cost, usage, truncated=is_truncated))
            if not reply.tool_calls or not remaining_turns:
                break
            messages.append(reply.message)
            messages += [Message.tool_result(call, _run_tool(call, session)) for call in reply.tool_calls]
        return AgentOutput(reply.text, TRUNCATED_REPLY if is_truncated else None)

    def cancel_requests(self) -> None:
        self._client.cancel_requests()


def _run_tool(call: ToolCall, session: Session) -> str:
    """Run the command in `call`, and return the tool result for the model."""
    command = (call.parse_arguments() or {}).get("command")
    if call.name != _SHELL_TOOL.name or not isinstance(command, str) or "\0" in command:
        return 'The only tool is shell, which takes {"command": "..."}.'
    if len(encoded := command.encode("utf-8", "replace")) > _MAX_COMMAND_BYTES:
        return f"A command may have at most {_MAX_COMMAND_BYTES} bytes."
    argv = ["bash", "-c", encoded.decode()]
    result = session.run_command(argv, session.limits.command_limits, from_model=True)
    status = (
        f"stopped at its limit of {result.stopped}" if result.stopped else f"exit code {result.exit_code}"
    )
    return f"{status}\nstdout:\n{_truncate_output(result.stdout)}\nstderr:\n{_truncate_output(result.stderr)}"


def _truncate_output(data: bytes) -> str:
    text = data.decode("utf-8", "replace")
    excess = len(text) - _MAX_OUTPUT_CHARACTERS
    return f"{text[:_MAX_OUTPUT_CHARACTERS]}\n[{excess} more characters]" if excess > 0 else text
