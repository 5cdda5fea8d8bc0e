"""The overhead of isolation and recording: `python benchmarks/skills.py [ATTEMPTS] [LOOKUPS]`.

Each figure is Assay's time minus the time of the same commands without Assay. The figure per attempt includes
its share of the run's sandbox probe, judging and reports.
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from assay.skills import AgentSetup, run_suite

EXAMPLE = Path(__file__).resolve().parents[1] / "examples/skill"
ROUNDS = 5
SUITE = """
skill: skills/bsl-syntax
lookup: {script: scripts/lookup.py, arguments: {--mode: [write], --query: text}}
scenarios: [{id: one, prompt: Write a script., pass: {answer: done}}]
"""
LOOKUP = "python3 skills/bsl-syntax/scripts/lookup.py --mode write --query script >&2 || exit"


def get_cpu_seconds():
    """Return the CPU time of this process and of its reaped descendants."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def measure_time(action):
    wall, cpu = time.perf_counter(), get_cpu_seconds()
    action()
    return time.perf_counter() - wall, get_cpu_seconds() - cpu


def run_directly(root, script, attempts):
    env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "LANG": "C.UTF-8"}
    for _ in range(attempts):
        subprocess.run(["sh", script], cwd=root, env=env, capture_output=True, check=True)


def run_isolated(root, script, attempts, sandbox):
    out = Path(tempfile.mkdtemp(dir=root))
    agent = AgentSetup(command=f"sh {script}")
    run = run_suite(root / "suite.yaml", agent, repeat=attempts, sandbox=sandbox, jobs=1, out=out)
    assert run.report["summary"]["passed"] == attempts


def measure_overhead(root, sandbox, attempts, lookups):
    script = root / "agent.sh"
    script.write_text("\n".join([*[LOOKUP] * lookups, "echo done"]))
    isolated_times = measure_time(partial(run_isolated, root, script, attempts, sandbox))
    direct_times = measure_time(partial(run_directly, root, script, attempts))
    return [1000 * (first - second) for first, second in zip(isolated_times, direct_times, strict=True)]


def main(attempts=20, lookups=30):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        shutil.copytree(EXAMPLE / "skills", root / "skills")
        (root / "suite.yaml").write_text(SUITE)
        print(f"Median of {ROUNDS} rounds, in ms; load average {os.getloadavg()[0]:.1f}")
        for sandbox in ("bubblewrap", "landlock"):
            measure, rows = partial(measure_overhead, root, sandbox), {"attempt": [], "lookup": [], "run": []}
            for _ in range(ROUNDS):
                single_run = measure(1, 0)
                rows["run"].append(single_run)
                rows["attempt"].append([total / attempts for total in measure(attempts, 0)])
                rows["lookup"].append(
                    [
                        (with_lookups - without_lookups) / lookups
                        for with_lookups, without_lookups in zip(measure(1, lookups), single_run, strict=True)
                    ]
                )
            for unit, samples in rows.items():
                wall, cpu = map(statistics.median, zip(*samples, strict=True))
                print(f"{sandbox:11} {unit:8} CPU {cpu:6.1f}   wall {wall:6.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
