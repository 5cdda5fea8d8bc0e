"""CPU time and memory of `assay accept` against nginx on loopback, beside Locust and wrk.

    python benchmarks/accept/run.py [--locust PATH] [--repeats 5] [--million]

Needs Linux, with nginx, wrk and Locust installed. Each figure covers a whole process, start-up included.
"""

import argparse
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from statistics import median

NGINX_CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
  access_log off; keepalive_requests 100000000; default_type application/json;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{port};
    return 200
      '{{"sku":"$arg_sku","n":$arg_quantity,"total":${{arg_quantity}}00,"request_id":"$request_id"}}';
  }}
}}
"""
RULES = (("p95_ms", "<=", 1000), ("error_rate", "==", 0), ("mismatches", "==", 0), ("rerun_diffs", "==", 0))
ASSAY = [sys.executable, "-m", "assay"]
API_SCRIPT = (
    "import sys, assay.accept as a; a.run_acceptance('criteria.json', 'cases.csv', sys.argv[1], out='out')"
)
PASSES = 2


@contextmanager
def start_nginx():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    Path("nginx.conf").write_text(NGINX_CONFIG.format(port=port))
    with subprocess.Popen(["nginx", "-p", Path.cwd(), "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            time.sleep(1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def write_inputs(case_count, concurrency, passes=PASSES, expected_offset=0):
    rng = random.Random(case_count)
    with Path("cases.csv").open("w") as file:
        file.write("id,sku,quantity,expected_total\n")
        for number in range(case_count):
            quantity = rng.randint(1, 999)
            file.write(
                f"case-{number},A-{rng.randrange(10**5):05},{quantity},{quantity * 100 + expected_offset}\n"
            )
    criteria = [
        {"metric": metric, "op": op, "threshold": limit, "source": "-"}
        for metric, op, limit in RULES
        if passes > 1 or metric != "rerun_diffs"
    ]
    settings = {
        "timeout_ms": 10_000,
        "passes": passes,
        "concurrency": concurrency,
        "ignore_fields": ["request_id"],
    }
    Path("criteria.json").write_text(json.dumps(settings | {"criteria": criteria}))


def measure_process(command, exit_code=0):
    """Run `command`, and return its CPU seconds, peak memory in megabytes and output."""
    # Both tools get cached bytecode, as they have after `pip install`.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path("bytecode").absolute())}
    environment = os.environ | bytecode | {"OUT": "out"}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ) as process:
        output = process.stdout.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(output)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def measure_run(command, case_count):
    """Measure a run, and assert that it stored every sample and found no problem."""
    shutil.rmtree("out", ignore_errors=True)
    seconds, megabytes, _ = measure_process(command)
    metrics = json.loads(Path("out/report.json").read_bytes())["metrics"]
    with Path("out/samples.jsonl").open("rb") as lines:
        assert sum(1 for _ in lines) == case_count * PASSES
    assert metrics["error_rate"] == metrics["mismatches"] == metrics["rerun_diffs"] == 0
    return seconds, megabytes


def build_cli_command(url):
    inputs = ["--criteria", "criteria.json", "--cases", "cases.csv"]
    return [*ASSAY, "accept", *inputs, "--base-url", url, "--out", "out"]


def compare_tools(url, locust, concurrency, repeats, case_count=10_000):
    write_inputs(case_count, concurrency)
    users = ["-u", str(concurrency), "-r", str(concurrency)]
    locustfile = Path(__file__).with_name("locustfile.py")
    commands = {
        "Locust": [locust, "-f", locustfile, "--headless", "--only-summary", "-H", url, *users],
        "assay accept": build_cli_command(url),
        "run_acceptance": [sys.executable, "-c", API_SCRIPT, url],
    }
    rounds = [
        {name: measure_run(command, case_count)[0] for name, command in commands.items()}
        for _ in range(repeats + 1)
    ]
    del rounds[0]  # The first round only warms the caches.
    print(f"{case_count:,} cases x {PASSES} passes at concurrency {concurrency}, median of {repeats}:")
    for name in commands:
        ratios = [times["Locust"] / times[name] for times in rounds]
        spread = f"{median(ratios):.1f}x less than Locust ({min(ratios):.1f} to {max(ratios):.1f})"
        print(f"  {name:15}{median(times[name] for times in rounds):6.2f} s  {spread * (name != 'Locust')}")
    seconds, _, output = measure_process(
        ["wrk", "-t1", f"-c{concurrency}", "-d2s", f"{url}/?sku=A-1&quantity=1"]
    )
    request_ratio = case_count * PASSES / int(re.search(r"(\d+) requests in", output)[1])
    print(f"  {'wrk':15}{seconds * request_ratio:6.2f} s  for as many requests, with no checks or evidence")


def measure_scaling(url, case_count):
    write_inputs(case_count, 32)
    print_with_verify(
        f"{case_count:,} cases x {PASSES} passes", measure_run(build_cli_command(url), case_count)
    )


def measure_worst_case(url, case_count=1_000_000):
    """Measure a run in which every request is a separate case and a mismatch, so the report lists all."""
    write_inputs(case_count, 32, passes=1, expected_offset=1)
    shutil.rmtree("out")
    print_with_verify(
        f"{case_count:,} cases x 1 pass, all wrong", measure_process(build_cli_command(url), exit_code=1)
    )
    assert len(json.loads(Path("out/report.json").read_bytes())["mismatched_cases"]) == case_count


def print_with_verify(label, accept_usage):
    figures = {"accept": accept_usage, "verify": measure_process([*ASSAY, "verify", "out"])}
    descriptions = (
        f"{name} {seconds:.2f} s, {megabytes:.0f} MB" for name, (seconds, megabytes, *_) in figures.items()
    )
    print(f"{label}: {'; '.join(descriptions)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--locust", default="locust")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--million", action="store_true", help="also send a million requests")
    options = parser.parse_args()
    locust = Path(shutil.which(options.locust) or sys.exit("Locust is not installed")).absolute()
    with tempfile.TemporaryDirectory() as directory, chdir(directory), start_nginx() as url:
        for concurrency in (1, 32):
            compare_tools(url, locust, concurrency, options.repeats)
        for case_count in (40, 10_000, *[500_000] * options.million):
            measure_scaling(url, case_count)
        if options.million:
            measure_worst_case(url)


if __name__ == "__main__":
    main()
