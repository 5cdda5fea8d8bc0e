"""Validates an `Order` and determines the pending requests, before any request is sent."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

from assay.bench.generation import checkpoint
from assay.bench.generation.checkpoint import (
    AnswerKey,
    CheckpointState,
    ExperimentSetup,
    ModelSetup,
    TaskSetup,
)
from assay.bench.generation.dialogue import Dialogue
from assay.bench.generation.edition import DEFAULT_EDITION, Edition, load_edition
from assay.bench.generation.mocks import MockKind, create_mock_model
from assay.bench.tasks.bank import load_bank
from assay.core import exact_json, limits
from assay.core.errors import InputError
from assay.models import Budget, Catalogue, Model, Parameters, Request
from assay.models.catalogue import list_missing_variables
from assay.models.client import estimate_max_cost


@dataclass(frozen=True, slots=True, kw_only=True)
class Order:
    """The options of an experiment. With `resume`, omitted options keep their stored values."""

    category: str | None = None
    # Catalogue keys or, with `base_url`, the server's own ids.
    models: Sequence[str] | None = None
    base_url: str | None = None
    tasks: Sequence[str] | None = None
    edition: str | None = None
    runs: int | None = None
    # These override the catalogue's parameters, which override the edition's.
    parameters: Parameters = field(default_factory=Parameters)
    max_cost: Decimal | None = None
    mock: MockKind | None = None
    bank: Path | None = None
    catalogue: Path | None = None
    resume: Path | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    setup: ExperimentSetup
    # The tasks and models selected for this invocation. A resumed experiment may contain others.
    dialogues: dict[str, Dialogue]
    models: dict[str, Model]
    state: CheckpointState
    pending: list[AnswerKey]
    # The path of the journal to continue, and its size in bytes when it was read.
    resumed: tuple[Path, int] | None

    def estimate_max_cost(self, key: AnswerKey) -> Decimal | None:
        """Return the maximum cost of the answer's first request, excluding tool and repair rounds."""
        model, dialogue = self.models[key.model], self.dialogues[key.task]
        if model.price is None or model.parameters.max_tokens is None:
            return None
        return estimate_max_cost(
            model, Request(model.id, dialogue.initial_messages, model.parameters, dialogue.tools)
        )


def prepare(order: Order) -> Plan:
    """Validate `order` and return its plan. This needs no API key and makes no connection."""
    state, resumed = CheckpointState(), None
    if order.resume:
        journal = checkpoint.find_checkpoint(order.resume)
        resumed = (journal, journal.stat().st_size)
        state = checkpoint.read_state(journal)
    stored = state.setup
    if stored:
        order = _inherit_options(order, stored)
    edition = load_edition(order.edition or DEFAULT_EDITION, stored.edition_fingerprint if stored else None)
    tasks = load_bank(order.bank, order.tasks, order.category)
    categories = sorted({task.category for task in tasks.values()})
    if len(categories) > 1:
        raise InputError("an experiment holds one category; give --category A or --category B")
    if excluded_ids := [name for name in order.tasks or () if name not in tasks]:
        raise InputError(f"the task {excluded_ids[0]} is not of category {categories[0]}")
    dialogues = {name: Dialogue(task, edition.rules) for name, task in tasks.items()}
    selected_models = _resolve_models(order, stored, edition)
    for model, _ in selected_models.values():
        Budget(order.max_cost).require_price(model)
        if not model.tools and any(dialogue.tools for dialogue in dialogues.values()):
            raise InputError(f"{model.name} has no tools, which {edition.name} needs; use --edition schema")
    setup = ExperimentSetup(
        created=stored.created if stored else datetime.now(UTC).isoformat(timespec="seconds"),
        category=categories[0],
        edition=edition.name,
        edition_source=edition.source,
        edition_fingerprint=edition.fingerprint,
        axes=list(edition.rules.axes),
        repairs=edition.rules.repair_rounds > 0,
        mock=order.mock,
        bank=order.bank,
        catalogue=order.catalogue,
        overrides=order.parameters.to_json(),
        max_cost=order.max_cost,
        runs=order.runs or 1,
        tasks=(stored.tasks if stored else {})
        | {name: _build_task_setup(dialogue) for name, dialogue in dialogues.items()},
        models=(stored.models if stored else {})
        | {name: model_setup for name, (_, model_setup) in selected_models.items()},
    )
    if stored and resumed:
        _require_compatible_setup(stored, setup, resumed[0])
    if (answer_count := len(setup.tasks) * len(setup.models) * setup.runs) > limits.EXPERIMENT_ANSWERS:
        raise InputError(f"{answer_count:,} answers are more than the limit of {limits.EXPERIMENT_ANSWERS:,}")
    # Order by run, then by task, so that all models have similar coverage if the budget runs out.
    keys = (
        AnswerKey(task, model, run)
        for run in range(setup.runs)
        for task in dialogues
        for model in selected_models
    )
    pending = [key for key in keys if not state.answers[key].done]
    models = {name: model for name, (model, _) in selected_models.items()}
    return Plan(setup, dialogues, models, state, pending, resumed)


def _override_stored[Value](value: Value | None, stored: Value) -> Value:
    return stored if value is None else value


def _inherit_options(order: Order, stored: ExperimentSetup) -> Order:
    if order.runs is not None and order.runs < stored.runs:
        raise InputError(f"the experiment has {stored.runs} runs; --resume can add runs but not drop them")
    return replace(
        order,
        category=_override_stored(order.category, stored.category),
        tasks=_override_stored(order.tasks, list(stored.tasks)),
        edition=_override_stored(order.edition, stored.edition_source),
        runs=_override_stored(order.runs, stored.runs),
        parameters=order.parameters.with_defaults(Parameters(**stored.overrides)),
        max_cost=_override_stored(order.max_cost, stored.max_cost),
        mock=_override_stored(order.mock, MockKind(stored.mock) if stored.mock else None),
        bank=_override_stored(order.bank, stored.bank),
        catalogue=_override_stored(order.catalogue, stored.catalogue),
    )


def _list_requested_models(
    order: Order, stored: ExperimentSetup | None, catalogue: Catalogue
) -> list[tuple[str, str | None]]:
    """Return the `find_model` arguments (name, base URL) of each model. A bare `--mock` has an empty name."""
    if order.models:
        return [(name, order.base_url) for name in dict.fromkeys(order.models)]
    if order.base_url:
        raise InputError("--base-url needs --model, the id by which that server knows the model")
    if stored:
        return [(model.lookup, model.base_url) for model in stored.models.values()]
    if order.mock:
        return [("", None)]
    if catalogue.user_model_keys:
        return [(key, None) for key in catalogue.user_model_keys]
    # Having an API key does not imply consent to pay for every model that it can access.
    models = (catalogue.resolve_model(key) for key in catalogue.entries)
    ready = [
        model.key for model in models if model.channel.key_env and not list_missing_variables(model.channel)
    ]
    hint = f"; your keys reach: {', '.join(ready)}" if ready else " (see `assay bench models`)"
    raise InputError(f"name the models with --models, or one with --model and --base-url{hint}")


def _resolve_models(
    order: Order, stored: ExperimentSetup | None, edition: Edition
) -> dict[str, tuple[Model, ModelSetup]]:
    catalogue = Catalogue.load(order.catalogue)
    models: dict[str, tuple[Model, ModelSetup]] = {}
    for name, base_url in _list_requested_models(order, stored, catalogue):
        if order.mock and not name:
            model, lookup = create_mock_model(order.mock), ""
        else:
            model = Model.from_url(base_url, name) if base_url else catalogue.resolve_model(name)
            is_listed = not base_url and model.key in catalogue.entries
            lookup = f"{model.key}@{model.channel_name}" if is_listed else name
            model = create_mock_model(order.mock, model) if order.mock else model
        parameters = model.channel.adapt_parameters(
            order.parameters.with_defaults(model.parameters.with_defaults(edition.rules.parameters))
        )
        if model.name in models:
            raise InputError(f"{model.name} is named twice; scores are keyed by model name")
        model_setup = ModelSetup(
            lookup=lookup,
            base_url=base_url,
            id=model.id,
            channel=model.channel_name,
            vendor=model.vendor,
            parameters=parameters.to_json(),
            price=model.price,
        )
        models[model.name] = (replace(model, parameters=parameters), model_setup)
    return models


def _build_task_setup(dialogue: Dialogue) -> TaskSetup:
    return TaskSetup(
        name=dialogue.task.name,
        fingerprint=dialogue.fingerprint,
        messages=[message.to_json() for message in dialogue.initial_messages],
        shown=dialogue.shown_objects,
    )


def _require_compatible_setup(stored: ExperimentSetup, current: ExperimentSetup, journal: Path) -> None:
    def require_equal(label: str, before: object, after: object) -> None:
        if before != after:
            change = f"was {exact_json.dumps(before)} and is now {exact_json.dumps(after)}"
            raise InputError(f"cannot resume: {label} {change}", journal)

    require_equal("the category", stored.category, current.category)
    require_equal("--mock", stored.mock, current.mock)
    require_equal("the edition", stored.edition, current.edition)
    if stored.edition_fingerprint != current.edition_fingerprint:
        raise InputError(f"cannot resume: the edition {stored.edition} has changed", journal)
    for name, task in stored.tasks.items():
        if task.fingerprint != current.tasks[name].fingerprint:
            raise InputError(f"cannot resume: the prompt or the metadata of {name} has changed", journal)
    for name, model in stored.models.items():
        current_model = current.models[name]
        require_equal(f"the id of {name}", model.id, current_model.id)
        for key in model.parameters | current_model.parameters:
            require_equal(
                f"the parameter {key} of {name}", model.parameters.get(key), current_model.parameters.get(key)
            )
    for key in stored.overrides | current.overrides:
        require_equal(f"the parameter {key}", stored.overrides.get(key), current.overrides.get(key))
