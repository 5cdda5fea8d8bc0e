"""Measures `assay bsl check --project` and `assay bsl run --project` on a real configuration.

    python benchmarks/projects.py speed DIR [--peer PATH_TO_onec-hbk-bsl]
    python benchmarks/projects.py misspellings DIR [--count 200] [--seed 1]

Both work on a temporary copy of DIR, with an empty cache.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from assay.bsl.syntax.nodes import Literal, Name, walk_expressions, walk_statements
from assay.infobase.metadata.project import Project
from assay.infobase.project.compilation import ModuleId, parse_sources, read_sources
from assay.infobase.template import InfobaseTemplate

ASSAY = [sys.executable, "-m", "assay", "bsl"]
# The peer's rules for syntax errors in modules and in queries, and for tables that the metadata lacks.
PEER_RULES = "BSL001,BSL235,BSL236"
QUERY_START = re.compile(r"\s*(?:ВЫБРАТЬ|SELECT)\s", re.IGNORECASE)
TABLE = re.compile(
    r"(?:ИЗ|FROM|СОЕДИНЕНИЕ|JOIN)[\s|]+[^\W\d]+\.(?P<name>\w{4,})(?:\.\w+)?\s+(?:КАК|AS)\s+(?P<alias>\w+)"
)


def run_command(command):
    """Return the command's output, its CPU seconds and its peak memory in megabytes."""
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command} exited with {process.returncode}")
    return output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def time_command(label, command):
    output, seconds, megabytes = run_command(command)
    print(f"{label:<34} {seconds:7.2f} CPU s {megabytes:6.0f} MB", flush=True)
    return output, seconds


def list_server_files(project):
    return [
        file
        for file in project.iter_module_files()
        if (file.kind != "CommonModule" or project.get_object(file.kind, file.name).get_flag("Server"))
        and (file.kind != "Configuration" or file.module == "SessionModule")
    ]


def measure_speed(directory, peer):
    check = [*ASSAY, "check", "--project", directory, "--json"]
    output, cold_seconds = time_command("check, cold", check)
    report = json.loads(output)
    print({key: len(value) if isinstance(value, list) else value for key, value in report.items()})
    time_command("check, nothing changed", check)
    files = list_server_files(Project(directory))
    largest = max(files, key=lambda file: file.path.stat().st_size)
    largest.path.write_bytes(largest.path.read_bytes() + b"\n// Changed.\n")
    time_command("check, largest module changed", check)

    script = directory.parent / "script.bsl"
    call = 'StringFunctionsClientServer.SubstituteParametersToString("%1", 1)'
    if not Project(directory).is_english:
        call = 'СтроковыеФункцииКлиентСервер.ПодставитьПараметрыВСтроку("%1", 1)'
    script.write_text(f"Сообщить({call});", encoding="utf-8")
    for label in ("one-line run, cold", "one-line run, warm"):
        assert time_command(label, [*ASSAY, "run", script, "--project", directory])[0].strip() == b"1"

    template = InfobaseTemplate.read_project(directory)
    start, session_count = time.process_time(), 200
    for _ in range(session_count):
        template.open_session().host.connection.close()
    print(
        f"{'a fresh copy of the base':<34} {(time.process_time() - start) / session_count * 1000:7.2f} CPU ms"
    )

    if peer:
        paths = directory.parent / "paths.txt"
        paths.write_text("\n".join(str(file.path) for file in files), encoding="utf-8")
        options = ["--select", PEER_RULES, "--jobs", "1", "--no-config", "--paths-from", paths]
        _, peer_seconds = time_command("onec-hbk-bsl, the same modules", [peer, "check", *options])
        print(f"Assay's cold check is {peer_seconds / cold_seconds:.1f} times as fast.")


def iter_names(file):
    """Yield the kind, start and end of each variable that server code reads, and each name in its queries.

    Every literal that starts a query counts, whether or not the check can bind it.
    """
    module_id = ModuleId(file.kind, file.name, file.module, file.child)
    for method in parse_sources(module_id, read_sources(module_id, [file])).module.methods:
        statements = list(walk_statements(method.body))
        targets = {getattr(statement, "target", None) for statement in statements}
        for node in walk_expressions(
            *(root for statement in statements for root in statement.get_expressions())
        ):
            if isinstance(node, Name) and node not in targets and len(node.token.text) > 3:
                yield "variable", node.token.start, node.token.end
            elif isinstance(node, Literal) and node.token and QUERY_START.match(node.value):
                text = re.sub(r"//.*", lambda match: " " * len(match[0]), node.token.text)
                for table in TABLE.finditer(text):
                    yield "table", *(node.token.start + offset for offset in table.span("name"))
                    for field in re.finditer(rf"(?<![\w.]){table['alias']}\.(\w{{4,}})", text):
                        yield "field", *(node.token.start + offset for offset in field.span(1))


def measure_recall(directory, count, seed):
    def list_error_lines():
        report = json.loads(run_command([*ASSAY, "check", "--project", directory, "--json"])[0])
        return {(finding["file"], finding["line"]) for finding in report["diagnostics"]}

    existing = list_error_lines()
    generator, files = random.Random(seed), list_server_files(Project(directory))
    generator.shuffle(files)
    remaining = Counter(("field", "table", "variable")[index % 3] for index in range(count))
    misspellings = []
    # One misspelling in each module, so that none hides another.
    for file in files:
        if not remaining.total():
            break
        names = sorted(set(iter_names(file)))
        kinds = [
            kind
            for kind, _ in remaining.most_common()
            if remaining[kind] and any(kind == name[0] for name in names)
        ]
        if kinds:
            kind, start, end = generator.choice([name for name in names if name[0] == kinds[0]])
            text, position = file.path.read_text(encoding="utf-8-sig"), generator.randrange(start + 1, end)
            # Doubling a letter is a misspelling that is unlikely to give another valid name.
            file.path.write_text(text[:position] + text[position - 1 :], encoding="utf-8")
            misspellings.append((kind, (str(file.path), text.count("\n", 0, position) + 1)))
            remaining[kind] -= 1
    found = list_error_lines() - existing
    for kind, (path, line) in misspellings:
        if (path, line) not in found:
            print(f"missed {kind}: {Path(path).relative_to(directory)}:{line}")
    for kind, total in Counter(kind for kind, _ in misspellings).items():
        found_count = sum(other == kind and position in found for other, position in misspellings)
        print(f"{kind}: {found_count} of {total}")
    print(f"all: {sum(position in found for _, position in misspellings)} of {len(misspellings)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measurement", choices=["speed", "misspellings"])
    parser.add_argument("directory", type=Path)
    parser.add_argument("--peer", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["ASSAY_CACHE_DIR"] = str(Path(temporary, "cache"))
        copy = shutil.copytree(arguments.directory, Path(temporary, "project"))
        if arguments.measurement == "speed":
            measure_speed(copy, arguments.peer)
        else:
            measure_recall(copy, arguments.count, arguments.seed)


if __name__ == "__main__":
    main()
