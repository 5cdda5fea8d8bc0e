import pytest

RULES = ["mismatches == 0", "rerun_diffs == 0"]


def serve_totals(serve, totals):
    """Serve `totals` in turn. None is status 500."""

    def send_response(request):
        total = totals[request.number - 1]
        request.reply({"total": total}, 500 if total is None else 200)

    return serve(send_response)


@pytest.mark.parametrize(
    ("totals", "metrics", "outcomes"),
    [
        ([1, 1, 1, 1], (0, 0), ["pass", "pass"]),
        ([1, 1, 1, 9], (0, 0), ["fail", "fail"]),
        ([None, 9, 9, 9], (None, None), ["fail", "not_measured"]),
        ([1, None, 1, 9], (0, None), ["fail", "fail"]),
        ([1, 1, None, 1], (0, 0), ["pass", "pass"]),
    ],
)
def test_evidence_in_any_round_can_break_a_criterion(serve, run_accept, totals, metrics, outcomes):
    result = run_accept(serve_totals(serve, totals), 1, RULES, passes=4)
    assert (result.metrics["mismatches"], result.metrics["rerun_diffs"]) == metrics
    assert [verdict.outcome for verdict in result.criteria] == outcomes


def test_report_shows_the_later_requests_and_keeps_the_threshold(serve, run_accept):
    result = run_accept(serve_totals(serve, [1, 1, 1, 1, 1, 9]), 2, [*RULES, "mismatches <= 1"], passes=3)
    assert [
        (verdict.observed, verdict.observed_in_all_rounds, verdict.outcome) for verdict in result.criteria
    ] == [
        (0, 1, "fail"),
        (0, 1, "fail"),
        (0, 1, "pass"),
    ]
    summary = (result.path / "summary.md").read_text(encoding="utf-8")
    assert "0 (of 2 cases in round 1, but 1 in all rounds)" in summary
    assert "| c1 | 3 | total | 1 | 9 |" in summary
    assert "| c1 | 1, 3 | total | 1 | 9 |" in summary
