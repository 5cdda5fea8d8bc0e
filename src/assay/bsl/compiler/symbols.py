"""The symbols that names in a module resolve to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from assay.bsl.catalogue import Arity
from assay.bsl.dialect import Dialect
from assay.bsl.runtime.declarations import Declaration, Library
from assay.bsl.syntax.nodes import Block, Expression, Literal, Member, MethodCall


@dataclass(slots=True, eq=False)
class Variable:
    # The name in generated code. It contains no text from the program.
    slot: str
    in_module: bool = False
    exported: bool = False
    by_reference: bool = False
    default: Literal | None = None
    written: bool = False
    # Stored in a `Ref`, because another method can access it.
    boxed: bool = False


@dataclass(slots=True, eq=False)
class Routine:
    """A method, the module's body, or the text of `Выполнить`."""

    slot: str
    body: Block
    is_function: bool = False
    exported: bool = False
    has_valid_signature: bool = True
    parameters: list[Variable] = field(default_factory=list)
    # Keyed by lower-case name. Includes the parameters.
    variables: dict[str, Variable] = field(default_factory=dict)
    # Uses `Выполнить` or `Вычислить`, which can access every variable.
    dynamic: bool = False
    has_labels: bool = False
    # May mutate a variable, an element or a property that is visible to its caller.
    has_side_effects: bool = False
    # May be called from the body of a `Для Каждого`.
    in_foreach: bool = False
    # The names of the library functions that the body calls.
    library_calls: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class ModuleSymbol:
    """A module used as a value. An empty `name` means `ЭтотОбъект`: the current module, or its owner."""

    name: str = ""


@dataclass(frozen=True, slots=True)
class UnsupportedSymbol:
    """A name that the real engine defines and this one does not implement."""

    name: str


class EvalFunction:
    """The built-in `Вычислить`."""


@dataclass(frozen=True, slots=True)
class ImplicitMember:
    """A bare name or call that stands for `node`, a member of `ЭтотОбъект` or of a global module."""

    node: Member | MethodCall


class OutParameters(NamedTuple):
    """A method call whose receiver may assign to the arguments at these `indexes`."""

    indexes: frozenset[int]


type Symbol = (
    Variable
    | Routine
    | Declaration
    | ModuleSymbol
    | UnsupportedSymbol
    | EvalFunction
    | ImplicitMember
    | OutParameters
)


class GlobalMethod(NamedTuple):
    """An exported method of a global common module."""

    module: str
    arity: Arity


@dataclass(frozen=True, slots=True)
class Environment:
    """The names that a module takes from outside, apart from the library's. Keys are in lower case."""

    # The names of the common modules.
    modules: Mapping[str, str] = frozendict()
    global_methods: Mapping[str, GlobalMethod] = frozendict()
    # The members of the object that owns the module.
    owner_properties: frozenset[str] = frozenset()
    owner_methods: frozenset[str] = frozenset()
    # Any value may have a module, whose methods may have the names of the library's methods.
    is_project: bool = False


@dataclass(slots=True)
class Scope:
    """The names that are visible to every routine of a module."""

    dialect: Dialect
    library: Library
    environment: Environment
    # Keys are names in lower case.
    variables: dict[str, Variable] = field(default_factory=dict)
    methods: dict[str, Routine] = field(default_factory=dict)
    # True if any method `has_side_effects`.
    has_mutating_methods: bool = False


type SymbolTable = dict[Expression, Symbol]
