"""Token counts: of one attempt, and their means with and without the skill."""

from collections.abc import Iterable, Sequence

from assay.core.outcome import Outcome
from assay.skills.evidence import Attempt
from assay.skills.judge.verdict import ATTEMPT_CHECK
from assay.skills.report_schema import AttemptEntry, TokenComparison, TokenCounts


def count_tokens(attempt: Attempt) -> TokenCounts | None:
    """Return the total of the successful requests, or None if there is none or one lacks its counts."""
    exchanges = [exchange for exchange in attempt.exchanges if not exchange.problem]
    if not exchanges or any(exchange.input_tokens is None for exchange in exchanges):
        return None
    return {
        "input": sum(exchange.input_tokens or 0 for exchange in exchanges),
        "output": sum(exchange.output_tokens or 0 for exchange in exchanges),
    }


def _get_tokens(entry: AttemptEntry) -> TokenCounts | None:
    """Return None also for an attempt that the environment cut short, which would lower a mean."""
    is_unfinished = entry["outcome"] is Outcome.NOT_MEASURED and entry["checks"][-1]["name"] == ATTEMPT_CHECK
    return None if is_unfinished or not entry["record"] else entry["record"].get("tokens")


def compute_mean_tokens(entries: Iterable[AttemptEntry]) -> TokenCounts | None:
    if not (counts := list(filter(None, map(_get_tokens, entries)))):
        return None
    return {
        "input": round(sum(count["input"] for count in counts) / len(counts)),
        "output": round(sum(count["output"] for count in counts) / len(counts)),
    }


def compare_tokens(
    attempts: Sequence[AttemptEntry], baseline_attempts: Sequence[AttemptEntry]
) -> TokenComparison | None:
    """Compare the pairs of `attempts` and `baseline_attempts` in which both have counts."""
    pairs = [pair for pair in zip(attempts, baseline_attempts, strict=True) if all(map(_get_tokens, pair))]
    with_skill = compute_mean_tokens(entry for entry, _ in pairs)
    without_skill = compute_mean_tokens(entry for _, entry in pairs)
    return (
        {"with_skill": with_skill, "without_skill": without_skill} if with_skill and without_skill else None
    )
