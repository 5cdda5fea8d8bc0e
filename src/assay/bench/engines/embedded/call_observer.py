"""Observes the calls that a script makes to the answer: their cost, errors and contact with objects."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from traceback import walk_tb
from typing import Any, Final

from assay.bench.engines.embedded.passed_objects import copy_rows, iter_containers
from assay.bench.engines.embedded.platform_outputs import OutputRecorder
from assay.bench.engines.protocol import CANDIDATE_MODULE, TESTS_MODULE, Problem
from assay.bsl import BslError, ErrorKind, Session
from assay.bsl.library.collections.rows import Row
from assay.bsl.library.collections.structure import StructureBase
from assay.bsl.runtime.values import Ref, Value
from assay.infobase.storage.database import Infobase

_MAX_CAUGHT_ERRORS: Final = 1_000


class CallObserver:
    """Collects the observations of one session. It installs itself as the session's `on_error`."""

    def __init__(
        self,
        session: Session[Infobase],
        convert_error: Callable[[BslError], Problem],
        *,
        record_outputs: bool = False,
    ) -> None:
        self._convert_error = convert_error
        self._session = session
        self._record_outputs = record_outputs
        self._recorder: OutputRecorder | None = None
        self._is_in_call = False
        self._handled_kinds: set[ErrorKind] = set()
        self._filled_objects: set[str] = set()
        self.call_count = 0
        # The rows returned to the answer, and its steps without those of the queries.
        self.row_count = 0
        self.step_count = 0
        # The errors that the script caught, and those that the answer caught.
        self.caught: list[Problem] = []
        self.handled: list[Problem] = []
        session.on_error = self._record_error

    def observe_call(self, call: Callable[[], Value], arguments: Sequence[Value]) -> Value:
        """Return the result of `call`, which enters the answer with `arguments`."""
        if self._is_in_call:
            return call()
        self.call_count += 1
        self._handled_kinds.clear()
        arguments = [argument.value if isinstance(argument, Ref) else argument for argument in arguments]
        with self._suspend_budget():
            if self._record_outputs and self._recorder is None:
                self._recorder = OutputRecorder(self._session.host)
            originals = [(container, copy_rows(container)) for container in iter_containers(arguments)]
        try:
            with self._measure_call():
                result = call()
        finally:
            filled = [container for container, rows in originals if copy_rows(container) != rows]
            self._filled_objects.update(container.table.full_name for container in filled)
        if self._recorder is not None:
            with self._suspend_budget():
                self._recorder.record_call(result, arguments, filled)
        return result

    def list_touched_objects(self) -> list[str]:
        """Return the full names of the objects that the answer read, wrote or filled."""
        names = self._filled_objects.union(
            *(access.tables for access in self._session.host.log.counts if access.module == CANDIDATE_MODULE)
        )
        return sorted(set(map(get_owner_name, names)))

    def build_outputs(self) -> dict[str, Any]:
        assert self._recorder is not None
        with self._session.activate(), self._suspend_budget():
            return self._recorder.build_outputs()

    def close(self) -> None:
        if self._recorder is not None:
            self._recorder.close()

    @contextmanager
    def _measure_call(self) -> Iterator[None]:
        session, log = self._session, self._session.host.log
        initial_rows, initial_steps = log.row_count, session.steps - log.database_steps
        self._is_in_call = True
        try:
            with log.attribute_to(CANDIDATE_MODULE):
                yield
        finally:
            self._is_in_call = False
            self.row_count += log.row_count - initial_rows
            self.step_count += session.steps - log.database_steps - initial_steps

    @contextmanager
    def _suspend_budget(self) -> Iterator[None]:
        """Do not charge the session for the observer's own work in the block."""
        session = self._session
        remaining_steps, session.remaining_steps = session.remaining_steps, sys.maxsize
        try:
            yield
        finally:
            session.remaining_steps = remaining_steps

    def _record_error(self, error: BslError) -> None:
        module = self._session.running_module
        catching_module = module.name if module else ""
        if catching_module == TESTS_MODULE:
            if len(self.caught) < _MAX_CAUGHT_ERRORS:
                self.caught.append(self._convert_error(error))
        # One error of each kind per call bounds the evidence, and other kinds cannot displace it.
        elif self._is_in_call and error.kind not in self._handled_kinds and not _is_own_field_probe(error):
            problem = self._convert_error(error)
            # An error that a project's module both raises and catches says nothing about the answer.
            if catching_module == CANDIDATE_MODULE or "module" not in problem:
                self._handled_kinds.add(error.kind)
                self.handled.append(problem | {"call": self.call_count})


def get_owner_name(full_name: str) -> str:
    """Return `full_name`, or the full name of its owner if it names a tabular section."""
    return ".".join(full_name.split(".")[:2])


def _is_own_field_probe(error: BslError) -> bool:
    """Return True if `error` is about a missing key of a structure, or a missing column of a table's row.

    The program defines those names itself, so such an error does not show an invented platform name.
    """
    # The first parameter of a property's getter or setter is the object that should have the property.
    targets = (
        frame.f_locals.get(name)
        for frame, _ in walk_tb(error.__traceback__)
        for name in frame.f_code.co_varnames[:1]
    )
    return error.kind is ErrorKind.UNKNOWN_PROPERTY and any(
        isinstance(target, StructureBase | Row) for target in targets
    )
