"""CPU time and peak memory of every command and Python entry point: `python benchmarks/everything/run.py`.

Each figure is that of a new process and its children, with bytecode cached as an installed package has it.
So each includes Python's start and the imports. Needs Linux, for the skill suite.
"""

import argparse
import csv
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from steps import STEPS

HERE = Path(__file__).resolve().parent
ASSAY = [sys.executable, "-m", "assay"]
PACKAGES = ("accept", "bench", "bsl", "codeqa", "pipeline", "skills")
IMPORTS = {name: f"from assay import {name}" for name in PACKAGES}
IMPORTS["generation"] = "from assay.bench import generation"
CALLER = """
from pathlib import Path
from types import SimpleNamespace as namespace
{imports}
size, url = {size}, {url!r}
{call}
"""


def measure_command(command, directory):
    """CPU seconds, the peak megabytes of the largest process, and the output."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    environment = os.environ | {"ASSAY_INDEX_DIR": str(directory / "indexes")}
    with subprocess.Popen(command, cwd=directory, env=environment, **pipes) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback" in output:
        sys.exit(f"{shlex.join(command)} failed in {directory}:\n{output[-2000:]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def fill_review(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        delimiter = csv.Sniffer().sniff(file.readline(), ",;").delimiter
        file.seek(0)
        header, *rows = csv.reader(file, delimiter=delimiter)
    for number, row in enumerate(rows):
        row[header.index("M")] = str(number % 6 * 2)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def measure_step(step, directory, size, url):
    if "--import" in step.name:
        for name in ("1.csv", "2.csv"):
            fill_review(directory / name)
    commands = [[*ASSAY, *shlex.split(step.command.format(url=url, **vars(size)))]]
    if step.call:
        imports = [line for name, line in IMPORTS.items() if re.search(rf"(?<!['\w]){name}\.", step.call)]
        code = CALLER.format(imports="\n".join(imports), size=size, url=url, call=step.call)
        commands.append([sys.executable, "-c", code])
    return [
        *("{:.2f} s, {:.0f} MB".format(*measure_command(command, directory)) for command in commands),
        "",
    ][:2]


def create_inputs(name, directory):
    """In a process of its own, since a child's peak memory is never below that of its parent."""
    directory.mkdir(parents=True)
    code = (
        f"import sys; sys.path.insert(0, {str(HERE)!r}); import inputs; size = inputs.SIZES[{name!r}];"
        "inputs.write_inputs(size); print(*(f'{key}={value}' for key, value in vars(size).items()))"
    )
    pairs = (word.split("=") for word in measure_command([sys.executable, "-c", code], directory)[2].split())
    return SimpleNamespace(**{key: int(value) for key, value in pairs})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sizes", nargs="+", choices=["small", "usual", "tenfold"], default=["small", "tenfold"]
    )
    parser.add_argument("--only", nargs="+", default=[""], metavar="WORD", help="such as accept, or pipeline")
    parser.add_argument("--keep", type=Path, help="a new directory in which to leave the inputs and runs")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run([sys.executable, "-m", "compileall", "-q", HERE.parents[1] / "src"], check=True)
    practice = [*ASSAY, "accept", "practice", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with TemporaryDirectory() as scratch, subprocess.Popen(practice, **pipes) as server:
        try:
            url = next(word for line in server.stdout for word in line.split() if "://" in word).rstrip(".,")
            root = (arguments.keep or Path(scratch)).resolve()
            sizes = {name: create_inputs(name, root / name) for name in arguments.sizes}
            print(
                "| Work |",
                *(f"{interface}, {name} |" for interface in ("Command", "Python") for name in sizes),
            )
            print("|---|" + "---:|" * 2 * len(sizes))
            for step in (step for step in STEPS if any(word in step.name for word in arguments.only)):
                measurements = [
                    measure_step(step, root / name, size, url) if step.grows or not number else ("", "")
                    for number, (name, size) in enumerate(sizes.items())
                ]
                row = [
                    step.name,
                    *(cell for interface in zip(*measurements, strict=True) for cell in interface),
                ]
                print(f"| {' | '.join(row)} |", flush=True)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
