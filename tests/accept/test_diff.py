import pytest

from assay.accept import rejudge
from assay.accept.suite import AcceptSuite
from assay.core.errors import InputError
from assay.runs import Cause, Change, Run, verify_run


def test_rejudge_sends_nothing_and_diff_reports_the_causes(serve, run_accept, write_inputs, tmp_path):
    server = serve(lambda request: {"total": 1, "at": request.number})
    first = run_accept(server, 1, ["rerun_diffs == 0"], passes=2)
    criteria, _ = write_inputs(rules=["rerun_diffs == 0"], passes=2, ignore_fields=["at"])
    second = rejudge(first.path, criteria, out=tmp_path / "second")
    assert (first.passed, second.passed, len(server.seen)) == (False, True, 2)
    assert verify_run(Run.open(second.path), AcceptSuite()) == []
    third = run_accept(
        server, "id,n,expected_total\nc0,0,2\nnew,1,1\n", ["rerun_diffs == 0"], passes=2, ignore_fields=["at"]
    )

    def list_changes(old, new):
        return [
            (change.record, change.causes)
            for change in AcceptSuite().diff_runs(Run.open(old.path), Run.open(new.path)).changes
        ]

    assert list_changes(first, second) == [("criterion rerun_diffs", ("rules",)), ("case c0", ("rules",))]
    assert list_changes(second, third) == [("case c0", ("case",)), ("case new", ("case",))]
    with pytest.raises(InputError, match="timeout_ms: differs from the run's"):
        rejudge(first.path, write_inputs(passes=2, timeout_ms=5)[0])
    (first.path / "samples.jsonl").write_text("")
    with pytest.raises(InputError, match="does not verify"):
        rejudge(first.path, criteria)


def test_changed_or_added_criterion_is_attributed_to_the_rules(serve, run_accept, write_inputs, tmp_path):
    old = run_accept(serve(), 1, ["error_rate == 0", "mismatches == 0"])
    criteria, _ = write_inputs(rules=["error_rate == 0", "mismatches > 0", "max_ms >= 0"])
    new = rejudge(old.path, criteria, out=tmp_path / "rejudged")
    assert new.outcomes == {
        "criterion error_rate": "pass",
        "criterion mismatches": "fail",
        "criterion max_ms": "pass",
    }
    assert AcceptSuite().diff_runs(old.run, new.run).changes == [
        Change("criterion mismatches", "pass (agreed == 0)", "FAIL (agreed > 0)", (Cause.RULES,)),
        Change("criterion max_ms", None, "pass (agreed >= 0 ms)", (Cause.RULES,)),
    ]


def test_diff_shows_the_fields_that_differ_between_builds(serve, run_accept):
    def run_build(currency, tags):
        def build_body(request):
            body = {"total": 1, "currency": currency, "tags": tags, "note": "x" * 200 + currency}
            return body | {"at": request.number, "nonce": f"{currency}{request.number}", "token": "same"}

        return run_accept(serve(build_body), 3, passes=2, ignore_fields=["at"]).run

    old, same, new = run_build("EUR", [1]), run_build("EUR", [1]), run_build("USD", [1, 2])
    assert AcceptSuite().diff_runs(old, same).changes == []
    run_diff = AcceptSuite().diff_runs(old, new)
    assert run_diff.changes[:3] == [
        Change("case c0: currency", '"EUR"', '"USD"', (Cause.SUBJECT,)),
        Change("case c0: tags[1]", "nothing", "2", (Cause.SUBJECT,)),
        Change("case c0: note", f'"…{"x" * 20}EUR"', f'"…{"x" * 20}USD"', (Cause.SUBJECT,)),
    ]
    assert len(run_diff.changes) == 9
    assert "currency differs in 3 of 3 compared cases." in run_diff.notes
