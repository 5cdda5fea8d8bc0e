"""Table-driven tests. Set ASSAY_OSCRIPT to a real `oscript` to run the OneScript tables on it too."""

import os
from pathlib import Path

import pytest

from assay.bsl import DIALECTS

from .driver import matches_expected, read_table, run_on_assay, run_on_onescript

TABLES = sorted(Path(__file__).parent.glob("*/*.txt"))


def list_mismatches(table, results):
    return [
        f"{case}\n  expected {expected}\n  actual   {actual}"
        for (case, expected), actual in zip(table, results, strict=True)
        if not matches_expected(actual, expected)
    ]


@pytest.mark.parametrize("path", TABLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_embedded_engine_matches_expected_results(path):
    table = read_table(path)
    assert table
    mismatches = list_mismatches(table, [run_on_assay(case, DIALECTS[path.parent.name]) for case, _ in table])
    assert not mismatches, "\n".join(mismatches)


@pytest.mark.skipif("ASSAY_OSCRIPT" not in os.environ, reason="ASSAY_OSCRIPT is not set")
def test_real_onescript_matches_expected_results():
    table = [row for path in TABLES if path.parent.name == "onescript" for row in read_table(path)]
    mismatches = list_mismatches(
        table, run_on_onescript([case for case, _ in table], os.environ["ASSAY_OSCRIPT"])
    )
    assert not mismatches, "\n".join(mismatches)
