"""Every suite ends alike on Ctrl-C or SIGTERM, and no descendant survives even a SIGKILL."""

import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from assay.bench.commands.demo import load_sample_experiment
from assay.bench.scoring.experiment import write_experiment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs POSIX signals and a sandbox")

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
ENDLESS_FUNCTION = "Функция Решить(А, Б) Пока Истина Цикл КонецЦикла; КонецФункции"
SKILL_SUITE = "skill: skills/bsl-syntax\nscenarios: [{id: one, prompt: Write., pass: {answer: written}}]"


def wait_until(condition, timeout_seconds):
    deadline = time.monotonic() + timeout_seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def has_descendant(parent, condition):
    with suppress(psutil.Error):
        return any(map(condition, parent.children(recursive=True)))
    return False


@pytest.fixture(params=["bench", "accept", "skill-bubblewrap", "skill-landlock", "pipeline"])
def blocked_run(request, tmp_path, need_sandbox):
    """Yield the arguments of a run that does not end, and a predicate that says it is under way."""
    suite, _, sandbox = request.param.partition("-")
    # The subject starts a child of its own, which ignores the signals that a terminal sends.
    marker = f"600.{uuid.uuid4().int % 10**9}"
    subject = shlex.join(["sh", "-c", f"trap '' HUP INT TERM; sleep {marker} & wait"])

    def is_subject_running(parent):
        # A pipeline starts before its run directory exists.
        return (tmp_path / "run/samples.jsonl").exists() and has_descendant(
            parent, lambda process: process.cmdline() == ["sleep", marker]
        )

    match suite:
        case "bench":
            path = tmp_path / "answers.json"
            write_experiment(path, load_sample_experiment())
            experiment = json.loads(path.read_bytes())
            result = next(result for result in experiment["task_results"] if result["task_id"] == "ALG01")
            result["runs"] = [
                {"run_index": index, "response": f"{ENDLESS_FUNCTION} // {index}"} for index in range(2000)
            ]
            path.write_text(json.dumps(experiment | {"task_results": [result]}))
            yield (
                ["bench", "score", "--experiment", path, "--jobs", 1],
                lambda parent: has_descendant(parent, lambda process: process.cpu_times().user > 0.5),
            )
        case "accept":
            with socket.create_server(("127.0.0.1", 0)) as server:
                server.settimeout(60)
                criteria = json.loads((EXAMPLES / "accept/criteria.json").read_bytes())
                (tmp_path / "criteria.json").write_text(json.dumps(criteria | {"timeout_ms": 600_000}))
                inputs = ["--criteria", "criteria.json", "--cases", EXAMPLES / "accept/cases.csv"]
                url, connections = f"http://127.0.0.1:{server.getsockname()[1]}", []
                yield (
                    ["accept", *inputs, "--base-url", url],
                    lambda _: connections.append(server.accept()[0]) or True,
                )
        case "skill":
            shutil.copytree(EXAMPLES / "skill/skills", tmp_path / "skills")
            (tmp_path / "suite.yaml").write_text(SKILL_SUITE)
            options = ["--agent-command", subject, "--sandbox", need_sandbox(sandbox)]
            yield ["skill", "run", "suite.yaml", *options], is_subject_running
        case "pipeline":
            options = ["--cases-dir", EXAMPLES / "pipeline/own_cases", "--pipeline", f"command:{subject}"]
            yield ["pipeline", "run", *options], is_subject_running


@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGTERM", "SIGINT"])
def test_signal_ends_the_suite_and_its_descendants(blocked_run, signal_name, tmp_path, assay):
    arguments, is_under_way = blocked_run
    process = psutil.Popen(
        [sys.executable, "-m", "assay", *map(str, arguments), "--out", "run"],
        cwd=tmp_path,
        env=os.environ | {"ASSAY_INDEX_DIR": str(tmp_path / "indexes")},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    descendants = []
    try:
        wait_until(lambda: process.poll() is not None or is_under_way(process), 120)
        assert process.poll() is None, process.stderr.read()
        descendants = process.children(recursive=True)
        assert descendants or arguments[0] == "accept"
        process.send_signal(signal.Signals[signal_name])
        # This returns only once no process holds the write end of stderr.
        stderr = process.communicate(timeout=120)[1].decode()
        assert wait_until(lambda: not any(map(is_alive, descendants)), 5), list(filter(is_alive, descendants))
    finally:
        for leftover in filter(is_alive, [process, *descendants]):
            leftover.kill()
    if signal_name == "SIGKILL":
        assert not (tmp_path / "run/report.json").exists()
        return
    assert process.returncode == 130, stderr
    next_step = "cannot be resumed" if arguments[0] == "accept" else "--resume run"
    assert "Interrupted, so the run is incomplete." in stderr and next_step in stderr
    verification = json.loads(assay("verify", "run", "--json").stdout)
    assert verification == {"verified": True, "complete": False, "problems": []}
    assert "incomplete" in (tmp_path / "run/summary.md").read_text("utf-8").lower()
    junit = ElementTree.parse(tmp_path / "run/junit.xml").getroot()
    assert int(junit.get("errors")) + int(junit.get("failures")) > 0
