"""Built-ins charge steps for their work, and check the limits before allocating a large result."""

import tracemalloc

import pytest

from assay.bsl import ONEC, ONESCRIPT, LimitExceeded, Limits, Session, compile_module

from .driver import PRELUDE, run_on_assay

# `Т` is a string of 65,536 characters, and `М` is an array of 2,000 references to it.
LARGE_VALUES_SETUP = 'Т = "а"; Для Н = 1 По 16 Цикл Т = Т + Т КонецЦикла; '
LARGE_VALUES_SETUP += "М = Мас(); Для Н = 1 По 2000 Цикл М.Добавить(Т) КонецЦикла; "
# `Д` is a tree of arrays with 2 ** 40 leaves.
NESTED_ARRAYS_SETUP = "Д = 1; Для Н = 1 По 40 Цикл Д = Мас(Д, Д) КонецЦикла; "
HUGE_STRING_QUALIFIERS = "Новый КвалификаторыСтроки(2000000000, ДопустимаяДлина.Фиксированная)"
LIMITS = Limits(steps=5_000_000, string_length=200_000, collection_size=50_000)


@pytest.mark.parametrize(
    ("dialect", "case", "limit"),
    [
        (ONESCRIPT, 'СтрЗаменить(Т, "а", Т)', "string"),
        (ONESCRIPT, "СтрСоединить(М)", "string"),
        (ONESCRIPT, 'СтрШаблон(СтрЗаменить(Т, "а", "%1"), Т)', "string"),
        (ONESCRIPT, 'Рег("а").Заменить(Т, "$_")', "string"),
        (ONESCRIPT, 'Рег("((((а))))").НайтиСовпадения(Т)', "collection"),
        (ONESCRIPT, 'Рег("(?=(.*))").Разделить(Т)', "steps"),
        (ONESCRIPT, "ВJSON(М)", "string"),
        (ONESCRIPT, "Новый Массив(100000, 100000)", "collection"),
        (ONESCRIPT, "Новый БуферДвоичныхДанных(2000000000)", "string"),
        (ONESCRIPT, f'Типы("Строка", {HUGE_STRING_QUALIFIERS}).ПривестиЗначение()', "string"),
        (ONEC, 'СтрЗаменитьПоРегулярномуВыражению(Т, "а", Т)', "string"),
        (ONEC, "Строка(Спис(М))", "string"),
        (ONEC, "ЗначениеВСтрокуВнутр(Д)", "string"),
        (ONEC, "Новый ХранилищеЗначения(Д)", "collection"),
        (ONEC, "Pow(7, 1000000000)", "number"),
    ],
)
def test_oversized_result_hits_limit_with_bounded_memory(dialect, case, limit):
    run_on_assay("0", dialect)
    tracemalloc.start()
    try:
        assert (
            run_on_assay(f"{LARGE_VALUES_SETUP}{NESTED_ARRAYS_SETUP}Возврат {case}", dialect, LIMITS)
            == f"limit {limit}"
        )
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()


def measure_steps(statement, size, dialect=ONESCRIPT):
    """Return the steps that `statement` takes on an array `М`, a string `Т` and a table `З` of `size`."""
    source = f"""{PRELUDE}
        Функция Данные(Размер)
            М = Новый Массив; Для Н = 1 По Размер Цикл М.Добавить(Н) КонецЦикла;
            З = Столбец(М); Индексированная = Столбец(М); Индексированная.Индексы.Добавить("К");
            Возврат Мас(М, СтрСоединить(Новый Массив(Размер), "1,"), З, Индексированная);
        КонецФункции
        Процедура Замер(М, Т, З, Индексированная) {statement} КонецПроцедуры"""
    session = Session(dialect)
    module = session.load(compile_module(source, dialect))
    data = module.call("Данные", [size]).items
    before = session.steps
    module.call("Замер", data)
    return session.steps - before


@pytest.mark.parametrize(
    ("statement", "growth"),
    [
        ("М.Добавить(1)", 1),
        ('А = Индексированная.НайтиСтроки(Новый Структура("К", 5))', 1),
        ('А = Новый РегулярноеВыражение("1").Совпадает(Т)', 1),
        ("А = М.Найти(0)", 10),
        ("М.Вставить(0, 1)", 10),
        ('А = З.НайтиСтроки(Новый Структура("К", 5))', 10),
        ('А = СтрРазделить(Т, ",")', 10),
        ('А = Новый РегулярноеВыражение("\\d+,").НайтиСовпадения(Т)', 10),
        ('А = Новый РегулярноеВыражение("я").Совпадает(Т)', 10),
        ('А = ПрочитатьJSON(Чтец("[" + Т + "1]"))', 10),
        ("А = ВJSON(М)", 10),
        ("А = ПолучитьДвоичныеДанныеИзСтроки(Т)", 10),
        ('З.Сортировать("К Убыв")', 13),
    ],
)
def test_step_cost_scales_with_input_size(statement, growth):
    assert measure_steps(statement, 10_000) / measure_steps(statement, 1_000) == pytest.approx(
        growth, rel=0.25
    )


def test_catastrophic_backtracking_hits_uncatchable_limit_deterministically():
    source = f"""Попытка А = Новый РегулярноеВыражение("^(я+)+$").Совпадает("{"я" * 40}!");
        Исключение КонецПопытки"""
    step_counts = set()
    # The second run uses the cached compiled pattern.
    for session in (Session(), Session()):
        with pytest.raises(LimitExceeded, match="backtracks too much"):
            session.load(compile_module(source))
        step_counts.add(session.steps)
    assert len(step_counts) == 1


def test_linear_pattern_matches_long_text():
    assert run_on_assay(f'{LARGE_VALUES_SETUP}Возврат Рег("^(?:а|б)*$").Совпадает(Т)', ONESCRIPT) == "true"
