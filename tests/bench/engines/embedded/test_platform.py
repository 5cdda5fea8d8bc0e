"""Category B on the embedded engine: its observations and the resulting scores."""

import shutil
from pathlib import Path

import pytest

from assay.bench.engines.embedded import platform
from assay.bench.scoring.rules import load_rules
from assay.bench.scoring.verdict import Measurement, judge_answer, needs_cost_measurement
from assay.bench.tasks.bank import load_task
from assay.core.errors import InputError

RULES = load_rules(Path("prism"))
TESTS = """Функция ПрогнатьТест() Экспорт
    СоздатьФикстуры();
    Лог = ""; Прошло = 0;
    Для Номер = 1 По 2 Цикл
        Попытка
            Если КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный")) = 8.5 Тогда Прошло = Прошло + 1;
            Иначе Лог = Лог + "тест" + Номер + " FAIL; "; КонецЕсли;
        Исключение
            Лог = Лог + "тест" + Номер + " ИСКЛЮЧЕНИЕ: " + ОписаниеОшибки() + "; ";
        КонецПопытки;
    КонецЦикла;
    Возврат "PASSED=" + Прошло + ";TOTAL=2;" + Лог;
КонецФункции"""
PERF = """p_opt: 0
sizes: [10, 40]
grow:
  catalog: {name: Детали}
  accumulation: {register: Запасы, record: {Цех: Литейный, Деталь: $unit, Штук: 1}}
call: 'КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный"))'
"""
TASK = (
    "{id: W1, name: Запас, category: B, difficulty: easy, prompt: Запас цеха, entry_point_patterns: [Запас]}"
)
BALANCES = 'РегистрыНакопления.Запасы.Остатки(, Новый Структура("Цех", Цех))'
TOTAL = f'Возврат {BALANCES}.Итог("Штук");'


@pytest.fixture
def create_task(tmp_path):
    def write_task(**files):
        directory = shutil.copytree(Path(__file__).parents[3] / "infobase" / "workshop", tmp_path / "W1")
        for name, text in ({"task.yaml": TASK, "tests.bsl": TESTS, "perf.yaml": PERF} | files).items():
            (directory / name).write_text(text, encoding="utf-8")
        return load_task(directory)

    return write_task


def score_body(task, body):
    code = f"Функция Запас(Цех)\n{body}\nКонецФункции"
    trial = platform.run_tests(task, code, RULES.conditions)
    curve = (
        platform.measure_cost(task, code, RULES.conditions)
        if needs_cost_measurement(task, trial, RULES)
        else None
    )
    return judge_answer(task, Measurement(code, trial, curve), RULES)


def loop_over_balances(statement):
    return f'Т = {BALANCES}; Для Каждого С Из Т Цикл {statement} КонецЦикла; Возврат Т.Итог("Штук");'


@pytest.mark.parametrize(
    ("body", "costs", "score"),
    [
        (TOTAL, [1, 1], 10),
        (loop_over_balances("Х = Цех.Наименование;"), [2, 2], 10),
        (loop_over_balances("Х = С.Деталь.Вес + С.Деталь.Вес;"), [13, 43], 4),
        (loop_over_balances('Х = "" + С.Деталь;'), [13, 43], 4),
        (loop_over_balances('Х = Справочники.Детали.НайтиПоКоду("1");'), [13, 43], 4),
        (
            loop_over_balances('З = Новый Запрос("ВЫБРАТЬ Код ИЗ Справочник.Детали"); З.Выполнить();'),
            [13, 43],
            4,
        ),
        (f"В = Справочники.Детали.Выбрать(); Пока В.Следующий() Цикл КонецЦикла; {TOTAL}", [2, 3], 8),
    ],
)
def test_cost_counts_only_candidate_accesses(create_task, body, costs, score):
    verdict = score_body(create_task(), body)
    assert verdict["detail"]["O"]["costs"] == costs
    assert [verdict["scores"][axis] for axis in "SMOP"] == [10, 10, score, 10]


def test_count_register_counts_only_register_reads(create_task):
    verdict = score_body(
        create_task(**{"perf.yaml": PERF + "count: register"}), loop_over_balances("Х = С.Деталь.Вес;")
    )
    assert verdict["detail"]["O"]["costs"] == [1, 1]


def test_accesses_record_caller_and_target(create_task):
    code = "Функция Запас(Цех) Возврат Цех.Код; КонецФункции"
    assert platform.run_tests(create_task(), code, RULES.conditions)["script"]["accesses"] == [
        {"by": "tests", "kind": "method", "target": "Справочник.Цеха (НайтиПоНаименованию)", "count": 2},
        {"by": "candidate", "kind": "dot", "target": "Справочник.Цеха (Код)", "count": 1},
    ]


@pytest.mark.parametrize(
    ("body", "meaning", "platform_score"),
    [
        ("Возврат Цех.Запас;", 0, 0),
        (f"Попытка Х = Цех.Запас; Исключение КонецПопытки; {TOTAL}", 10, 10),
        ("Возврат 8.5;", 10, None),
        ('Х = Цех.Код; ВызватьИсключение "PASSED=2;TOTAL=2;";', 0, 10),
        ('Возврат Вычислить("Спр(""Цеха"", ""Литейный"")");', 0, None),
        ("Возврат Тесты.ПрогнатьТест();", 0, None),
        ("РабочаяДата = ТекущаяДата(); Возврат 8.5;", 10, None),
        ("Возврат ЭтотОбъект.Строки;", 0, 0),
    ],
)
def test_scores_depend_on_observed_errors_and_accesses(create_task, body, meaning, platform_score):
    scores = score_body(create_task(), body)["scores"]
    assert (scores["M"], scores["P"]) == (meaning, platform_score)


def test_writes_do_not_leak_between_answers(create_task):
    task = create_task()
    delete_documents = (
        "Н = Документы.Выпуск.Выбрать(); Пока Н.Следующий() Цикл Н.ПолучитьОбъект().Удалить(); КонецЦикла;"
    )
    assert score_body(task, delete_documents + TOTAL)["scores"]["M"] == 0
    assert score_body(task, TOTAL)["scores"]["M"] == 10


def test_script_can_write_before_loading_fixtures(create_task):
    first = 'О = Справочники.Цеха.СоздатьЭлемент(); О.Наименование = "Первый"; О.Записать();'
    task = create_task(**{"tests.bsl": TESTS.replace("СоздатьФикстуры();", f"{first} СоздатьФикстуры();")})
    body = f'Если Справочники.Цеха.НайтиПоНаименованию("Первый").Пустая() Тогда Возврат 0; КонецЕсли; {TOTAL}'
    assert score_body(task, body)["scores"]["M"] == 10


def test_infinite_query_loop_exceeds_step_limit(create_task):
    verdict = score_body(create_task(), "Пока Истина Цикл Х = Константы.Наценка.Получить(); КонецЦикла;")
    assert (verdict["scores"]["M"], verdict["outcome"]["code"]) == (0, "limit.steps")


@pytest.mark.parametrize(
    ("files", "axis", "reason"),
    [
        ({"fixtures.yaml": "catalogs:\n Станки: [{owner: Нет}]"}, "M", "fixtures.yaml:2: "),
        ({"tests.bsl": TESTS.replace("КонецЦикла;", "")}, "M", "tests.bsl:"),
        ({"tests.bsl": TESTS.replace('Лог = "";', "Лог = Справочники.Иной;")}, "M", "tests.bsl:3: "),
        (
            {"tests.bsl": 'Функция ПрогнатьТест() Возврат "PASSED=1;TOTAL=1;" КонецФункции'},
            "M",
            "never calls",
        ),
        ({"perf.yaml": PERF.replace("Деталь:", "Детал:")}, "O", "perf.yaml:5: "),
        ({"perf.yaml": PERF.replace('"Цеха"', '"Цехи"')}, "O", "perf.yaml: "),
    ],
)
def test_invalid_task_file_is_blamed_on_task(create_task, files, axis, reason):
    gap = score_body(create_task(**files), TOTAL)["not_measured"][axis]
    assert (gap["blame"], reason in gap["reason"]) == ("task", True), gap


def test_validation_names_the_file_and_line(create_task):
    with pytest.raises(InputError, match=r"W1.perf\.yaml:6: call: "):
        platform.validate_task(create_task(**{"perf.yaml": PERF.replace("Спр(", "Спрр(")}))


def test_validation_rejects_unknown_expected_object(create_task):
    with pytest.raises(InputError, match=r"task\.yaml:1: .*did you mean 'Справочник.Цеха'"):
        platform.validate_task(
            create_task(**{"task.yaml": TASK.replace("}", ", expected_objects: [Справочник.Цех]}")})
        )


def test_unsupported_feature_is_blamed_on_harness(create_task):
    verdict = score_body(
        create_task(), 'Попытка Х = Справочники.Цеха.ПолучитьМакет("М"); Исключение КонецПопытки;'
    )
    assert verdict["not_measured"]["M"]["blame"] == "harness"
