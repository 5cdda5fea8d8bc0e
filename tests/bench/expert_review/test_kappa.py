import math
import random
import warnings
from collections import Counter

import pytest
from sklearn.metrics import cohen_kappa_score

from assay.bench.expert_review.kappa import compute_kappa, estimate_kappas

SCALE = [0, 2, 4, 6, 8, 10]


@pytest.mark.parametrize(
    ("weighting", "sklearn_weights"), [("plain", None), ("linear", "linear"), ("quadratic", "quadratic")]
)
def test_kappa_matches_scikit_learn_on_random_tables(weighting, sklearn_weights):
    generator, undefined = random.Random(0), 0
    for _ in range(300):
        used = generator.sample(SCALE, generator.randint(1, 6))
        first, agreement_rate = generator.choices(used, k=generator.randint(1, 80)), generator.random()
        second = [score if generator.random() < agreement_rate else generator.choice(used) for score in first]
        with warnings.catch_warnings(action="ignore"):
            expected = cohen_kappa_score(first, second, labels=SCALE, weights=sklearn_weights)
        actual = compute_kappa(Counter(zip(first, second, strict=True)), weighting)
        undefined += actual is None
        assert actual is None if math.isnan(expected) else actual == pytest.approx(expected, abs=1e-12)
    assert 0 < undefined < 100


def test_interval_matches_the_large_sample_formula():
    actual = estimate_kappas([(0, 0)] * 80 + [(10, 10)] * 80 + [(0, 10)] * 20 + [(10, 0)] * 20)["plain"]
    margin = 1.96 * math.sqrt(0.8 * 0.2 / 200) / 0.5
    assert actual["value"] == 0.6
    assert actual["interval"] == pytest.approx([0.6 - margin, 0.6 + margin], abs=0.015)


def test_zero_width_interval_is_omitted():
    assert estimate_kappas([(0, 0), (10, 10)] * 3)["plain"] == {"value": 1, "interval": None}
    assert (
        estimate_kappas([])["linear"]
        == estimate_kappas([(8, 8)] * 5)["linear"]
        == {"value": None, "interval": None}
    )
