"""Executes a plan: opens its checkpoint, sends its requests and writes the experiment file."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from assay.bench.generation import checkpoint
from assay.bench.generation.dispatcher import Dispatcher
from assay.bench.generation.export import build_experiment
from assay.bench.generation.mocks import MockKind, create_mock_adapter
from assay.bench.generation.plan import Plan
from assay.bench.scoring.experiment import Experiment, write_experiment
from assay.core.errors import ExitCode, InputError
from assay.models import Budget, Client, Retries

DEFAULT_CONCURRENCY = 4


@dataclass(frozen=True, slots=True)
class GenerationResult:
    path: Path
    experiment: Experiment
    # An upper bound on the cost of requests that were lost, timed out or returned no usage.
    unconfirmed_cost: Decimal

    @property
    def failures(self) -> Counter[tuple[str, str]]:
        """The number of missing answers for each (model, reason)."""
        answers = self.experiment.iter_answers()
        return Counter(
            (result.model_name, answer.error or "") for result, answer in answers if not answer.success
        )

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.NOT_MEASURED if self.failures else ExitCode.PASSED


class GenerationInterrupted(KeyboardInterrupt):
    """Raised on Ctrl-C once the experiment file is written. `result` has the answers received so far."""

    def __init__(self, result: GenerationResult) -> None:
        super().__init__()
        self.result = result


def generate(
    plan: Plan,
    *,
    out: Path | None = None,
    concurrency: int = DEFAULT_CONCURRENCY,
    retries: Retries | None = None,
    timeout: float | None = None,
    on_note: Callable[[str], None] = lambda text: None,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> GenerationResult:
    """Request the pending answers of `plan`. `out` is the experiment file or its directory.

    The experiment file is written even if an exception, such as GenerationInterrupted, ends the call.
    """
    clients = _create_clients(plan, retries, timeout)
    if plan.resumed:
        journal_path, expected_size = plan.resumed
        _validate_resume_output(journal_path, out)
    else:
        journal_path, expected_size = checkpoint.create_checkpoint(plan.setup.category, out), 0
    path = journal_path.with_suffix(".json")
    with checkpoint.open_checkpoint(journal_path) as journal:
        # Opening the journal may truncate a partial last line, but only another writer makes it longer.
        if journal_path.stat().st_size > expected_size:
            raise InputError("another process has just written to this experiment; try again", journal_path)
        checkpoint.write_setup(journal, plan.setup)
        if not plan.resumed:
            _export_experiment(plan, path)
        on_note(f"Writing answers to {path}")
        try:
            Dispatcher(plan, journal, clients, on_progress).run(concurrency, on_note)
        except KeyboardInterrupt:
            raise GenerationInterrupted(_export_experiment(plan, path)) from None
        except BaseException:
            _export_experiment(plan, path)
            raise
        return _export_experiment(plan, path)


def _export_experiment(plan: Plan, path: Path) -> GenerationResult:
    experiment = build_experiment(path.stem, plan.setup, plan.state.answers)
    write_experiment(path, experiment)
    return GenerationResult(path, experiment, checkpoint.sum_unconfirmed_cost(plan.state.answers))


def _create_clients(
    plan: Plan, retries: Retries | None, timeout: float | None
) -> dict[tuple[str, str], Client]:
    """Return a client for each pending (model, task). A model with no pending answers needs no key."""
    budget = Budget(plan.setup.max_cost, plan.state.spent)
    shared: dict[str, Client] = {}
    clients = {}
    for name, task in dict.fromkeys((key.model, key.task) for key in plan.pending):
        model = plan.models[name]
        if plan.setup.mock:
            adapter = create_mock_adapter(MockKind(plan.setup.mock), plan.dialogues[task])
            shared[name] = Client(model, budget=budget, adapter=adapter)
        elif name not in shared:
            shared[name] = Client(model.with_timeout(timeout), budget=budget, retries=retries)
        clients[name, task] = shared[name]
    return clients


def _validate_resume_output(journal: Path, out: Path | None) -> None:
    if out and out.resolve() not in (journal.resolve().parent, journal.resolve().with_suffix(".json")):
        raise InputError("--resume continues an experiment in its own file; omit --out")
