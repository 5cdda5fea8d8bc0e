"""Locust's FastHttpUser making the same requests, checks and evidence as `assay accept`. Run by run.py."""

import csv
import json
import math
import os
import time
from pathlib import Path
from urllib.parse import urlencode

from locust import FastHttpUser, events, task
from locust.exception import StopUser

CRITERIA = json.loads(Path("criteria.json").read_text(encoding="utf-8"))
with Path("cases.csv").open(encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file))
OUT = Path(os.environ["OUT"])
OUT.mkdir()
EVIDENCE = (OUT / "samples.jsonl").open("w", encoding="utf-8", buffering=1)
JOBS = ((round_number, case) for round_number in range(1, CRITERIA["passes"] + 1) for case in CASES)
latencies, errors, mismatched, rerun_diffs, first_bodies = [], [], [], [], {}


class QuoteUser(FastHttpUser):
    network_timeout = connection_timeout = CRITERIA["timeout_ms"] / 1000

    @task
    def send_requests(self):
        # A single long task avoids the overhead of Locust's scheduler between requests.
        for round_number, case in JOBS:
            query = urlencode(
                {
                    name: cell
                    for name, cell in case.items()
                    if name != "id" and not name.startswith("expected_")
                }
            )
            start_time = time.perf_counter()
            response = self.client.get(f"/?{query}", name="quote", allow_redirects=False)
            ms = round((time.perf_counter() - start_time) * 1000, 3)
            status = response.status_code
            record_sample(
                case, round_number, ms, status, json.loads(response.content) if status == 200 else None
            )
            if len(latencies) == len(CASES) * CRITERIA["passes"]:
                self.environment.runner.quit()
        raise StopUser


def record_sample(case, round_number, ms, status, body):
    EVIDENCE.write(
        json.dumps({"id": case["id"], "round": round_number, "ms": ms, "status": status, "body": body}) + "\n"
    )
    latencies.append(ms)
    if status != 200:
        errors.append(case["id"])
        return
    if round_number == 1 and body["total"] != int(case["expected_total"]):
        mismatched.append(case["id"])
    comparable_body = {key: value for key, value in body.items() if key not in CRITERIA["ignore_fields"]}
    if first_bodies.setdefault(case["id"], comparable_body) != comparable_body:
        rerun_diffs.append(case["id"])


@events.quitting.add_listener
def write_report(**_):
    metrics = {
        "p95_ms": sorted(latencies)[math.ceil(0.95 * len(latencies)) - 1],
        "error_rate": len(errors) / len(latencies),
        "mismatches": len(mismatched),
        "rerun_diffs": len(rerun_diffs),
    }
    (OUT / "report.json").write_text(json.dumps({"metrics": metrics}))
