"""Create an agent from the `--agent`, `--agent-command`, `--agent-read` and `--model` options."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from assay.agents.builtin import BUILTIN_AGENT, BuiltinAgent
from assay.agents.headless import COMMAND_AGENT, HeadlessAgent
from assay.agents.presets import PRESETS
from assay.agents.programs import find_shell_operator, parse_command, wrap_in_shell
from assay.agents.session import Agent
from assay.core.errors import InputError, describe_unknown
from assay.core.secrets import register_inline_secrets
from assay.models import Budget, Client, Model
lazy from assay.agents.proxy import RecordingProxy

AGENT_NAMES = (BUILTIN_AGENT, *PRESETS)


@dataclass(frozen=True)
class AgentSetup:
    """The user's choice of agent.

    `name` is one of AGENT_NAMES. Without `name`, `command` is a custom agent. With `name`, `command` is the
    command line that starts that CLI.
    """

    name: str | None = None
    command: str | None = None
    model: Model | None = None
    # Additional files and directories that the agent may read.
    read: Sequence[Path] = ()


def create_agent(setup: AgentSetup, budget: Budget) -> Agent:
    """Create an agent whose model requests are charged to `budget`. Raise InputError for a bad `setup`."""
    for path in setup.read:
        if not path.exists():
            raise InputError(f"--agent-read path does not exist: {path}")
    name = setup.name or (COMMAND_AGENT if setup.command is not None else BUILTIN_AGENT)
    if setup.name is not None and name not in AGENT_NAMES:
        raise InputError(describe_unknown("agent", name, AGENT_NAMES))
    if setup.model is None and name != COMMAND_AGENT:
        raise InputError(f"the {name} agent needs --model; to run a custom agent, pass only --agent-command")
    if name == BUILTIN_AGENT and setup.model:
        if setup.command is not None:
            raise InputError("the built-in agent does not accept --agent-command")
        return BuiltinAgent(Client(setup.model, budget=budget))
    command_line = name if setup.command is None else setup.command
    try:
        register_inline_secrets(command_line)
        needs_shell = name == COMMAND_AGENT and find_shell_operator(command_line)
        program = wrap_in_shell(command_line) if needs_shell else parse_command(command_line, Path.cwd())
    except ValueError as error:
        raise InputError(f"cannot run the agent: {error}") from None
    return HeadlessAgent(name, program, RecordingProxy(setup.model, budget) if setup.model else None)
