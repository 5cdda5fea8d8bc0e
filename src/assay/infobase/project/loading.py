"""Loads the modules of a project into one session, each on its first use."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Final

from assay.bsl.compiler.layout import MethodLayout
from assay.bsl.module import Executable, Module
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import BslObject, Ref, Value
from assay.bsl.session import Session
from assay.infobase.metadata.model import Kind, Table
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.project.compilation import COMMON_MODULE, SESSION_MODULE, ModuleId, get_compiler
from assay.infobase.storage.database import Infobase

# Takes a routine's slot and its function, and returns the function to run.
type Decorator = Callable[[str, Callable[..., Value]], Callable[..., Value]]

# 1C restores these modes when the method that changed one returns.
_MODE_SETTERS: Final = frozenset(
    {"УстановитьПривилегированныйРежим", "УстановитьБезопасныйРежим", "УстановитьОтключениеБезопасногоРежима"}
)


class ProjectModule(Module):
    __slots__ = ("_decorate",)

    def __init__(
        self,
        program: Executable,
        session: Session[Infobase],
        owner: BslObject | None,
        decorate: Decorator | None,
    ) -> None:
        self._decorate = decorate
        super().__init__(program, session, owner)

    def decorate_function(self, slot: str, function: Callable[..., Value]) -> Callable[..., Value]:
        if not _MODE_SETTERS.isdisjoint(self.program.layout.library_calls.get(slot, ())):
            function = partial(_call_restoring_modes, False, function)
        return self._decorate(slot, function) if self._decorate else function


class CommonModule(ProjectModule):
    __slots__ = ("_is_privileged", "_reuses_results")

    def __init__(
        self,
        program: Executable,
        session: Session[Infobase],
        decorate: Decorator | None,
        *,
        is_privileged: bool,
        reuses_results: bool,
    ) -> None:
        self._is_privileged = is_privileged
        self._reuses_results = reuses_results
        super().__init__(program, session, None, decorate)

    def decorate_function(self, slot: str, function: Callable[..., Value]) -> Callable[..., Value]:
        function = super().decorate_function(slot, function)
        return partial(_call_restoring_modes, True, function) if self._is_privileged else function

    def call_export(self, method: MethodLayout, arguments: Sequence[Value]) -> Value:
        """As in 1C, only calls from outside the module reuse a result, and they share the same object."""
        if not (self._reuses_results and method.is_function):
            return super().call_export(method, arguments)
        values = [argument.value if isinstance(argument, Ref) else argument for argument in arguments]
        # Python's `True` equals 1.
        key = (self.name, method.slot, *((type(value) is bool, value) for value in values))
        results = self.session.reusable_results
        if key not in results:
            results[key] = super().call_export(method, arguments)
        return results[key]


def _call_restoring_modes(is_privileged: bool, function: Callable[..., Value], *arguments: Value) -> Value:
    state = get_session_state()
    modes = state.privileged_depth, state.safe_mode_depth, state.safe_mode_disabled_depth
    state.privileged_depth += is_privileged
    try:
        return function(*arguments)
    finally:
        state.privileged_depth, state.safe_mode_depth, state.safe_mode_disabled_depth = modes


class SessionModules:
    """The `ModuleProvider` and the `ModuleLoader` of `session`."""

    def __init__(self, session: Session[Infobase]) -> None:
        self._session = session
        self._compiler = get_compiler(session.host.configuration)
        self._singletons: dict[ModuleId, Module | None] = {}
        self._overrides: dict[ModuleId, tuple[Executable, Decorator | None]] = {}

    def override_module(
        self, module_id: ModuleId, program: Executable, decorate: Decorator | None = None
    ) -> None:
        """Use `program` in place of the project's code. Call this before the module's first use."""
        self._overrides[module_id] = program, decorate

    def get_common_module(self, name: str) -> Module:
        if isinstance(module := self._session.modules.get(name.lower()), Module):
            return module
        definition = self._compiler.project.find_object(COMMON_MODULE, name)
        if definition is None or name.lower() not in self._compiler.global_environment.modules:
            raise messages.UNKNOWN_PROPERTY(name)
        program, decorate = self._find_code(ModuleId(COMMON_MODULE, definition.name))
        assert program is not None
        return CommonModule(
            program,
            self._session,
            decorate,
            is_privileged=definition.get_flag("Privileged"),
            reuses_results=definition.get_text("ReturnValuesReuse", "DontUse") != "DontUse",
        )

    def create_object_module(self, table: Table, owner: BslObject) -> Module | None:
        if table.kind is Kind.CONSTANT:
            module = "ValueManagerModule"
        else:
            module = (
                "RecordSetModule" if table.kind.is_register or table.kind is Kind.SEQUENCE else "ObjectModule"
            )
        return self._create_module(ModuleId(table.kind.english, table.name, module), owner)

    def get_manager_module(self, table: Table, manager: BslObject) -> Module | None:
        return self._get_singleton(ModuleId(table.kind.english, table.name, "ManagerModule"), manager)

    def get_session_module(self) -> Module | None:
        return self._get_singleton(SESSION_MODULE, None)

    def _get_singleton(self, module_id: ModuleId, owner: BslObject | None) -> Module | None:
        if module_id not in self._singletons:
            self._singletons[module_id] = self._create_module(module_id, owner)
        return self._singletons[module_id]

    def _create_module(self, module_id: ModuleId, owner: BslObject | None) -> Module | None:
        program, decorate = self._find_code(module_id)
        return None if program is None else ProjectModule(program, self._session, owner, decorate)

    def _find_code(self, module_id: ModuleId) -> tuple[Executable | None, Decorator | None]:
        return self._overrides.get(module_id) or (self._compiler.find_program(module_id), None)


def attach_modules(session: Session[Infobase]) -> None:
    session.module_loader = get_session_state(session.host).modules = SessionModules(session)


def get_session_modules(session: Session[Infobase]) -> SessionModules:
    """Return the modules of a session on a project."""
    assert isinstance(session.module_loader, SessionModules)
    return session.module_loader
