"""Category B on the embedded engine: independent tests, and the observations for O and P."""

from dataclasses import replace

import pytest

from assay.bench.engines.embedded import platform
from assay.bench.scoring.rules import load_rules
from assay.core.errors import InputError

CONDITIONS = replace(load_rules().conditions, test_steps=300_000, test_steps_after_overrun=1)
TOTAL = 'Возврат РегистрыНакопления.Запасы.Остатки(, Новый Структура("Цех", Цех)).Итог("Штук");'
PROCEDURES = """
Процедура Первый() Экспорт Проверить(1); КонецПроцедуры
Процедура Второй() Экспорт СоздатьФикстуры(); Проверить(2); КонецПроцедуры
Процедура Проверить(Номер)
    Получено = КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный"), Номер);
    Если Получено <> 8.5 Тогда ВызватьИсключение Пометка(Получено); КонецЕсли;
КонецПроцедуры
Функция Пометка(Значение) Возврат "получено " + Значение; КонецФункции
"""
GROWTH = "p_opt: 0\nsizes: [10, 40]\ngrow: {catalog: {name: Детали}}\n"


def wrap_in_function(body):
    return f"Функция Запас(Цех = Неопределено, Номер = 0)\n{body}\nКонецФункции"


@pytest.fixture
def run_tests(create_workshop_task):
    def run_body(body, script=PROCEDURES):
        task = create_workshop_task(**{"tests.bsl": script})
        return platform.run_tests(task, wrap_in_function(body), CONDITIONS)

    return run_body


@pytest.fixture
def measure_points(create_workshop_task):
    def measure_body(body, call="КодКандидата.{{ENTRY}}()"):
        task = create_workshop_task(**{"tests.bsl": PROCEDURES, "perf.yaml": f"{GROWTH}call: |\n  {call}"})
        conditions = replace(CONDITIONS, record_outputs=True)
        return platform.measure_cost(task, wrap_in_function(body), conditions)["points"]

    return measure_body


def list_endings(trial):
    return [[key for key in ("failure", "error", "limit", "gap") if key in test] for test in trial["tests"]]


@pytest.mark.parametrize(
    ("statement", "ending"),
    [
        ("Пока Истина Цикл КонецЦикла;", "limit"),
        ("Возврат 0;", "failure"),
        ('ВызватьИсключение "Своя";', "error"),
        ("НачатьТранзакцию(); НачатьТранзакцию(); ОтменитьТранзакцию();", "error"),
        (
            "В = Документы.Выпуск.Выбрать();"
            "Пока В.Следующий() Цикл В.ПолучитьОбъект().Удалить(); КонецЦикла;",
            "failure",
        ),
    ],
)
def test_first_test_does_not_affect_second(run_tests, statement, ending):
    trial = run_tests(f"Если Номер = 1 Тогда {statement} КонецЕсли; {TOTAL}")
    assert [test["name"] for test in trial["tests"]] == ["Первый", "Второй"]
    assert list_endings(trial) == [[ending], []]


def test_charge_for_an_invalid_query_does_not_hide_its_error(run_tests):
    trial = run_tests(f'З = Новый Запрос("ВЫБРАТЬ Нет{" " * 5_000}"); З.Выполнить();')
    assert [test["error"]["kind"] for test in trial["tests"]] == ["query", "query"]


def test_failure_has_the_message_of_the_test(run_tests):
    assert run_tests("Возврат Номер;")["tests"][1]["failure"] == "получено 2"


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("\nПроцедура Т(А) Экспорт КонецПроцедуры", "tests.bsl:2: Т is exported.*without parameters"),
        ("Функция Т() Экспорт КонецФункции", "tests.bsl:1: Т is exported"),
        ("Процедура Т() КонецПроцедуры", "no exported test procedure"),
    ],
)
def test_invalid_test_procedure_is_rejected(create_workshop_task, script, cause):
    with pytest.raises(InputError, match=cause):
        platform.validate_task(create_workshop_task(**{"tests.bsl": script}))


def test_test_that_never_calls_the_answer_is_blamed_on_task(run_tests):
    gap = run_tests(TOTAL, f"{PROCEDURES}Процедура Пустой() Экспорт КонецПроцедуры")["script"]["gap"]
    assert gap == {"blame": "task", "reason": "tests.bsl: Пустой: it never calls the answer"}


@pytest.mark.parametrize(
    ("statement", "kinds"),
    [
        ('З = Новый Запрос("ВЫБРАТЬ 1 ИЗ Справочник.Нет"); З.Выполнить();', ["query"]),
        ("Х = Цех.Нет;", ["unknown_property"]),
        ("Х = Справочники.Нет;", ["unknown_property"]),
        ("М = Новый Структура; М.Нет();", ["unknown_method"]),
        ("М = Новый Структура; Х = М.Нет;", []),
        ('М = Новый Структура; М["Нет"] = 1;', []),
        ("М = Новый ТаблицаЗначений; Х = М.Добавить().Нет;", []),
    ],
)
def test_errors_that_the_answer_catches_are_recorded_once(run_tests, statement, kinds):
    body = f"Для Н = 1 По 3 Цикл Попытка {statement} Исключение КонецПопытки; КонецЦикла; {TOTAL}"
    for test in run_tests(body)["tests"]:
        assert ([error["kind"] for error in test["handled"]], test["caught"]) == (kinds, [])


@pytest.mark.parametrize(
    ("body", "is_invented"),
    [
        ('Возврат ОбщегоНазначения.ЗначениеРеквизитаОбъекта(Цех, "Код");', True),
        ('Возврат СтрСодержит("а", "б");', True),
        ("Возврат Новый ПостроительОстатков;", True),
        ("Результат = Новый Массив; Резултат.Добавить(1);", False),
        ("Возврат Итого;", False),
        ("З = Новый Запрос; Запрос.Выполнить();", False),
        ("Возврат Справочник.Цеха.ПустаяСсылка();", True),
        ("Возврат Запасс(Цех);", False),
        ("А = ;", False),
    ],
)
def test_invented_names_are_selected_from_compile_errors(run_tests, body, is_invented):
    trial = run_tests(body)
    assert trial["diagnostics"]
    assert trial["invented"] == (trial["diagnostics"] if is_invented else [])


@pytest.mark.parametrize(
    ("body", "touched"),
    [
        ('З = Новый Запрос("ВЫБРАТЬ 1"); З.Выполнить();', []),
        ("Х = Цех.Движения.Запасы.Количество();", []),
        ("Цех.Дата = '2020-01-01';", ["Документ.Выпуск"]),
        ("Цех.Движения.Запасы.Добавить();", ["РегистрНакопления.Запасы"]),
        ("Цех.Движения.Запасы.Добавить(); Х = 1 / 0;", ["РегистрНакопления.Запасы"]),
        ("Номер.Часть.Добавить();", ["Документ.Выпуск"]),
        ("Х = РегистрыНакопления.Запасы.Остатки();", ["РегистрНакопления.Запасы"]),
    ],
)
def test_filling_a_passed_object_is_contact(run_tests, body, touched):
    script = """Процедура Т() Экспорт
    Другой = Документы.Выпуск.СоздатьДокумент();
    Для Каждого Часть Из Другой.Метаданные().ТабличныеЧасти Цикл
        Параметры = Новый Структура("Часть", Другой[Часть.Имя]);
    КонецЦикла;
    КодКандидата.{{ENTRY}}(Документы.Выпуск.СоздатьДокумент(), Параметры);
    КонецПроцедуры"""
    assert run_tests(body, script)["tests"][0]["touched"] == touched


@pytest.mark.parametrize(
    ("body", "added_rows"),
    [
        ('З = Новый Запрос("ВЫБРАТЬ Код ИЗ Справочник.Детали"); З.Выполнить();', 30),
        ("В = Справочники.Детали.Выбрать(); В.Следующий();", 30),
        (
            'З = Новый Запрос("ВЫБРАТЬ Код ПОМЕСТИТЬ Т ИЗ Справочник.Детали");'
            "М = Новый МенеджерВременныхТаблиц;"
            "З.МенеджерВременныхТаблиц = М; З.Выполнить(); М.Таблицы[0].ПолучитьДанные();",
            30,
        ),
        ('З = Новый Запрос("ВЫБРАТЬ КОЛИЧЕСТВО(*) ИЗ Справочник.Детали"); З.Выполнить();', 0),
    ],
)
def test_rows_count_what_the_database_returns(measure_points, body, added_rows):
    small, large = measure_points(body)
    assert large["rows"] - small["rows"] == added_rows


def test_cost_excludes_the_script_and_the_work_of_queries(measure_points):
    small, large = measure_points(
        'З = Новый Запрос("ВЫБРАТЬ КОЛИЧЕСТВО(*) ИЗ Справочник.Детали А, Справочник.Детали Б");'
        "З.Выполнить();",
        "В = Справочники.Детали.Выбрать(); Пока В.Следующий() Цикл КонецЦикла; КодКандидата.{{ENTRY}}()",
    )
    assert (small["rows"], small["steps"]) == (large["rows"], large["steps"])
    assert 0 < small["steps"] < 100


def test_call_can_format_the_result_with_the_helpers_of_the_tests(measure_points):
    point, _ = measure_points("Возврат 7;", "Возврат Пометка(КодКандидата.{{ENTRY}}())")
    assert point["outputs"] == {"result": ["получено 7"]}


def test_outputs_include_written_data_whatever_its_order(measure_points):
    def write_items(names):
        point, _ = measure_points(
            f'Для Каждого Имя Из СтрРазделить("{names}", " ") Цикл Э = Справочники.Цеха.СоздатьЭлемент();'
            "Э.Наименование = Имя; Э.Записать(); КонецЦикла;"
        )
        assert list(point["outputs"]) == ["Справочник.Цеха"]
        return sorted(point["outputs"]["Справочник.Цеха"]["__table__"]["rows"], key=str)

    assert write_items("А Б") == write_items("Б А") != write_items("А В")


def test_outputs_include_filled_objects_and_identify_references(measure_points):
    def fill_records(description):
        body = f'Цех.Движения.Запасы.Добавить().Цех = Справочники.Цеха.НайтиПоНаименованию("{description}");'
        return measure_points(body, "КодКандидата.{{ENTRY}}(Документы.Выпуск.СоздатьДокумент())")[0][
            "outputs"
        ]

    outputs = fill_records("Литейный")
    assert list(outputs) == ["passed РегистрНакопления.Запасы"]
    assert outputs == fill_records("Литейный") != fill_records("Нет такого")
