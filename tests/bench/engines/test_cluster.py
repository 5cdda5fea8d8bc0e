"""Scoring through a real Dask scheduler and workers on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

import assay as package
from assay import bench
from assay.bench.scoring.report_schema import count_gaps
from assay.core.errors import InputError

pytest.importorskip("distributed", reason="needs the extra `cluster`")
DASK = [sys.executable, "-m", "dask"]


class Cluster:
    def __init__(self, directory, exit_stack, protocol="tcp"):
        self.directory, self.exit_stack, self.protocol = directory, exit_stack, protocol
        scheduler_file = directory / "scheduler.json"
        self._start_process(
            "scheduler",
            "--port",
            "0",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            scheduler_file,
        )
        self.address = None
        while self.address is None:
            time.sleep(0.1)
            with suppress(OSError, ValueError):
                self.address = json.loads(scheduler_file.read_text())["address"]

    def _start_process(self, *arguments, **environment):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--protocol", self.protocol]
        process = subprocess.Popen(
            [*DASK, *map(str, arguments), *common],
            cwd=self.directory,
            env=os.environ | environment,
            stderr=subprocess.DEVNULL,
        )
        self.exit_stack.callback(process.wait)
        self.exit_stack.callback(process.kill)
        return process

    def add_workers(self, count, **environment):
        from distributed import Client

        options = ("--nthreads", 1, "--no-nanny", "--dashboard-address", "127.0.0.1:0")
        workers = [self._start_process("worker", self.address, *options, **environment) for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=300)
        return workers


@pytest.fixture
def start_cluster(tmp_path):
    with ExitStack() as exit_stack:
        yield lambda **options: Cluster(tmp_path, exit_stack, **options)


@pytest.fixture
def experiment(bank, write_answers):
    codes = [next(bank.rglob(file)).read_text("utf-8") for file in ("canonical.bsl", "perf_baseline.bsl")]
    codes += ["Функция Ф(М) Возврат 0 КонецФункции", "Функция Ф(М) Возврат КонецФункции"]
    return write_answers({f"m{n}": f"// {n}\n{codes[n % 4]}" for n in range(16)})


def test_cluster_report_equals_local_report_after_worker_is_killed(tmp_path, bank, experiment, start_cluster):
    cluster = start_cluster()
    killed_worker, _ = cluster.add_workers(2)
    local = bench.score(experiment, bank=bank, out=tmp_path / "local", cache=False)
    distributed = bench.score(
        experiment,
        bank=bank,
        out=tmp_path / "distributed",
        cache=False,
        cluster=cluster.address,
        on_progress=lambda process, total: killed_worker.kill(),
    )
    assert killed_worker.wait() != 0
    assert distributed.report == local.report
    assert count_gaps(distributed.report) == 0


def test_worker_with_different_source_is_rejected(assay, tmp_path, bank, experiment, start_cluster):
    other = tmp_path / "other" / "assay"
    shutil.copytree(
        Path(package.__file__).parent, other, ignore=shutil.ignore_patterns("category_*", "__pycache__")
    )
    with (other / "bsl" / "numbers.py").open("a") as file:
        file.write("# changed\n")
    cluster = start_cluster()
    cluster.add_workers(1, PYTHONPATH=str(other.parent))
    process = assay(
        "bench", "score", "--experiment", experiment, "--bank", bank, "--cluster", cluster.address
    )
    assert process.returncode == 2
    assert "install the same version on every machine" in process.stderr
    assert not (tmp_path / "results").exists()


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_scoring_over_tls(assay, tmp_path, bank, experiment, start_cluster, monkeypatch):
    import dask

    key, certificate = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=assay", "-days", "1"]
    subprocess.run(
        ["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    settings = {"CA_FILE": certificate}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        settings |= {f"{role}__CERT": certificate, f"{role}__KEY": key}
    for name, path in settings.items():
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{name}", str(path))
    with dask.config.set(
        {
            f"distributed.comm.tls.{name.lower().replace('__', '.')}": str(path)
            for name, path in settings.items()
        }
    ):
        cluster = start_cluster(protocol="tls")
        cluster.add_workers(1)
    arguments = ("--experiment", experiment, "--bank", bank, "--models", "m0", "--json")
    process = assay("bench", "score", *arguments, "--cluster", cluster.address)
    assert cluster.address.startswith("tls://")
    assert json.loads(process.stdout)["tasks"][0]["runs"][0]["scores"]["Q"] == 10


def test_invalid_address_raises_input_error(bank, experiment):
    with pytest.raises(InputError, match="cannot reach a Dask scheduler at nonsense://"):
        bench.score(experiment, bank=bank, cluster="nonsense://127.0.0.1:1")
