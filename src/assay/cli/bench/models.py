"""`assay bench models` and `assay bench ping`, and the options that name a model."""

from typing import Annotated, Any

import typer

from assay.cli.options import BaseUrl, CatalogueFile, Json, create_names_option
from assay.core.errors import InputError
from assay.core.outcome import derive_exit_code
from assay.models import Catalogue, Model
from assay.models.catalogue import list_missing_variables
from assay.models.ping import ping_models, select_model_per_channel
from assay.report.terminal import print_json, print_table, show_spinner

ModelNames = Annotated[
    list[str] | None,
    create_names_option(
        "--models", "--model", help="KEY or KEY@CHANNEL from `assay bench models`, or ID@CHANNEL."
    ),
]
Timeout = Annotated[
    float | None,
    typer.Option(
        "--timeout", min=0.01, max=86_400, metavar="SECONDS", help="The total timeout of one request."
    ),
]


def _model_to_json(model: Model) -> dict[str, Any]:
    return {
        "key": model.key,
        "name": model.name,
        "vendor": model.vendor,
        "channel": model.channel_name,
        "id": model.id,
        "tools": model.tools,
        "parameters": model.parameters.to_json(),
        "price": model.price,
        "missing": list_missing_variables(model.channel),
    }


def _format_row(model: Model) -> tuple[object, ...]:
    price = model.price
    prices = (f"{price.input:f}", f"{price.output:f}", price.date) if price else ("", "", "")
    missing_variables = ", ".join(list_missing_variables(model.channel))
    return (
        model.key,
        model.vendor,
        model.channel_name,
        "yes" if model.tools else "no",
        *prices,
        missing_variables,
    )


def models_command(catalogue: CatalogueFile = None, as_json: Json = False) -> None:
    """List the catalogue: each model with its channels, its price per million tokens and missing keys.

    Example: assay bench models
    """
    all_models = Catalogue.load(catalogue).list_models()
    if as_json:
        print_json([_model_to_json(model) for model in all_models])
        return
    header = ("Model", "Vendor", "Channel", "Tools", "$ in", "$ out", "Price of", "Not set")
    print_table(header, map(_format_row, all_models), numeric=(4, 5))


def ping_command(
    models: ModelNames = None,
    base_url: BaseUrl = None,
    catalogue: CatalogueFile = None,
    timeout: Timeout = 30,
    as_json: Json = False,
) -> None:
    """Test keys with a request for a few tokens: one for each channel that is set up, or each named model.

    Exits 1 if a key, balance, model id or certificate is rejected, and 3 if a server did not respond.

    Example: assay bench ping --models gigachat-2
    """
    if base_url and not models:
        raise InputError("--base-url needs --model, the model's id on that server")
    loaded_catalogue = Catalogue.load(catalogue)
    requested = [
        Model.from_url(base_url, name) if base_url else loaded_catalogue.resolve_model(name)
        for name in models or ()
    ]
    with show_spinner("Sending test requests"):
        results = ping_models(
            [model.with_timeout(timeout) for model in requested or select_model_per_channel(loaded_catalogue)]
        )
    if as_json:
        print_json(results)
    else:
        print_table(
            ("Model", "Channel", "Result"),
            [(result.model, result.channel, result.detail) for result in results],
        )
    raise typer.Exit(derive_exit_code(result.outcome for result in results))
