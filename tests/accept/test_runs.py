import json
import math
import os
import random
import signal
import subprocess
import sys
import threading
from functools import partial
from xml.etree import ElementTree

import pytest

from assay.accept import rejudge
from assay.accept.practice import Build, PracticeConfig, PracticeServer
from assay.accept.suite import AcceptSuite
from assay.core.hashing import compute_file_digest
from assay.runs import Run, verify_run

PRICES = {"007": 1900, "A-100": 12500, "A-250": 31990, "B-020": 840, "C-900": 149000}

FEES = {"city": 2500, "country": 4000, "island": 9000}


def generate_cases(rng):
    rows = ["id,sku,quantity,region,expected_total"]
    for quantity in rng.sample(range(1, 60), rng.randint(25, 45)):
        sku, region = rng.choice([*PRICES]), rng.choice([*FEES])
        subtotal = PRICES[sku] * quantity
        total = subtotal - (subtotal * 7 // 100 if quantity >= 10 else 0) + FEES[region]
        rows.append(f"{rng.getrandbits(40):x},{sku},{quantity},{region},{total}")
    return "\n".join(rows)


FAILING_METRICS = {
    Build.GOOD: [],
    Build.SLOW_TAIL: ["p95_ms"],
    Build.FLAKY: ["error_rate"],
    Build.OFF_BY_ONE: ["mismatches"],
    Build.UNSTABLE: ["rerun_diffs"],
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("ASSAY_ACCEPT_DRAWS", 2))))
@pytest.mark.parametrize("build", Build)
def test_each_build_fails_only_its_own_criterion(serving, run_accept, build, seed):
    rng = random.Random(seed)
    volatile_fields = [f"{rng.choice(['trace', 'ts', 'метка'])}_{rng.getrandbits(24):x}" for _ in range(2)]
    threshold_ms = rng.randint(400, 600)
    rules = [
        f"p95_ms {rng.choice(['<', '<='])} {threshold_ms}",
        f"error_rate {rng.choice(['<', '<='])} {rng.randint(1, 40) / 1000}",
        f"mismatches {rng.choice(['== 0', '< 1', '<= 2'])}",
        f"rerun_diffs {rng.choice(['== 0', '< 1', '<= 2'])}",
    ]
    server = serving(PracticeServer(PracticeConfig(build, threshold_ms + 50, *volatile_fields)))
    settings = {
        "passes": rng.randint(2, 3),
        "concurrency": rng.choice([1, 4, 8]),
        "ignore_fields": volatile_fields,
    }
    result = run_accept(server, generate_cases(rng), rules, timeout_ms=rng.randint(2500, 3000), **settings)

    assert [verdict.metric for verdict in result.criteria if verdict.outcome != "pass"] == FAILING_METRICS[
        build
    ]
    assert result.passed == (build is Build.GOOD)
    assert verify_run(Run.open(result.path), AcceptSuite()) == []
    # Recompute the metrics from the files alone, as a customer would.
    lines = [json.loads(line) for line in (result.path / "samples.jsonl").read_bytes().splitlines()]
    metrics = json.loads((result.path / "report.json").read_bytes())["metrics"]
    assert metrics["p95_ms"] == sorted(line["ms"] for line in lines)[math.ceil(0.95 * len(lines)) - 1]
    assert metrics["error_rate"] == sum(line["status"] != 200 for line in lines) / len(lines)


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (
            lambda lines: [lines[0].replace(b'"total": 2', b'"total": 1'), *lines[1:]],
            "metrics.mismatches is 3",
        ),
        (lambda lines: lines[1:], "complete is true, but the evidence gives false"),
        (lambda lines: [*lines[:-1], lines[-1][:20]], "coverage.requests is 3"),
        (lambda lines: [lines[0], *lines[:-1]], "round 1 of case 'c0' is repeated"),
        (lambda lines: [b"[]\n", *lines[1:]], "cannot be recomputed"),
    ],
)
def test_verify_detects_edited_evidence_even_with_an_updated_hash(serve, run_accept, edit, problem):
    run = Run.open(run_accept(serve(lambda _: {"total": 2}), 3).path)
    evidence = run.path / "samples.jsonl"
    evidence.write_bytes(b"".join(edit(evidence.read_bytes().splitlines(keepends=True))))
    assert "samples.jsonl does not match its hash in the manifest" in verify_run(run, AcceptSuite())
    run.manifest.evidence["samples.jsonl"] = compute_file_digest(evidence)
    assert problem in "\n".join(verify_run(run, AcceptSuite()))


ARGUMENTS = ["accept", "--criteria", "criteria.json", "--cases", "cases.csv", "--base-url"]


def test_documented_first_run_works_through_the_cli(assay, tmp_path):
    assert assay("accept", "init").returncode == 0
    for build, code in (("good", 0), ("off-by-one", 1)):
        command = [sys.executable, "-m", "assay", "accept", "practice", "--build", build, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                process = assay(*ARGUMENTS, url, "--out", build, *["--json"] * code)
            finally:
                server.terminate()
        assert process.returncode == code
    assert json.loads(process.stdout) == json.loads((tmp_path / "off-by-one/report.json").read_bytes())
    assert json.loads(process.stdout)["mismatched_cases"] == [f"Q{n}" for n in range(26, 41)]
    junit = ElementTree.parse(tmp_path / "off-by-one/junit.xml")
    assert [case.get("name") for case in junit.findall(".//testcase[failure]")] == ["mismatches == 0"]
    assert assay("verify", "off-by-one").returncode == 0
    changes = json.loads(assay("diff", "good", "off-by-one", "--json").stdout)["changes"]
    assert changes[1] == {"record": "case Q26", "before": "ok", "after": "mismatch", "causes": ["subject"]}


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses signals and resource limits")


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_interrupted_run_keeps_its_evidence_and_never_passes(serve, write_inputs, assay, tmp_path, name):
    is_hanging, is_released = threading.Event(), threading.Event()

    def hang_on_fourth_request(request):
        if request.number == 4:
            is_hanging.set()
            is_released.wait(60)
        return {}

    server = serve(hang_on_fourth_request)
    write_inputs(10)
    command = [sys.executable, "-m", "assay", *ARGUMENTS, server.url, "--out", "run"]
    # A background job inherits an ignored SIGINT.
    options = {"cwd": tmp_path, "preexec_fn": partial(signal.signal, signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        assert is_hanging.wait(60)
        process.send_signal(getattr(signal, name))
        stderr = process.stderr.read()
    is_released.set()
    run = Run.open(tmp_path / "run")
    assert ([sample["id"] for sample in run.iter_samples()], run.manifest.complete) == (
        ["c0", "c1", "c2"],
        False,
    )
    if name == "SIGKILL":
        assert "interrupted" in verify_run(run, AcceptSuite())[0]
        assert assay(*ARGUMENTS, server.url, "--out", "run").returncode == 2
        return
    assert (process.returncode, verify_run(run, AcceptSuite())) == (130, [])
    assert "cannot be resumed" in stderr
    summary = (run.path / "summary.md").read_text(encoding="utf-8")
    assert "Not accepted: the run stopped after 3 of 10 requests" in summary
    assert [(verdict["observed"], verdict["pass"]) for verdict in run.read_report()["criteria"]] == [
        (0, False)
    ]
    assert not rejudge(run.path, tmp_path / "criteria.json", out=tmp_path / "rejudged").passed


@posix_only
def test_full_disk_leaves_complete_lines_and_no_report(serve, write_inputs, assay, tmp_path):
    import resource

    write_inputs(300)
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (8000, 8000))
    process = assay(*ARGUMENTS, serve().url, "--out", "run", preexec_fn=limit)
    assert (process.returncode, process.stdout, "Traceback" in process.stderr) == (3, "", False)
    assert (tmp_path / "run/samples.jsonl").read_bytes().endswith(b"}\n")
    assert not (tmp_path / "run/report.json").exists()
