import json
import shutil

import pytest

from assay import bench
from assay.core.errors import InputError
from assay.core.hashing import compute_digest


@pytest.fixture
def submission(reference_run, run):
    """A submission of a new model's answers to T1 and T2."""
    return bench.submit(
        reference_run.score({"Swift": reference_run.models["Wren"][:3]}, run.parent / "submitted_run"),
        "swift.json",
    )


def verify_submission(reference_run, path, **options):
    return bench.verify_submission(path, **{"bank": reference_run.bank, "jobs": 1} | options)


def test_submit_verify_and_merge_end_to_end(reference_run, run, cli):
    submitted_run = reference_run.score(
        {"Swift": reference_run.models["Wren"], "Other": (1, "")}, run.parent / "t", models=["Swift"]
    )
    path = cli("bench", "submit", submitted_run).out.strip()
    text = (run.parent / path).read_text("utf-8")
    assert not [word for word in ("private", "Other", "Н-1") if word in text]
    result = cli("bench", "submit", "--verify", path, "--bank", reference_run.bank, "--jobs", 1)
    assert (result.code, result.out.splitlines()[-1].startswith("Verified")) == (0, True)
    assert cli("bench", "submit", "--apply", path, "--into", run, "--out", "merged", "--jobs", 1).code == 0
    assert (cli("verify", "merged").code, cli("verify", run).code) == (0, 0)
    assert bench.leaderboard("merged") == bench.leaderboard(run, submitted_run)
    remerged = verify_submission(reference_run, path, apply=True, into="merged").merged
    assert bench.diff_scores("merged", remerged).changes == []


def replace_answer(data):
    data["experiments"][0]["task_results"][1]["runs"][0]["response"] = (
        "Функция Ф(А)\nВозврат 0;\nКонецФункции"
    )


def replace_answer_and_hash(data):
    replace_answer(data)
    data["scores"][1]["response_hash"] = compute_digest(
        data["experiments"][0]["task_results"][1]["runs"][0]["response"]
    )


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (lambda data: data["scores"][1]["scores"].update(M=10), "T2 / Swift: it claims S=10 M=10"),
        (lambda data: data["scores"][1].update(outcome="solved"), "T2 / Swift: it claims"),
        (lambda data: data["scores"].pop(), "the answer has 0 scores"),
        (lambda data: data["scores"].append(data["scores"][0] | {"run_index": 1}), "a score, but no answer"),
        (replace_answer, "not the one that was scored"),
        (replace_answer_and_hash, "execution gives S=10 M=5"),
        (lambda data: data.update(compat_hash="0" * 64), "the file was edited"),
        (lambda data: data["experiments"][0]["task_results"].pop(), "compat_hash is not"),
    ],
)
def test_edited_submission_is_rejected_and_not_merged(reference_run, submission, edit_json, change, problem):
    edit_json(submission.path, change)
    verification = verify_submission(reference_run, submission.path, apply=True, out="merged")
    assert (verification.exit_code, len(verification.problems), verification.merged) == (1, 1, None)
    assert problem in verification.problems[0]


def test_unmeasurable_claim_is_unchecked_and_merged_as_not_measured(reference_run, run, edit_json):
    unsupported = (0, "Функция Ф(А)\nБ = Новый TCPСервер(1);\nКонецФункции")
    path = bench.submit(reference_run.score({"m": unsupported}, run.parent / "submitted_run")).path
    edit_json(path, lambda data: data["scores"][0]["scores"].update(M=10))
    verification = verify_submission(reference_run, path, apply=True)
    assert (verification.exit_code, verification.problems, len(verification.unchecked)) == (3, [], 1)
    assert bench.leaderboard(verification.merged)[0]["scores"]["M"] is None
    assert "It covers 1 of the bank's 3 tasks." in verification.notes


def test_compat_hash_ignores_line_endings_and_directory_names(reference_run, run):
    bank = shutil.copytree(reference_run.bank, run.parent / "elsewhere")
    for path in bank.rglob("*.*"):
        path.write_text(path.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    (bank / "category_a/T1").rename(bank / "category_a/Z_renamed")
    (bank / "category_a/T2/perf_baseline.bsl").write_text("// No score depends on this.")
    windows = reference_run.score(reference_run.models, run.parent / "windows", bank=bank)
    compat_hash = bench.submit(run, "b.json").compat_hash
    assert bench.submit(windows, "a.json").compat_hash == compat_hash
    with (bank / "category_a/T2/canonical.bsl").open("a") as canonical:
        canonical.write("// O depends on this.")
    edited = reference_run.score(reference_run.models, run.with_name("edited"), bank=bank)
    assert bench.submit(edited, "c.json").compat_hash != compat_hash


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("category_a/T1/tests.yaml", "expected: 2", "expected: 3"),
        ("category_a/T1/task.yaml", "Напишите", "Ответ: 2. Напишите"),
        ("category_a/T1/task.yaml", "entry_point: ЧислоПовторов", "entry_point: Другая"),
        ("category_a/T1/perf.yaml", "p_opt: 1", "p_opt: 2"),
        ("category_b/T3/tests.bsl", "26.25", "26.5"),
        ("category_b/T3/fixtures.yaml", "0.25", "0.5"),
        ("category_b/T3/config_spec.yaml", "Масса", "Вес"),
    ],
)
def test_compat_hash_covers_each_file_that_can_affect_a_score(reference_run, run, replace_in, file, old, new):
    bank = shutil.copytree(reference_run.bank, run.parent / "edited")
    replace_in(bank / file, old, new)
    (problem,) = verify_submission(reference_run, bench.submit(run).path, bank=bank).problems
    assert problem.endswith(f"it differs in task {file.split('/')[1]}")


def test_compat_hash_covers_the_rules(reference_run, submission, edit_rules):
    (problem,) = verify_submission(
        reference_run, submission.path, metrics=edit_rules("gate: 5", "gate: 6")
    ).problems
    assert problem.endswith("it differs in the rules")


def test_merge_rejects_a_conflicting_answer(reference_run, run):
    conflicting = bench.submit(
        reference_run.score({"Wren": reference_run.models["Heron"]}, run.parent / "submitted_run")
    )
    with pytest.raises(InputError, match="a different answer for T1 / Wren"):
        verify_submission(reference_run, conflicting.path, apply=True, into=run)


def test_edited_run_cannot_be_submitted(run, cli):
    report = json.loads((run / "report.json").read_text("utf-8"))
    report["tasks"][0]["runs"][0]["scores"]["M"] = 10
    (run / "report.json").write_text(json.dumps(report), "utf-8")
    assert "does not pass `assay verify`" in cli("bench", "submit", run).err
    assert "this is not a submission" in cli("bench", "submit", "--verify", run / "report.json").err


def test_merge_rejects_different_axes(reference_run, run, submission, edit_json):
    edit_json(submission.path, lambda data: data["experiments"][0].update(axes=["S"]))
    with pytest.raises(InputError, match="axes that it scores"):
        verify_submission(reference_run, submission.path, apply=True, into=run)
