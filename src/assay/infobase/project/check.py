"""Compiles every server-side module of a project, and binds its query literals against the metadata."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, cast

from assay.bsl.errors import Diagnostic, ErrorKind
from assay.bsl.syntax.sources import locate_line
from assay.core.files import read_bytes
from assay.core.hashing import compute_digest
from assay.infobase.metadata.project import ModuleFile, Project
from assay.infobase.metadata.project_loader import ProjectConfiguration
from assay.infobase.objects.reference_members import REFERENCE_CLASSES
from assay.infobase.project.compilation import (
    COMMON_MODULE,
    ModuleId,
    ProjectCompiler,
    parse_sources,
    read_sources,
)
from assay.infobase.project.form_context import find_form_file, read_form_members
from assay.infobase.project.query_check import QueryResults, check_literals
from assay.infobase.project.query_literals import QueryLiteral, iter_query_literals
from assay.infobase.project.store import read_entry, write_entry
from assay.infobase.project.uncertainty import MissingScope, find_uncertain

_CLIENT_MODULES: Final = frozenset(
    {"ManagedApplicationModule", "OrdinaryApplicationModule", "ExternalConnectionModule"}
)


@dataclass(frozen=True, slots=True, order=True)
class Finding:
    """Lines and columns count from 1."""

    file: str
    line: int
    column: int
    message: str
    kind: ErrorKind


@dataclass(slots=True)
class CheckReport:
    # Module files, including those of extensions.
    module_count: int = 0
    # Query literals that were bound against the metadata.
    query_count: int = 0
    diagnostics: list[Finding] = field(default_factory=list)
    # What the engine could not check.
    unsupported: list[Finding] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Compilation:
    # The digest of the module's text and scope.
    key: str
    diagnostics: Sequence[Diagnostic]
    unsupported: Sequence[Diagnostic]
    literals: Sequence[QueryLiteral]


@dataclass(frozen=True, slots=True)
class _ModuleResult:
    # The digest of the module's files and of all metadata.
    key: str
    compilation: _Compilation
    queries: QueryResults


def check_project(
    directory: Path, extensions: Sequence[Path] = (), on_progress: Callable[[int, int], None] | None = None
) -> CheckReport:
    """Check a project. A module is compiled again only if its text or its scope has changed."""
    compiler = ProjectCompiler(ProjectConfiguration(Project(directory, extensions), REFERENCE_CLASSES))
    cache_key = f"check {[path.resolve() for path in compiler.project.directories]}"
    previous = cast("dict[ModuleId, _ModuleResult]", read_entry(cache_key) or {})
    results: dict[ModuleId, _ModuleResult] = {}
    report = CheckReport()
    groups = _group_server_files(compiler)
    for module_id, files in groups.items():
        result = results[module_id] = _check_module(compiler, module_id, files, previous.get(module_id))
        compilation, queries = result.compilation, result.queries
        report.module_count += len(files)
        report.query_count += queries.bound_count
        report.diagnostics += _locate_all(module_id, files, [*compilation.diagnostics, *queries.diagnostics])
        report.unsupported += _locate_all(module_id, files, [*compilation.unsupported, *queries.unsupported])
        if on_progress:
            on_progress(len(results), len(groups))
    if any(result is not previous.get(module_id) for module_id, result in results.items()):
        write_entry(cache_key, results)
    report.diagnostics.sort()
    report.unsupported.sort()
    return report


def _group_server_files(compiler: ProjectCompiler) -> dict[ModuleId, list[ModuleFile]]:
    groups = defaultdict(list)
    for file in compiler.project.iter_module_files():
        is_client = (
            file.kind == COMMON_MODULE and file.name.lower() not in compiler.global_environment.modules
        )
        if not is_client and file.module not in _CLIENT_MODULES:
            groups[ModuleId(file.kind, file.name, file.module, file.child)].append(file)
    return groups


def _check_module(
    compiler: ProjectCompiler,
    module_id: ModuleId,
    files: Sequence[ModuleFile],
    previous: _ModuleResult | None,
) -> _ModuleResult:
    is_form = module_id.module == "FormModule"
    form_files = [path for file in files if is_form and (path := find_form_file(file.path))]
    key = (
        _digest_files([*(file.path for file in files), *form_files])
        + compiler.project.digest
        + compiler.global_digest
    )
    if previous and previous.key == key:
        return previous
    sources = read_sources(module_id, files)
    members = read_form_members(form_files) if is_form else compiler.find_owner_members(module_id)
    missing = MissingScope.OWNER if members is None else _find_missing_scope(compiler.project, module_id)
    compilation_key = f"{compiler.compute_key(module_id, sources, members)} {missing}"
    if previous and previous.compilation.key == compilation_key:
        compilation = previous.compilation
    else:
        parsed = parse_sources(module_id, sources)
        diagnostics = compiler.bind_module(module_id, sources, parsed, members).diagnostics
        uncertain = find_uncertain(diagnostics, sources, missing)
        errors = [error for error in diagnostics if error not in uncertain]
        literals = list(iter_query_literals(parsed.module, "\n".join(source.text for source in sources)))
        compilation = _Compilation(compilation_key, errors, uncertain, literals)
    return _ModuleResult(key, compilation, check_literals(compiler.configuration, compilation.literals))


def _find_missing_scope(project: Project, module_id: ModuleId) -> MissingScope:
    if not project.root.is_adopted:
        return MissingScope.NOTHING
    is_adopted = not module_id.name or project.get_object(module_id.kind, module_id.name).is_adopted
    return MissingScope.OWNER if is_adopted else MissingScope.COMMON_MODULES


def _digest_files(paths: Iterable[Path]) -> str:
    return " ".join(compute_digest(read_bytes(path)) for path in paths)


def _locate_all(
    module_id: ModuleId, files: Sequence[ModuleFile], diagnostics: Sequence[Diagnostic]
) -> Iterator[Finding]:
    sources = read_sources(module_id, files) if diagnostics else []
    for diagnostic in diagnostics:
        location = locate_line(sources, diagnostic.line)
        yield Finding(location.file, location.line, diagnostic.column, diagnostic.message, diagnostic.kind)
