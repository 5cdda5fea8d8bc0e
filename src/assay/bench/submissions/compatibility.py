"""`compat_hash`, which is equal for two runs if and only if they used the same tasks and rules."""

from collections.abc import Iterable, Iterator, Mapping

from assay.bench.scoring.evidence import METRICS_DIRECTORY, TASKS_DIRECTORY
from assay.bench.scoring.rules import Rules, load_rules
from assay.bench.tasks.bank import load_bank
from assay.bench.tasks.task import CANONICAL_FILE, Task
from assay.core.hashing import compute_fingerprint
from assay.runs.store import Run

_RULES_COMPONENT = "the rules"


def hash_components(rules: Rules, tasks: Iterable[Task]) -> dict[str, str]:
    """Return a hash for the rules and for each task.

    The hashes cover parsed content, so line endings, YAML comments and directory names do not affect them.
    They include the prompt, which affects the answer and therefore the score.
    """
    return {_RULES_COMPONENT: rules.fingerprint} | {
        f"task {task.id}": _hash_task(task, rules) for task in tasks
    }


def _hash_task(task: Task, rules: Rules) -> str:
    parts: list[object] = [task.fingerprint, task.prompt.strip(), task.signature, task.expected_objects]
    if rules.protocol.optimization.needs_reference and task.perf:
        # Answers are scored against its result and its cost.
        parts.append(task.files.get(CANONICAL_FILE, "").strip())
    return compute_fingerprint(*parts)


def hash_run_components(run: Run) -> dict[str, str]:
    """Return the component hashes of the rules and tasks that `run` stores."""
    rules = load_rules(run.inputs_directory / METRICS_DIRECTORY)
    return hash_components(rules, load_bank(run.inputs_directory / TASKS_DIRECTORY).values())


def compute_compat_hash(component_hashes: Mapping[str, str]) -> str:
    return compute_fingerprint(component_hashes)


def describe_differences(
    submitted_hashes: Mapping[str, str], local_hashes: Mapping[str, str]
) -> Iterator[str]:
    for component, submitted_hash in submitted_hashes.items():
        if component not in local_hashes:
            yield f"{component} is not in this bank"
        elif local_hashes[component] != submitted_hash:
            yield f"it differs in {component}"
