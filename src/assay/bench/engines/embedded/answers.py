"""A compiled category B answer: a common module of its own, or a method in a module of the task's project."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from assay.bench.engines.embedded.call_observer import CallObserver
from assay.bench.engines.embedded.module_splicing import SplicedModule, splice_answer
from assay.bench.engines.embedded.observations import convert_runtime_error
from assay.bench.engines.embedded.task_environment import ENTRY_ALIAS, TaskEnvironment
from assay.bench.engines.protocol import CANDIDATE_MODULE, Problem
from assay.bench.tasks.task import Task
from assay.bsl import ONEC, BslError, Module, Program, Session, compile_module
from assay.bsl.runtime.values import Value
from assay.infobase.platform import PLATFORM
from assay.infobase.storage.database import Infobase
lazy from assay.infobase.project.compilation import ModuleId, get_compiler
lazy from assay.infobase.project.loading import get_session_modules


class Answer(Protocol):
    @property
    def program(self) -> Program:
        """The compiled module. The lines of its diagnostics are the answer's own."""

    @property
    def entry(self) -> str | None: ...

    def load(self, session: Session[Infobase], observer: CallObserver) -> None:
        """Make the answer callable in `session`, and report each call to `observer`."""

    def convert_error(self, error: BslError) -> Problem:
        """Return `error` as evidence. If it occurred in the answer, it has that line and no `module`."""

    def locate_limit(self, line: int) -> int:
        """Return the answer's line for a limit that was exceeded at `line` of `program`, or 0."""


def compile_common_module(task: Task, code: str, environment: TaskEnvironment | None = None) -> Answer:
    """Compile `code` as `CANDIDATE_MODULE`. Only a task on a project needs `environment`."""
    if environment is None:
        program = compile_module(code, ONEC, CANDIDATE_MODULE, library=PLATFORM, modules=[CANDIDATE_MODULE])
    else:
        program = environment.compile_script(code, CANDIDATE_MODULE, PLATFORM)
    entry = task.select_entry_point([method.name for method in program.methods])
    # The entry point is known only after parsing, so it is exported here.
    if program.ok and entry:
        program.scope.methods[entry.lower()].exported = True
    return _CommonModuleAnswer(program, entry)


def compile_into_module(task: Task, code: str, environment: TaskEnvironment) -> Answer:
    """Compile the module `task.module` with `code` in place of its method `task.entry_point`."""
    assert task.entry_point is not None
    code = code.replace("\r\n", "\n")
    module_id, original = environment.target_module
    compiler, (base, *extensions) = get_compiler(environment.template.configuration), original.sources
    alone = compiler.compile_sources(module_id, [replace(base, text=code, file="")])
    names = [method.name for method in alone.methods]
    entry = task.select_entry_point(names)
    if entry is None or not alone.balanced:
        return _CommonModuleAnswer(alone, entry)
    base_methods = [method for method in original.methods if method.end_line <= len(base.lines)]
    spliced = splice_answer(base.text, base_methods, code, names, entry, task.entry_point)
    program = compiler.compile_sources(module_id, [replace(base, text=spliced.text, file=""), *extensions])
    # An error in the module's own lines, such as a call with too many arguments, has no line in the answer.
    program.diagnostics = tuple(
        replace(diagnostic, line=spliced.to_answer_line(diagnostic.line) or 0)
        for diagnostic in program.diagnostics
    )
    if not program.ok:
        return _CommonModuleAnswer(program, entry)
    method = program.scope.methods[task.entry_point.lower()]
    method.exported = True
    return _SplicedAnswer(program, entry, module_id, spliced, method.slot)


@dataclass(frozen=True, slots=True)
class _CommonModuleAnswer:
    program: Program
    entry: str | None

    def load(self, session: Session[Infobase], observer: CallObserver) -> None:
        assert self.entry is not None
        _ObservedModule(self.program, session, self.entry, observer)

    def convert_error(self, error: BslError) -> Problem:
        return convert_runtime_error(error)

    def locate_limit(self, line: int) -> int:
        return line


class _ObservedModule(Module):
    """A module that resolves `ENTRY_ALIAS` to its entry point, and reports each call to `observer`."""

    __slots__ = ("entry", "observer")

    def __init__(
        self, program: Program, session: Session[Infobase], entry: str, observer: CallObserver
    ) -> None:
        self.entry = entry
        self.observer = observer
        super().__init__(program, session)

    def call_member(self, key: str, name: str, arguments: Sequence[Value], as_function: bool) -> Value:
        if key == ENTRY_ALIAS.lower():
            key, name = self.entry.lower(), self.entry
        call = partial(super().call_member, key, name, arguments, as_function)
        return self.observer.observe_call(call, arguments)


@dataclass(frozen=True, slots=True)
class _SplicedAnswer:
    program: Program
    entry: str
    module_id: ModuleId
    spliced: SplicedModule
    entry_slot: str

    def load(self, session: Session[Infobase], observer: CallObserver) -> None:
        def observe_entry(function: Callable[..., Value], depth: int, *arguments: Value) -> Value:
            module = session.running_module
            assert isinstance(module, Module)
            # The object that a handler fills is not among its arguments.
            return observer.observe_call(partial(function, depth, *arguments), [*arguments, module.owner])

        def decorate_function(slot: str, function: Callable[..., Value]) -> Callable[..., Value]:
            return partial(observe_entry, function) if slot == self.entry_slot else function

        get_session_modules(session).override_module(self.module_id, self.program, decorate_function)

    def convert_error(self, error: BslError) -> Problem:
        # The write that ran a handler wraps the handler's error, which has the location of interest.
        origin: BslError | None = error
        while origin and origin.module != self.module_id.title:
            origin = origin.cause
        problem = convert_runtime_error(error)
        if origin is None:
            return problem
        if (line := self.spliced.to_answer_line(origin.line)) is None:
            return problem | {"line": self.spliced.to_module_line(origin.line), "module": origin.module}
        return Problem(kind=problem["kind"], message=problem["message"], line=line)

    def locate_limit(self, line: int) -> int:
        return self.spliced.to_answer_line(line) or 0
