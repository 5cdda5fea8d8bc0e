import json
import shutil
from collections import Counter

import pytest

from assay import bench
from assay.core.errors import InputError


def find_group(report, task, model):
    return next(item for item in report["tasks"] if item["task_id"] == task and model in item["model_name"])


def edit_record(task, model, scores=(), **fields):
    """Return an edit that changes one record and recomputes its totals, causing only one contradiction."""

    def apply_change(report):
        (record,) = find_group(report, task, model)["runs"]
        record["scores"] |= dict(scores)
        measured = [record["scores"][axis] for axis in "SMOP" if record["scores"][axis] is not None]
        if "Q" not in scores:
            record["scores"]["Q"] = round(sum(measured) / len(measured), 2)
        record["coverage"]["measured"] = len(measured)
        record["not_measured"] = {a: gap for a, gap in record["not_measured"].items() if a not in scores}
        record.update(fields)

    return apply_change


ENVIRONMENT_OUTCOME = {"stage": "not_measured", "code": "not_measured", "blame": "environment"}
INJECTED_CONTRADICTIONS = [
    ("m_without_compiling", edit_record("T2", "Evil", {"M": 3.3}, detail={})),
    ("m_against_tests", edit_record("T2", "Wren", {"M": 4})),
    (
        "m_against_tests",
        edit_record("T2", "Wren", outcome={"stage": "solved", "code": "solved", "blame": None}),
    ),
    ("s_above_ceiling", edit_record("T2", "Evil", {"S": 10})),
    ("s_without_code", edit_record("T3", "Evil", {"S": 10})),
    ("o_past_gate", edit_record("T2", "Wren", {"O": 10})),
    ("p_without_access", edit_record("T3", "Evil", {"P": 0})),
    ("p_without_access", edit_record("T3", "Heron", detail={"P": {"accesses": 0, "platform_errors": []}})),
    ("q_not_the_mean", edit_record("T1", "Heron", {"Q": 8.01})),
    ("q_not_the_mean", edit_record("T1", "Heron", {"Q": None})),
    ("wrong_coverage", edit_record("T2", "Wren", coverage={"measured": 3, "applicable": 3})),
    ("out_of_scale", edit_record("T1", "Heron", {"O": 11})),
    ("out_of_scale", edit_record("T1", "Heron", {"P": 10})),
    ("zero_not_the_models", edit_record("T1", "Evil", outcome=ENVIRONMENT_OUTCOME)),
    ("zero_not_the_models", edit_record("T1", "Evil", not_measured={"M": {"blame": "harness"}})),
    ("scored_though_unmeasured", edit_record("T1", "Heron", not_measured={"O": {"blame": "harness"}})),
    ("same_code_differs", edit_record("T2", "Heron", {"O": 8})),
    ("missing_record", lambda report: report["tasks"].remove(find_group(report, "T2", "Wren"))),
    ("missing_record", lambda report: find_group(report, "T3", "Wren")["runs"].clear()),
    ("missing_record", lambda report: report["tasks"].remove(find_group(report, "T3", "Wren"))),
    (
        "missing_record",
        lambda r: r.update(tasks=[item for item in r["tasks"] if item["model_name"] != "Wren"]),
    ),
    ("doubled_record", lambda report: report["tasks"].append(find_group(report, "T2", "Wren"))),
]


def read_all_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_valid_run_passes_and_is_not_modified(run, assay):
    before = read_all_files(run.parent)
    result = assay("bench", "audit", run)
    assert result.returncode == 0
    assert result.stdout.splitlines() == [
        "Category A, edition core: Wren has no mean for O: it is measured on 1 of 2 answers.",
        "Passed: no contradiction in 12 records.",
    ]
    assert read_all_files(run.parent) == before


@pytest.mark.parametrize(
    ("check", "change"), INJECTED_CONTRADICTIONS, ids=[check for check, _ in INJECTED_CONTRADICTIONS]
)
def test_injected_contradiction_is_the_only_one_reported(run, cli, edit_json, check, change):
    edit_json(run / "report.json", change)
    result = cli("bench", "audit", run, "--json")
    assert (result.code, {item["check"] for item in json.loads(result.out)["contradictions"]}) == (
        1,
        {check, "report_modified"},
    )
    assert f"{check}: " in cli("bench", "audit", run).out


def test_run_is_audited_against_its_stored_rules(reference_run, tmp_path, edit_rules):
    metrics = edit_rules("gate: 5", "gate: 3")
    lenient = reference_run.score(
        {"Wren": reference_run.models["Wren"]}, tmp_path / "lenient", metrics=metrics
    )
    assert bench.audit(lenient).passed
    (contradiction,) = bench.audit(
        shutil.copy(lenient / "report.json", tmp_path / "alone.json")
    ).contradictions
    assert (contradiction.check, contradiction.record) == ("o_past_gate", "T2 / Wren")


def test_outliers_are_reported_without_failing_the_audit(scores_file, cli):
    path = scores_file({f"m{n}": f"s s {'zs'[n > 0]} {'zs'[n > 6]} w" for n in range(10)})
    (outlier,) = bench.audit(path).outliers
    assert (outlier.task_id, outlier.zeros, outlier.answers, outlier.commonest_count) == ("X3", 7, 10, 7)
    result = cli("bench", "audit", path)
    assert (result.code, "7 of 10" in result.out) == (0, True)
    assert len(bench.audit(scores_file({f"m{n}": "z z" for n in range(5)})).outliers) == 2
    assert bench.audit(scores_file({"alone": "s s s z"})).outliers == []


def test_drift_reports_each_cause(reference_run, run, cli, edit_rules, replace_in):
    snapshot = cli("bench", "snapshot", run).out.strip()
    assert "0 records changed" in cli("bench", "audit", run, "--against", snapshot).out
    bank = shutil.copytree(reference_run.bank, run.parent / "bank")
    replace_in(bank / "category_a/T2/tests.yaml", "args: [[]], expected: 0", "args: [[1, 1]], expected: 1")
    models = reference_run.models | {"Falcon 2": (0, "", *reference_run.models["Falcon 2"][2:])}
    later = reference_run.score(models, run.parent / "later", bank=bank)
    result = cli("bench", "audit", later, "--against", snapshot, "--json")
    changes = json.loads(result.out)["drift"]["changes"]
    assert (result.code, changes) == (0, json.loads(cli("diff", snapshot, later, "--json").out)["changes"])
    assert {item["record"]: item["causes"] for item in changes} == {
        "T1 / Falcon 2": ["subject"],
        "T2 / Wren": ["case"],
    }
    assert cli("diff", snapshot, later, "--check").code == 1

    metrics = edit_rules("{up_to: 1.2, score: 4}", "{up_to: 1.2, score: 3}")
    rescored = bench.diff_scores(
        snapshot,
        reference_run.score(reference_run.models, run.parent / "rescored", metrics=metrics, tasks=["T1"]),
    )
    assert Counter((item.after is None, *item.causes) for item in rescored.changes) == {
        (False, "rules"): 1,
        (True, "case"): 8,
    }


def test_unexplained_drift_fails_the_audit(run, edit_json):
    snapshot = bench.snapshot(run)
    scores = (run / "report.json").copy(run.parent / "scores.json")
    edit_json(scores, edit_record("T1", "Heron", {"O": 10}))
    assert bench.audit(scores).passed
    assert [item.record for item in bench.audit(scores, against=snapshot).contradictions] == ["T1 / Heron"]
    edit_json(scores, lambda report: report["engine_versions"].update(A="newer"))
    audit_result = bench.audit(scores, against=snapshot)
    assert (audit_result.passed, audit_result.drift.changes[0].causes) == (True, ("engine",))


def test_snapshot_checksums_ignore_formatting_and_detect_edits(run, edit_json):
    snapshot = bench.snapshot(run, "snapshot.json")
    with pytest.raises(InputError, match="never overwritten"):
        bench.snapshot(run, snapshot)
    text = json.dumps(json.loads(snapshot.read_text("utf-8")), indent=4, sort_keys=True)
    snapshot.write_text(text, "utf-8-sig", newline="\r\n")
    assert bench.leaderboard(snapshot) == bench.leaderboard(run)
    edit_json(snapshot, edit_record("T2", "Wren", {"S": 8}))
    with pytest.raises(InputError, match="task T2 does not match its checksum"):
        bench.audit(run, against=snapshot)
    edit_json(snapshot, lambda data: data.update(assay_snapshot=2))
    with pytest.raises(InputError, match="format version 2"):
        bench.diff_scores(snapshot, run)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Invalid JSON"),
        ("[" * 100_000, "recursion limit"),
        ('{"experiment_name": "e", "task_results": []}', "experiment_id: Field required"),
        ('{"experiment_id": "e", "tasks": []}', "no records"),
        ('{"experiment_id": "e", "tasks": [{"task_id": 1}]}', "tasks[0].task_id"),
    ],
    ids=lambda value: value[:20],
)
def test_file_without_scores_is_rejected(tmp_path, cli, text, cause):
    (tmp_path / "x.json").write_text(text)
    result = cli("bench", "audit", tmp_path / "x.json")
    assert (result.code, "x.json" in result.err, cause in result.err) == (2, True, True)


def test_audit_finds_known_contradictions_in_prism_results(shared):
    path = shared / "prism/published_A.json"
    uncompiled_records = {
        f"{item['task_id']} / {item['model_name']}"
        for item in json.loads(path.read_text("utf-8"))["tasks"]
        if item["runs"][0]["scores"]["S"] == 10 and "compile_error" in str(item["runs"][0]["detail"]["M"])
    }
    algorithmic = bench.audit(path).contradictions
    assert {item.record for item in algorithmic if item.check == "s_above_ceiling"} == uncompiled_records
    assert Counter(item.check for item in algorithmic) == {"s_above_ceiling": 26, "s_without_code": 4}
    platform = bench.audit(shared / "prism/published_B.json").contradictions
    assert Counter(item.check for item in platform) == {"p_without_access": 116, "s_without_code": 1}
