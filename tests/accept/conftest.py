import json
from itertools import count

import pytest

from assay.accept import run_acceptance
from assay.core import secrets
from assay.runs import Run


@pytest.fixture(autouse=True)
def reset_registered_secrets(monkeypatch):
    monkeypatch.setattr(secrets, "registered_secrets", secrets.SecretSet())


@pytest.fixture
def write_inputs(tmp_path):
    """Return a function that writes criteria.json and cases.csv, and returns their paths.

    `cases` is CSV text or a row count. Each of `rules` is a criterion written as "metric op threshold",
    with the name of a request as an optional fourth word.
    """

    def write_files(cases="id,expected_total\na,1\n", rules=("error_rate == 0",), **settings):
        criteria = [
            {"metric": metric, "op": op, "threshold": json.loads(threshold), "source": f"About {metric}."}
            | ({"request": request[0]} if request else {})
            for metric, op, threshold, *request in map(str.split, rules)
        ]
        document = {"timeout_ms": 60_000, "passes": 1, "criteria": criteria} | settings
        (tmp_path / "criteria.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
        if isinstance(cases, int):
            cases = "id,n,expected_total\n" + "".join(f"c{index},{index},1\n" for index in range(cases))
        (tmp_path / "cases.csv").write_bytes(cases.encode())
        return tmp_path / "criteria.json", tmp_path / "cases.csv"

    return write_files


@pytest.fixture
def run_accept(tmp_path, write_inputs):
    run_numbers = count(1)

    def run_against(target, *inputs, connection=None, **settings):
        url, out = getattr(target, "url", target), tmp_path / f"run{next(run_numbers)}"
        return run_acceptance(*write_inputs(*inputs, **settings), url, out=out, connection=connection)

    return run_against


@pytest.fixture
def read_samples():
    return lambda result: list(Run.open(result.path).iter_samples())


@pytest.fixture
def read_statuses(read_samples):
    return lambda result: [sample["status"] for sample in read_samples(result)]


@pytest.fixture
def read_run_files():
    """Return a function that returns the text of all the files of a run."""
    return lambda result: "".join(
        path.read_text(encoding="utf-8") for path in result.path.rglob("*") if path.is_file()
    )
