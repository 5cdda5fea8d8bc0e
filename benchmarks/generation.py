"""CPU time per generated answer: python benchmarks/generation.py [--bank DIR] [--answers N]

It measures the whole command, including start-up, and the Python API in a warm process. The `http` row sends
requests to a loopback server in this process, whose CPU time is not counted.
"""

import argparse
import json
import math
import resource
import subprocess
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from assay.bench import load_bank
from assay.bench.generation import Order, generate, prepare
from assay.bench.generation.mocks import MockKind

REPEATS = 3
REPLY = json.dumps(
    {
        "choices": [{"message": {"content": "Возврат 1;\n" * 80}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 200, "completion_tokens": 300},
    }
).encode()


class CompletionHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Length", str(len(REPLY)))
        self.end_headers()
        self.wfile.write(REPLY)

    def log_message(self, *_):
        pass


def get_children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_command(arguments, directory):
    start_seconds = get_children_cpu_seconds()
    command = [sys.executable, "-m", "assay", "bench", "generate", *map(str, arguments)]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    return get_children_cpu_seconds() - start_seconds


def measure_api(order, directory):
    start_seconds = time.process_time()
    assert not generate(prepare(order), out=Path(directory)).failures
    return time.process_time() - start_seconds


def print_measurement(label, answers, measure):
    with tempfile.TemporaryDirectory() as directory:
        seconds = median(measure(directory) for _ in range(REPEATS))
    print(f"{label:<22} {answers:>6} answers {seconds:6.2f} s {seconds / answers * 1000:6.2f} ms each")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bank", type=lambda text: Path(text).resolve())
    parser.add_argument("--answers", type=int, default=2000)
    options = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), CompletionHandler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for category in "AB":
        tasks = len(load_bank(options.bank, category=category))
        runs = math.ceil(options.answers / tasks)
        common = ["--category", category, "--runs", runs, *(["--bank", options.bank] if options.bank else [])]
        order = Order(category=category, runs=runs, bank=options.bank, mock=MockKind.CANONICAL)
        http = ["--model", "any", "--base-url", f"http://127.0.0.1:{server.server_port}"]
        for label, measure in (
            ("mock, command", partial(measure_command, [*common, "--mock", "canonical"])),
            ("mock, API", partial(measure_api, order)),
            ("http, command", partial(measure_command, [*common, *http])),
        ):
            print_measurement(f"{category}, {label}", tasks * runs, measure)


if __name__ == "__main__":
    main()
