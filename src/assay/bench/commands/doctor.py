"""`assay bench doctor`: checks which components are installed and working."""

import os
import platform
import sqlite3
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from assay import __version__
from assay.bench.engines.registry import REAL_ENGINES, open_engine
from assay.bench.generation.checks import check_channels, check_editions
from assay.bench.scoring.measurement import CACHE_DIRECTORY, Candidate, Measurer, create_worker_pool
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import FunnelStage
from assay.bench.tasks.bank import load_bank
from assay.bench.tasks.task import CANONICAL_FILE, Category
from assay.bench.tasks.templates import load_template_task
from assay.bench.validation.findings import Finding, Level, run_checks
from assay.core import system
from assay.core.errors import InputError


def diagnose_installation() -> list[Finding]:
    checks = {
        "installation": check_system,
        "required tools": check_embedded_engine,
        "bundled data": check_bundled_data,
        "real engines": check_real_engines,
        "editions": check_editions,
        "channels": check_channels,
    }
    return list(run_checks(checks))


def check_system() -> Iterator[Finding]:
    yield Finding(
        Level.OK, "Assay", f"{__version__}, on Python {platform.python_version()}, {platform.system()}"
    )
    yield Finding(Level.OK, "SQLite", sqlite3.sqlite_version)
    yield Finding(Level.OK, "cores", str(system.count_cpus()))
    existing_parent = next(
        directory for directory in (CACHE_DIRECTORY, *CACHE_DIRECTORY.parents) if directory.exists()
    )
    if os.access(existing_parent, os.W_OK):
        yield Finding(Level.OK, "cache", str(Path.cwd() / CACHE_DIRECTORY))
    else:
        yield Finding(
            Level.ADVICE,
            "cache",
            "the directory is not writable, so nothing is cached",
            existing_parent.resolve(),
        )


def check_embedded_engine() -> Iterator[Finding]:
    """Score the canonical solution of each template task in a worker process."""
    rules = load_rules()
    measurer = Measurer(rules, create_worker_pool(rules, 1))
    tasks = [load_template_task(category) for category in Category]
    verdicts = measurer.judge_candidates(
        [Candidate(task, task.files[CANONICAL_FILE], ("M",)) for task in tasks]
    )
    for task, verdict in zip(tasks, verdicts, strict=True):
        subject, outcome = f"{measurer.engine.name} engine, category {task.category}", verdict["outcome"]
        if outcome["stage"] is FunnelStage.SOLVED:
            yield Finding(Level.OK, subject, f"works, version {measurer.engine.version(task.category)}")
        else:
            yield Finding(Level.ERROR, subject, f"fails on a known solution: {outcome['message']}")


def check_real_engines() -> Iterator[Finding]:
    rules = load_rules()
    for name in REAL_ENGINES:
        measurer = Measurer(rules, create_worker_pool(rules, 1), open_engine(name))
        try:
            setup = measurer.get_setup(measurer.engine.categories[0])
        except InputError as error:
            yield Finding(Level.ADVICE, f"{name} engine", str(error))
        else:
            yield Finding(Level.OK, f"{name} engine", f"version {setup.version}, in {setup.sandbox}")
    if find_spec("distributed"):
        yield Finding(Level.OK, "Dask", "installed")
    else:
        yield Finding(Level.ADVICE, "Dask", "--cluster needs the extra `cluster`")


def check_bundled_data() -> Iterator[Finding]:
    yield Finding(Level.OK, "rules", f"protocol {load_rules().protocol.version}")
    counts = Counter(task.category for task in load_bank().values())
    summary = ", ".join(f"{counts[category]} of category {category}" for category in Category)
    yield Finding(Level.OK, "task bank", summary)
