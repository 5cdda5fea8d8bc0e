from decimal import Decimal

import pytest

from assay.core.errors import ExitCode
from assay.core.outcome import Outcome, derive_exit_code
from assay.core.stats import compute_mean, compute_percentile, compute_wilson_interval


def test_no_data_is_not_zero():
    assert [
        compute_mean([None]),
        compute_percentile([], 95),
        compute_wilson_interval(0, 0),
    ] == [None] * 3
    assert compute_mean([1, None, 2]) == 1.5


def test_nearest_rank_is_exact():
    assert compute_percentile(range(1, 101), 7) == 7
    assert compute_percentile(range(1, 1001), Decimal("99.9")) == 999


def test_wilson_interval():
    assert compute_wilson_interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_exit_code_precedence():
    assert derive_exit_code([Outcome.PASS]) is ExitCode.PASSED
    assert derive_exit_code([Outcome.NOT_MEASURED, Outcome.FAIL]) is ExitCode.FAILED
    assert derive_exit_code([Outcome.PASS, Outcome.INVALID]) is derive_exit_code([]) is ExitCode.NOT_MEASURED
