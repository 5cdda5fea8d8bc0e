"""Content checks: the answer, the requested files, the interpreter and verifier runs, and judge replies."""

import shlex
from collections.abc import Iterator, Sequence

from assay.agents import CommandRun
from assay.agents.transcript import list_command_lines
from assay.core.outcome import Blame, NotMeasured
from assay.models.judge import read_verdict
from assay.skills.code_extraction import (
    RequestedFile,
    extract_code,
    find_requested_file,
    fingerprint_interpreter_input,
    fingerprint_verifier_input,
    list_requested_files,
)
from assay.skills.evidence import Answer, Attempt
from assay.skills.judge.check import Check, PatternMatcher, build_check, build_unmeasured_check
from assay.skills.judge.grounding import GroundingChecker
from assay.skills.judge.handoff_checks import check_handoff
from assay.skills.model_judge import HANDOFF_STATEMENT, collect_judge_evidence
from assay.skills.plan import Plan
from assay.skills.schema import FailureClass, FileCondition, Scenario, TextScope, Verifier


class ContentChecker:
    def __init__(self, plan: Plan, scenario: Scenario, attempt: Attempt, answer: Answer) -> None:
        self._plan, self._scenario, self._attempt, self._answer = plan, scenario, attempt, answer
        self._conditions, self._matcher = scenario.conditions, PatternMatcher(plan)

    def iter_checks(self) -> Iterator[Check]:
        """Yield causes before their effects, because the first failed check determines the failure class."""
        plan, conditions, text = self._plan, self._conditions, self._answer.text
        for rule in self._scenario.forbidden:
            match = self._matcher.search_pattern(rule.pattern, self._select_text(rule.scope))
            evidence = f"{rule.why}: found {match[0]!r}" if match else f"not found: {rule.why}"
            yield build_check("forbidden", not match, evidence, rule.failure, comparable=True)
        files = [(item, find_requested_file(plan, self._answer, item)) for item in conditions.files]
        for condition, file in files:
            yield from self._check_file(condition, file)
        if grounded := conditions.grounded:
            yield GroundingChecker(plan, self._attempt).check_grounding(
                grounded, self._select_text(grounded.scope)
            )
        for owner in conditions.handoff.owners if conditions.handoff else ():
            yield self._matcher.check_pattern("owner", owner, text, FailureClass.ROUTE)
        if conditions.handoff and not plan.is_legacy:
            yield check_handoff(plan, conditions.handoff, self._attempt, self._answer)
        for pattern in conditions.answer:
            yield self._matcher.check_pattern("answer", pattern, text, plan.answer_class)
        for condition, file in files:
            if condition.interpreter and file:
                yield from self._check_interpreter_run(condition, condition.interpreter, file)
        for verifier in conditions.verify:
            yield from self._check_verifier_run(verifier)
        failure = FailureClass.FABRICATION if conditions.handoff else plan.answer_class
        for statement in conditions.judge:
            yield self._check_statement(f"judge: {statement}", statement, failure)
        # This statement is asked only if the run has a judge.
        statements = {reply.statement for reply in self._attempt.judge_replies}
        if conditions.handoff and not plan.is_legacy and HANDOFF_STATEMENT in statements:
            yield self._check_statement("judge: hand-off", HANDOFF_STATEMENT, FailureClass.ROUTE)

    def _select_text(self, scope: TextScope) -> str:
        if scope == "answer":
            return "\n".join([self._answer.text, *self._answer.files.values()])
        if scope == "commands":
            return "\n".join(list_command_lines(self._attempt))
        if scope == "file":
            files = list_requested_files(self._plan, self._answer, self._conditions.files)
            return "\n".join(file.text for file in files)
        return extract_code(self._plan, self._answer, self._conditions.files)

    def _name_check(self, name: str, condition: FileCondition) -> str:
        return f"{name} of {condition.name}" if len(self._conditions.files) > 1 else name

    def _check_file(self, condition: FileCondition, file: RequestedFile | None) -> Iterator[Check]:
        if self._plan.is_legacy or condition.is_glob or condition.languages:
            evidence = f"{'a' if file else 'no'} file or code block stands for {condition.name}"
        elif file:
            evidence = f"the agent wrote {condition.name}"
        else:
            names = ", ".join(self._answer.files) or "none"
            evidence = f"{condition.name} is missing or empty; the files that the agent wrote: {names}"
        yield build_check("file", file, evidence, FailureClass.FILE_MODEL, comparable=True)
        if file:
            name = self._name_check("file model", condition)
            for pattern in condition.matches:
                yield self._matcher.check_pattern(name, pattern, file.text, FailureClass.FILE_MODEL)

    def _check_interpreter_run(
        self, condition: FileCondition, name: str, file: RequestedFile
    ) -> Iterator[Check]:
        interpreter = self._plan.suite.interpreters[name]
        subject = fingerprint_interpreter_input(self._answer, file, condition, interpreter)
        run, check_name = (
            self._attempt.interpreter_runs.get(subject),
            self._name_check("interpreter", condition),
        )
        if run is None:
            yield build_unmeasured_check(
                check_name, NotMeasured("it was not run on this file", Blame.HARNESS)
            )
            return
        yield _check_exit_code(check_name, run, interpreter.not_measured_exit_codes, FailureClass.APPLICATION)
        if run.exit_code not in interpreter.not_measured_exit_codes:
            yield from self._check_output(self._name_check("output", condition), run, condition.prints)

    def _check_verifier_run(self, verifier: Verifier) -> Iterator[Check]:
        subject = fingerprint_verifier_input(self._plan, self._answer, verifier)
        if (run := self._attempt.verifier_runs.get(subject)) is None:
            cause = NotMeasured(f"`{verifier.command}` was not run on this workspace", Blame.HARNESS)
            yield build_unmeasured_check("verifier", cause)
            return
        check = _check_exit_code("verifier", run, verifier.not_measured_exit_codes, self._plan.answer_class)
        yield self._matcher.attach_actual(check, run.stdout + run.stderr) if check.failure else check
        yield from self._check_output("verifier output", run, verifier.prints)

    def _check_output(self, name: str, run: CommandRun, patterns: Sequence[str]) -> Iterator[Check]:
        if run.exit_code == 0 and not (run.stopped or run.problem):
            for pattern in patterns:
                yield self._matcher.check_pattern(name, pattern, run.stdout, self._plan.answer_class)

    def _check_statement(self, name: str, statement: str, failure: FailureClass) -> Check:
        judge_reply = next(
            (item for item in reversed(self._attempt.judge_replies) if item.statement == statement), None
        )
        if judge_reply is None:
            return build_unmeasured_check(
                name, NotMeasured("no judge was asked; --resume the run with --judge-model", Blame.HARNESS)
            )
        evidence = collect_judge_evidence(self._attempt)
        verdict = read_verdict(judge_reply, evidence, normalize=self._plan.normalize_text)
        if isinstance(verdict, NotMeasured):
            return build_unmeasured_check(name, verdict)
        return build_check(name, *verdict, failure, comparable=True)


def _check_exit_code(
    name: str, run: CommandRun, not_measured_codes: Sequence[int], failure: FailureClass
) -> Check:
    if run.problem:
        return build_unmeasured_check(name, NotMeasured(run.problem, Blame.ENVIRONMENT))
    if run.exit_code in not_measured_codes:
        reason = f"it exited with code {run.exit_code}: {run.stderr}"
        return build_unmeasured_check(name, NotMeasured(reason, Blame.ENVIRONMENT))
    passed = run.exit_code == 0 and not run.stopped
    status = f"passed its limit of {run.stopped}" if run.stopped else f"exit code {run.exit_code}"
    evidence = shlex.join(run.command) if passed else run.stderr or run.stdout
    return build_check(name, passed, f"{status}: {evidence}", failure, comparable=True)
