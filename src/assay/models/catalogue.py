"""The catalogue of models and channels. The user's file overrides the built-in one."""

import datetime
import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, field_serializer

from assay.core.errors import InputError, describe_unknown
from assay.core.loading import Document, StrictModel, read_document
from assay.core.secrets import read_environment
from assay.models.messages import Parameters, Usage

BUILT_IN_CATALOGUE = Path(__file__).with_name("catalogue.yaml")
USER_CATALOGUE = Path("models.yaml")
_MILLION = 1_000_000
_UNSUPPORTED_PARAMETERS = frozendict({"yandex": ("seed", "top_p"), "gigachat": ("seed",)})
# GigaChat rejects temperature 0, and treats values up to this one as deterministic.
_GIGACHAT_MIN_TEMPERATURE = Decimal("0.001")


def _validate_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or re.search(r"[\x00-\x20]", url):
        raise ValueError("expected an address such as http://127.0.0.1:8080/v1")
    if parts.username or parts.password or parts.query or parts.fragment:
        raise ValueError("the address must have no password or query; keep a key in a variable")
    return url.rstrip("/")


def _validate_variable_name(name: str) -> str:
    # The error omits the value, which may be the secret itself.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError("expected the name of an environment variable in capitals, not its value")
    return name


def _validate_proxy(setting: str) -> str:
    if not re.fullmatch(r"(https?|socks5h?)://[!-?A-~]+|[A-Z_][A-Z0-9_]*", setting):
        raise ValueError("expected http://host:port or, if it has a password, a variable that holds it")
    return setting


Url = Annotated[str, AfterValidator(_validate_url)]
VariableName = Annotated[str, AfterValidator(_validate_variable_name)]


class Price(StrictModel):
    """US dollars per million tokens."""

    input: Decimal = Field(ge=0)
    output: Decimal = Field(ge=0)
    cached_input: Decimal | None = Field(default=None, ge=0)
    date: datetime.date
    source: str = ""

    @field_serializer("date")
    def _serialize_date(self, date: datetime.date) -> str:
        return date.isoformat()

    def compute_input_cost(self, usage: Usage) -> Decimal:
        cached = self.input if self.cached_input is None else self.cached_input
        return ((usage.input - usage.cached) * self.input + usage.cached * cached) / _MILLION

    def compute_output_cost(self, usage: Usage) -> Decimal:
        return usage.output * self.output / _MILLION

    def compute_cost(self, usage: Usage) -> Decimal:
        return self.compute_input_cost(usage) + self.compute_output_cost(usage)


class Channel(StrictModel):
    adapter: Literal["openai", "yandex", "gigachat", "mock"]
    base_url: Url = ""
    key_env: VariableName | None = None
    key_optional: bool = False
    # A proxy URL, or the name of a variable that contains a URL with a password.
    proxy: Annotated[str, AfterValidator(_validate_proxy)] | None = None
    ca_bundle: Path | None = None
    concurrency: int | None = Field(default=None, ge=1)
    # The total timeout of one request, in seconds.
    timeout: float = Field(default=600, gt=0, le=86_400)
    # OpenAI's API requires max_completion_tokens, which most compatible servers ignore.
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    # Yandex: the variable that holds the folder id.
    folder_env: VariableName | None = None
    # GigaChat: the token endpoint, and the account type.
    auth_url: Url = ""
    scope: str = ""

    def adapt_parameters(self, parameters: Parameters) -> Parameters:
        """Drop or adjust the parameters that this channel's protocol does not support."""
        changes: dict[str, Decimal | None] = dict.fromkeys(_UNSUPPORTED_PARAMETERS.get(self.adapter, ()))
        if self.adapter == "gigachat" and parameters.temperature == 0:
            changes["temperature"] = _GIGACHAT_MIN_TEMPERATURE
        return parameters.model_copy(update=changes)


class ChannelEntry(StrictModel):
    id: str = Field(min_length=1)
    price: Price | None = None
    parameters: Parameters = Field(default_factory=Parameters)


class ModelEntry(StrictModel):
    name: str = Field(min_length=1)
    vendor: str = ""
    tools: bool = True
    parameters: Parameters = Field(default_factory=Parameters)
    # By channel name, in order of preference.
    channels: dict[str, ChannelEntry] = Field(min_length=1)


class CatalogueFile(StrictModel):
    channels: dict[str, dict[str, object]] = Field(default_factory=dict)
    models: dict[str, dict[str, Any]] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Model:
    """A model on one specific channel."""

    key: str
    name: str
    id: str
    channel_name: str
    channel: Channel
    vendor: str = ""
    tools: bool = True
    price: Price | None = None
    parameters: Parameters = field(default_factory=Parameters)

    @staticmethod
    def from_url(base_url: str, model_id: str) -> Model:
        """Create a model for an OpenAI-compatible server. Its optional key is read from OPENAI_API_KEY."""
        try:
            url = _validate_url(base_url).removesuffix("/chat/completions")
        except ValueError as error:
            raise InputError(f"--base-url: {error}") from None
        is_openai = urlsplit(url).hostname == "api.openai.com"
        channel = Channel(
            adapter="openai",
            base_url=url,
            key_env="OPENAI_API_KEY",
            key_optional=True,
            max_tokens_field="max_completion_tokens" if is_openai else "max_tokens",
        )
        return Model(model_id, model_id, model_id, "custom", channel)

    def with_timeout(self, seconds: float | None) -> Model:
        """Return a copy whose request timeout is `seconds`, or this model if `seconds` is None."""
        if seconds is None:
            return self
        return replace(self, channel=self.channel.model_copy(update={"timeout": seconds}))


def list_missing_variables(channel: Channel) -> list[str]:
    """Return the environment variables that `channel` requires and that are not set."""
    needed = (None if channel.key_optional else channel.key_env, channel.folder_env)
    values = read_environment()
    return [name for name in needed if name and not values.get(name, "").strip()]


def require_variables(channel: Channel) -> None:
    if missing := list_missing_variables(channel):
        raise InputError(f"{missing[0]} is not set; put it in the environment or in .env")


def _merge_entry(base: dict[str, Any], override: Any) -> Any:
    """Merge `override` into `base`. `parameters` merge by key; other values, such as `price`, replace."""
    if not isinstance(override, dict):
        return override
    if isinstance(override.get("parameters"), dict):
        override = override | {"parameters": base.get("parameters", {}) | override["parameters"]}
    return base | override


@dataclass(frozen=True, slots=True)
class Catalogue:
    channels: dict[str, Channel]
    entries: dict[str, ModelEntry]
    # The keys of the models that the user's file describes.
    user_model_keys: tuple[str, ...] = ()

    @staticmethod
    def load(path: Path | None = None) -> Catalogue:
        """Load the built-in catalogue, overridden by `path` or else by ./models.yaml if it exists."""
        catalogue = Catalogue({}, {})._merge_document(read_document(BUILT_IN_CATALOGUE))
        if path is None and not USER_CATALOGUE.is_file():
            return Catalogue(catalogue.channels, catalogue.entries)
        return catalogue._merge_document(read_document(path or USER_CATALOGUE))

    def _merge_document(self, document: Document) -> Catalogue:
        file = document.validate_as(CatalogueFile)
        channels = self.channels | {name: self._merge_channel(name, document) for name in file.channels}
        entries = self.entries | {key: self._merge_model(key, document) for key in file.models}
        names = {entry.name: key for key, entry in entries.items() if key not in file.models}
        for key in file.models:
            entry = entries[key]
            if "@" in key:
                raise document.make_error(
                    "a model's key cannot contain @, which selects a channel", "models", key
                )
            if names.setdefault(entry.name, key) != key:
                cause = f"the model {names[entry.name]!r} has this name too, and scores are keyed by name"
                raise document.make_error(cause, "models", key, "name")
            for name in entry.channels:
                if name not in channels:
                    raise document.make_error(
                        describe_unknown("channel", name, channels), "models", key, "channels", name
                    )
        return Catalogue(channels, entries, tuple(file.models))

    def _merge_model(self, key: str, document: Document) -> ModelEntry:
        """Merge the document's entry for `key` into the existing entry, if any.

        A `channels` mapping replaces the existing list of channels, so that no request goes to a channel that
        the user did not list.
        """
        override = document.data["models"][key]
        base = self.entries[key].model_dump(exclude_unset=True) if key in self.entries else {}
        merged = _merge_entry(base, override)
        if isinstance(channels := override.get("channels"), dict):
            base_channels = base.get("channels", {})
            merged["channels"] = {
                channel_name: _merge_entry(base_channels.get(channel_name, {}), channels[channel_name])
                for channel_name in channels
            }
        return Document(document.path, document.text, {"models": {key: merged}}).validate_as(
            ModelEntry, "models", key
        )

    def _merge_channel(self, name: str, document: Document) -> Channel:
        """Merge the document's settings for the channel `name` into the existing settings, if any."""
        location = ("channels", name)
        override = document.data["channels"][name]
        base = self.channels[name].model_dump(exclude_unset=True) if name in self.channels else {}
        merged = Document(document.path, document.text, {"channels": {name: base | override}})
        channel = merged.validate_as(Channel, *location)
        required_keys = {"openai": ["base_url"], "yandex": ["base_url", "key_env", "folder_env"], "mock": []}
        for key in required_keys.get(channel.adapter, ["base_url", "key_env", "auth_url"]):
            if not getattr(channel, key):
                raise document.make_error(f"the {channel.adapter} adapter needs the key {key!r}", *location)
        if "ca_bundle" in override and channel.ca_bundle:
            bundle = (document.path.parent / channel.ca_bundle.expanduser()).absolute()
            if not bundle.is_file():
                raise document.make_error(f"there is no file {bundle}", *location, "ca_bundle")
            return channel.model_copy(update={"ca_bundle": bundle})
        return channel

    def list_models(self) -> list[Model]:
        """Return one Model for each channel of each entry."""
        return [
            self.resolve_model(f"{key}@{channel_name}")
            for key, entry in self.entries.items()
            for channel_name in entry.channels
        ]

    def resolve_model(self, name: str) -> Model:
        """Resolve `key`, `key@channel` or, for a model that is not in the catalogue, `id@channel`.

        Without a channel, use the first one whose variables are set.
        """
        key, _, channel_name = name.rpartition("@") if "@" in name else (name, "", "")
        if channel_name and channel_name not in self.channels:
            raise InputError(describe_unknown("channel", channel_name, self.channels))
        if key not in self.entries:
            if not channel_name or not key:
                raise InputError(describe_unknown("model", key, self.entries) + " (see `assay bench models`)")
            return Model(name, key, key, channel_name, self.channels[channel_name])
        entry = self.entries[key]
        if not channel_name:
            configured = (
                option for option in entry.channels if not list_missing_variables(self.channels[option])
            )
            channel_name = next(configured, next(iter(entry.channels)))
        elif channel_name not in entry.channels:
            raise InputError(f"{key} has no channel {channel_name!r}; it has: {', '.join(entry.channels)}")
        channel_entry = entry.channels[channel_name]
        parameters = channel_entry.parameters.with_defaults(entry.parameters)
        channel = self.channels[channel_name]
        return Model(
            key,
            entry.name,
            channel_entry.id,
            channel_name,
            channel,
            entry.vendor,
            entry.tools,
            channel_entry.price,
            parameters,
        )


def find_model(name: str, base_url: str | None = None, catalogue: Path | None = None) -> Model:
    """Resolve the options `--model NAME [--base-url URL] [--catalogue FILE]`."""
    return Model.from_url(base_url, name) if base_url else Catalogue.load(catalogue).resolve_model(name)
