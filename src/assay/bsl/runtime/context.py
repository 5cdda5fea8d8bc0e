"""The state of one execution: its dialect, step budget, clock, output and loaded modules."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Final, Protocol
lazy from random import Random

from assay.bsl.dialect import Dialect
from assay.bsl.errors import BslError, Limit, LimitExceeded

DEFAULT_NOW: Final = datetime(2026, 1, 15, 12)

# Python stack frames reserved for the host and the library, in addition to `Limits.depth`.
_RECURSION_MARGIN: Final = 5_000


@dataclass(frozen=True, slots=True)
class Limits:
    steps: int = 100_000_000
    depth: int = 10_000
    string_length: int = 10_000_000
    collection_size: int = 5_000_000
    output_length: int = 1_000_000


class MemberAccess(Protocol):
    """Reads and writes a property whose name is known only at run time."""

    def read(self, target: Any, name: str) -> Any: ...

    def write(self, target: Any, name: str, value: Any) -> None: ...


class LoadedModule(Protocol):
    @property
    def name(self) -> str: ...


class ModuleLoader(Protocol):
    def get_common_module(self, name: str) -> LoadedModule:
        """Load the module `name` into the running session."""


class ExecutionContext:
    """The part of a `Session` that running code reads and updates, through `get_context()`."""

    __slots__ = (
        "_random",
        "_seed",
        "dialect",
        "echo",
        "handled_errors",
        "host",
        "library",
        "limits",
        "members",
        "module_loader",
        "modules",
        "nesting",
        "now",
        "on_error",
        "output",
        "output_length",
        "remaining_steps",
        "reusable_results",
        "running_module",
    )

    def __init__(
        self,
        dialect: Dialect,
        library: object,
        members: MemberAccess,
        limits: Limits | None = None,
        now: datetime = DEFAULT_NOW,
        seed: int = 0,
        host: object = None,
    ) -> None:
        self.dialect = dialect
        self.limits = limits or Limits()
        # Opaque in this layer: `get_current_library` returns it with its type.
        self.library = library
        self.members = members
        # The embedding application's state, such as an infobase.
        self.host = host
        self.now = now
        # Compiled code subtracts from this directly.
        self.remaining_steps = self.limits.steps
        self.output: list[str] = []
        self.output_length = 0
        # If set, receives each printed line instead of `output`.
        self.echo: Callable[[str], None] | None = None
        # If set, is called with each error that a `Попытка` catches.
        self.on_error: Callable[[BslError], None] | None = None
        # The errors whose `Исключение` blocks are running, innermost last.
        self.handled_errors: list[BslError] = []
        self.modules: dict[str, LoadedModule] = {}
        # If set, loads a module that is not in `modules` on its first use.
        self.module_loader: ModuleLoader | None = None
        # The results of the functions of modules with cached return values, by function and arguments.
        self.reusable_results: dict[tuple[object, ...], Any] = {}
        self.running_module: LoadedModule | None = None
        # The current depth of cross-module and `Выполнить` calls.
        self.nesting = 0
        self._seed = seed
        self._random: Random | None = None

    @property
    def steps(self) -> int:
        return self.limits.steps - self.remaining_steps

    @property
    def random(self) -> Random:
        if self._random is None:
            self._random = Random(self._seed)
        return self._random

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make `get_context()` return this context. `Module.call` does this automatically."""
        # The limit is never restored, because another thread may be running a program.
        if sys.getrecursionlimit() < self.limits.depth + _RECURSION_MARGIN:
            sys.setrecursionlimit(self.limits.depth + _RECURSION_MARGIN)
        token = _ACTIVE_CONTEXT.set(self)
        try:
            yield
        finally:
            _ACTIVE_CONTEXT.reset(token)

    def write_line(self, line: str) -> None:
        """Record `line`. Output beyond `Limits.output_length` is discarded, since it is never scored."""
        if self.echo is not None:
            self.echo(line)
        elif self.output_length < self.limits.output_length:
            self.output.append(line[: self.limits.output_length - self.output_length])
            self.output_length += len(line) + 1

    def create_step_limit_error(self) -> LimitExceeded:
        return LimitExceeded(Limit.STEPS, f"the budget of {self.limits.steps:,} steps ran out")


_ACTIVE_CONTEXT: Final[ContextVar[ExecutionContext]] = ContextVar("bsl_session")
get_context: Final = _ACTIVE_CONTEXT.get


def charge_steps(steps: int) -> None:
    """Charge `steps` for work that grows with its input. Call it before the work if the amount is known."""
    context = get_context()
    context.remaining_steps -= steps
    if context.remaining_steps < 0:
        raise context.create_step_limit_error()


def charge_string(length: int) -> None:
    """Charge for a new string of `length` characters, and enforce `Limits.string_length`."""
    context = get_context()
    if length > context.limits.string_length:
        raise LimitExceeded(Limit.STRING, f"a string grew past {context.limits.string_length:,} characters")
    context.remaining_steps -= length
    if context.remaining_steps < 0:
        raise context.create_step_limit_error()


def charge_elements(added_count: int, total_count: int) -> None:
    """Charge for `added_count` new elements, and check `total_count` against `Limits.collection_size`."""
    limit = get_context().limits.collection_size
    if total_count > limit:
        raise LimitExceeded(Limit.COLLECTION, f"a collection grew past {limit:,} elements")
    charge_steps(added_count)
