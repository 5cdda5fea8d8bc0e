"""`assay bsl`."""

import gc
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Final

import typer

from assay.bsl import DIALECTS, BslError, LimitExceeded, Limits, Program, Session, Unsupported, compile_module
from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.declarations import Library
from assay.cli.bsl_query import query
from assay.cli.options import Json
from assay.core.errors import ExitCode, InputError
from assay.core.files import read_text
from assay.report.terminal import print_json, print_note, print_text, show_progress
from assay.report.text import format_count
lazy from assay.core.loading import read_document
lazy from assay.infobase.platform import PLATFORM
lazy from assay.infobase.project.check import CheckReport, Finding, check_project
lazy from assay.infobase.project.compilation import get_compiler
lazy from assay.infobase.project.sarif import write_sarif
lazy from assay.infobase.storage.database import Infobase
lazy from assay.infobase.template import InfobaseTemplate

_CHECK_GC_THRESHOLD: Final = 200_000

app = typer.Typer(no_args_is_help=True, help="Run and check BSL code.\n\nExample: assay bsl run hello.bsl")


class DialectName(StrEnum):
    ONESCRIPT = "onescript"
    ONEC = "1c"


DialectOption = Annotated[
    DialectName, typer.Option("--dialect", case_sensitive=False, help="OneScript 2 or 1C:Enterprise 8.3.")
]
ProjectOption = Annotated[
    Path | None,
    typer.Option(
        "--project", metavar="DIR", help="A 1C configuration: a Designer XML dump or an EDT project."
    ),
]
ExtensionOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--extension", metavar="DIR", help="An extension of --project. Repeat it, in order of application."
    ),
]


def _require_project(project: Path | None, options: dict[str, object]) -> None:
    for name, value in options.items():
        if value and project is None:
            raise InputError(f"{name} needs --project")


def _compile_file(file: Path, dialect: DialectName, library: Library | None = None) -> Program:
    if library is None and dialect is DialectName.ONEC:
        library = PLATFORM
    return compile_module(
        read_text(file), DIALECTS[dialect], file.stem, library=library or STANDARD, state=True
    )


def _prepare_run(
    file: Path, dialect: DialectName, task: Path | None, limits: Limits
) -> tuple[Program, Session[Infobase] | Session[None]]:
    if task is None and dialect is DialectName.ONESCRIPT:
        return _compile_file(file, dialect), Session(DIALECTS[dialect], limits)

    template = InfobaseTemplate() if task is None else InfobaseTemplate.read(task)
    return _compile_file(file, DialectName.ONEC, template.script_library), template.open_session(limits)


def _prepare_project_run(
    file: Path, project: Path, extensions: list[Path], fixtures: Path | None, limits: Limits
) -> tuple[Program, Session[Infobase]]:
    text = read_text(file)
    template = InfobaseTemplate.read_project(
        project, extensions, read_document(fixtures) if fixtures else None
    )
    # With its suffix, the file's name cannot hide a common module.
    program = get_compiler(template.configuration).compile_script(
        text, f"{file.stem}.bsl", library=template.script_library
    )
    return program, template.open_session(limits)


def _format_location(file: Path, error: BslError | LimitExceeded | Unsupported) -> str:
    return f"{error.file or file}:{error.line}" if error.line else str(file)


def _format_errors(file: Path, program: Program) -> list[str]:
    return [
        f"{file}:{diagnostic.line}:{diagnostic.column}: {diagnostic.message}"
        for diagnostic in program.diagnostics
    ]


@app.command("run")
def run_module(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The module whose body is executed.")],
    dialect: DialectOption = DialectName.ONESCRIPT,
    task: Annotated[
        Path | None,
        typer.Option("--task", metavar="DIR", help="Run as 1C, on this task's infobase and fixtures."),
    ] = None,
    project: ProjectOption = None,
    extensions: ExtensionOption = None,
    fixtures: Annotated[
        Path | None,
        typer.Option("--fixtures", metavar="FILE", help="Initial data for --project, as fixtures.yaml."),
    ] = None,
    steps: Annotated[int, typer.Option(min=1, metavar="N", help="The step budget.")] = Limits().steps,
) -> None:
    """Run a module. Exits 1 if it has an error, and 3 if it uses a feature that the engine lacks.

    Example: assay bsl run hello.bsl
    """
    _require_project(project, {"--extension": extensions, "--fixtures": fixtures})
    if project and task:
        raise InputError("give --project or --task, not both")
    limits = Limits(steps=steps)
    program, session = (
        _prepare_project_run(file, project, extensions or [], fixtures, limits)
        if project
        else _prepare_run(file, dialect, task, limits)
    )
    if not program.ok:
        print_note("\n".join(_format_errors(file, program)))
        raise typer.Exit(ExitCode.FAILED)
    session.echo = print_text
    try:
        session.load(program)
    except (BslError, LimitExceeded) as error:
        print_note(f"{_format_location(file, error)}: {error}")
        raise typer.Exit(ExitCode.FAILED) from None
    except Unsupported as unsupported:
        if isinstance(unsupported.__cause__, OSError):
            # Writing the output failed, for example to a closed pipe.
            raise unsupported.__cause__ from None
        location = _format_location(file, unsupported)
        print_note(f"{location}: the embedded engine does not support {unsupported.feature}")
        raise typer.Exit(ExitCode.NOT_MEASURED) from None


@app.command("check")
def check_modules(
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help="The modules to compile.")
    ] = None,
    dialect: DialectOption = DialectName.ONESCRIPT,
    project: ProjectOption = None,
    extensions: ExtensionOption = None,
    sarif: Annotated[
        Path | None,
        typer.Option("--sarif", metavar="FILE", help="Also write the findings of --project as SARIF."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Compile modules without running them, and list every error. Exits 1 if there is one.

    With --project, check every server-side module and its queries against the metadata.

    Example: assay bsl check --dialect 1c module.bsl
    """
    _require_project(project, {"--extension": extensions, "--sarif": sarif})
    if bool(files) == bool(project):
        raise InputError("give either FILE or --project")
    if project:
        error_count = _check_project(project, extensions or [], sarif, as_json=as_json)
    else:
        error_count = _check_files(files or [], dialect, as_json=as_json)
    raise typer.Exit(ExitCode.FAILED if error_count else ExitCode.PASSED)


def _check_files(files: list[Path], dialect: DialectName, *, as_json: bool) -> int:
    programs = {file: _compile_file(file, dialect) for file in files}
    errors = [line for file, program in programs.items() for line in _format_errors(file, program)]
    if as_json:
        print_json(
            [
                {"file": str(file), "errors": list(map(asdict, program.diagnostics))}
                for file, program in programs.items()
            ]
        )
    else:
        summary = f"{format_count(len(errors), 'error')} in {format_count(len(programs), 'file')}."
        print_text("\n".join([*errors, summary]))
    return len(errors)


def _check_project(project: Path, extensions: list[Path], sarif: Path | None, *, as_json: bool) -> int:
    # Parsing allocates millions of objects that are not garbage.
    gc.set_threshold(_CHECK_GC_THRESHOLD)
    with show_progress("Checking modules") as on_progress:
        report = check_project(project, extensions, on_progress)
    if sarif:
        write_sarif(report, sarif)
    if as_json:
        print_json(asdict(report))
    else:
        print_text(_format_report(report))
    return len(report.diagnostics)


def _format_report(report: CheckReport) -> str:
    def format_finding(finding: Finding, prefix: str = "") -> str:
        return f"{finding.file}:{finding.line}:{finding.column}: {prefix}{finding.message}"

    summary = (
        f"{format_count(len(report.diagnostics), 'error')} in {format_count(report.module_count, 'module')}"
        f" and {format_count(report.query_count, 'query text')}."
    )
    unchecked = [format_finding(finding, "not checked: ") for finding in report.unsupported]
    return "\n".join([*unchecked, *map(format_finding, report.diagnostics), summary])


app.command()(query)
