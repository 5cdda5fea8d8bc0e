"""A program that is loaded into a session, with its own variables."""

from collections.abc import Callable, Sequence
from typing import Any, Final, Protocol

from assay.bsl.compiler import runtime_helpers
from assay.bsl.compiler.binder import BODY_SLOT
from assay.bsl.compiler.layout import Layout, MethodLayout, ParameterLayout
from assay.bsl.compiler.linking import Unit
from assay.bsl.errors import Limit, LimitExceeded, Location
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import ExecutionContext, charge_steps
from assay.bsl.runtime.conversion import to_string
from assay.bsl.runtime.dispatch import SKIPPED
from assay.bsl.runtime.error_translation import translate_error
from assay.bsl.runtime.values import BslObject, BslType, Cell, Ref, Value

# The maximum depth of cross-module and `Выполнить` calls, which use the interpreter's native stack.
MAX_NESTING: Final = 100
# The cost of `Выполнить` and `Вычислить`. It does not depend on whether the text is cached or compiles.
_STEPS_PER_FRAGMENT: Final = 1_000
_STEPS_PER_COMPILED_CHARACTER: Final = 100
_STEPS_PER_VISIBLE_VARIABLE: Final = 20


class Executable(Protocol):
    """The code of a module: a `Program`, or its stored bytecode."""

    @property
    def name(self) -> str: ...

    @property
    def layout(self) -> Layout: ...

    def get_unit(self, slot: str) -> Unit: ...

    def get_fragment(self, source: str, is_expression: bool, names: tuple[str, ...]) -> Unit: ...

    def locate_line(self, line: int) -> Location: ...


class _LazyMethods(dict[str, Any]):
    """The `__builtins__` of generated code, where Python looks for a method that is not yet defined."""

    __slots__ = ("_define",)

    def __init__(self, define: Callable[[str], Callable[..., Value]]) -> None:
        self._define = define

    def __missing__(self, slot: str) -> Callable[..., Value]:
        return self._define(slot)


class Module(BslObject):
    __slots__ = ("_body_variables", "_layout", "_namespace", "owner", "program", "session")
    bsl_type = BslType("ОбщийМодуль", "CommonModule")

    def __init__(
        self, program: Executable, session: ExecutionContext, owner: BslObject | None = None
    ) -> None:
        """Create a module with fresh variables.

        Without an `owner`, other modules can call it by its name, and its body runs now. With one, `owner` is
        `ЭтотОбъект`, and the caller must call `run_body`.
        """
        self.program = program
        self.session = session
        self.owner = owner
        self._layout = program.layout
        self._body_variables: dict[str, Value] = {}
        self._namespace: dict[str, Any] = {
            **runtime_helpers.GLOBALS,
            **{variable.slot: Cell() for variable in self._layout.variables.values()},
            "__builtins__": _LazyMethods(self._get_function),
            "session": session,
            "module": self,
            "this": self if owner is None else owner,
            "program": program,
            "max_depth": session.limits.depth,
        }
        if owner is None:
            if program.name:
                session.modules[program.name.lower()] = self
            self.run_body()

    @property
    def name(self) -> str:
        return self.program.name

    def run_body(self) -> None:
        if (names := self._layout.body_variables) is not None:
            values = self._call_in_session(BODY_SLOT, 0)
            self._body_variables = dict(zip(names, values, strict=True))

    def has_method(self, key: str) -> bool:
        return key in self._layout.methods

    def has_exported_method(self, key: str) -> bool:
        return key in self._layout.methods and self._layout.methods[key].exported

    def has_export(self, key: str) -> bool:
        """Return True if `key` is the lower-case name of an exported variable."""
        return key in self._layout.variables and self._layout.variables[key].exported

    def call(self, name: str, arguments: Sequence[Value] = ()) -> Value:
        """Call any method, exported or not. Raises `BslError`, `LimitExceeded` or `Unsupported`."""
        with self.session.activate():
            if (method := self._layout.methods.get(name.lower())) is None:
                raise messages.UNKNOWN_METHOD(name)
            return self._call_in_session(method.slot, 1, *_bind_arguments(method, arguments))

    def call_handler(self, names: Sequence[str], arguments: Sequence[Value]) -> None:
        """Call the method that has one of the lower-case `names`, if any, with any number of parameters."""
        for key in names:
            if method := self._layout.methods.get(key):
                count = len(method.parameters)
                self.call(key, [*arguments, *[SKIPPED] * count][:count])
                return

    def get_variable(self, name: str) -> Value:
        """Return a module variable, or the final value of a variable of the body. Raises `KeyError`."""
        variable = self._layout.variables.get(name.lower())
        value = self._namespace[variable.slot] if variable else self._body_variables[name.lower()]
        return value.value if isinstance(value, Ref) else value

    def get_member(self, key: str, name: str) -> Value:
        return self.get_variable(key) if self.has_export(key) else super().get_member(key, name)

    def set_member(self, key: str, name: str, value: Value) -> None:
        if self.has_export(key):
            self._namespace[self._layout.variables[key].slot].value = value
        else:
            super().set_member(key, name, value)

    def call_member(self, key: str, name: str, arguments: Sequence[Value], as_function: bool) -> Value:
        method = self._layout.methods.get(key)
        if method is None or not method.exported:
            raise messages.UNKNOWN_METHOD(name)
        if as_function and not method.is_function:
            raise messages.PROCEDURE_AS_FUNCTION(name)
        # A wrong argument count is the caller's error, so check it before entering this module.
        return self.call_export(method, _bind_arguments(method, arguments))

    def call_export(self, method: MethodLayout, arguments: Sequence[Value]) -> Value:
        """Call `method` from outside the module, with one argument for each parameter."""
        return self._call_in_session(method.slot, 1, *arguments)

    def decorate_function(self, slot: str, function: Callable[..., Value]) -> Callable[..., Value]:
        """Return the callable that runs the routine in `slot`. A subclass may wrap `function`."""
        return function

    def run_fragment(
        self, text: Value, is_expression: bool, names: tuple[str, ...], depth: int, *boxes: Ref
    ) -> Value:
        """Implement `Вычислить` and `Выполнить`. `boxes` are the caller's variables, in `names` order."""
        source = to_string(text)
        charge_steps(
            _STEPS_PER_FRAGMENT
            + len(source) * _STEPS_PER_COMPILED_CHARACTER
            + len(names) * _STEPS_PER_VISIBLE_VARIABLE
        )
        unit = self.program.get_fragment(source, is_expression, names)
        namespace: dict[str, Any] = self._namespace | unit.constants
        exec(unit.code, namespace)
        return self._call_nested(namespace["fragment"], depth + 1, *boxes)

    def _get_function(self, slot: str) -> Callable[..., Value]:
        namespace = self._namespace
        if slot not in namespace:
            unit = self.program.get_unit(slot)
            namespace.update(unit.constants)
            exec(unit.code, namespace)
            namespace[slot] = self.decorate_function(slot, namespace[slot])
        function: Callable[..., Value] = namespace[slot]
        return function

    def _call_nested(self, function: Callable[..., Value], *arguments: Value) -> Value:
        session = self.session
        if session.nesting >= MAX_NESTING:
            raise LimitExceeded(Limit.DEPTH, f"modules or Выполнить nested more than {MAX_NESTING} deep")
        session.nesting += 1
        try:
            return function(*arguments)
        finally:
            session.nesting -= 1

    def _call_in_session(self, slot: str, *arguments: Value) -> Value:
        session = self.session
        caller, session.running_module = session.running_module, self
        with session.activate():
            try:
                result = self._call_nested(self._get_function(slot), *arguments)
                # Compiled code checks the budget only at calls and loops, so it may be exceeded by now.
                charge_steps(0)
            except Exception as error:
                engine_error = translate_error(error)
                raise engine_error from engine_error.__cause__
            finally:
                session.running_module = caller
        return result


def _bind_arguments(method: MethodLayout, arguments: Sequence[Value]) -> list[Value]:
    parameters = method.parameters
    if len(arguments) > len(parameters):
        raise messages.TOO_MANY_ARGUMENTS()
    if not all(parameter.is_optional for parameter in parameters[len(arguments) :]):
        raise messages.TOO_FEW_ARGUMENTS()
    padded = [*arguments, *[SKIPPED] * (len(parameters) - len(arguments))]
    return list(map(_bind_argument, parameters, padded, strict=False))


def _bind_argument(parameter: ParameterLayout, argument: Value) -> Value:
    if argument is SKIPPED:
        argument = parameter.default
    if parameter.is_reference:
        return argument if isinstance(argument, Ref) else Cell(argument)
    return argument.value if isinstance(argument, Ref) else argument
