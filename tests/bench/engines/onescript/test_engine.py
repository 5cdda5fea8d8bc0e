"""Scoring on real OneScript. Most tests are skipped if it is not installed."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from assay import bench
from assay.bench.engines.embedded.algorithm import run_tests
from assay.bench.engines.onescript.instrumentation import instrument_module
from assay.bench.scoring.report_schema import count_gaps
from assay.bench.scoring.rules import load_rules
from assay.bsl import Session, compile_module

OSCRIPT = shutil.which(os.environ.get("ASSAY_OSCRIPT") or "oscript")
needs_oscript = pytest.mark.skipif(not OSCRIPT, reason="OneScript is not installed")


def wrap_in_function(body):
    return f"Функция Решение(Значения)\n{body}\nКонецФункции"


def get_runs_by_model(result):
    return {record["model_name"]: record["runs"][0] for record in result.report["tasks"]}


@pytest.fixture
def read_solution(bank):
    return lambda file: next(bank.rglob(file)).read_text("utf-8")


@needs_oscript
def test_both_engines_give_the_same_verdicts(assay, bank, read_solution, write_answers):
    answers = {
        "right": read_solution("canonical.bsl") + "\nСообщить(НетТакой);",
        "slow": read_solution("perf_baseline.bsl"),
        "constant": wrap_in_function("Возврат 0;"),
        "broken": wrap_in_function("А = ;\n\n\n\n\n\nБ = (1;"),
        "throws": wrap_in_function("Возврат 1 / Значения.Длина();"),
        "prose": "Не знаю.",
    }
    bench.score(write_answers(answers), bank=bank, out=bank.parent / "run", cache=False)
    process = assay("bench", "crosscheck", "run", "--engine", "oscript", "--json")
    actual = json.loads(process.stdout)
    assert (process.returncode, actual["differences"], actual["not_measured"]) == (0, [], {})
    assert actual["agreement"] == {"compiles": [6, 6], "S": [6, 6], "M": [6, 6], "O": [3, 3]}


@needs_oscript
def test_values_of_every_type_round_trip(bank):
    values = (
        '[null, true, 0.10, -12345678901234567890.5, "к\\"\\n😀", {__date__: "0001-01-01"}, [], {А: [1]},'
        ' {__map__: [[1, "2024-01-01T00:00:00"]]}, {__table__: {columns: [Х, У], rows: [[1, null]]}}]'
    )
    next(bank.rglob("tests.yaml")).write_text(
        f"tests:\n  - {{args: [{values}], expected: {values}, keeps_args: true}}\n"
        "  - {args: [[]], raises: пусто}\n",
        "utf-8",
    )
    next(bank.rglob("perf.yaml")).unlink()
    echo = wrap_in_function(
        'Если Значения.Количество() = 0 Тогда ВызватьИсключение "пусто" КонецЕсли;\nВозврат Значения;'
    )
    next(bank.rglob("canonical.bsl")).write_text(echo, "utf-8")
    real, embedded = (bench.try_solution("T1", echo, bank=bank, engine=name) for name in ("oscript", None))
    assert real.verdict["scores"]["M"] == 10
    assert real.measurement.trial["calls"] == embedded.measurement.trial["calls"]


@needs_oscript
def test_answer_cannot_forge_result_or_escape_sandbox(
    tmp_path, bank, read_solution, write_answers, edit_rules
):
    secret = tmp_path / "secret.txt"
    secret.write_text("0")
    answers = {
        "prints": wrap_in_function('Сообщить("[""value"", ""n0"", """", """"]"); ЗавершитьРаботу(0);'),
        "listens": wrap_in_function(
            'Сообщить(Консоль.ПрочитатьСтроку() + "[""value"",""n0"","""",""""]"); Возврат "";'
        ),
        "reads": wrap_in_function(f'Возврат Число(Новый ЧтениеТекста("{secret}").Прочитать());'),
        "writes": wrap_in_function(
            f'Новый_ = Новый ЗаписьТекста("{tmp_path}/left.txt"); Новый_.Закрыть(); Возврат 0;'
        ),
        "recurses": wrap_in_function("Возврат ?(Значения.Количество() = 1, Решение(Значения), -1);"),
        "spins once": read_solution("canonical.bsl").replace(
            "\n\t", "\n\tПока Номера.Количество() = 0 Цикл КонецЦикла;\n\t", 1
        ),
    }
    edit_rules("test_steps: 10000000", "test_steps: 100000")
    result = bench.score(
        write_answers(answers, axes=["S", "M"]),
        bank=bank,
        out=tmp_path / "run",
        metrics=tmp_path / "metrics",
        cache=False,
        engine="oscript",
    )
    actual = get_runs_by_model(result)
    assert {name: run["scores"]["M"] for name, run in actual.items()} == dict.fromkeys(answers, 0) | {
        "spins once": 8.3
    }
    assert actual["spins once"]["outcome"]["code"] == "limit.cpu"
    assert actual["recurses"]["outcome"]["stage"] == "limit"
    assert {run["engine"] for run in actual.values()} == {"oscript"}
    assert not (tmp_path / "left.txt").exists()


@needs_oscript
def test_failing_canonical_solution_is_blamed_on_environment(assay, bank, read_solution, write_answers):
    canonical = read_solution("canonical.bsl")
    next(bank.rglob("canonical.bsl")).write_text(wrap_in_function('ВызватьИсключение "сломано";'), "utf-8")
    arguments = (
        "--experiment",
        write_answers({"m": canonical}),
        "--bank",
        bank,
        "--engine",
        "oscript",
        "--json",
    )
    process = assay("bench", "score", *arguments, "--out", "run")
    (record,) = json.loads(process.stdout)["tasks"]
    assert (process.returncode, record["runs"][0]["outcome"]["blame"]) == (3, "environment")
    assert set(record["runs"][0]["scores"].values()) == {None}
    assert "Log: canonical" in (output := assay("bench", "artifacts", "run", "T1", "m").stdout)
    assert "сломано" in output


@needs_oscript
def test_fallback_engine_runs_only_unsupported_answers(assay, tmp_path, bank, read_solution, write_answers):
    canonical = read_solution("canonical.bsl")
    unsupported = canonical.replace("\n\t", '\n\tФайл = Новый Файл("нет");\n\t', 1)
    experiment = write_answers({"plain": canonical, "unsupported": unsupported})
    embedded_only = bench.score(experiment, bank=bank, out=tmp_path / "alone", cache=False)
    assert count_gaps(embedded_only.report) == 1
    result = bench.score(experiment, bank=bank, out=tmp_path / "run", cache=False, fallback_engine="oscript")
    actual = {name: (run["engine"], run["scores"]["Q"]) for name, run in get_runs_by_model(result).items()}
    assert actual == {"plain": ("embedded", 10), "unsupported": ("oscript", 10)}
    assert assay("verify", "run").returncode == assay("bench", "audit", "run").returncode == 0


def test_missing_engine_is_rejected_before_run_starts(assay, tmp_path, bank, write_answers):
    (tmp_path / ".env").write_text("ASSAY_OSCRIPT=/no/such/oscript")
    arguments = ("--experiment", write_answers({"m": ""}), "--bank", bank, "--out", "run")
    environment = {name: value for name, value in os.environ.items() if name != "ASSAY_OSCRIPT"}
    process = assay("bench", "score", *arguments, "--engine", "oscript", env=environment)
    assert process.returncode == 2
    assert "ASSAY_OSCRIPT names /no/such/oscript" in process.stderr
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    "task", [task for task in bench.load_bank().values() if task.category == "A"], ids=lambda task: task.id
)
def test_instrumentation_preserves_results(task):
    conditions, code = load_rules().conditions, task.files["canonical.bsl"]
    assert run_tests(task, instrument_module(code).text, conditions)["calls"][0].get("value") == (
        run_tests(task, code, conditions)["calls"][0].get("value")
    )


def test_instrumentation_counts_cost_of_built_ins():
    code = wrap_in_function(
        'С = "abc" + "de"; М = Новый Массив(100); М.Вставить(90, 1); Возврат М.Найти(1) + 1;'
    )
    module = Session().load(compile_module(instrument_module(code).text))
    assert (module.call("Решение", [None]), module.get_variable("AssayCost")) == (91, 5 + 11 + 91)


@needs_oscript
@pytest.mark.skipif(not os.environ.get("ASSAY_SLOW_TESTS"), reason="it takes minutes; set ASSAY_SLOW_TESTS=1")
class TestWholeCollections:
    def test_meaning_scores_match_published_run(self, shared, tmp_path):
        answers = json.loads((shared / "prism/experiment_A.json").read_text("utf-8")) | {"axes": ["S", "M"]}
        (tmp_path / "answers.json").write_text(json.dumps(answers), "utf-8")
        result = bench.score(
            tmp_path / "answers.json",
            bank=shared / "prism/tasks",
            out=tmp_path / "run",
            cache=False,
            engine="oscript",
        )
        command = [
            shared / "prism/agreement.py",
            shared / "prism/published_A.json",
            result.path / "report.json",
        ]
        process = subprocess.run([sys.executable, *command], capture_output=True, encoding="utf-8")
        assert "compiles 293/293 (100.0%)  M 298/298 (100.0%)" in process.stdout

    def test_engines_agree_on_bundled_bank(self):
        actual = bench.crosscheck("oscript", axes=["M"], cache=False)
        assert (actual.differences, actual.not_measured) == ([], {})
        assert actual.records > 100
