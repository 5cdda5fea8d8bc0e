"""Run all checks of an attempt in order, and select the one that determines its verdict."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from assay.core.outcome import Blame, NotMeasured, Outcome
from assay.runs.store import Run
from assay.skills.evidence import Attempt, compute_seal
from assay.skills.judge.access_checks import AccessChecker
from assay.skills.judge.attempt_transcript import AttemptTranscript
from assay.skills.judge.check import Check, build_check, build_unmeasured_check
from assay.skills.judge.content_checks import ContentChecker
from assay.skills.judge.route_checks import check_lookups, check_no_lookup, check_ran, check_read
from assay.skills.plan import Plan
from assay.skills.schema import FailureClass

# The name of the check that reports an attempt that did not finish.
ATTEMPT_CHECK = "attempt"
_PRECEDENCE = (Outcome.INVALID, Outcome.FAIL, Outcome.NOT_MEASURED, Outcome.PASS)


def select_decisive_check(checks: Iterable[Check]) -> Check:
    return min(checks, key=lambda check: _PRECEDENCE.index(check.outcome))


class AttemptJudge:
    def __init__(self, run: Run, plan: Plan, attempts: Sequence[Attempt]) -> None:
        self._run, self._plan = run, plan
        self._access_checker = AccessChecker(plan, {attempt.id for attempt in attempts})

    def check_attempt(self, attempt: Attempt) -> list[Check]:
        """Isolation checks apply even if the attempt did not finish. The scenario's conditions do not."""
        transcript = AttemptTranscript(attempt, self._run.read_blob)
        checks = self._access_checker.check_isolation(transcript)
        if attempt.start.baseline:
            checks = [check for check in checks if check.outcome is Outcome.INVALID]
        if cause := self._find_unmeasured_cause(transcript):
            check = build_unmeasured_check(ATTEMPT_CHECK, cause)
            if cause.blame is Blame.SUBJECT and not self._plan.is_legacy:
                check = replace(check, outcome=Outcome.FAIL, failure=FailureClass.AGENT)
            return [*checks, check]
        try:
            checks += self._check_conditions(transcript)
        except TimeoutError:
            checks.append(
                build_unmeasured_check("patterns", NotMeasured("a pattern took too long", Blame.TASK))
            )
        if attempt.answer and not (attempt.answer.text.strip() or attempt.answer.files):
            evidence = "the agent gave no answer"
            checks.append(build_check("answer", False, evidence, self._plan.answer_class, comparable=True))
        return checks

    def _find_unmeasured_cause(self, transcript: AttemptTranscript) -> NotMeasured | None:
        attempt = transcript.attempt
        answer = attempt.answer
        if answer is None:
            return NotMeasured("the run was interrupted before the agent answered", Blame.HARNESS)
        if answer.seal != compute_seal(answer.text, answer.files):
            return NotMeasured("the answer is not the one that was sealed", Blame.HARNESS)
        if problem := next(
            (run.problem for run in (*attempt.lookups, *attempt.processes) if run.problem), None
        ):
            return NotMeasured(problem, Blame.ENVIRONMENT)
        if answer.not_measured:
            return answer.not_measured
        if command := transcript.find_unstarted_command():
            return NotMeasured(f"the agent could run no command, such as `{command}`", Blame.ENVIRONMENT)
        return None

    def _check_conditions(self, transcript: AttemptTranscript) -> Iterator[Check]:
        plan, attempt = self._plan, transcript.attempt
        scenario = plan.scenarios[attempt.start.scenario]
        conditions = scenario.conditions
        assert attempt.answer
        content = ContentChecker(plan, scenario, attempt, attempt.answer).iter_checks()
        if attempt.start.baseline:
            yield from (check for check in content if check.comparable)
            return
        if conditions.trigger is not None:
            yield self._check_trigger(conditions.trigger, transcript)
        if conditions.lookup and plan.suite.lookup:
            yield from check_lookups(plan, plan.suite.lookup, conditions.lookup, scenario.prompt, transcript)
        if conditions.handoff:
            yield check_no_lookup(plan, transcript)
        yield from (check_read(path, transcript) for path in conditions.read)
        yield from (check_ran(plan, condition, transcript) for condition in conditions.ran)
        yield from content

    def _check_trigger(self, expected: bool, transcript: AttemptTranscript) -> Check:
        evidence, name = (
            self._access_checker.find_skill_use(transcript),
            "triggers" if expected else "does not trigger",
        )
        model_input, plan = transcript.model_input, self._plan
        if (
            not evidence
            and model_input is not None
            and plan.skill_name not in model_input
            and plan.listed_name not in model_input
        ):
            return build_unmeasured_check(
                name, NotMeasured("the model was never told of the skill", Blame.ENVIRONMENT)
            )
        return build_check(
            name, bool(evidence) == expected, evidence or "the skill was not used", FailureClass.TRIGGER
        )
