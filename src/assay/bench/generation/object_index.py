"""The descriptions and search terms of a configuration's objects, for the metadata tools and the prompt."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from assay.bench.generation.metadata_text import describe_object
from assay.bench.tasks.project import Project
from assay.core.files import read_text
from assay.infobase.metadata.model import KINDS_BY_NAME, Table
lazy from assay.bench.engines.embedded.task_environment import open_project
lazy from assay.infobase.metadata.project import Project as ProjectSources
lazy from assay.infobase.metadata.project_loader import ProjectConfiguration
lazy from assay.infobase.objects.reference_members import REFERENCE_CLASSES

COMMON_MODULE: Final = "ОбщийМодуль"

_EXPORTED_HEADER: Final = re.compile(
    r'^[ \t]*((?:Процедура|Функция|Procedure|Function)\s+(\w+)\s*\((?:"[^"]*"|[^")])*+\))'
    r"\s*(?:Экспорт|Export)\b",
    re.IGNORECASE | re.MULTILINE,
)
_MODULE_TITLES: Final = frozendict(
    Module="Экспортные методы",
    ManagerModule="Экспортные методы модуля менеджера",
    ObjectModule="Экспортные методы модуля объекта",
    RecordSetModule="Экспортные методы модуля набора записей",
)


@dataclass(frozen=True, slots=True)
class ObjectEntry:
    structure: str
    # The normalized names of its fields, values and exported methods, separated by spaces.
    members: str


def normalize_name(text: str) -> str:
    return text.lower().replace("ё", "е")


def index_tables(tables: Iterable[Table]) -> dict[str, ObjectEntry]:
    """Return the entries by full name, sorted so that the order does not reveal a task's own objects."""
    return {
        table.full_name: _create_entry(describe_object(table), _iter_member_names(table))
        for table in sorted(tables, key=lambda table: table.full_name)
    }


@lru_cache(maxsize=4)
def index_project(project: Project) -> dict[str, ObjectEntry]:
    """Return the entries of the objects and server common modules of `project`, by full name.

    An entry has the headers of exported methods, but no method's body, which might be a task's solution.
    """
    sources = open_project(project)
    entries = {}
    configuration = ProjectConfiguration(sources, REFERENCE_CLASSES)
    for kind in dict.fromkeys(KINDS_BY_NAME.values()):
        for table in configuration.iter_tables(kind):
            lines, methods = _describe_exports(sources, kind.english, table.name)
            structure = "\n  ".join([describe_object(table), *lines])
            entries[table.full_name] = _create_entry(structure, [*_iter_member_names(table), *methods])
    for module in sources.list_objects("CommonModule"):
        if module.get_flag("Server"):
            name = f"{COMMON_MODULE}.{module.name}"
            lines, methods = _describe_exports(sources, "CommonModule", module.name)
            flags = ["Глобальный: да"] if module.get_flag("Global") else []
            entries[name] = _create_entry("\n  ".join([name, *flags, *lines]), methods)
    return dict(sorted(entries.items()))


def _create_entry(structure: str, member_names: Iterable[str]) -> ObjectEntry:
    return ObjectEntry(structure, normalize_name(" ".join(member_names)))


def _describe_exports(sources: ProjectSources, kind: str, name: str) -> tuple[list[str], list[str]]:
    """Return the lines that list the exported methods of an object's modules, and those methods' names."""
    lines, method_names = [], []
    for module, title in _MODULE_TITLES.items():
        files = sources.find_module_files(kind, name, module)
        headers = [header for file in files for header in _EXPORTED_HEADER.findall(read_text(file.path))]
        if headers:
            lines += [f"{title}:", *(f"  {' '.join(header.split())}" for header, _ in headers)]
            method_names += [method_name for _, method_name in headers]
    return lines, method_names


def _iter_member_names(table: Table) -> Iterator[str]:
    yield from (*table.enum_values, *table.predefined)
    yield from (field.name for field in (*table.dimensions, *table.resources, *table.attributes))
    for section in table.sections:
        yield section.name
        yield from _iter_member_names(section)
