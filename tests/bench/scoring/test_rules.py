import pytest

from assay.bench.scoring.rules import load_rules
from assay.core.errors import InputError


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cluster_lines", "cluster_line", "did you mean 'cluster_lines'"),
        ("{up_to: 0.5, score: 8}", "{up_to: 0.1, score: 8}", "must increase"),
        ("{up_to: 3, score: 6}", "{up_to: 3, score: 9}", "a worse result would get a higher score"),
        ("ceiling: 8", "ceiling: 10", "must score below 10"),
        ("{up_to: 0.2, score: 10}", "{up_to: 0.2, score: 11}", "the top score in smop.yaml"),
    ],
)
def test_inconsistent_rules_are_rejected(edit_rules, old, new, message):
    with pytest.raises(InputError, match=rf"smop_l1_auto.yaml:\d+: .*{message}"):
        load_rules(edit_rules(old, new))
