"""Declarations of functions, members and types, and the `Library` that makes them a global context."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Protocol

from assay.bsl import catalogue
from assay.bsl.dialect import Dialect
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.signature import Signature, read_signature
from assay.bsl.runtime.values import PRIMITIVE_TYPES, BslObject, BslType, Value

type Cost = Callable[[Any], int]


class Role(Enum):
    FUNCTION = auto()
    METHOD = auto()
    GETTER = auto()
    SETTER = auto()
    CONSTRUCTOR = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Declaration:
    role: Role
    name: str
    english: str
    implementation: Callable[..., Value]
    only: Dialect | None = None
    cost: Cost | None = None
    # Part of the language rather than of the global context: it cannot be a statement or be redefined.
    intrinsic: bool = False
    # The 0-based index of a method's `Ref` parameter.
    out: int | None = None

    @property
    def signature(self) -> Signature:
        return read_signature(self.implementation, bound=self.role in (Role.METHOD, Role.SETTER))


class TypeDeclaration(NamedTuple):
    bsl_type: BslType
    only: Dialect | None = None


def get_declarations(function: object) -> Iterable[Declaration]:
    """Return the declarations that decorators attached to `function`."""
    return getattr(function, "bsl_declarations", ())


class NameTable[T]:
    """Entries keyed by lower-case Russian or English name, and by dialect."""

    def __init__(self, parent: NameTable[T] | None = None) -> None:
        self._entries: dict[str, dict[Dialect | None, T]] = {}
        self._parent = parent

    def add(self, names: Iterable[str], only: Dialect | None, entry: T) -> None:
        for name in filter(None, names):
            self._entries.setdefault(name.lower(), {})[only] = entry

    def find_entry(self, key: str, dialect: Dialect) -> T | None:
        variants = self._entries.get(key)
        entry = (variants.get(dialect) or variants.get(None)) if variants else None
        return self._parent.find_entry(key, dialect) if entry is None and self._parent else entry

    def list_entries(self, dialect: Dialect) -> list[T]:
        """Return each entry once per name. The parent's entries are excluded."""
        return [entry for key in self._entries if (entry := self.find_entry(key, dialect))]


class RuntimeTypes(Protocol):
    """Resolves the types that exist only at run time, such as `СправочникСсылка.Товары`."""

    def find_type(self, key: str) -> BslType | None:
        """Return the type whose lower-case name is `key`, or None."""

    def create_reference(self, bsl_type: BslType, text: str | None) -> Value:
        """Return the reference whose XML text is `text`, or the empty reference if there is no text.

        Return None if `bsl_type` is not a reference type.
        """

    def create_empty_value(self, bsl_type: BslType) -> Value:
        """Return the default value of `bsl_type`, or None if it is not a run-time type."""


class _NoRuntimeTypes:
    def find_type(self, key: str) -> None:
        return None

    def create_reference(self, bsl_type: BslType, text: str | None) -> None:
        return None

    def create_empty_value(self, bsl_type: BslType) -> None:
        return None


class Declarable(Protocol):
    """An object that adds its own names to a library, such as a system enumeration."""

    def declare_in(self, library: Library) -> None: ...


type LibraryPart = ModuleType | type[BslObject] | Callable[..., Value] | Declarable


class Library:
    """A global context: the functions, properties and types of `parts`, in addition to those of `parent`.

    A part is a decorated function or class, a `Declarable`, or a module. A module contributes the decorated
    functions and classes that it defines, and the parts that its `BSL_GLOBALS` lists.
    """

    def __init__(
        self,
        parts: Iterable[LibraryPart],
        parent: Library | None = None,
        runtime_types: RuntimeTypes | None = None,
    ) -> None:
        self._parent = parent
        self.functions: NameTable[Declaration] = NameTable(parent.functions if parent else None)
        self.globals: NameTable[Declaration] = NameTable(parent.globals if parent else None)
        self.types: NameTable[BslType] = NameTable(parent.types if parent else None)
        self.classes: NameTable[type[BslObject]] = NameTable(parent.classes if parent else None)
        self.runtime_types: RuntimeTypes = runtime_types or (
            parent.runtime_types if parent else _NoRuntimeTypes()
        )
        self._declared_classes: list[type[BslObject]] = []
        if parent is None:
            for primitive in PRIMITIVE_TYPES.values():
                self.add_type(primitive)
        for part in parts:
            self._add_part(part)

    @cached_property
    def out_parameters(self) -> dict[str, frozenset[int]]:
        """For each lower-case method name, the indexes of `Ref` parameters in any class of the library.

        The compiler needs them at a call site, where the class of the receiver is unknown.
        """
        inherited = self._parent.out_parameters if self._parent else {}
        indexes = dict(inherited)
        for cls in {base for declared in self._declared_classes for base in declared.__mro__}:
            for member in vars(cls).values():
                for declaration in get_declarations(member):
                    if declaration.role is Role.METHOD:
                        out = () if declaration.out is None else (declaration.out,)
                        for key in (declaration.name.lower(), declaration.english.lower()):
                            indexes[key] = indexes.get(key, frozenset()).union(out)
        return indexes

    def add_type(self, bsl_type: BslType, only: Dialect | None = None) -> None:
        self.types.add((bsl_type.name, bsl_type.english), only, bsl_type)

    def add_constant(self, name: str, english: str, value: Value, only: Dialect | None = None) -> None:
        """Add a read-only global property that always returns `value`."""

        def get_value() -> Value:
            return value

        self.globals.add((name, english), only, Declaration(Role.GETTER, name, english, get_value, only))

    def find_type(self, name: str, dialect: Dialect) -> BslType | None:
        """Implement `Тип(name)`. A real type that the engine lacks can still be named and compared."""
        key = name.lower()
        bsl_type = self.types.find_entry(key, dialect) or self.runtime_types.find_type(key)
        if bsl_type is None and (names := catalogue.get_type_names(dialect, key)):
            return BslType(*names)
        return bsl_type

    def _add_part(self, part: LibraryPart) -> None:
        if isinstance(part, ModuleType):
            for inner in _iter_module_parts(part):
                self._add_part(inner)
        elif isinstance(part, type):
            self._add_class(part)
        elif callable(part):
            for declaration in get_declarations(part):
                table = self.functions if declaration.role is Role.FUNCTION else self.globals
                table.add((declaration.name, declaration.english), declaration.only, declaration)
        else:
            part.declare_in(self)

    def _add_class(self, cls: type[BslObject]) -> None:
        # A subclass does not inherit its base's declaration.
        if declaration := vars(cls).get("bsl_type_declaration"):
            bsl_type = declaration.bsl_type
            self.add_type(bsl_type, declaration.only)
            self.classes.add((bsl_type.name, bsl_type.english), declaration.only, cls)
            self._declared_classes.append(cls)


def _iter_module_parts(module: ModuleType) -> Iterator[LibraryPart]:
    for value in vars(module).values():
        if isinstance(value, FunctionType | type) and value.__module__ == module.__name__:
            yield value
    yield from vars(module).get("BSL_GLOBALS", ())


def get_current_library() -> Library:
    """Return the library of the running session."""
    library = get_context().library
    assert isinstance(library, Library)
    return library
