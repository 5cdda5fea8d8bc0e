"""The infobase and compiled scripts of a category B task, built once and shared by all answers."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Final

from assay.bench.engines.protocol import CANDIDATE_MODULE, TESTS_MODULE
from assay.bench.tasks.project import Project, require_project
from assay.bench.tasks.task import CONFIG_FILE, FIXTURES_FILE, PERF_FILE, SCRIPT_FILE, TASK_FILE, Task
from assay.bsl import ONEC, Program, compile_module
from assay.bsl.runtime.declarations import Library
from assay.core.errors import InputError, describe_unknown
from assay.core.loading import Document, parse_yaml
from assay.infobase.metadata.kind_names import TOP_LEVEL_KINDS
from assay.infobase.metadata.model import KINDS_BY_NAME, Kind
from assay.infobase.template import InfobaseTemplate
lazy from assay.infobase.metadata.project import Project as ProjectSources
lazy from assay.infobase.project.compilation import COMMON_MODULE, ModuleId, get_compiler

# Replaces {{ENTRY}} in the task's scripts, so that they are compiled once for all answers.
ENTRY_ALIAS: Final = "ТочкаВходаКандидата"
TESTS_FUNCTION: Final = "ПрогнатьТест"
PERF_FUNCTION: Final = "AssayMeasure"

_MAX_CACHED_ENVIRONMENTS: Final = 8


class TaskEnvironment:
    """Every member raises InputError if a task file that it reads is invalid."""

    def __init__(self, task: Task, now: datetime) -> None:
        self.task = task
        fixtures = self.parse_document(FIXTURES_FILE) if FIXTURES_FILE in task.files else None
        config = open_project(task.project) if task.project else self.parse_document(CONFIG_FILE)
        self.template = InfobaseTemplate(config, fixtures, now)
        self._images: dict[int, bytes] = {}

    @cached_property
    def tests_program(self) -> Program:
        path = self.task.directory / SCRIPT_FILE
        program = self._compile_script(self._get_file_text(SCRIPT_FILE))
        for diagnostic in program.diagnostics:
            raise InputError(diagnostic.message, path, diagnostic.line)
        return program

    @cached_property
    def test_names(self) -> tuple[str, ...]:
        """The test procedures of tests.bsl, in order. It is empty if `TESTS_FUNCTION` runs all the tests."""
        path, methods = self.task.directory / SCRIPT_FILE, self.tests_program.methods
        if any(method.is_function and method.name.lower() == TESTS_FUNCTION.lower() for method in methods):
            return ()
        tests = [method for method in methods if method.exported]
        for test in tests:
            if test.is_function or test.parameters:
                cause = (
                    f"{test.name} is exported, so it is a test, and must be a procedure without parameters"
                )
                raise InputError(cause, path, test.line)
        if not tests:
            raise InputError(f"there is no exported test procedure, and no function {TESTS_FUNCTION}()", path)
        return tuple(test.name for test in tests)

    @cached_property
    def perf_helpers(self) -> str:
        """The source of the methods that the `call` of perf.yaml may use."""
        return self._get_file_text(SCRIPT_FILE) if self.test_names else ""

    @cached_property
    def perf_program(self) -> Program:
        """The `call` of perf.yaml, compiled as the function `PERF_FUNCTION`."""
        assert self.task.perf is not None
        function = f"Функция {PERF_FUNCTION}() {self.task.perf.call}\n;КонецФункции"
        program = self._compile_script(f"{function}\n{self.perf_helpers}")
        for diagnostic in program.diagnostics:
            raise self.parse_document(PERF_FILE).make_error(diagnostic.message, "call")
        return program

    def get_scaled_image(self, size: int) -> bytes:
        """Return the database image with `size` units of the `grow` section of perf.yaml added."""
        if size not in self._images:
            self._images[size] = self.template.build_grown_image(self.parse_document(PERF_FILE), size)
        return self._images[size]

    @cached_property
    def target_module(self) -> tuple[ModuleId, Program]:
        """The project's module that the answer goes into, compiled as it is in the project."""
        task, configuration = self.task, self.template.configuration
        assert task.module and task.entry_point and configuration.project
        module_ids = {module_id.title: module_id for module_id in _iter_module_ids(configuration.project)}
        titles = (task.module.lower(), f"{task.module}.Модуль".lower())
        module_id = next((module_ids[title] for title in module_ids if title.lower() in titles), None)
        if module_id is None:
            cause = describe_unknown("module", task.module, module_ids)
            raise self.parse_document(TASK_FILE).make_error(cause, "module")
        compiler = get_compiler(configuration)
        program = compiler.compile_sources(module_id, compiler.read_module(module_id))
        for diagnostic in program.diagnostics:
            # The module may call its entry point, and leave the definition to the answer.
            if f"({task.entry_point.lower()})" not in diagnostic.message.lower():
                location = program.locate_line(diagnostic.line)
                cause = f"line {location.line} of {module_id.title} does not compile: {diagnostic.message}"
                raise self.parse_document(TASK_FILE).make_error(cause, "module")
        return module_id, program

    def list_object_names(self) -> list[str]:
        """Return the full names that `expected_objects` may list."""
        if (project := self.template.configuration.project) is None:
            return [table.full_name for table in self.template.configuration.tables]
        kinds = TOP_LEVEL_KINDS.values()
        return [f"{kind.russian}.{name}" for kind in kinds for name in project.list_names(kind.english)]

    def compile_script(self, source: str, name: str, library: Library) -> Program:
        """Compile a common module that is not part of the configuration, but can call its modules."""
        modules = [] if self.task.module else [CANDIDATE_MODULE]
        if self.task.project is None:
            return compile_module(source, ONEC, name, library=library, modules=modules)
        compiler = get_compiler(self.template.configuration)
        return compiler.compile_script(source, name, library=library, modules=modules, state=False)

    def _compile_script(self, source: str) -> Program:
        entry = self.task.entry_point if self.task.module else None
        source = source.replace("{{ENTRY}}", entry or ENTRY_ALIAS)
        return self.compile_script(source, TESTS_MODULE, self.template.script_library)

    def parse_document(self, name: str) -> Document:
        return parse_yaml(self._get_file_text(name), self.task.directory / name)

    def _get_file_text(self, name: str) -> str:
        if name not in self.task.files:
            raise InputError("the file is missing", self.task.directory / name)
        return self.task.files[name]


@lru_cache(maxsize=4)
def open_project(project: Project) -> ProjectSources:
    """Return the sources of `project`. Tasks share the result, so each metadata file is parsed once."""
    directory, *extensions = require_project(project)
    return ProjectSources(directory, extensions)


def _iter_module_ids(project: ProjectSources) -> Iterator[ModuleId]:
    """Yield every server module that an answer can go into, whether or not it has a file."""
    yield from (ModuleId(COMMON_MODULE, name) for name in project.list_names(COMMON_MODULE))
    for kind in dict.fromkeys(KINDS_BY_NAME.values()):
        modules = ["ManagerModule"]
        if kind is Kind.CONSTANT:
            modules.append("ValueManagerModule")
        elif kind not in (Kind.ENUM, Kind.JOURNAL):
            modules.append("RecordSetModule" if kind.is_register or kind is Kind.SEQUENCE else "ObjectModule")
        for name in project.list_names(kind.english):
            yield from (ModuleId(kind.english, name, module) for module in modules)


_ENVIRONMENTS: Final[dict[tuple[object, ...], TaskEnvironment]] = {}


def get_task_environment(task: Task, now: datetime) -> TaskEnvironment:
    key = task.fingerprint, task.directory, now
    if key not in _ENVIRONMENTS:
        if len(_ENVIRONMENTS) >= _MAX_CACHED_ENVIRONMENTS:
            del _ENVIRONMENTS[next(iter(_ENVIRONMENTS))]
        _ENVIRONMENTS[key] = TaskEnvironment(task, now)
    return _ENVIRONMENTS[key]
