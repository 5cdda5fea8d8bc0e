"""The state that the object model keeps for one session, outside the database."""

from dataclasses import dataclass, field
from datetime import datetime

from assay.bsl.runtime.values import EMPTY_DATE, Value
from assay.infobase.metadata.model import Table
from assay.infobase.objects.module_protocols import ModuleProvider
from assay.infobase.storage.database import Infobase, get_infobase


@dataclass(slots=True)
class SessionState:
    # None if the configuration has no modules, or they must not run. No event is raised then.
    modules: ModuleProvider | None = None
    # True once the session module has been told that the session starts.
    is_started: bool = False
    # The session parameters that have a value, and those being requested, by lower-case name.
    parameters: dict[str, Value] = field(default_factory=dict)
    requested_parameters: set[str] = field(default_factory=set)
    # Each mode is a counter: enabling it twice takes two calls to disable.
    privileged_depth: int = 0
    safe_mode_depth: int = 0
    safe_mode_disabled_depth: int = 0
    is_exclusive: bool = False
    last_timestamp: datetime = EMPTY_DATE
    # The last code or number that was given out, by table, series and prefix.
    reserved_numbers: dict[tuple[Table, tuple[Value, ...], str], Value] = field(default_factory=dict)
    temporary_storage: dict[str, Value] = field(default_factory=dict)
    messages: list[Value] = field(default_factory=list)
    # By storage name, then by object key, settings key and user name.
    settings: dict[str, dict[tuple[str, str, str], Value]] = field(default_factory=dict)


def get_session_state(infobase: Infobase | None = None) -> SessionState:
    """Return the state of `infobase`, which defaults to the infobase of the running session."""
    infobase = infobase or get_infobase()
    if not isinstance(infobase.session_state, SessionState):
        infobase.session_state = SessionState()
    return infobase.session_state
