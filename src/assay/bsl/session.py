"""The entry point for running programs."""

from datetime import datetime

from assay.bsl.dialect import ONESCRIPT, Dialect
from assay.bsl.library.standard import STANDARD
from assay.bsl.module import Module
from assay.bsl.program import Program
from assay.bsl.runtime.context import DEFAULT_NOW, ExecutionContext, Limits
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.dispatch import MemberResolver, get_member_resolver


class Session[Host = None](ExecutionContext):
    """Runs programs on one shared step budget. In the 1C dialect they can call each other.

    `host` is the state that the functions of `library` need at run time, such as an infobase.
    """

    __slots__ = ()

    library: Library
    members: MemberResolver
    host: Host

    def __init__(
        self,
        dialect: Dialect = ONESCRIPT,
        limits: Limits | None = None,
        now: datetime = DEFAULT_NOW,
        seed: int = 0,
        *,
        library: Library = STANDARD,
        host: Host | None = None,
    ) -> None:
        super().__init__(dialect, library, get_member_resolver(dialect), limits, now, seed, host)

    def load(self, program: Program) -> Module:
        """Create a module with fresh variables from `program`, and run its body."""
        if not program.ok:
            raise ValueError("a program with compile errors cannot be loaded")
        return Module(program, self)
