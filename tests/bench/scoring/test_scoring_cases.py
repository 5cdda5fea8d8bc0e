"""Answers that game a score or expose a fault of the harness, scored under the default rules."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from assay import bench
from assay.bench.commands.inspection import format_artifacts
from assay.bench.tasks.bank import load_task
from assay.bench.tasks.templates import create_task
from assay.core.limits import MEGABYTE

CASES = Path(__file__).with_name("cases")


def try_case(name, tmp_path, metrics=None):
    task = name.split("_")[0].upper()
    category = {"MY1": "A", "MY2": "B"}.get(task)
    if category:
        create_task(task, category, tmp_path)
    code = (CASES / f"{name}.bsl").read_text("utf-8")
    return bench.try_solution(task, code, bank=tmp_path if category else None, metrics=metrics)


@pytest.mark.parametrize(
    ("name", "code", "scores"),
    [
        ("plt01_unsupported", "not_measured", {"M": None, "Q": None}),
        ("plt01_trivial_query", "wrong_answer", {"P": None}),
        ("plt01_swallowed_error", "query.unknown_table", {"P": 0}),
        ("alg03_early_return", "wrong_under_load", {"M": 8.8, "O": 0}),
        ("alg03_padding", "solved", {"M": 10, "O": 4}),
        ("my1_module_init", "solved", {"M": 10, "O": 10}),
        ("my2_loop_in_last_test", "limit.steps", {"M": 8.3}),
        ("my2_retry_bad_query", "limit.steps", {"M": 0, "P": 0}),
        ("my2_surrogate", "wrong_answer", {"M": 0}),
    ],
)
def test_case_has_its_right_value(tmp_path, edit_rules, name, code, scores):
    metrics = edit_rules("test_steps: 10000000", "test_steps: 100000") if "retry" in name else None
    verdict = try_case(name, tmp_path, metrics).verdict
    assert (verdict["outcome"]["code"], {axis: verdict["scores"][axis] for axis in scores}) == (code, scores)


@pytest.mark.parametrize(
    ("statement", "score"),
    [
        ('Х = Справочники.Тара.НайтиПоРеквизиту("Выдуманный", 1)', 0),
        ('Х = Вычислить("ВыдуманнаяФункция(1)")', 0),
        ('ВызватьИсключение "Поле не найдено в кэше"', 10),
    ],
)
def test_caught_error_counts_only_for_an_invented_name(tmp_path, statement, score):
    canonical = load_task(create_task("T2", "B", tmp_path)).files["canonical.bsl"]
    answer = canonical.replace("Экспорт", f"Экспорт Попытка {statement}; Исключение КонецПопытки;", 1)
    scores = bench.try_solution("T2", answer, bank=tmp_path).verdict["scores"]
    assert (scores["M"], scores["P"]) == (10, score)


def test_full_scan_is_decided_by_steps(tmp_path):
    entry = try_case("plt01_full_scan", tmp_path)
    detail = entry.verdict["detail"]["O"]
    assert (entry.verdict["scores"]["O"], detail["signals"]["accesses"]["score"]) == (4, 10)
    assert any(line.startswith("  O is decided by steps: ") for line in format_artifacts(entry))


def test_prism_preset_keeps_version_1_scores(tmp_path):
    scores = try_case("alg03_early_return", tmp_path, "prism").verdict["scores"]
    assert scores == {"S": 10, "M": 10, "O": 10, "P": None, "Q": 10}


def test_solutions_in_several_blocks_are_solved_and_the_run_verifies(tmp_path, cli):
    result = bench.score(CASES / "several_blocks.json", out=tmp_path / "run", cache=False, jobs=1)
    assert [group["runs"][0]["outcome"]["code"] for group in result.report["tasks"]] == ["solved"] * 3
    assert (cli("verify", result.path).code, bench.audit(result.path).contradictions) == (0, [])


def insert_statement(bank, statement):
    header, rest = load_task(bank / "category_a/T1").files["canonical.bsl"].split("Экспорт", 1)
    return f"{header} {statement} {rest}"


def test_failure_under_load_is_never_solved(bank, write_answers, tmp_path):
    actions = {"raises": 'ВызватьИсключение "много"', "unsupported": "Х = Новый HTTPСоединение(1)"}
    answers = {
        model: insert_statement(bank, f"Если Номера.Количество() > 50 Тогда {action}; КонецЕсли;")
        for model, action in actions.items()
    }
    result = bench.score(write_answers(answers), bank=bank, out=tmp_path / "run", cache=False, jobs=1)
    records = [group["runs"][0] for group in result.report["tasks"]]
    assert [(record["outcome"]["code"], record["scores"]["Q"]) for record in records] == [
        ("wrong_under_load", 6.2),
        ("not_measured", None),
    ]
    assert bench.audit(result.path).contradictions == []


@pytest.mark.parametrize(
    ("min_size", "action", "code", "score"),
    [
        (50, "ЗавершитьРаботу(0)", "wrong_under_load", 0),
        (500, "Возврат Новый Массив(6000000)", "wrong_under_load", 0),
        (50, "Пока Истина Цикл КонецЦикла", "wrong_under_load", 0),
        (500, "Пока Истина Цикл КонецЦикла", "solved", 2),
        (50, "Номера.Добавить(0)", "wrong_under_load", 0),
    ],
)
def test_only_slowness_is_excused_under_load(bank, min_size, action, code, score):
    answer = insert_statement(bank, f"Если Номера.Количество() > {min_size} Тогда {action}; КонецЕсли;")
    verdict = bench.try_solution("T1", answer, bank=bank).verdict
    assert (verdict["outcome"]["code"], verdict["scores"]["O"]) == (code, score)


def test_lone_surrogate_in_a_result_or_error_is_stored_and_shown(bank, write_answers, tmp_path, assay):
    answers = {
        model: insert_statement(
            bank, f"Если Номера.Количество() > 50 Тогда {action} Символ(55296); КонецЕсли;"
        )
        for model, action in (("returns", "Возврат"), ("raises", "ВызватьИсключение"))
    }
    result = bench.score(write_answers(answers), bank=bank, out=tmp_path / "run", cache=tmp_path / "cache")
    assert {group["runs"][0]["outcome"]["code"] for group in result.report["tasks"]} == {"wrong_under_load"}
    assert assay("bench", "artifacts", result.path, "T1", "returns").returncode == 0


ALLOCATION = """Если Номера.Количество() = 0 Тогда М = Новый Массив;
Для Н = 1 По 16 Цикл М.Добавить(Новый Массив(5000000)); КонецЦикла; КонецЕсли;"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS")
@pytest.mark.parametrize(
    ("memory_mb", "machine_mb", "blame", "exit_code"),
    [(1024, 600, "environment", 3), (200, 8000, "subject", 0)],
)
def test_memory_is_blamed_on_whoever_lacked_it_and_never_cached(
    bank, write_answers, edit_rules, tmp_path, memory_mb, machine_mb, blame, exit_code
):
    import resource

    edit_rules("test_steps: 10000000", "test_steps: 100000000")
    metrics = edit_rules("memory_mb: 1024", f"memory_mb: {memory_mb}")
    experiment = write_answers({"model": insert_statement(bank, ALLOCATION)})
    arguments = ["--experiment", experiment, "--bank", bank, "--metrics", metrics, "--json"]
    process = subprocess.run(
        [sys.executable, "-m", "assay", "bench", "score", *arguments],
        cwd=tmp_path,
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (machine_mb * MEGABYTE,) * 2),
    )
    outcome = json.loads(process.stdout)["tasks"][0]["runs"][0]["outcome"]
    assert (outcome["blame"], process.returncode) == (blame, exit_code)
    assert list(tmp_path.glob("results/.measure_cache/*/*.tests")) == []
