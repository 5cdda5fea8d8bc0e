import itertools
import json
import shutil
import tomllib
from pathlib import Path

import pytest

from assay.skills import AgentSetup, run_suite

EXAMPLE_DIRECTORY = Path(__file__).resolve().parents[2] / "examples/skill"
BASE_SUITE = {
    "skill": "skills/bsl-syntax",
    "lookup": {
        "script": "scripts/lookup.py",
        "arguments": {"--mode": ["write", "explain"], "--query": "text"},
    },
}


class ExampleProject:
    """A copy of examples/skill, with helpers that write a suite and run a shell script as the agent."""

    lookup_command = "python3 skills/bsl-syntax/scripts/lookup.py"

    def __init__(self, directory, need_sandbox):
        self.root = Path(shutil.copytree(EXAMPLE_DIRECTORY, directory / "project"))
        self.skill_directory = self.root / "skills/bsl-syntax"
        self.example_suite = self.root / "suite.yaml"
        self.steps = tomllib.loads((self.root / "script.toml").read_text(encoding="utf-8"))["step"]
        self.sandbox = None
        self._need_sandbox = need_sandbox
        self._unique_paths = (directory / f"item{number}" for number in itertools.count())

    def write_suite(self, *scenarios, **keys):
        """Each of `scenarios` is a `pass` mapping, or a whole scenario if it has the key `pass`."""
        partial_scenarios = [
            item if "pass" in item else {"pass": item} for item in scenarios or [{"answer": "done"}]
        ]
        full_scenarios = [
            {"id": f"s{index}", "prompt": "Write a script.", **item}
            for index, item in enumerate(partial_scenarios)
        ]
        path = self.root / "small.yaml"
        text = json.dumps({**BASE_SUITE, **keys, "scenarios": full_scenarios}, indent=1, ensure_ascii=False)
        path.write_text(text, encoding="utf-8")
        return path

    def write_agent(self, script, read=()):
        path = next(self._unique_paths)
        path.write_text(script, encoding="utf-8")
        return AgentSetup(command=f"bash {path}", read=read)

    def run_suite(self, agent, suite=None, **options):
        agent = self.write_agent(agent) if isinstance(agent, str) else agent
        options = options if "resume" in options else {"out": next(self._unique_paths), **options}
        return run_suite(
            suite or self.write_suite(), agent, sandbox=self._need_sandbox(self.sandbox), **options
        )

    def run_commands(self, commands, conditions, **keys):
        """Run one scenario per command, in a shell of its own, and map each command to its attempt."""
        scenarios = ({"prompt": command, "pass": conditions} for command in commands)
        suite = self.write_suite(*scenarios, instruction="", **keys)
        cases = self.run_suite('bash -c "$(cat)"; echo', suite).report["cases"]
        return {command: case["attempts"][0] for command, case in zip(commands, cases, strict=True)}

    def assert_outcomes(self, expected, conditions, *, prefix="", **keys):
        """`expected` maps an outcome to the commands that must get it, each run after `prefix`."""
        outcomes = {
            prefix + command: outcome for outcome, commands in expected.items() for command in commands
        }
        attempts = self.run_commands(list(outcomes), conditions, **keys)
        assert {command: attempt["outcome"] for command, attempt in attempts.items()} == outcomes
        return {command.removeprefix(prefix): attempt for command, attempt in attempts.items()}

    def run_attempt(self, agent, suite=None, **options):
        return self.run_suite(agent, suite, **options).report["cases"][0]["attempts"][0]


@pytest.fixture
def project(tmp_path, need_sandbox):
    return ExampleProject(tmp_path, need_sandbox)
