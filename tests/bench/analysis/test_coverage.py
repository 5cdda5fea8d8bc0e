"""A model gains nothing by going unmeasured."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay import bench
from assay.bench.analysis.sources.loading import load_scores
from assay.bench.analysis.statistics.boards import build_boards
from assay.bench.analysis.statistics.ranking import rank_models
from assay.core.errors import InputError


def spread(outcomes):
    return " ".join(outcomes)


def get_rows(path):
    return {row["model_name"]: row for row in bench.leaderboard(path)}


@pytest.mark.parametrize("outcomes", ["sss" + "-" * 41, "sss"], ids=["not measured", "not answered"])
def test_a_model_below_the_coverage_floor_is_unranked(scores_file, cli, outcomes):
    path = scores_file({"evasive": spread(outcomes), "honest": spread("s" * 43 + "w")})
    honest, evasive = bench.leaderboard(path)
    assert (honest["model_name"], honest["rank"], honest["rank_range"]) == ("honest", 1, [1, 1])
    assert (evasive["rank"], evasive["solved"], evasive["scores"]["Q"]) == (None, None, None)
    assert evasive["task_coverage"] == evasive["coverage"] == pytest.approx(3 / 44, abs=1e-6)
    assert "6.8% of the tasks" in evasive["unranked_reason"] and ": 41" in evasive["unranked_reason"]
    assert "evasive is not ranked" in cli("bench", "leaderboard", path).out
    assert "evasive is not ranked" in bench.report_page(path)
    assert cli("bench", "leaderboard", path, "--format", "csv").code == 0
    audit = bench.audit(path)
    assert (audit.passed, len(audit.unranked)) == (False, 1)
    assert any("no mean for Q" in line for line in audit.withheld)


def test_hiding_failures_above_the_floor_does_not_raise_the_rank(scores_file):
    rows = get_rows(scores_file({"evasive": spread("s" * 18 + "--"), "honest": spread("s" * 19 + "w")}))
    assert (rows["evasive"]["solved"], rows["evasive"]["confirmed_solved"]) == (1, 0.9)
    assert (rows["honest"]["rank"], rows["evasive"]["rank"]) == (1, 2)


def test_hiding_any_answer_never_raises_the_rank(scores_file):
    @given(st.text("swz", min_size=10, max_size=10), st.text("swz", min_size=10, max_size=10), st.data())
    def check_ranks(own, rival, data):
        index = data.draw(st.integers(0, 9))
        ranks = []
        for outcomes in own, f"{own[:index]}-{own[index + 1 :]}":
            report = load_scores(scores_file({"own": spread(outcomes), "rival": spread(rival)})).report
            ranks += [
                row["rank"] for row in rank_models(*build_boards([report])) if row["model_name"] == "own"
            ]
        assert ranks[1] >= ranks[0]

    check_ranks()


def test_a_mean_of_too_few_answers_is_withheld(scores_file):
    rows = get_rows(scores_file({"weak": spread("ss" + "z" * 18), "strong": spread("s" * 20)}))
    assert (rows["weak"]["scores"]["O"], rows["weak"]["measured"]["O"]) == (None, 2)
    assert (rows["weak"]["withheld"], rows["weak"]["rank"], rows["strong"]["scores"]["O"]) == (["O"], 2, 10)


def test_tasks_that_cannot_measure_an_axis_do_not_withhold_its_mean(scores_file, edit_json):
    def blame_tasks(report):
        for group in report["tasks"][2:]:
            group["runs"][0]["not_measured"]["O"] = {"blame": "task"}

    edit_json(path := scores_file({"model": spread("ss" + "w" * 18)}), blame_tasks)
    assert get_rows(path)["model"]["scores"]["O"] == 10


def test_a_paired_win_must_not_depend_on_unmeasured_answers(scores_file):
    rival = spread("w" * 8 + "s" * 8)
    path = scores_file({"evasive": spread("s" * 8 + "-" * 8), "honest": spread("s" * 16), "rival": rival})
    assert bench.compare("honest", "rival", path)[0]["better"] == "honest"
    assert bench.compare("evasive", "rival", path)[0]["better"] is None


def test_failed_requests_leave_a_submission_unranked(bank, write_answers, cli, tmp_path):
    answers = write_answers({"absent": {"response": None, "success": False, "error": "timeout"}})
    run = bench.score(answers, bank=bank, out=tmp_path / "run", cache=False).path
    assert cli("bench", "audit", run).code == 3
    submission = bench.submit(run, tmp_path / "submission.json").path
    result = cli("bench", "submit", "--verify", submission, "--bank", bank)
    assert (result.code, "absent is not ranked" in result.out, "failed requests: 1" in result.out) == (
        3,
        True,
        True,
    )


def test_an_edited_report_is_refused(run):
    report = json.loads((run / "report.json").read_bytes())
    report["tasks"] = [group for group in report["tasks"] if group["model_name"] != "Heron"]
    (run / "report.json").write_text(json.dumps(report), "utf-8")
    for read_run in bench.leaderboard, bench.report_page, bench.snapshot:
        with pytest.raises(InputError, match="does not match its hash in the manifest"):
            read_run(run)
    assert "report_modified" in {contradiction.check for contradiction in bench.audit(run).contradictions}
