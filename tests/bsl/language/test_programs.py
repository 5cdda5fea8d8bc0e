"""Checks the output of complete programs, also on real OneScript if `oscript` is on the PATH."""

import shutil
from pathlib import Path

import pytest

from assay.bsl import ONEC, ONESCRIPT

TEST_DIRECTORY = Path(__file__).parent
needs_oscript = pytest.mark.skipif(not shutil.which("oscript"), reason="OneScript is not installed")


def load_cases(name):
    blocks = (TEST_DIRECTORY / name).read_text(encoding="utf-8").strip().split("\n\n")
    cases = [block.split("\n  → ") for block in blocks if not block.startswith("===")]
    return [(source, "\n".join(expected)) for source, *expected in cases]


@pytest.fixture
def differential(monkeypatch):
    monkeypatch.syspath_prepend(TEST_DIRECTORY.parents[2] / "benchmarks")
    import differential

    return differential


@pytest.mark.parametrize(
    ("dialect", "source", "expected"),
    [
        pytest.param(dialect, *case, id=f"{dialect.name}-{number}")
        for dialect, name in ((ONESCRIPT, "onescript.txt"), (ONEC, "onec.txt"))
        for number, case in enumerate(load_cases(name))
    ],
)
def test_program_output_matches_expected(differential, dialect, source, expected):
    assert differential.run_embedded(source, dialect) == expected


@needs_oscript
def test_expected_outputs_match_real_onescript(differential):
    sources, expected = zip(*load_cases("onescript.txt"), strict=True)
    assert differential.run_onescript("oscript", list(sources)) == list(expected)


@needs_oscript
def test_generated_programs_agree_with_real_onescript(differential):
    assert differential.main(["--programs", "150", "--mistyped", "150"]) == 0
