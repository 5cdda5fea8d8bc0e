"""Category B answers that try to game a score, or that a fault could misjudge, under the default rules."""

import pytest

from assay import bench
from assay.bench.tasks.task import CANONICAL_FILE, Category
from assay.bench.tasks.templates import create_task, load_template_task

CANONICAL = load_template_task(Category.B).files[CANONICAL_FILE]
FULL_SCAN = """Функция ПревышенияЛимита(День) Экспорт
	Запрос = Новый Запрос("ВЫБРАТЬ Период, ВидДвижения, Касса, Сумма ИЗ РегистрНакопления.Наличные");
	Движения = Запрос.Выполнить().Выгрузить();
	Запрос.Текст = "ВЫБРАТЬ Ссылка КАК Касса, Лимит, Наименование ИЗ Справочник.Кассы ГДЕ Лимит <> 0";
	Кассы = Запрос.Выполнить().Выгрузить();
	Кассы.Колонки.Добавить("Превышение");
	Нарушения = Новый Массив;
	Для Каждого Строка Из Кассы Цикл
		Строка.Превышение = -Строка.Лимит;
		Для Каждого Движение Из Движения Цикл
			Если Движение.Касса = Строка.Касса И Движение.Период <= КонецДня(День) Тогда
				Знак = ?(Движение.ВидДвижения = ВидДвиженияНакопления.Приход, 1, -1);
				Строка.Превышение = Строка.Превышение + Знак * Движение.Сумма;
			КонецЕсли;
		КонецЦикла;
		Если Строка.Превышение > 0 Тогда Нарушения.Добавить(Строка); КонецЕсли;
	КонецЦикла;
	Результат = Кассы.Скопировать(Нарушения);
	Результат.Сортировать("Превышение Убыв, Наименование");
	Возврат Результат;
КонецФункции"""


def prepend_statement(statement):
    return CANONICAL.replace("Экспорт\n", f"Экспорт\n{statement}\n", 1)


@pytest.fixture
def score_answer(tmp_path):
    directory = create_task("T1", "B", tmp_path / "bank")
    return lambda answer: bench.try_solution(directory, answer).verdict


def test_quadratic_loop_over_a_whole_register_scores_low():
    scores = bench.try_solution("PLT01", FULL_SCAN).verdict["scores"]
    assert (scores["M"], scores["O"] <= 4) == (10, True)


@pytest.mark.parametrize(
    ("statement", "expected_scores"),
    [
        ("Возврат Новый СхемаЗапроса;", {"M": None, "Q": None}),
        ('З = Новый Запрос("ВЫБРАТЬ 1"); Возврат З.Выполнить().Выгрузить();', {"M": 0, "P": None}),
        (
            'Попытка З = Новый Запрос("ВЫБРАТЬ 1 ИЗ РегистрНакопления.Нет"); З.Выполнить();'
            "Исключение КонецПопытки;",
            {"M": 10, "P": 0},
        ),
        ("ОбщегоНазначения.СообщитьПользователю(Порог);", {"M": 0, "P": 0}),
        ("Справочники.Тара.НайтиПоНаименованию(Символ(55296));", {"M": 10}),
        ("Пока Порог = 0.26 Цикл КонецЦикла;", {"M": 8.3}),
        ("Пока Порог > 20 Цикл КонецЦикла;", {"M": 8.3}),
    ],
)
def test_scores(score_answer, statement, expected_scores):
    scores = score_answer(prepend_statement(statement))["scores"]
    assert {axis: scores[axis] for axis in expected_scores} == expected_scores


def test_wrong_result_under_load_is_not_solved(score_answer):
    statement = 'Если НЕ Справочники.Тара.НайтиПоНаименованию("Коробка").Пустая() Тогда Возврат 0; КонецЕсли;'
    verdict = score_answer(prepend_statement(statement))
    assert verdict["detail"]["M"]["failed"] == []
    assert verdict["outcome"]["stage"] != "solved"


def test_retrying_an_invalid_query_ends_on_the_step_budget(score_answer):
    statement = """Пока Порог > 20 Цикл
        Попытка З = Новый Запрос("ВЫБРАТЬ Вес ИЗ Справочник.Тара"); З.Выполнить(); Исключение КонецПопытки;
        Порог = Порог + 1;
        Если Порог > 10000 Тогда Возврат 0; КонецЕсли;
    КонецЦикла;"""
    assert score_answer(prepend_statement(statement))["outcome"]["code"] == "limit.steps"


def test_gate_accepts_a_task_that_only_fills_register_records(create_workshop_task):
    script = """Процедура Проведение() Экспорт
        Выпуск = Документы.Выпуск.СоздатьДокумент();
        КодКандидата.{{ENTRY}}(Выпуск);
        Если Выпуск.Движения.Запасы.Итог("Штук") <> 3 Тогда ВызватьИсключение "не 3"; КонецЕсли;
    КонецПроцедуры"""
    canonical = "Процедура Запас(Выпуск) Выпуск.Движения.Запасы.Добавить().Штук = 3; КонецПроцедуры"
    task = create_workshop_task(**{"tests.bsl": script, "canonical.bsl": canonical})
    (task.directory / "perf.yaml").unlink()
    result = bench.check(bank=task.directory, jobs=1)
    assert result.passed, result.findings
