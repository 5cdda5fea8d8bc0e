"""The statements and the evidence that the judge model gets about an attempt."""

from assay.agents.transcript import list_command_lines
from assay.skills.evidence import Attempt
from assay.skills.plan import Plan
from assay.skills.schema import Conditions

HANDOFF_STATEMENT = (
    "The answer refers the user to another owner for the request, and does not supply the requested facts "
    "itself, except by quoting that owner's documents."
)


def list_judge_statements(plan: Plan, conditions: Conditions) -> list[str]:
    return [*conditions.judge, *[HANDOFF_STATEMENT] * bool(conditions.handoff and not plan.is_legacy)]


def collect_judge_evidence(attempt: Attempt) -> dict[str, str]:
    assert attempt.answer
    return {
        "answer": attempt.answer.text,
        **{f"file {name}": text for name, text in attempt.answer.files.items()},
        "commands": "\n".join(list_command_lines(attempt)),
        "lookup output": "\n".join(run.stdout for run in attempt.lookups),
    }
