"""Running an agent on a plain workspace, without any suite."""

import sys

import pytest

from assay.agents import (
    AgentActivity,
    AgentSetup,
    AttemptDirectories,
    AttemptLimits,
    Session,
    WithheldFiles,
    create_agent,
    create_runtime,
)
from assay.agents.transcript import list_blocked_paths, list_command_lines
from assay.core.errors import InputError
from assay.models import Budget
from assay.sandbox import open_sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="agents run only on Linux")


class ProcessRecorder:
    def __init__(self):
        self.attempt = AgentActivity()

    def add(self, record):
        self.attempt.processes.append(record)


def test_command_agent_edits_the_workspace_and_is_traced(tmp_path, need_sandbox):
    agent = create_agent(AgentSetup(command="tee -a notes.txt; cat missing.txt; exit 0"), Budget())
    directories, recorder = AttemptDirectories(tmp_path / "attempt"), ProcessRecorder()
    initial_files = {"notes.txt": b"first\n", "unchanged.txt": b"text"}
    directories.root.mkdir()
    directories.create_workspace(initial_files)
    with open_sandbox(need_sandbox(), trace=True) as (sandbox, _):
        session = Session(
            prompt="second\n",
            limits=AttemptLimits(),
            sandbox=sandbox,
            directories=directories,
            runtime=create_runtime(tmp_path / "tools", agent.readable_paths, []),
            recorder=recorder,
            withheld_files=WithheldFiles({}),
        )
        output = agent.run_attempt(session)
    assert (output.text, output.not_measured) == ("second\n", None)
    assert directories.read_changed_files(initial_files) == {"notes.txt": "first\nsecond\n"}
    assert list_command_lines(recorder.attempt) == ["tee -a notes.txt", "cat missing.txt"]
    assert str(directories.workspace / "missing.txt") in list_blocked_paths(recorder.attempt)


def test_missing_readable_path_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"--agent-read path does not exist: .*missing"):
        create_agent(AgentSetup(command="true", read=[tmp_path / "missing"]), Budget())
