"""Run the planned attempts concurrently, reusing those that a resumed run already has."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from decimal import Decimal

from assay.core.outcome import Blame
from assay.models import Budget
from assay.report.terminal import OnProgress
from assay.runs import Run, RunWriter
from assay.skills.collect.collector import Collector
from assay.skills.evidence import Attempt, AttemptKey, read_attempts
from assay.skills.judge.verdict import ATTEMPT_CHECK, AttemptJudge, select_decisive_check
from assay.skills.plan import Plan
from assay.skills.settings import list_attempt_keys, read_settings


@dataclass(frozen=True)
class AttemptScheduler:
    plan: Plan
    collector: Collector
    budget: Budget
    job_count: int

    def run_attempts(self, run: RunWriter, on_progress: OnProgress) -> None:
        previous_attempts = read_attempts(run)
        self.budget.spent = sum((attempt.cost or Decimal(0) for attempt in previous_attempts), Decimal(0))
        final_attempts = self._select_final_attempts(run, previous_attempts)

        def complete_attempt(key: AttemptKey) -> None:
            attempt = final_attempts.get(key) or self.collector.run_attempt(run, key)
            self.collector.evaluate_answer(run, attempt)

        keys = list_attempt_keys(self.plan, read_settings(run))
        with ThreadPoolExecutor(self.job_count) as executor:
            try:
                futures = [executor.submit(complete_attempt, key) for key in keys]
                for completed_count, future in enumerate(as_completed(futures), 1):
                    future.result()
                    on_progress(completed_count, len(keys))
            except BaseException:
                executor.shutdown(wait=False, cancel_futures=True)
                self.collector.cancel_attempts()
                raise

    def _select_final_attempts(self, run: Run, attempts: Sequence[Attempt]) -> dict[AttemptKey, Attempt]:
        """Return the attempts to keep. Only a harness or environment failure is retried."""
        if not attempts:
            return {}
        judge = AttemptJudge(run, self.plan, attempts)

        def is_final(attempt: Attempt) -> bool:
            decisive = select_decisive_check(judge.check_attempt(attempt))
            return decisive.name != ATTEMPT_CHECK or decisive.blame is Blame.SUBJECT

        latest_attempts = {attempt.key: attempt for attempt in attempts}
        return {key: attempt for key, attempt in latest_attempts.items() if is_final(attempt)}
