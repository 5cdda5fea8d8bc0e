"""Compiles each module of a project for the server, with the names that its context gives it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Final

from assay.bsl.compiler.binder import compute_arity
from assay.bsl.compiler.symbols import Environment, GlobalMethod, Scope
from assay.bsl.dialect import ONEC
from assay.bsl.program import Program, compile_module, create_parsing_context
from assay.bsl.runtime.declarations import Library
from assay.bsl.syntax.extensions import parse_server_module
from assay.bsl.syntax.parser import ParseResult
from assay.bsl.syntax.sources import Source
from assay.core.files import read_text
from assay.core.hashing import compute_digest
from assay.infobase.metadata.model import KINDS_BY_NAME, Configuration
from assay.infobase.metadata.project import ModuleFile
from assay.infobase.objects.module_context import ContextMembers, list_context_members
from assay.infobase.platform import PLATFORM
from assay.infobase.project.store import get_or_compute
from assay.infobase.project.stored_program import StoredProgram

COMMON_MODULE: Final = "CommonModule"
_MODULE_TITLES: Final = frozendict(
    {
        "Module": "Модуль",
        "ObjectModule": "МодульОбъекта",
        "ManagerModule": "МодульМенеджера",
        "RecordSetModule": "МодульНабораЗаписей",
        "ValueManagerModule": "МодульМенеджераЗначения",
        "SessionModule": "МодульСеанса",
    }
)
_OBJECT_MODULES: Final = frozenset({"ObjectModule", "RecordSetModule", "ValueManagerModule"})
_STATELESS_MODULES: Final = frozenset({"Module", "ManagerModule"})


@dataclass(frozen=True, slots=True)
class ModuleId:
    """`kind` and `module` are the names that a Designer dump uses, such as `Catalog` and `ObjectModule`."""

    kind: str
    name: str
    module: str = "Module"
    # The name of the form or command that has the module.
    child: str = ""

    @property
    def title(self) -> str:
        """The name in 1C's error messages, such as `Справочник.Товары.МодульОбъекта`."""
        module = _MODULE_TITLES.get(self.module, self.module)
        kind = KINDS_BY_NAME.get(self.kind.lower())
        prefix = kind.russian if kind else "ОбщийМодуль" if self.kind == COMMON_MODULE else self.kind
        return f"{prefix}.{self.name}.{module}" if self.name else module


SESSION_MODULE: Final = ModuleId("Configuration", "", "SessionModule")


def read_sources(module_id: ModuleId, files: Iterable[ModuleFile]) -> list[Source]:
    """Return the base's source, which is empty if only extensions have the module, then each extension's."""
    sources = [Source("", module_id.title)]
    for file in files:
        source = Source(read_text(file.path), f"{file.extension} {module_id.title}".strip(), str(file.path))
        sources[0 if not file.extension else len(sources) :] = [source]
    return sources


def parse_sources(module_id: ModuleId, sources: Sequence[Source]) -> ParseResult:
    with create_parsing_context(ONEC, PLATFORM).activate():
        return parse_server_module(
            sources,
            ONEC,
            has_state=module_id.module not in _STATELESS_MODULES,
            has_events=module_id.kind != COMMON_MODULE,
        )


class ProjectCompiler:
    """Holds no state of a session, so the sessions of one configuration share it."""

    def __init__(self, configuration: Configuration) -> None:
        assert configuration.project is not None
        self.configuration = configuration
        self.project = configuration.project
        self.find_program = cache(self._find_program)

    @cached_property
    def global_environment(self) -> Environment:
        """The common modules that exist on the server, and the exported methods of the global ones."""
        server_names, global_names = get_or_compute(
            f"common {self.project.digest}", self._list_common_modules
        )
        methods: dict[str, GlobalMethod] = {}
        for name in global_names:
            module_id = ModuleId(COMMON_MODULE, name)
            sources = self.read_module(module_id)
            key = f"exports {name} {_digest_sources(sources)}"
            methods |= get_or_compute(key, partial(_list_exports, module_id, sources))
        return Environment({name.lower(): name for name in server_names}, methods, is_project=True)

    @cached_property
    def global_digest(self) -> str:
        return compute_digest(repr(self.global_environment))

    def read_module(self, module_id: ModuleId) -> list[Source]:
        return read_sources(
            module_id, self.project.find_module_files(module_id.kind, module_id.name, module_id.module)
        )

    def find_owner_members(self, module_id: ModuleId) -> ContextMembers | None:
        """Return the members that the module can use without a receiver, or None if they are not known."""
        if module_id.module in ("Module", "SessionModule", "CommandModule"):
            return ContextMembers(frozenset(), frozenset())
        kind = KINDS_BY_NAME.get(module_id.kind.lower())
        table = self.configuration.find_table(kind, module_id.name) if kind and not module_id.child else None
        if table is None:
            return None
        return list_context_members(table, "object" if module_id.module in _OBJECT_MODULES else "manager")

    def compute_key(
        self, module_id: ModuleId, sources: Sequence[Source], members: ContextMembers | None
    ) -> str:
        """Return a digest of everything that the module's diagnostics and code depend on."""
        names = members and (sorted(members.properties), sorted(members.methods))
        return compute_digest(f"{module_id} {self.global_digest} {names} {_digest_sources(sources)}")

    def bind_module(
        self,
        module_id: ModuleId,
        sources: Sequence[Source],
        parsed: ParseResult,
        members: ContextMembers | None,
    ) -> Program:
        environment = self.global_environment
        if members:
            environment = replace(
                environment, owner_properties=members.properties, owner_methods=members.methods
            )
        name = module_id.name if module_id.kind == COMMON_MODULE else module_id.title
        return Program(sources, name, parsed, Scope(ONEC, PLATFORM, environment))

    def compile_sources(self, module_id: ModuleId, sources: Sequence[Source]) -> Program:
        """Compile `sources` in the scope of the module `module_id`, without the cache."""
        return self.bind_module(
            module_id, sources, parse_sources(module_id, sources), self.find_owner_members(module_id)
        )

    def compile_script(
        self,
        text: str,
        name: str,
        *,
        library: Library = PLATFORM,
        modules: Iterable[str] = (),
        state: bool = True,
    ) -> Program:
        """Compile code that is not part of the project. It can also call the loaded modules `modules`."""
        environment = self.global_environment
        names = {**environment.modules, **{module.lower(): module for module in modules}}
        return compile_module(
            text, ONEC, name, library=library, state=state, environment=replace(environment, modules=names)
        )

    def _find_program(self, module_id: ModuleId) -> StoredProgram | None:
        """Return the code of a module, or None if it is empty. A common module exists even then."""
        sources = self.read_module(module_id)
        is_common = module_id.kind == COMMON_MODULE
        if not is_common and not any(source.text for source in sources):
            return None
        key = self.compute_key(module_id, sources, self.find_owner_members(module_id))
        name = module_id.name if is_common else module_id.title
        return StoredProgram(name, sources, key, partial(self.compile_sources, module_id, sources))

    def _list_common_modules(self) -> tuple[list[str], list[str]]:
        modules = [
            module
            for module in self.project.list_objects(COMMON_MODULE)
            if module.get_flag("Server") or module.get_flag("Privileged")
        ]
        return [module.name for module in modules], [
            module.name for module in modules if module.get_flag("Global")
        ]


def _digest_sources(sources: Sequence[Source]) -> str:
    return " ".join(compute_digest(source.text) for source in sources)


def _list_exports(module_id: ModuleId, sources: Sequence[Source]) -> dict[str, GlobalMethod]:
    return {
        method.name.value: GlobalMethod(module_id.name, compute_arity(method))
        for method in parse_sources(module_id, sources).module.methods
        if method.exported
    }


# A process works with a few configurations, each for many sessions.
get_compiler: Final = lru_cache(8)(ProjectCompiler)
