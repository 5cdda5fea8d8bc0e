"""Run one attempt, from an empty workspace to a sealed answer, and then the checks that have side effects."""

import errno
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from decimal import Decimal
from pathlib import Path

from assay.agents import Agent, AgentOutput, AttemptDirectories, Session, WithheldFiles, create_runtime
from assay.agents.workspace import DISK_FULL_MESSAGE, is_disk_full
from assay.core.errors import InputError
from assay.core.outcome import Blame, NotMeasured
from assay.core.secrets import redact_text
from assay.models import Client
from assay.models.judge import query_judge
from assay.runs.store import BLOBS_DIRECTORY, INPUTS_DIRECTORY, REPORT_FILE, SAMPLES_FILE, RunWriter
from assay.sandbox import SYSTEM_PATHS, Sandbox, SandboxError
from assay.skills.collect.answer_runner import AnswerRunner
from assay.skills.collect.broker import LookupBroker
from assay.skills.collect.fifo_rpc import ReplyTimeoutError
from assay.skills.evidence import (
    Answer,
    Attempt,
    AttemptKey,
    AttemptRecorder,
    AttemptStart,
    compute_seal,
)
from assay.skills.load.project import Project
from assay.skills.model_judge import collect_judge_evidence, list_judge_statements
from assay.skills.plan import is_within

# Where each agent CLI discovers skills, relative to its home directory.
_SKILL_SEARCH_PATHS = frozendict(codex=".agents/skills", claude=".claude/skills", opencode=".agents/skills")
# How the built-in agent is told about the skill.
_SKILL_LISTING = "This skill is installed. If it suits the request, first read {manual}.\n\n{front_matter}"


class Collector:
    """Collects the evidence of attempts. Thread-safe."""

    def __init__(
        self,
        project: Project,
        *,
        agent: Agent,
        judge: Client | None,
        sandbox: Sandbox,
        temporary_directory: Path,
        extra_paths: Sequence[Path],
    ) -> None:
        self._plan = plan = project.plan
        self._sandbox = sandbox
        self._temporary_directory = temporary_directory
        self._agent = agent
        self._judge = judge
        staging_directory = temporary_directory / "skill"
        try:
            self._broker = LookupBroker(plan, sandbox, staging_directory) if plan.script_path else None
        except ValueError as error:
            raise SandboxError(f"cannot run the lookup script: {error}") from None
        self._answer_runner = AnswerRunner(project, sandbox, temporary_directory)
        self.runtime = create_runtime(temporary_directory / "tools", agent.readable_paths, extra_paths)
        withheld = (*plan.private_directories, *plan.suite.withheld)
        self._source_paths = [str(project.locator.locate_source(path).resolve()) for path in withheld]
        self._source_paths.append(str(staging_directory))
        self._grader_paths = [
            str(project.suite_file),
            str(project.locator.locate_source(plan.evals_directory).resolve()),
        ]
        self._grader_paths += dict.fromkeys(
            str(project.locator.locate_source(path).resolve())
            for verifier in plan.verifiers
            for path in verifier.files
        )
        self._withheld_files = WithheldFiles({path: plan.files[path] for path in plan.hidden_files})

    def check_exposure(self, run_directory: Path) -> None:
        """Raise InputError if a path that the agent can read overlaps a path that must stay hidden."""
        withheld = [*self._source_paths, *self._grader_paths]
        hidden = [*withheld, str(run_directory.resolve()), str(self._temporary_directory), str(Path.home())]
        for readable in (str(path.resolve()) for path in (*SYSTEM_PATHS, *self.runtime.readable_paths)):
            exposed = [readable] if is_within(readable, withheld) else []
            exposed += [path for path in hidden if is_within(path, [readable.rstrip("/")])]
            if exposed:
                raise InputError(
                    f"the agent needs read access to {readable}, which would expose {exposed[0]}; "
                    "move them to separate directories"
                )

    def run_attempt(self, run: RunWriter, key: AttemptKey) -> Attempt:
        plan, scenario = self._plan, self._plan.scenarios[key.scenario]
        if is_disk_full(self._temporary_directory):
            raise OSError(errno.ENOSPC, DISK_FULL_MESSAGE)
        prefix = f"attempt-{os.urandom(4).hex()}"
        with tempfile.TemporaryDirectory(
            prefix=prefix, dir=self._temporary_directory, ignore_cleanup_errors=True
        ) as root:
            directories = AttemptDirectories(Path(root))
            run_paths = [
                str(run.path.resolve() / name)
                for name in (SAMPLES_FILE, REPORT_FILE, INPUTS_DIRECTORY, BLOBS_DIRECTORY)
            ]
            start = AttemptStart(
                *key,
                prompt=plan.build_prompt(scenario, baseline=key.baseline),
                visible=plan.list_visible_files(scenario, baseline=key.baseline),
                workspace=str(directories.workspace),
                sources=self._source_paths,
                graders=[*self._grader_paths, *run_paths],
            )
            with closing(AttemptRecorder(run, Attempt(directories.root.name, start))) as recorder:
                recorder.add(start)
                recorder.add(self._collect_answer(recorder, directories))
        return recorder.attempt

    def _collect_answer(self, recorder: AttemptRecorder, directories: AttemptDirectories) -> Answer:
        plan, start_time = self._plan, time.monotonic()
        initial_files = {path: plan.files[path] for path in recorder.attempt.start.visible}
        output = AgentOutput("")
        try:
            with ExitStack() as exit_stack:
                if self._broker and plan.script_path and plan.script_path in initial_files:
                    channel = self._broker.open_channel(directories.root / "rpc", recorder)
                    initial_files[plan.script_path] = exit_stack.enter_context(channel)
                output = self._agent.run_attempt(self._create_session(recorder, directories, initial_files))
            problem = output.not_measured
        except (SandboxError, TimeoutError) as error:
            problem = NotMeasured(str(error), Blame.ENVIRONMENT)
        except ReplyTimeoutError as error:
            problem = NotMeasured(str(error), Blame.SUBJECT)
        if is_disk_full(self._temporary_directory):
            problem = NotMeasured(DISK_FULL_MESSAGE, Blame.ENVIRONMENT)
        try:
            files = {
                name: redact_text(text)
                for name, text in directories.read_changed_files(initial_files).items()
            }
        except ValueError as error:
            files, problem = {}, problem or NotMeasured(str(error), Blame.SUBJECT)
        text, seconds = redact_text(output.text), round(Decimal(time.monotonic() - start_time), 3)
        reason, blame = (problem.reason, problem.blame) if problem else (None, None)
        deleted = directories.list_deleted_files(initial_files)
        return Answer(text, files, compute_seal(text, files), seconds, reason, blame, deleted)

    def _create_session(
        self, recorder: AttemptRecorder, directories: AttemptDirectories, files: Mapping[str, bytes]
    ) -> Session:
        """Write `files` to the workspace and, except for a baseline attempt, install the skill."""
        plan, start = self._plan, recorder.attempt.start
        directories.create_workspace(files)
        if not start.baseline and (search_path := _SKILL_SEARCH_PATHS.get(self._agent.name)):
            link = directories.home / search_path / plan.skill_name
            link.parent.mkdir(parents=True)
            link.symlink_to(directories.workspace / plan.skill_directory)
        listing = _SKILL_LISTING.format(manual=plan.manual_path, front_matter=plan.manual.front_matter)
        return Session(
            prompt=start.prompt,
            instructions="" if start.baseline else listing,
            limits=plan.suite.limits,
            sandbox=self._sandbox,
            directories=directories,
            runtime=self.runtime,
            recorder=recorder,
            withheld_files=self._withheld_files,
        )

    def evaluate_answer(self, run: RunWriter, attempt: Attempt) -> None:
        """Record the interpreter runs, verifier runs and judge replies that `attempt` still lacks.

        The agent has exited and its answer is sealed, so it gets no feedback from them.
        """
        scenario, recorder = self._plan.scenarios[attempt.start.scenario], AttemptRecorder(run, attempt)
        conditions, answer = scenario.conditions, attempt.answer
        if answer is None or answer.problem:
            return
        for condition in conditions.files:
            if interpreter_run := self._answer_runner.run_interpreter(attempt, answer, condition):
                recorder.add(interpreter_run)
        for verifier in conditions.verify:
            if verifier_run := self._answer_runner.run_verifier(attempt, answer, verifier):
                recorder.add(verifier_run)
        judged = {reply.statement for reply in attempt.judge_replies if not reply.problem}
        for statement in list_judge_statements(self._plan, conditions):
            if self._judge and statement not in judged:
                evidence = {name: redact_text(text) for name, text in collect_judge_evidence(attempt).items()}
                recorder.add(
                    query_judge(
                        self._judge,
                        request=redact_text(scenario.prompt),
                        evidence=evidence,
                        statement=statement,
                    )
                )

    def cancel_attempts(self) -> None:
        """Terminate the running attempts and stop sending model requests."""
        self._agent.cancel_requests()
        if self._judge:
            self._judge.cancel_requests()
        self._sandbox.close()
