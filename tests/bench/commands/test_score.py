import json
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest

from assay import bench
from assay.bench.engines.jobs import execute_job
from assay.bench.scoring.verdict import FunnelStage
from assay.bench.tasks.task import BASELINE_FILE, CANONICAL_FILE, Category
from assay.bench.tasks.templates import load_template_task
from assay.core.errors import InputError
from assay.runs import Interrupted
from assay.workers.pool import FailureKind, WorkerFailure

FAST, SLOW = (load_template_task(Category.A).files[name] for name in (CANONICAL_FILE, BASELINE_FILE))
ANSWERS = {
    "fast": f"Вот:\n```bsl\n{FAST}```",
    "duplicate": FAST,
    "slow": SLOW,
    "wrong": "Функция Ф(А)\nВозврат 1;\nКонецФункции",
    "broken": "Функция Ф(А)\nА += 1;\nКонецФункции",
    "empty": "",
}


@dataclass
class InlineExecutor:
    """Runs jobs in this process and counts them. It can simulate a worker failure or an interrupt."""

    job_count: int = 0
    interrupt_at: int | None = None
    failure: WorkerFailure | None = None

    def map(self, function, items):
        for index, item in enumerate(items):
            if self.job_count == self.interrupt_at:
                raise KeyboardInterrupt
            self.job_count += 1
            yield index, self.failure or execute_job(item)


@pytest.fixture
def score(bank, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *files, **options: bench.score(
        files, **{"bank": bank, "executor": InlineExecutor()} | options
    )


def get_records_by_model(report):
    return {record["model_name"]: record["runs"][0] for record in report["tasks"]}


def test_score_leaderboard_artifacts_and_verify_end_to_end(assay, bank, write_answers, tmp_path, replace_in):
    result = assay(
        "bench", "score", "--experiment", write_answers(ANSWERS), "--bank", bank, "--out", "run", "--json"
    )
    assert result.returncode == 0, result.stderr
    actual = {
        name: (*run["scores"].values(), run["outcome"]["stage"])
        for name, run in get_records_by_model(json.loads(result.stdout)).items()
    }
    assert actual == {
        "fast": (10, 10, 10, None, 10, "solved"),
        "duplicate": (10, 10, 10, None, 10, "solved"),
        "slow": (10, 10, 4, None, 8, "solved"),
        "wrong": (10, 3.3, None, None, 6.65, "wrong_answer"),
        "broken": (8, 0, None, None, 4, "compile_error"),
        "empty": (0, 0, None, None, 0, "no_code"),
    }
    rows = [line.split() for line in assay("bench", "leaderboard", "run").stdout.splitlines()]
    assert ["4", "[1–6]", "wrong", "1", "0%", "10.0", "3.3", "n/a", "6.65", "67%"] in rows
    output = assay("bench", "artifacts", "run", "T1", "id/slow").stdout
    for fragment in (
        "1 | // Correct but slow",
        '["Н-1", "Н-2", "Н-1"]',
        "expected: 2",
        "actual:   2",
        "n = 800: ",
    ):
        assert fragment in output
    assert assay("verify", "run").returncode == 0
    replace_in(tmp_path / "run/report.json", '"O": 4,', '"O": 10,')
    failed_verification = assay("verify", "run")
    assert failed_verification.returncode == 1
    assert "scores.O is 10, but the evidence gives 4" in failed_verification.stdout


def test_demo_covers_every_task_and_funnel_stage(assay):
    result = assay("demo", "--json", "--out", "run")
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    sample_names = ["sample: careful", "sample: hasty", "sample: flawed"]
    assert [row["model_name"] for row in report["leaderboard"]] == sample_names * 2
    answered = sorted((record["task_id"], record["model_name"]) for record in report["tasks"])
    assert answered == sorted((task, name) for task in bench.load_bank() for name in sample_names)
    stages = {record["runs"][0]["outcome"]["stage"] for record in report["tasks"]}
    assert stages == set(FunnelStage) - {FunnelStage.NOT_MEASURED}
    assert assay("bench", "audit", "run").returncode == 0


def test_report_is_independent_of_job_count(score, write_answers):
    reports = [score(write_answers(ANSWERS), executor=None, jobs=jobs, cache=False).report for jobs in (1, 4)]
    assert reports[0] == reports[1]


def test_identical_code_executes_once_and_changed_bands_reuse_the_cache(
    score, write_answers, edit_rules, bank, replace_in, assay
):
    path, executor = write_answers(ANSWERS), InlineExecutor()
    first = score(path, executor=executor)
    assert executor.job_count == 5 + 2 + 1  # Tests, costs, and the cost of the canonical solution.
    replace_in(bank / "category_a/T1/task.yaml", "Напишите", "Составьте")
    second = score(
        path, executor=executor, metrics=edit_rules("{up_to: 1.2, score: 4}", "{up_to: 1.2, score: 3}")
    )
    assert (executor.job_count, get_records_by_model(second.report)["slow"]["scores"]["O"]) == (8, 3)
    (change,) = json.loads(assay("diff", first.path, second.path, "--json").stdout)["changes"]
    assert (change["record"], change["causes"]) == ("T1 / slow", ["rules"])
    with pytest.raises(InputError, match="differ in the rules"):
        bench.leaderboard(first.path, second.path)

    replace_in(bank / "category_a/T1/tests.yaml", "args: [[]], expected: 0", "args: [[1, 1]], expected: 1")
    assert get_records_by_model(score(path, executor=executor).report)["wrong"]["scores"]["M"] == 5
    assert executor.job_count == 8 + 5 + 3 + 1


def test_failed_request_is_not_measured_and_is_replaced_by_its_retry(score, write_answers):
    failed = score(write_answers({"m": {"response": FAST, "success": False, "error": "HTTP 500"}}))
    run = get_records_by_model(failed.report)["m"]
    assert (failed.exit_code, set(run["scores"].values()), run["compiles"]) == (3, {None}, None)
    assert run["not_measured"]["M"] == {"reason": "the request failed: HTTP 500", "blame": "environment"}
    assert failed.report["leaderboard"][0]["solved"] is None
    retried = score(write_answers({"m": FAST}))
    (row,) = bench.leaderboard(failed.path, retried.path, retried.path, failed.path)
    assert (row["answers"], row["solved"]) == (1, 1)


def test_unsupported_engine_feature_is_blamed_on_the_harness(score, write_answers):
    scored = score(write_answers({"m": "Функция Ф(А)\nБ = Новый TCPСервер(1);\nКонецФункции"}))
    run = get_records_by_model(scored.report)["m"]
    assert (scored.exit_code, run["scores"]["S"], run["scores"]["M"]) == (3, 10, None)
    assert run["outcome"]["blame"] == "harness"


def test_editions_restrict_axes_keep_first_attempts_and_do_not_mix(score, write_answers):
    answer = {"response": SLOW, "first_response": ANSWERS["broken"]}
    repair = write_answers({"m": answer}, edition="repair", axes=["S", "M"])
    scored = score(repair)
    run = get_records_by_model(scored.report)["m"]
    assert (run["scores"]["Q"], run["coverage"]["applicable"], run["first"]["scores"]["S"]) == (10, 2, 8)
    core = write_answers({"m": FAST}, name="core.json")
    rows = [(row["edition"], row["solved"]) for row in bench.leaderboard(scored.path, score(core).path)]
    assert rows == [("core", 1), ("repair", 1), ("repair, first answers", 0)]
    with pytest.raises(InputError, match="cannot be mixed"):
        score(repair, core)


def test_resume_skips_finished_jobs_and_uses_stored_inputs(score, write_answers):
    path, executor = write_answers(ANSWERS), InlineExecutor(interrupt_at=3)
    with pytest.raises(Interrupted) as interruption:
        score(path, executor=executor, cache=False)
    uninterrupted = score(path, cache=False).report
    path.unlink()
    executor.interrupt_at = None
    assert (
        score(bank=None, resume=interruption.value.result.path, executor=executor, cache=False).report
        == uninterrupted
    )
    assert executor.job_count == 8


@pytest.fixture
def incomplete_run(score, write_answers):
    """A run that was interrupted after the tests of `fast`, whose code `duplicate` shares."""
    with pytest.raises(Interrupted) as interruption:
        score(write_answers(ANSWERS), executor=InlineExecutor(interrupt_at=1), cache=False, out="run")
    return interruption.value.result


def test_interrupted_run_reports_unmeasured_answers_without_scores(incomplete_run, cli):
    records = get_records_by_model(incomplete_run.report)
    assert (incomplete_run.report["complete"], incomplete_run.exit_code) == (False, 3)
    assert records["fast"]["scores"] == {"S": 10, "M": 10, "O": None, "P": None, "Q": 10}
    assert set(records["wrong"]["scores"].values()) == {None}
    assert records["wrong"]["outcome"]["stage"] == "not_measured"
    for name in "summary.md", "report.html":
        assert "is incomplete" in (incomplete_run.path / name).read_text("utf-8")
    assert cli("verify", incomplete_run.path).code == 0


@pytest.mark.parametrize(
    "command",
    [
        "leaderboard",
        "funnel",
        "compare fast slow",
        "audit",
        "snapshot",
        "submit",
        "review --expert A --prepare",
    ],
)
def test_incomplete_run_is_rejected_with_the_resume_command(incomplete_run, cli, command):
    result = cli("bench", *command.split(), incomplete_run.path)
    assert (result.code, "assay bench score --resume run" in result.err) == (2, True)


def test_copy_of_an_incomplete_report_is_rejected(incomplete_run):
    with pytest.raises(InputError, match="is incomplete"):
        bench.leaderboard(shutil.copy(incomplete_run.path / "report.json", "copy.json"))


def test_diff_notes_an_incomplete_run(incomplete_run, score, write_answers):
    drift = bench.diff_scores(incomplete_run.path, score(write_answers(ANSWERS)).path)
    assert (len(drift.changes), drift.notes) == (len(ANSWERS), ["The old run is incomplete."])


def test_run_command_resumes_interrupted_scoring(incomplete_run, cli):
    result = cli(
        "bench", "run", "--mock", "canonical", "--resume", incomplete_run.path, "--jobs", 1, "--json"
    )
    report = json.loads(result.out)
    assert (result.code, "complete" in report) == (0, False)
    assert get_records_by_model(report)["slow"]["scores"]["O"] == 4


@pytest.mark.parametrize("interrupt", [False, True], ids=["killed", "Ctrl-C"])
def test_finished_measurements_survive_kill_and_sigint(assay, bank, write_answers, tmp_path, interrupt):
    if interrupt and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    path = write_answers({f"m{number}": f"// {number}\n{SLOW}" for number in range(30)})
    command = [sys.executable, "-m", "assay", "bench", "score", "--experiment", path, "--bank", bank]
    command += ["--out=run", "--no-cache", "--jobs=1"]
    samples = tmp_path / "run/samples.jsonl"
    # A shell's background job ignores SIGINT, and the child process would inherit that.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        signal.signal(signal.SIGINT, previous_handler)
        while process.poll() is None and not (samples.exists() and b'"tests"' in samples.read_bytes()):
            time.sleep(0.005)
        if interrupt:
            process.send_signal(signal.SIGINT)
            assert b"--resume run" in process.communicate()[1]
            assert process.returncode == 130
        else:
            process.kill()
    completed_samples = samples.read_bytes().rpartition(b"\n")[0]
    result = assay("bench", "score", "--resume", "run", "--json", "--no-cache")
    assert [run["scores"]["O"] for run in get_records_by_model(json.loads(result.stdout)).values()] == [
        4
    ] * 30
    assert samples.read_bytes().startswith(completed_samples)
    assert samples.read_bytes().count(b"\n") == 3 * 30 + 1


def test_worker_failure_is_not_measured_and_is_retried_on_resume(score, write_answers):
    result = score(
        write_answers({"m": FAST}),
        executor=InlineExecutor(failure=WorkerFailure(FailureKind.KILLED, "killed")),
    )
    assert (result.exit_code, get_records_by_model(result.report)["m"]["outcome"]["blame"]) == (
        3,
        "environment",
    )
    assert get_records_by_model(score(resume=result.path).report)["m"]["scores"]["Q"] == 10


def test_memory_limit_fails_only_the_answer_that_exceeds_it(score, write_answers, edit_rules):
    metrics = edit_rules("memory_mb: 1024", "memory_mb: 128")
    edit_rules("test_steps: 10000000", "test_steps: 10000000000")
    memory_hog = "Функция Ф(А)\nПока Истина Цикл А.Добавить(Новый Массив(1000000)); КонецЦикла;\nКонецФункции"
    actual = get_records_by_model(
        score(
            write_answers({"memory_hog": memory_hog, "fast": FAST}), executor=None, jobs=1, metrics=metrics
        ).report
    )
    assert (actual["memory_hog"]["outcome"]["code"], actual["memory_hog"]["scores"]["M"]) == (
        "limit.memory",
        0,
    )
    assert actual["fast"]["scores"]["Q"] == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["fsat"]}, "did you mean 'fast'"),
        ({"tasks": ["T2"]}, "unknown task 'T2'"),
        ({"bank": None}, "name its bank with --bank"),
        ({"bank": "nowhere"}, "not a directory"),
        ({"metrics": "."}, "expected a directory with smop.yaml"),
    ],
)
def test_invalid_options_are_rejected_before_the_run_starts(score, write_answers, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        score(write_answers(ANSWERS), **options)
    assert not (tmp_path / "results").exists()


def test_empty_model_name_is_rejected(score, write_answers):
    with pytest.raises(InputError, match="model_name"):
        score(write_answers({"": FAST}))


def test_bom_crlf_and_letter_case_do_not_affect_the_report(score, write_answers, bank, replace_in):
    path = write_answers(ANSWERS)
    clean = score(path).report
    replace_in(bank / "category_a/T1/task.yaml", "A\ndifficulty: easy", "a\ndifficulty: Easy")
    for file in (path, *bank.rglob("*.*")):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert score(path, cache=False).report == clean


def test_model_output_is_escaped_in_the_report_page(score, write_answers):
    scored = score(write_answers({"<b>m": 'Функция Ф(А)\nВызватьИсключение "<img src=x>";\nКонецФункции'}))
    page = (scored.path / "report.html").read_text("utf-8")
    assert "<img src=x>" not in page
    assert "<b>m" not in page


def test_worker_modules_do_not_import_heavy_dependencies():
    code = "import sys, assay.bench.engines.jobs, assay.bench.engines.embedded.algorithm; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"pydantic", "rich", "typer", "yaml", "jinja2"} & set(loaded)
