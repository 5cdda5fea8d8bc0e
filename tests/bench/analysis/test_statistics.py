import csv
import io
import itertools
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from assay import bench
from assay.bench.analysis.statistics.measures import estimate_pass_at_k
from assay.bench.analysis.statistics.paired_comparison import compute_sign_flip_p_value
from assay.core.errors import InputError
from assay.core.stats import compute_mean


@given(st.integers(1, 7).flatmap(lambda n: st.tuples(st.integers(1, n), st.just(n), st.integers(0, n))))
def test_pass_at_k_equals_the_fraction_of_subsets_with_a_success(case):
    k, attempts, successes = case
    subsets = [min(subset) < successes for subset in itertools.combinations(range(attempts), k)]
    assert estimate_pass_at_k(*case) == pytest.approx(compute_mean(subsets))


@given(st.lists(st.integers(-6, 6), min_size=1, max_size=9))
def test_sign_flip_p_value_matches_exhaustive_enumeration(thirds):
    sums = [sum(flipped) for flipped in itertools.product(*((value, -value) for value in thirds))]
    expected = compute_mean(abs(total) >= abs(sum(thirds)) for total in sums)
    assert compute_sign_flip_p_value([round(value / 3, 12) for value in thirds]) == pytest.approx(expected)


def test_sign_flip_p_value_matches_scipy_on_large_samples():
    assert compute_sign_flip_p_value([1] * 70 + [-1] * 50 + [0] * 9) == pytest.approx(
        stats.binomtest(70, 120).pvalue
    )
    generator = random.Random(3)
    differences = [round(generator.gauss(0.3, 2), 4) for _ in range(100)]
    assert compute_sign_flip_p_value(differences) == pytest.approx(
        stats.ttest_1samp(differences, 0).pvalue, abs=0.02
    )


def test_leaderboard_separates_categories_and_marks_the_pareto_frontier(reference_run):
    rows = {(row["category"], row["model_name"]): row for row in bench.leaderboard(reference_run.path)}
    assert [(rows[category, "Wren"]["solved"], rows[category, "Wren"]["tasks"]) for category in "AB"] == [
        (0.5, 2),
        (0, 1),
    ]
    assert rows["A", "Wren"]["scores"] == {"S": 10, "M": 6.65, "O": None, "P": None, "Q": 8.325}
    assert (rows["A", "Wren"]["withheld"], rows["A", "Falcon 2"]["scores"]["O"]) == (["O"], 10)
    assert (rows["A", "Wren"]["coverage"], rows["A", "Wren"]["cost_per_solved"]) == (0.833333, 0.002)
    frontier = [model for (category, model), row in rows.items() if category == "A" and row["on_frontier"]]
    assert frontier == ["Falcon 2", "Wren"]


def test_tasks_have_equal_weight_and_unmeasured_answers_are_excluded(scores_file):
    (row,) = bench.leaderboard(scores_file({"m": "swww ss- --"}))
    assert (row["solved"], row["answers"], row["measured"]["solved"]) == (0.625, 9, 6)
    assert row["pass_at"] == {"1": 0.625, "2": 0.75}


def test_ranks_report_ties_and_rank_ranges(scores_file, cli):
    path = scores_file(
        {"top": "s " * 30, "one": "s w " * 15, "two": "w s " * 15, "near": "s w " * 14 + "w w"}
    )
    rows = bench.leaderboard(path)
    assert [(row["model_name"], row["rank"], row["tied"], row["rank_range"]) for row in rows] == [
        ("top", 1, False, [1, 1]),
        ("one", 2, True, [2, 4]),
        ("two", 2, True, [2, 4]),
        ("near", 4, False, [2, 4]),
    ]
    assert rows[0]["intervals"]["solved"] == pytest.approx([0.886, 1], abs=0.001)
    assert rows[1]["intervals"] == rows[2]["intervals"]
    assert "=2 [2–4]  one" in cli("bench", "leaderboard", path).out


def test_repeats_do_not_narrow_intervals(scores_file):
    (single,) = bench.leaderboard(scores_file({"m": "s w " * 5}))
    (repeated,) = bench.leaderboard(scores_file({"m": f"{'s' * 20} {'w' * 20} " * 5}))
    assert repeated["intervals"] == single["intervals"]


def test_compare_pairs_the_common_tasks(scores_file, cli):
    path = scores_file({"good": "s s s s s s s w - s", "bad": "w w w w w w s w w", "near": "w s s s s s s w"})
    (comparison,) = bench.compare("bad", "good", path)
    solved = comparison["measures"][0]
    assert (comparison["better"], solved["tasks"], solved["difference"], solved["p_value"]) == (
        "good",
        8,
        -0.75,
        1 / 32,
    )
    assert solved["second_wins"] == [f"X{number}" for number in range(6)]
    assert "does not show that either" in cli("bench", "compare", "good", "near", path).out
    assert "did you mean 'good'" in cli("bench", "compare", "god", "bad", path).err
    assert cli("bench", "compare", "good", "good", path).code == 2


def test_compare_uses_the_latest_run_by_default(run, cli):
    assert cli("bench", "compare", "Heron", "Wren").code == 2
    run.parent.joinpath("results").mkdir()
    run.rename("results/monday")
    result = cli("bench", "compare", "Heron", "Wren", "--json")
    assert ([row["category"] for row in json.loads(result.out)], "monday" in result.err) == (["A", "B"], True)


def test_slices_and_filters_select_matching_tasks(reference_run):
    selection = bench.Selection(models=["Wren"], category="a")
    for by, expected in ("difficulty", {"easy": 1, "hard": 0}), ("tag", {"коллекции": 0.5, "строки": 0}):
        assert {
            row["slice"]: row["solved"] for row in bench.slices(reference_run.path, by=by, only=selection)
        } == expected
    assert {
        row["tasks"] for row in bench.leaderboard(reference_run.path, only=bench.Selection(tags=["строки"]))
    } == {1}
    with pytest.raises(InputError, match="did you mean 'hard'"):
        bench.leaderboard(reference_run.path, only=bench.Selection(difficulties=["hardd"]))
    with pytest.raises(InputError, match="no record matches"):
        bench.leaderboard(reference_run.path, only=bench.Selection(tasks=["T1"], category="B"))


def test_funnel_counts_each_record_once(reference_run):
    rows = [
        (row["category"], row["stage"], row["blame"], row["records"])
        for row in bench.funnel(reference_run.path)
    ]
    assert rows == [
        ("A", "compile_error", "subject", 1),
        ("A", "runtime_error", "subject", 1),
        ("A", "wrong_answer", "subject", 1),
        ("A", "solved", None, 5),
        ("B", "no_code", "subject", 1),
        ("B", "platform_error", "subject", 1),
        ("B", "solved", None, 2),
    ]
    assert bench.funnel(reference_run.path)[5]["code"] == "query.unknown_field"


def test_exports_escape_model_names(run, cli, reference_run):
    assert json.loads(cli("bench", "leaderboard", run, "--json").out) == bench.leaderboard(run)
    assert cli("bench", "leaderboard", run, "--out", "board.csv").code == 0
    rows = list(csv.DictReader(io.StringIO((run.parent / "board.csv").read_text("utf-8-sig"))))
    assert (rows[3]["model_name"], rows[2]["scores.Q"], rows[4]["intervals.Q.low"]) == (
        f"'{reference_run.hostile}",
        "8.325",
        "",
    )
    for command in ["leaderboard"], ["compare", "Wren", reference_run.hostile]:
        text = cli("bench", *command, run, "--format", "md").out
        assert "=\\<b\\>Evil\\</b\\> \\|" in text
    assert "query.unknown_field" in cli("bench", "funnel", run, "--format", "csv").out


@pytest.mark.parametrize("target", ["run/report.json", "run/report.html", "snapshot.json", "board.xlsx"])
def test_export_does_not_overwrite_stored_scores(run, cli, target):
    bench.snapshot(run, "snapshot.json")
    assert cli("bench", "leaderboard", run, "--out", target).code == 2
    assert (cli("verify", run).code, bench.audit("snapshot.json").passed) == (0, True)
