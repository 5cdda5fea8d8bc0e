"""Each suite as a small job, and a way to run the real command many times without its start-up."""

import importlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from assay.bench.commands.demo import load_sample_experiment
from assay.bench.scoring.experiment import write_experiment
from assay.cli import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PRELOADED = "bench.commands.score bench.generation accept accept.collect.client skills pipeline report.page"
SKILL_SUITE = """
skill: skills/bsl-syntax
scenarios:
  - {id: right, prompt: Write notes., pass: {answer: written}}
  - {id: wrong, prompt: Write notes., pass: {answer: something else}}
"""
# It prints "written" only if the disk has free space.
AGENT = "head -c 2000000 /dev/zero > notes && rm notes && echo written || echo failed"


@dataclass
class CompletedCommand:
    status: int
    output: str


class ForkedCommand:
    """The command in a fork of this process. `wrapper` wraps it there, to arrange a fault."""

    def __init__(self, directory, arguments, wrapper=lambda command: command()):
        self._read, write = os.pipe()
        if pid := os.fork():
            os.close(write)
            self._pid = pid
            return
        status = 70
        try:
            os.chdir(directory)
            os.dup2(write, 1)
            os.dup2(write, 2)
            sys.stdout = sys.stderr = os.fdopen(write, "w", buffering=1)
            status = wrapper(lambda: _run_main(arguments))
        except BaseException:
            sys.__excepthook__(*sys.exc_info())
        finally:
            os._exit(status)

    def wait(self):
        with os.fdopen(self._read, encoding="utf-8") as pipe:
            output = pipe.read()
        assert "Traceback" not in output and "fault in Assay" not in output, output
        return CompletedCommand(os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1]), output)


def _run_main(arguments):
    for name in ("tmp", "indexes"):
        Path(name).mkdir(exist_ok=True)
    os.environ["TMPDIR"] = tempfile.tempdir = str(Path("tmp").resolve())
    os.environ["ASSAY_INDEX_DIR"] = str(Path("indexes").resolve())
    try:
        main(arguments)
    except SystemExit as end:
        return end.code


@dataclass
class Job:
    """All that it writes, caches and temporary files too, is under the directory in which it runs."""

    name: str
    arguments: list
    directory_factory: object
    # The directory and exit status of a run without faults.
    reference_directory: Path = None
    status: int = None

    def __post_init__(self):
        self.arguments = [str(argument) for argument in self.arguments]
        self.reference_directory = self.make_directory()
        result = self.start_run(self.reference_directory).wait()
        self.status = result.status
        assert self.status in (0, 1), result.output

    def make_directory(self):
        return self.directory_factory.mktemp(self.name)

    def get_evidence_path(self, directory):
        return directory / ("run.jsonl" if self.name == "generate" else "run/samples.jsonl")

    def start_run(self, directory, *options, **fault):
        out = "run.json" if self.name == "generate" else "run"
        return ForkedCommand(directory, [*self.arguments, *(options or ["--out", out])], **fault)

    def resume_run(self, directory):
        """Do what the messages tell a user to do after a run has stopped."""
        if self.name == "accept":
            shutil.rmtree(directory / "run", ignore_errors=True)
            return self.start_run(directory).wait()
        if self.name == "score":
            result = ForkedCommand(directory, ["bench", "score", "--resume", "run"]).wait()
        else:
            result = self.start_run(directory, "--resume", "run").wait()
        not_started_messages = (
            "start it again",
            "start the experiment again",
            "not a run directory",
            "no checkpoint",
        )
        if result.status == 2 and any(words in result.output for words in not_started_messages):
            assert not self.read_committed_lines(directory)
            return self.start_run(directory).wait()
        return result

    def read_committed_lines(self, directory):
        path = self.get_evidence_path(directory)
        return path.read_bytes().split(b"\n")[:-1] if path.exists() else []

    def verify_run(self, directory):
        return ForkedCommand(directory, ["verify", "run"]).wait().status

    def read_verdicts(self, directory, run="run"):
        """The result without its times and paths."""
        file = f"{run}.json" if self.name == "generate" else f"{run}/report.json"
        report = json.loads((directory / file).read_bytes())
        match self.name:
            case "generate":
                return [
                    (r["task_id"], [run["response"] for run in r["runs"]]) for r in report["task_results"]
                ]
            case "accept":
                return report["pass"], report["mismatched_cases"], [c["pass"] for c in report["criteria"]]
            case "skill":
                return [(case["id"], case["outcome"]) for case in report["cases"]]
            case "pipeline":
                return [(case["id"], case["outcome"], case["reason"]) for case in report["cases"]]
        return report


@pytest.fixture(scope="session")
def forked():
    if sys.platform != "linux":
        pytest.skip("the faults are made with Linux's own means")
    for name in PRELOADED.split():
        importlib.import_module(f"assay.{name}")
    return ForkedCommand


@pytest.fixture(scope="session")
def practice_service():
    command = [sys.executable, "-m", "assay", "accept", "practice", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield next(word for line in process.stdout for word in line.split() if "://" in word).rstrip(".,")
        finally:
            process.kill()


@pytest.fixture(scope="session")
def jobs(request, forked, tmp_path_factory, need_sandbox):
    inputs, jobs_by_name = tmp_path_factory.mktemp("inputs"), {}

    def build_arguments(name):
        match name:
            case "score":
                write_experiment(inputs / "answers.json", load_sample_experiment())
                filters = ["--tasks", "ALG01", "--jobs", 1]
                return ["bench", "score", "--experiment", inputs / "answers.json", *filters]
            case "generate":
                return ["bench", "generate", "--mock", "canonical", "--tasks", "ALG01,ALG02", "--runs", 4]
            case "accept":
                # A bound on time would make the verdict depend on the machine's load.
                criteria = json.loads((EXAMPLES / "accept/criteria.json").read_bytes())
                criteria |= {"criteria": criteria["criteria"][1:], "timeout_ms": 60_000}
                (inputs / "criteria.json").write_text(json.dumps(criteria))
                tables = ["--criteria", inputs / "criteria.json", "--cases", EXAMPLES / "accept/cases.csv"]
                return ["accept", *tables, "--base-url", request.getfixturevalue("practice_service")]
            case "skill":
                need_sandbox()
                shutil.copytree(EXAMPLES / "skill/skills", inputs / "skill/skills")
                (inputs / "skill/suite.yaml").write_text(SKILL_SUITE)
                agent = ["--agent-command", shlex.join(["sh", "-c", AGENT])]
                return ["skill", "run", inputs / "skill/suite.yaml", *agent, "--runs", 2, "--jobs", 1]
        return ["pipeline", "run", "--cases-dir", EXAMPLES / "pipeline/cases"]

    def get_job(name):
        if name not in jobs_by_name:
            jobs_by_name[name] = Job(name, build_arguments(name), tmp_path_factory)
        return jobs_by_name[name]

    return get_job


@pytest.fixture(params=["score", "generate", "accept", "skill", "pipeline"])
def job(request, jobs):
    return jobs(request.param)


@pytest.fixture(scope="session")
def sample_count():
    """How many kill points, disk sizes or corruptions a test tries. ASSAY_FAULT_DRAWS sets more."""
    return int(os.environ.get("ASSAY_FAULT_DRAWS", "3"))
