"""Compiles the source of a module. The bytecode of a method is generated when it is first called."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final

from assay.bsl.compiler.binder import BODY_SLOT, Binder
from assay.bsl.compiler.layout import Layout, build_layout
from assay.bsl.compiler.linking import Unit, link_unit
from assay.bsl.compiler.symbols import Environment, Routine, Scope, Variable
from assay.bsl.compiler.unit import analyze_routines, generate_unit
from assay.bsl.dialect import ONESCRIPT, Dialect
from assay.bsl.errors import BslError, Diagnostic, ErrorKind, Location, Unsupported
from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.context import ExecutionContext
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.dispatch import get_member_resolver
from assay.bsl.runtime.error_translation import FRAGMENT_FILE, MODULE_FILE
from assay.bsl.syntax.parser import ParseResult, parse_fragment, parse_module
from assay.bsl.syntax.sources import Source, locate_line
from assay.bsl.syntax.tokens import NAME

MAX_SOURCE_LENGTH: Final = 10_000_000
_FRAGMENT_CACHE_SIZE: Final = 256


@dataclass(frozen=True, slots=True)
class MethodInfo:
    name: str
    is_function: bool
    exported: bool
    parameters: tuple[str, ...]
    line: int
    end_line: int


class Program:
    """A compiled module. It holds no state, and can be loaded into any number of sessions."""

    def __init__(self, sources: Sequence[Source], name: str, parsed: ParseResult, scope: Scope) -> None:
        self.sources = sources
        self.name = name
        self.scope = scope
        self.balanced = parsed.balanced
        self.methods = tuple(
            MethodInfo(
                method.name.text,
                method.is_function,
                method.exported,
                tuple(parameter.name.text for parameter in method.parameters),
                method.line,
                method.end_line,
            )
            for method in parsed.module.methods
            if method.name.kind == NAME
        )
        self._imports = parsed.imports
        self._binder = Binder(scope)
        self._routines = {routine.slot: routine for routine in self._binder.bind_module(parsed.module)}
        self.labels = tuple(self._binder.labels)
        self.diagnostics = _sort_diagnostics(parsed.diagnostics, self._binder.diagnostics, scope.dialect)
        self._units: dict[str, Unit] = {}

    @property
    def ok(self) -> bool:
        return not self.diagnostics

    @cached_property
    def layout(self) -> Layout:
        if self._imports:
            raise Unsupported(f"#Использовать {self._imports[0]}")
        analyze_routines(list(self._routines.values()), self.scope, self._binder.symbols)
        return build_layout(self.scope, self._routines[BODY_SLOT])

    def locate_line(self, line: int) -> Location:
        return locate_line(self.sources, line)

    def generate_unit(self, slot: str) -> Unit:
        """Return the code of the routine in `slot`, before linking."""
        _ = self.layout
        return generate_unit(self._routines[slot], self.scope, self._binder.symbols, MODULE_FILE)

    def get_unit(self, slot: str) -> Unit:
        if slot not in self._units:
            self._units[slot] = link_unit(self.generate_unit(slot), self.scope.library, self.scope.dialect)
        return self._units[slot]

    def get_fragment(self, source: str, is_expression: bool, names: tuple[str, ...]) -> Unit:
        return self._fragment_cache(source, is_expression, names)

    @cached_property
    def _fragment_cache(self) -> Callable[[str, bool, tuple[str, ...]], Unit]:
        # Created on first use, because its reference cycle keeps the syntax tree alive until a collection.
        return lru_cache(_FRAGMENT_CACHE_SIZE)(self._compile_fragment)

    def _compile_fragment(self, source: str, is_expression: bool, names: tuple[str, ...]) -> Unit:
        parsed = parse_fragment(source, self.scope.dialect, is_expression=is_expression)
        visible = {
            name: Variable(f"v{index}", by_reference=True, boxed=True) for index, name in enumerate(names)
        }
        routine = Routine("fragment", parsed.module.body, parameters=[*visible.values()], variables=visible)
        routine.in_foreach = True
        binder = Binder(self.scope)
        binder.bind_routine(routine)
        if errors := _sort_diagnostics(parsed.diagnostics, binder.diagnostics, self.scope.dialect):
            raise BslError(errors[0].message, errors[0].kind)
        _ = self.layout
        analyze_routines([routine], self.scope, binder.symbols)
        unit = generate_unit(routine, self.scope, binder.symbols, FRAGMENT_FILE)
        return link_unit(unit, self.scope.library, self.scope.dialect)


def create_parsing_context(dialect: Dialect, library: Library) -> ExecutionContext:
    """Return the context that parsing needs, to round numeric literals by the dialect's rules."""
    return ExecutionContext(dialect, library, get_member_resolver(dialect))


def compile_module(
    source: str,
    dialect: Dialect = ONESCRIPT,
    name: str = "",
    *,
    library: Library = STANDARD,
    modules: Iterable[str] = (),
    drop_body: bool = False,
    export: Iterable[str] = (),
    state: bool | None = None,
    environment: Environment | None = None,
) -> Program:
    """Compile `source`. Errors are not raised but listed in the program's `diagnostics`.

    The first diagnostic is the one that the real engine reports. `modules` names the other modules that this
    one may call. `export` names methods to treat as exported. `drop_body` ignores the text after the last
    method. `state` allows module variables and a body; by default only OneScript does. `environment`
    replaces `modules` with the names of a project.
    """
    source = source.replace("\r\n", "\n")
    environment = environment or Environment({module_name.lower(): module_name for module_name in modules})
    scope = Scope(dialect, library, environment)
    with create_parsing_context(dialect, library).activate():
        if len(source) > MAX_SOURCE_LENGTH:
            parsed = parse_module("", dialect)
            message = f"The module is longer than {MAX_SOURCE_LENGTH:,} characters"
            parsed.diagnostics.append(Diagnostic(1, 1, ErrorKind.OTHER, message))
        else:
            has_state = dialect.module_state if state is None else state
            parsed = parse_module(source, dialect, has_state=has_state, drop_body=drop_body)
        exported = {method.lower() for method in export}
        for method in parsed.module.methods:
            method.exported |= method.name.value in exported
        return Program([Source(source, dialect.module_title.format(name))], name, parsed, scope)


def _sort_diagnostics(
    syntax_errors: list[Diagnostic], binding_errors: list[Diagnostic], dialect: Dialect
) -> tuple[Diagnostic, ...]:
    """Sort diagnostics in the order in which the real engine detects them.

    Variables are resolved after parsing, and functions last. 1C makes the other checks while it parses.
    """

    def get_stage(diagnostic: Diagnostic) -> int:
        if diagnostic.kind is ErrorKind.UNKNOWN_FUNCTION:
            return 2
        if dialect.single_pass:
            return diagnostic.kind is ErrorKind.UNKNOWN_VARIABLE
        return diagnostic.kind not in (ErrorKind.EXPECTED_NAME, ErrorKind.MISPLACED)

    staged = [(0, diagnostic) for diagnostic in syntax_errors]
    staged += [(get_stage(diagnostic), diagnostic) for diagnostic in binding_errors]
    return tuple(diagnostic for _, diagnostic in sorted(staged, key=lambda pair: (pair[0], pair[1].line)))
