"""Inter-rater agreement. The ratings here are synthetic test data."""

import json

import pytest

from assay import bench
from assay.bench.analysis.sources.loading import load_scores
from assay.bench.expert_review.sampling import collect_candidates
from assay.core.errors import InputError


@pytest.fixture
def write_review(run):
    """Return a function that writes a review with the machine's scores, overridden by `change`."""
    population = collect_candidates([load_scores(run).report])

    def write_review_file(expert, change=lambda task, model, scores: {}, **options):
        with bench.review(run, expert, **options) as editor:
            for item, axes in editor.review.get_axes_by_item().items():
                candidate = population[item]
                machine = candidate.record["scores"] | candidate.record["bands"]
                scores = {axis: "n/a" if machine[axis] is None else int(machine[axis]) for axis in axes}
                scores |= change(candidate.task_id, candidate.model_name, scores)
                editor.apply_edits(bench.Edit(item=item, scores=scores, comment=f"on {candidate.task_id}"))
        return editor.path

    return write_review_file


def test_agreement_covers_every_pair_of_raters(run, write_review, cli):
    write_review("One")
    changed = {("T2", "Wren"): {"M": 8, "O": 10}, ("T1", "Heron"): {"M": 8}}
    second_review = write_review(
        "Two", lambda task, model, scores: changed.get((task, model), {}), out="two.json"
    )
    actual = {
        (row["first"][:3], row["second"], row["axis"]): row for row in bench.agreement(run, second_review)
    }
    assert len(actual) == 3 * 4
    assert {actual["mac", "One", axis]["kappa"]["plain"]["value"] for axis in "SMOP"} == {1}
    meaning = actual["mac", "Two", "M"]
    assert (meaning["n"], meaning["exact"], meaning["matrix"][1][4], meaning["matrix"][5][5]) == (
        11,
        0.818182,
        1,
        5,
    )
    assert [
        (disagreement["record"], disagreement["first"], disagreement["second"], disagreement["comments"])
        for disagreement in meaning["disagreements"]
    ] == [
        ("T2 / Wren", 2, 8, ["Two: on T2"]),
        ("T1 / Heron", 10, 8, ["Two: on T1"]),
    ]
    assert actual["One", "Two", "M"]["kappa"] == meaning["kappa"]
    assert (actual["mac", "Two", "O"]["n"], actual["mac", "Two", "O"]["one_sided"]) == (6, 1)
    assert len(bench.agreement(run / "reviews", second_review)) == 4
    assert "The largest disagreements" in cli("bench", "agreement", run, second_review).out
    assert "kappa.linear.interval.low" in cli("bench", "agreement", run, second_review, "--format", "csv").out


def test_undefined_kappa_is_reported_with_its_reason(run, write_review, cli):
    paths = [write_review(name, lambda *_: {"S": 10, "O": "n/a"}) for name in ("One", "Two")]
    syntax, _, cost, _ = json.loads(cli("bench", "agreement", *paths, "--json").out)
    assert (syntax["kappa"]["plain"]["value"], syntax["exact"], cost["n"]) == (None, 1, 0)
    assert "S is undefined: both gave every item the same score" in cli("bench", "agreement", *paths).out
    assert "S can only be 0: One gave every item" in cli("bench", "agreement", run).out


def test_incomparable_reviews_are_rejected(reference_run, run, write_review, edit_json):
    with pytest.raises(InputError, match="no review was found"):
        bench.agreement(run)
    path = write_review("One")
    with pytest.raises(InputError, match="two raters"):
        bench.agreement(path)
    with pytest.raises(InputError, match="8 of its 11 answers are not in"):
        bench.agreement(
            reference_run.score({"Wren": reference_run.models["Wren"]}, run.parent / "other"), path
        )
    with pytest.raises(InputError, match="another file of 'One'"):
        bench.agreement(run, write_review("one", lambda *_: {"S": 2}, out="copy.json"))
    edit_json(path, lambda data: next(iter(data["marks"].values()))["scores"].update(S=7))
    with pytest.raises(InputError, match="S is 7"):
        bench.agreement(run)
