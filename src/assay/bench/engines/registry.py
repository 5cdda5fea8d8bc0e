"""Engine lookup by name. An engine's modules are imported only when it is selected."""

from collections.abc import Callable, Mapping
from typing import Final

from assay.bench.engines.protocol import Engine
from assay.core.errors import InputError, describe_unknown
from assay.core.secrets import read_environment
lazy from assay.bench.engines.embedded.engine import EmbeddedEngine
lazy from assay.bench.engines.onec import OneCEngine
lazy from assay.bench.engines.onescript import OneScriptEngine

EMBEDDED: Final = "embedded"
# Each factory takes a sandbox name, or None for the first available sandbox. The lambdas defer the imports.
REAL_ENGINES: Final[Mapping[str, Callable[[str | None], Engine]]] = frozendict(
    {
        "oscript": lambda sandbox: OneScriptEngine(sandbox),
        "1c": lambda sandbox: OneCEngine(sandbox),
    }
)
# The variables that workers inherit from the environment and `.env` to locate the real engines.
_FORWARDED_VARIABLES: Final = ("ASSAY_OSCRIPT", "DOTNET_ROOT", "ASSAY_1C_IMAGE", "ASSAY_1C_BASES")


def get_engine_environment() -> dict[str, str]:
    return {name: value for name, value in read_environment().items() if name in _FORWARDED_VARIABLES}


def open_engine(engine: Engine | str | None, sandbox: str | None = None) -> Engine:
    if engine is not None and not isinstance(engine, str):
        return engine
    name = (engine or EMBEDDED).lower()
    if name == EMBEDDED:
        return EmbeddedEngine()
    if name not in REAL_ENGINES:
        raise InputError(describe_unknown("engine", name, [EMBEDDED, *REAL_ENGINES]))
    return REAL_ENGINES[name](sandbox)
