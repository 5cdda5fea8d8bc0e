"""Measure `assay bench score`, including its workers: `python benchmarks/scoring.py EXPERIMENT [BANK]`.

With --repeat it also scores with one job, and with four jobs on busy cores, and compares the reports. It
needs `os.wait4`, which Windows lacks.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from assay.bench.scoring.experiment import parse_experiment
from assay.core.files import read_text
from assay.core.system import count_cpus

MAXRSS_PER_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10


def time_calibration_loop():
    start = time.process_time()
    sum(i * i for i in range(10**7))
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", type=Path)
    parser.add_argument("bank", type=Path, nargs="?")
    parser.add_argument("--repeat", action="store_true")
    arguments = parser.parse_args()
    answer_count = len(
        list(parse_experiment(read_text(arguments.experiment), arguments.experiment).iter_answers())
    )
    command = [
        sys.executable,
        "-m",
        "assay",
        "bench",
        "score",
        "--experiment",
        arguments.experiment.resolve(),
    ]
    command += ["--bank", arguments.bank.resolve()] if arguments.bank else []
    print(
        f"{answer_count} answers; sum(i*i for i in range(10**7)) takes {time_calibration_loop():.2f} s here"
    )
    print(f"{'':20}{'CPU s':>8}{'per answer':>12}{'wall s':>8}{'peak MB':>9}")
    reports = set()

    with TemporaryDirectory() as directory, ExitStack() as exit_stack:

        def measure_scoring(name, *options):
            start = time.perf_counter()
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with subprocess.Popen([*command, "--out", name, *options], cwd=directory, **quiet) as process:
                usage = os.wait4(process.pid, 0)[2]
            cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
            peak = usage.ru_maxrss / MAXRSS_PER_MEGABYTE
            print(f"{name:20}{cpu:8.2f}{cpu / answer_count:12.4f}{wall:8.2f}{peak:9.0f}", flush=True)
            reports.add(Path(directory, name, "report.json").read_bytes())

        measure_scoring("empty cache")
        measure_scoring("cached")
        if arguments.repeat:
            measure_scoring("1 job", "--no-cache", "--jobs=1")
            for _ in range(count_cpus()):
                busy_process = exit_stack.enter_context(
                    subprocess.Popen([sys.executable, "-c", "while True: pass"])
                )
                exit_stack.callback(busy_process.kill)
            measure_scoring("4 jobs, busy cores", "--no-cache", "--jobs=4")
    print("The reports are identical." if len(reports) == 1 else "THE REPORTS DIFFER.")
    return len(reports) != 1


if __name__ == "__main__":
    sys.exit(main())
