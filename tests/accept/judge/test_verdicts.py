from decimal import Decimal

from assay.accept.judge.latency import compute_min_sample_count


def test_operators_are_exact_at_the_threshold(serve, run_accept):
    server = serve(lambda request: request.reply({}, 500 if request.number <= 3 else 200))
    rules = [f"error_rate {op} 0.3" for op in ("<", "<=", "==", ">=", ">")]
    verdicts = run_accept(server, 10, rules).report["criteria"]
    assert [verdict["pass"] for verdict in verdicts] == [False, True, True, True, False]
    server.seen.clear()
    assert not run_accept(server, 9, ["error_rate <= 0.3333333333333333"]).passed


def test_volatile_fields_and_too_few_samples_produce_warnings(serve, run_accept):
    server = serve(
        lambda request: {"total": 1, "rows": [{"at": request.number}], "rare": request.number == 1}
    )
    report = run_accept(server, 5, ["p95_ms < 60000", "p50_ms < 60000"], passes=2).report
    assert report["volatile_fields"] == ["rows[*].at"]
    assert [warning[:32] for warning in report["warnings"] if "few" in warning] == [
        "p95_ms rests on too few samples:"
    ]
    assert (compute_min_sample_count(Decimal(95)), compute_min_sample_count(Decimal(99))) == (59, 299)


def test_latency_criterion_cannot_pass_without_a_successful_request(serve, run_accept):
    result = run_accept(serve(lambda request: request.reply("", 503)), 2, ["p95_ms < 60000", "max_ms <= 0"])
    assert [verdict.outcome for verdict in result.criteria] == ["not_measured", "fail"]
    assert not result.passed


def test_criterion_that_cannot_fail_produces_a_warning(serve, run_accept):
    (warning,) = run_accept(serve(), 1, ["mismatches >= 0"]).report["warnings"]
    assert warning.startswith("mismatches >= 0 holds for any service")
