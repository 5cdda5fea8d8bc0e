import pytest

from assay.core.errors import InputError
from assay.pipeline import rejudge, run
from assay.pipeline.suite import PipelineSuite
from assay.runs import Interrupted


def test_interrupted_run_is_reported_as_incomplete_and_resumes(write_cases):
    directory = write_cases(
        *({"query": query, "expected": {"router": {"intent": "ok"}}} for query in "abc"), mode="router_only"
    )
    queries = []

    def pipeline(request):
        queries.append(request.query)
        if queries == ["a", "b"]:
            raise KeyboardInterrupt
        return {"intent": "ok"}

    with pytest.raises(Interrupted) as interruption:
        run(directory, subject=pipeline)
    partial_result = interruption.value.result
    for name in ("summary.md", "report.html"):
        assert "The run is incomplete." in (partial_result.path / name).read_text(encoding="utf-8")
    assert (partial_result.exit_code, partial_result.report["totals"]["not_measured"]) == (3, 2)
    with pytest.raises(InputError, match="never overwritten"):
        run(directory, subject=pipeline, out=partial_result.path)
    assert run(directory, subject=pipeline, resume=partial_result.path).exit_code == 0
    assert queries == ["a", "b", "b", "c"]


def test_job_count_does_not_affect_the_report(examples):
    assert run(examples / "cases").report == run(examples / "cases", jobs=4).report


def test_rejudge_applies_changed_expectations_and_rejects_a_changed_query(write_cases):
    first = run(write_cases({"expected": {"llm": {"contains": "no such words"}}}))
    second = rejudge(first.path, write_cases({"expected": {"llm": {"contains": "class"}}}))
    assert (first.exit_code, second.exit_code) == (1, 0)
    (change,) = PipelineSuite().diff_runs(first.run, second.run).changes
    assert (change.record, change.causes) == ("c0", ("rules",))
    with pytest.raises(InputError, match="run it again"):
        rejudge(first.path, write_cases({"query": "Other?", "expected": {"llm": {"contains": "class"}}}))
