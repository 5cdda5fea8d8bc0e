"""CPU time of indexing, asking and running cases, through the Python API and the command line.

    python benchmarks/pipeline/speed.py REPOSITORY LABELS.json [--repeats 5]

LABELS.json supplies the queries. Each figure is a median, and each repeat is a new process.
"""

import argparse
import compileall
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROUTER_CASES = 2000
ASSAY = [sys.executable, "-m", "assay", "pipeline"]


def measure_api(root, labels):
    from assay.codeqa import CodeQA, Snapshot, index

    def time_call(function, *arguments):
        start_time = time.process_time()
        return function(*arguments), time.process_time() - start_time

    _, index_seconds = time_call(index, root)
    modify_largest_file(root)
    indexed, reindex_seconds = time_call(index, root)
    queries = [item["query"] for item in json.loads(Path(labels).read_text(encoding="utf-8"))["queries"]]
    with Snapshot(indexed.rag_session_id) as snapshot:
        pipeline = CodeQA(snapshot)
        query_seconds = [time_call(pipeline.ask, query)[1] for query in queries]
    return {
        "index": index_seconds,
        "re-index": reindex_seconds,
        "first query": query_seconds[0],
        "median query": median(query_seconds),
    }


def modify_largest_file(root):
    with max(Path(root).rglob("*.py"), key=lambda path: path.stat().st_size).open("a") as file:
        file.write(f"\n# {time.time_ns()}\n")


def measure_command(*arguments):
    before = os.times()
    process = subprocess.run([*ASSAY, *map(str, arguments)], capture_output=True, text=True, check=False)
    if process.returncode not in (0, 1):
        sys.exit(process.stderr)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def copy_ten_times(root, target):
    """Rename the identifiers in each copy, so that the index can share neither files nor most terms."""
    for copy in range(10):
        shutil.copytree(root, target / f"part{copy}")
        for path in filter(Path.is_file, (target / f"part{copy}").rglob("*")):
            renamed = re.sub(rb"(?<=[a-z]{3})_(?=[a-z]{3})", b"_v%d_" % copy, path.read_bytes())
            path.write_bytes(renamed + b"\n" * (copy + 1))


def write_cases(directory, labels):
    queries = [item["query"] for item in json.loads(labels.read_text(encoding="utf-8"))["queries"]]
    cases = (
        f"  - id: case-{number}\n    query: {json.dumps(f'{queries[number % len(queries)]} {number}')}\n"
        "    expected:\n      router: {intent: explanation}\n"
        for number in range(ROUTER_CASES)
    )
    directory.mkdir()
    (directory / "router.yaml").write_text("defaults: {mode: router_only}\ncases:\n" + "".join(cases))


def measure_once(work_directory, labels, repetition):
    figures = {}
    for size in ("1x", "10x"):
        os.environ["ASSAY_INDEX_DIR"] = str(work_directory / f"api-{size}-{repetition}")
        child = [sys.executable, __file__, work_directory / size, labels, "--child"]
        measured = json.loads(subprocess.run(child, capture_output=True, check=True).stdout)
        figures |= {f"API {size} {name}": seconds for name, seconds in measured.items()}
    os.environ["ASSAY_INDEX_DIR"] = str(work_directory / f"cli-{repetition}")
    figures["CLI index"] = measure_command("index", "--repo-path", work_directory / "1x")
    modify_largest_file(work_directory / "1x")
    figures["CLI re-index"] = measure_command("index", "--repo-path", work_directory / "1x")
    figures["CLI ask"] = measure_command(
        "ask", "--repo-path", work_directory / "1x", "How are errors reported?"
    )
    total = measure_command(
        "run", "--cases-dir", work_directory / "cases", "--out", work_directory / f"run-{repetition}"
    )
    return figures | {"CLI router_only, a case": total / ROUTER_CASES}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--child", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure_api(options.repository, options.labels)))
        return
    # An installed package has its bytecode, and a checkout may not.
    compileall.compile_dir(Path(__file__).parents[2] / "src", quiet=1)
    with tempfile.TemporaryDirectory() as directory:
        work_directory = Path(directory)
        shutil.copytree(options.repository, work_directory / "1x", ignore=shutil.ignore_patterns(".git"))
        copy_ten_times(work_directory / "1x", work_directory / "10x")
        write_cases(work_directory / "cases", options.labels)
        runs = [
            measure_once(work_directory, options.labels, repetition) for repetition in range(options.repeats)
        ]
    for name in runs[0]:
        growth = "10x" in name and median(run[name] / run[name.replace("10x", "1x")] for run in runs)
        times = f"  {growth:.1f} times" if growth else ""
        print(f"{name:26}{median(run[name] for run in runs) * 1000:10.2f} ms{times}")


if __name__ == "__main__":
    main()
