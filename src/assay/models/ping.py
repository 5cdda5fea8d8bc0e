"""Test API keys with a minimal request, which also verifies the balance and the model id."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from assay.core.errors import InputError
from assay.core.outcome import Outcome
from assay.models.catalogue import Catalogue, Model, list_missing_variables
from assay.models.client import Client, Retries
from assay.models.failures import RETRYABLE_FAILURES, ModelError
from assay.models.messages import Message, Parameters, Request

_PING_MAX_TOKENS = 16
_MAX_CONCURRENT_PINGS = 8


@dataclass(frozen=True, slots=True)
class PingResult:
    model: str
    channel: str
    outcome: Outcome
    detail: str


def select_model_per_channel(catalogue: Catalogue) -> list[Model]:
    """For each configured channel, select a model from the user's catalogue, or else the cheapest one."""
    selected: dict[str, Model] = {}
    for model in sorted(
        catalogue.list_models(),
        key=lambda model: (
            model.key not in catalogue.user_model_keys,
            model.price.output if model.price else 0,
        ),
    ):
        if (model.channel.key_env or model.key in catalogue.user_model_keys) and not list_missing_variables(
            model.channel
        ):
            selected.setdefault(model.channel_name, model)
    if not selected:
        names = ", ".join(
            dict.fromkeys(channel.key_env for channel in catalogue.channels.values() if channel.key_env)
        )
        raise InputError(f"no channel is set up; put one of these in the environment or in .env: {names}")
    return list(selected.values())


def ping_models(models: Sequence[Model]) -> list[PingResult]:
    clients = [Client(model, retries=Retries(0)) for model in models]
    with ThreadPoolExecutor(_MAX_CONCURRENT_PINGS) as executor:
        return list(executor.map(_ping_model, clients))


def _ping_model(client: Client) -> PingResult:
    model = client.model
    parameters = Parameters(max_tokens=_PING_MAX_TOKENS).with_defaults(model.parameters)
    try:
        reply = client.send_request(Request(model.id, (Message.user("Say OK."),), parameters))
    except ModelError as error:
        outcome = Outcome.NOT_MEASURED if error.failure in RETRYABLE_FAILURES else Outcome.FAIL
        return PingResult(model.key, model.channel_name, outcome, str(error))
    return PingResult(model.key, model.channel_name, Outcome.PASS, f"ok in {reply.seconds:.1f} s")
