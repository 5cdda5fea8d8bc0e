"""Offline checks of the model catalogue, the editions and the API keys, for `check` and `doctor`."""

from collections.abc import Iterator
from datetime import date

from assay.bench.generation.edition import find_edition_files, load_edition
from assay.bench.validation.findings import Finding, Level
from assay.core.errors import InputError
from assay.models import Catalogue
from assay.models.adapters import create_adapter
from assay.models.catalogue import list_missing_variables
from assay.report.text import format_count

_MAX_PRICE_AGE_DAYS = 180


def check_catalogue() -> Iterator[Finding]:
    catalogue = Catalogue.load()
    yield Finding(Level.OK, "catalogue", format_count(len(catalogue.entries), "model"))


def check_editions() -> Iterator[Finding]:
    for name in find_edition_files():
        try:
            edition = load_edition(name)
        except InputError as error:
            yield Finding.from_error(error, f"edition {name}")
        else:
            yield Finding(Level.OK, f"edition {name}", edition.rules.description or edition.name)


def check_channels() -> Iterator[Finding]:
    """Check the catalogue, each channel's key, and the age of the prices on usable channels."""
    yield from check_catalogue()
    catalogue = Catalogue.load()
    ready_channels = set()
    for name, channel in catalogue.channels.items():
        if missing := list_missing_variables(channel):
            yield Finding(Level.ADVICE, f"channel {name}", f"to use it, set {' and '.join(missing)}")
            continue
        try:
            create_adapter(channel)
        except InputError as error:
            yield Finding.from_error(error, f"channel {name}")
            continue
        ready_channels.add(name)
        if channel.key_env:
            yield Finding(Level.OK, f"channel {name}", "set up; `assay bench ping` tests its key")
    for model in catalogue.list_models():
        if (
            model.price
            and model.channel_name in ready_channels
            and (date.today() - model.price.date).days > _MAX_PRICE_AGE_DAYS
        ):
            message = f"its price is dated {model.price.date}, and --max-cost relies on it"
            yield Finding(Level.ADVICE, f"{model.key}@{model.channel_name}", message)
