"""What the object model needs from the modules of a configuration."""

from collections.abc import Sequence
from typing import Protocol

from assay.bsl.runtime.values import BslObject, Value
from assay.infobase.metadata.model import Table


class ModuleInstance(Protocol):
    """A loaded module. Its `*_member` methods reach only the exported variables and methods."""

    def run_body(self) -> None: ...

    def call_handler(self, names: Sequence[str], arguments: Sequence[Value]) -> None:
        """Call the method, exported or not, that has one of the lower-case `names`, if there is one.

        A `Cell` is passed by reference. Arguments beyond the method's parameters are dropped.
        """

    def has_export(self, key: str) -> bool:
        """Return True if `key` is the lower-case name of an exported variable."""

    def has_exported_method(self, key: str) -> bool: ...

    def get_member(self, key: str, name: str) -> Value: ...

    def set_member(self, key: str, name: str, value: Value) -> None: ...

    def call_member(self, key: str, name: str, arguments: Sequence[Value], as_function: bool) -> Value: ...


class ModuleProvider(Protocol):
    """Loads modules into one session. A method returns None if the configuration has no such module."""

    def create_object_module(self, table: Table, owner: BslObject) -> ModuleInstance | None:
        """Create the object, record set or value manager module of `owner`. Its body is not run."""

    def get_manager_module(self, table: Table, manager: BslObject) -> ModuleInstance | None: ...

    def get_session_module(self) -> ModuleInstance | None: ...

    def get_common_module(self, name: str) -> ModuleInstance: ...
