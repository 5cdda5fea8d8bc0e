"""Run coding agents in a sandbox, and record their commands, file accesses and model traffic.

`create_agent` builds an `Agent` from an `AgentSetup`. For each attempt, the caller creates a workspace and
passes a `Session` to `Agent.run_attempt`. A `Transcript` interprets the records afterwards.
"""

from assay.agents.factory import AgentSetup, create_agent
from assay.agents.limits import AttemptLimits
from assay.agents.records import AgentActivity, CommandRun, Exchange, ProcessRun, Recorder
from assay.agents.runtime import Runtime, create_runtime
from assay.agents.session import Agent, AgentDescription, AgentOutput, Session, WithheldFiles
from assay.agents.transcript import Transcript
from assay.agents.workspace import AttemptDirectories

__all__ = [
    "Agent",
    "AgentActivity",
    "AgentDescription",
    "AgentOutput",
    "AgentSetup",
    "AttemptDirectories",
    "AttemptLimits",
    "CommandRun",
    "Exchange",
    "ProcessRun",
    "Recorder",
    "Runtime",
    "Session",
    "Transcript",
    "WithheldFiles",
    "create_agent",
    "create_runtime",
]
