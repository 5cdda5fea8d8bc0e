"""Run a sealed answer with an interpreter or a verifier, in a sandbox separate from the agent's."""

import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from assay.agents import CommandRun
from assay.agents.programs import Program, find_program, parse_assignments, parse_command, split_command
from assay.agents.records import encode_lossless, extract_output
from assay.agents.workspace import DISK_FULL_MESSAGE, is_disk_full, write_files
from assay.core.secrets import redact_bytes
from assay.report.text import format_one_line
from assay.sandbox import ExceededLimit, Job, Sandbox, SandboxError
from assay.skills.code_extraction import (
    find_requested_file,
    fingerprint_interpreter_input,
    fingerprint_verifier_input,
    list_requested_files,
)
from assay.skills.evidence import Answer, Attempt, InterpreterRun, VerifierRun
from assay.skills.load.project import Project
from assay.skills.plan import is_within
from assay.skills.schema import FileCondition, Verifier


class AnswerRunner:
    def __init__(self, project: Project, sandbox: Sandbox, temporary_directory: Path) -> None:
        self._project, self._sandbox, self._temporary_directory = project, sandbox, temporary_directory
        self._plan = project.plan
        self._lock = threading.Lock()
        self._control_errors: dict[str, str | None] = {}

    def run_interpreter(
        self, attempt: Attempt, answer: Answer, condition: FileCondition
    ) -> InterpreterRun | None:
        """Return None if `condition` has no interpreter, the file is missing or `attempt` has the run."""
        name, file = condition.interpreter, find_requested_file(self._plan, answer, condition)
        if name is None or file is None:
            return None
        subject = fingerprint_interpreter_input(answer, file, condition, self._plan.suite.interpreters[name])
        if (previous := attempt.interpreter_runs.get(subject)) and not previous.problem:
            return None
        conditions = self._plan.scenarios[attempt.start.scenario].conditions.files
        sources = dict(list_requested_files(self._plan, answer, conditions))
        sources[file.name] = f"{file.text}\n{condition.append}" if condition.append else file.text
        run = self._run_source(name, file.name, sources)
        if run.exit_code and not run.problem:
            run = replace(run, problem=self._check_control_program(name, file.name))
        return InterpreterRun(**vars(run), subject=subject)

    def run_verifier(self, attempt: Attempt, answer: Answer, verifier: Verifier) -> VerifierRun | None:
        """Run `verifier` on the workspace as the evidence has it. Return None if `attempt` has the run."""
        subject = fingerprint_verifier_input(self._plan, answer, verifier)
        if (previous := attempt.verifier_runs.get(subject)) and not previous.problem:
            return None
        deleted = set(answer.deleted)
        files = {path: self._plan.files[path] for path in attempt.start.visible if path not in deleted}
        files |= {path: encode_lossless(text) for path, text in answer.files.items()}
        # A file that the agent added to a directory of the verifier, such as conftest.py, could change it.
        files = {path: content for path, content in files.items() if not is_within(path, verifier.files)}
        files |= self._plan.select_verifier_files(verifier)
        # The agent's files are stored redacted, so the others must be redacted too in order to compare equal.
        files = {path: redact_bytes(content) for path, content in files.items()}

        def build_program(directory: Path) -> Program:
            env, (name, *arguments) = parse_assignments(split_command(verifier.command))
            program = find_program(name, directory)
            read = [*program.readable_paths, *_resolve_paths(self._project.locator.root, verifier.read)]
            return Program([*program.command, *arguments], read, program.env | env)

        run = self._run_program(verifier.command, build_program, files, encode_lossless(answer.text))
        return VerifierRun(**vars(run), subject=subject)

    def _check_control_program(self, name: str, file_name: str) -> str | None:
        """Return an error message if the interpreter rejects its control program. The result is cached."""
        control = self._plan.suite.interpreters[name].control
        with self._lock:
            if control and name not in self._control_errors:
                run = self._run_source(name, file_name, {file_name: control})
                cause = run.problem or format_one_line(run.stderr or run.stdout, 300)
                self._control_errors[name] = (
                    f"it fails its control program: {cause}" if run.exit_code != 0 else None
                )
        return self._control_errors.get(name)

    def _run_source(self, name: str, file_name: str, sources: Mapping[str, str]) -> CommandRun:
        """Run the interpreter `name` on `file_name`, in a directory that contains `sources`."""
        interpreter, base_directory = (
            self._plan.suite.interpreters[name],
            self._project.interpreter_directories[name],
        )
        if (line := interpreter.command_line) is None:
            return CommandRun(command=[], problem=f"{name} has no command for Linux")

        def build_program(_: Path) -> Program:
            program = parse_command(line, base_directory)
            command = [word.replace("{file}", file_name) for word in program.command]
            read = [*program.readable_paths, *_resolve_paths(base_directory, interpreter.read)]
            return Program(command, read, program.env)

        files = {path: encode_lossless(source) for path, source in sources.items()}
        return self._run_program(line, build_program, files)

    def _run_program(
        self,
        line: str,
        build_program: Callable[[Path], Program],
        files: Mapping[str, bytes],
        stdin: bytes = b"",
    ) -> CommandRun:
        """Write `files` to a new directory, and run the program that `build_program` returns for it."""
        with tempfile.TemporaryDirectory(dir=self._temporary_directory) as directory_name:
            directory = Path(directory_name)
            try:
                write_files(directory, files)
                program = build_program(directory)
                env = {"HOME": directory_name, "TMPDIR": directory_name, **program.env}
                limits = self._plan.suite.limits.command_limits
                job = Job(program.command, directory, program.readable_paths, [directory], env, stdin, limits)
                result = self._sandbox.run(job)
            except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
                cause = f"{Path(error.filename).relative_to(directory)} is both a file and a directory"
                return CommandRun(command=[line], stderr=cause, exit_code=1)
            except (ValueError, SandboxError) as error:
                return CommandRun(command=[line], problem=str(error))
            if is_disk_full(directory):
                return CommandRun(command=program.command, problem=DISK_FULL_MESSAGE)
        problem = "it exceeded its wall-clock limit" if result.stopped is ExceededLimit.WALL else None
        return CommandRun(command=program.command, problem=problem, **extract_output(result))


def _resolve_paths(base_directory: Path, paths: Sequence[str]) -> list[Path]:
    return [(base_directory / Path(path).expanduser()).resolve() for path in paths]
