"""Measure the result commands on large runs: `python benchmarks/results.py [--records N]`.

Each shape is a real run on copies of eight bundled tasks, half in each category. Every answer has unique
text, and is randomly correct, slow, wrong or uncompilable. Measurements are memoized to avoid executing
20,000 answers. It needs Chromium and `os.wait4`.
"""

import argparse
import dataclasses
import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from assay import bench
from assay.bench.analysis.statistics.ranking import compute_measure_interval
from assay.bench.engines.jobs import execute_job
from assay.bench.tasks.task import BASELINE_FILE, CANONICAL_FILE, Category

# (task count, repeat count) pairs. The model count follows from the number of records.
SHAPES = [(80, 5), (100, 1), (25, 1)]
UNIQUE_SUFFIX_MARKER = "\n// answer "
CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


class MemoizingExecutor:
    """Executes each distinct answer once, across all copies of its task."""

    def __init__(self):
        self.results = {}

    def map(self, function, jobs):
        for index, job in enumerate(jobs):
            code = job.code.partition(UNIQUE_SUFFIX_MARKER)[0]
            key = job.stage, job.task.fingerprint, code
            if key not in self.results:
                self.results[key] = execute_job(dataclasses.replace(job, code=code))
            yield index, self.results[key]


def generate_answers(task):
    correct = task.files[CANONICAL_FILE]
    slow = task.files.get(BASELINE_FILE, correct)
    return [correct, slow, correct.replace("Возврат ", "Возврат Не "), correct.replace(";", "; +", 1)]


def build_run(directory, model_count, task_count, repeat_count, executor):
    originals = [
        task for category in Category for task in list(bench.load_bank(category=category).values())[:4]
    ]
    samples = {task.id: generate_answers(task) for task in originals}
    generator, results = random.Random(0), []
    for number in range(task_count):
        task = originals[number % len(originals)]
        copy = shutil.copytree(
            task.directory, directory / "bank" / f"category_{task.category.lower()}" / f"T{number}"
        )
        (copy / "task.yaml").write_text(task.files["task.yaml"].replace(task.id, f"T{number}"), "utf-8")
        for model in range(model_count):
            runs = [
                {
                    "run_index": index,
                    "response": generator.choice(samples[task.id])
                    + UNIQUE_SUFFIX_MARKER
                    + generator.randbytes(100).hex(),
                    "cost_total": 1.03 ** (model % 200) * generator.uniform(0.0001, 0.0002),
                    "tokens_total": generator.randrange(500, 5000),
                }
                for index in range(repeat_count)
            ]
            results.append({"task_id": f"T{number}", "model_name": f"model {model}", "runs": runs})
    answers = directory / "answers.json"
    answers.write_text(json.dumps({"experiment_name": "large", "task_results": results}), "utf-8")
    return bench.score(
        answers, bank=directory / "bank", out=directory / "run", cache=False, executor=executor
    ).path


def measure_command(*arguments):
    times = []
    for _ in range(3):
        with subprocess.Popen(
            [sys.executable, "-m", "assay", *arguments], stdout=subprocess.DEVNULL
        ) as child:
            _, status, usage = os.wait4(child.pid, 0)
        assert status == 0, arguments
        times.append(usage.ru_utime + usage.ru_stime)
    return median(times)


def measure_page(browser, path):
    """Return the CPU and wall time until the page is painted, and the CPU time to open an answer."""
    page = browser.new_page()
    session = browser.new_browser_cdp_session()

    def get_cpu_time():
        return sum(process["cpuTime"] for process in session.send("SystemInfo.getProcessInfo")["processInfo"])

    start, clock = get_cpu_time(), time.perf_counter()
    page.goto(path.as_uri())
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
    opened, wall = get_cpu_time(), time.perf_counter() - clock
    page.evaluate("document.querySelector('.heat button').click()")
    page.wait_for_selector("dialog[open]")
    clicked = get_cpu_time()
    page.close()
    return opened - start, wall, clicked - opened


def measure_run(run, browser):
    snapshot = bench.snapshot(run, run.with_name("snapshot.json"))
    yield "leaderboard", measure_command("bench", "leaderboard", run)
    yield "audit", measure_command("bench", "audit", run)
    yield "audit --against", measure_command("bench", "audit", run, "--against", snapshot)
    yield "compare", measure_command("bench", "compare", "model 0", "model 1", run)
    times = zip(*(measure_page(browser, run / "report.html") for _ in range(3)), strict=True)
    yield from zip(("page opens", "page opens, wall", "answer opens"), map(median, times), strict=True)
    yield "page, MB", (run / "report.html").stat().st_size / 2**20


def estimate_interval_coverage(task_count, trial_count=2000):
    """Return how often the 95% interval of the solved rate contains a true rate between 10% and 90%."""
    generator, hits = random.Random(0), 0
    for _ in range(trial_count):
        true_rate = generator.uniform(0.1, 0.9)
        low, high = compute_measure_interval(
            "solved", [float(generator.random() < true_rate) for _ in range(task_count)]
        )
        hits += low <= true_rate <= high
    return hits / trial_count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=20_000)
    parser.add_argument("--keep", type=Path, help="build the runs here, and reuse them the next time")
    arguments, executor = parser.parse_args(), MemoizingExecutor()
    for task_count in (13, 30, 100):
        coverage = estimate_interval_coverage(task_count)
        print(f"With {task_count} tasks, {coverage:.1%} of the intervals contain the true rate")
    with TemporaryDirectory() as temporary_directory, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        root = (arguments.keep or Path(temporary_directory)).resolve()
        for task_count, repeat_count in SHAPES:
            model_count = max(arguments.records // (task_count * repeat_count), 2)
            shape = f"{model_count}x{task_count}x{repeat_count}"
            directory = root / shape
            if not directory.exists():
                build_run(directory, model_count, task_count, repeat_count, executor)
            (directory / "snapshot.json").unlink(missing_ok=True)
            print(f"{shape} (models x tasks x repeats); CPU seconds, median of 3")
            for name, value in measure_run(directory / "run", browser):
                print(f"  {name:18}{value:6.2f}", flush=True)


if __name__ == "__main__":
    main()
