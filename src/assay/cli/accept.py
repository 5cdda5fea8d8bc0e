"""`assay accept`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from assay.cli.execution import run_and_exit
from assay.cli.options import PRACTICE_PORT, Json, Out, Port, RunDirectory
from assay.core.errors import InputError, describe_unknown
from assay.report.terminal import OnProgress, print_note, print_table, print_text
from assay.report.text import format_one_line
lazy from assay.accept import Acceptance, Connection, rejudge, run_acceptance
lazy from assay.accept.practice import Build, PracticeConfig, PracticeServer
lazy from assay.accept.render.formatting import (
    build_criterion_rows,
    build_findings_tables,
    format_headline,
    list_run_facts,
)
lazy from assay.cli.init import SuiteName, init_command

_MAX_PRINTED_FINDINGS = 5

app = typer.Typer(rich_markup_mode=None)


def _create_file_option(flag: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, metavar="FILE", help=help)
    return option


CriteriaFile = Annotated[Path | None, _create_file_option("--criteria", "The criteria, in JSON or YAML.")]
CasesFile = Annotated[Path | None, _create_file_option("--cases", "The case table, in CSV or .xlsx.")]
ServiceUrl = Annotated[str | None, typer.Option("--base-url", metavar="URL", help="The service under test.")]
BuildName = Annotated[
    str | None, typer.Option("--build", metavar="NAME", help="The service's version, for the report.")
]
CaBundle = Annotated[Path | None, _create_file_option("--ca-bundle", "CA certificates to trust, in PEM.")]
ClientCert = Annotated[
    Path | None, _create_file_option("--client-cert", "A client certificate: PEM or .pfx.")
]
ClientKey = Annotated[Path | None, _create_file_option("--client-key", "Its key, if it is a separate file.")]
Proxy = Annotated[str | None, typer.Option("--proxy", metavar="URL", help="A proxy for every request.")]


@app.callback(invoke_without_command=True, no_args_is_help=True)
def accept(
    context: typer.Context,
    criteria: CriteriaFile = None,
    cases: CasesFile = None,
    base_url: ServiceUrl = None,
    build: BuildName = None,
    out: Out = None,
    ca_bundle: CaBundle = None,
    client_cert: ClientCert = None,
    client_key: ClientKey = None,
    proxy: Proxy = None,
    as_json: Json = False,
) -> None:
    """Accept an HTTP service against agreed criteria. Exits 1 if one fails or has no data.

    Example: assay accept --criteria criteria.json --cases cases.csv --base-url http://127.0.0.1:8095
    """
    if subcommand := context.invoked_subcommand:
        if any((criteria, cases, base_url, build, out, ca_bundle, client_cert, client_key, proxy, as_json)):
            raise InputError(f"the options of `{subcommand}` must follow the subcommand")
        return
    if criteria is None or cases is None or base_url is None:
        required = {"--criteria": criteria, "--cases": cases, "--base-url": base_url}
        raise InputError(f"missing {' and '.join(flag for flag, value in required.items() if value is None)}")
    connection = Connection(ca_bundle, client_cert, client_key, proxy)

    def start_run(on_progress: OnProgress) -> Acceptance:
        return run_acceptance(
            criteria, cases, base_url, out=out, build=build, connection=connection, on_progress=on_progress
        )

    run_and_exit("Requests", start_run, _print_result, as_json=as_json)


@app.command()
def init(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="Default: the current directory.")
    ] = Path(),
    as_json: Json = False,
) -> None:
    """Write example criteria and cases to start from, as `assay init accept DIR` does.

    Example: assay accept init quotes
    """
    init_command(SuiteName.ACCEPT, directory, as_json)


@app.command()
def practice(
    build: Annotated[
        str, typer.Option(metavar="NAME", help="good, slow-tail, flaky, off-by-one or unstable.")
    ] = "good",
    port: Port = PRACTICE_PORT,
    slow_ms: Annotated[
        int, typer.Option(min=0, max=10**6, metavar="MS", help="The delay in slow-tail.")
    ] = 800,
    id_field: Annotated[str, typer.Option(metavar="NAME", help="The field with a unique id.")] = "request_id",
    clock_field: Annotated[str, typer.Option(metavar="NAME", help="The timestamp field.")] = "quoted_at",
) -> None:
    """Serve a good or faulty quote service on loopback.

    Example: assay accept practice --build slow-tail --port 8095
    """
    if build not in list(Build):
        raise InputError(describe_unknown("build", build, map(str, Build)))
    server = PracticeServer(PracticeConfig(Build(build), slow_ms, id_field, clock_field), port)
    with server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        print_note(f"Serving the {build} build. Ctrl-C stops it.")
        server.serve_forever()


@app.command("rejudge")
def rejudge_command(
    run: RunDirectory,
    criteria: Annotated[Path, _create_file_option("--criteria", "The changed criteria.")],
    out: Out = None,
    as_json: Json = False,
) -> None:
    """Judge a run's evidence under changed criteria. Nothing is sent.

    Example: assay accept rejudge results/rc2 --criteria stricter.json
    """
    run_and_exit("Judging", lambda _: rejudge(run, criteria, out=out), _print_result, as_json=as_json)


def _print_result(result: Acceptance) -> None:
    report = result.report
    rows = [
        (row.verdict, row.name, row.limit, row.observed_with_basis, format_one_line(row.source, 80))
        for row in build_criterion_rows(report)
    ]
    print_table(("Verdict", "Metric", "Agreed", "Observed", "The customer said"), rows)
    for table in build_findings_tables(report):
        print_text(f"\n{table.heading}")
        print_table(table.header, table.list_rows(_MAX_PRINTED_FINDINGS))
        if notice := table.describe_truncation(_MAX_PRINTED_FINDINGS):
            print_text(notice)
    for warning in report["warnings"]:
        print_text(f"\nWarning: {format_one_line(warning)}")
    print_text(
        "".join(
            f"\n{label}: {format_one_line(value)}" for label, value in list_run_facts(result.run.manifest)
        )
    )
    print_text(f"\n{format_headline(report)}")
