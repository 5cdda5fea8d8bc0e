"""Step accounting, resource limits and isolation from the host."""

import pytest

from assay.bsl import ONEC, ONESCRIPT, Limit, LimitExceeded, Limits, Session, Unsupported, compile_module


def run_source(source, dialect=ONESCRIPT, **limits):
    program = compile_module(source, dialect, state=True)
    assert program.diagnostics == ()
    session = Session(dialect, Limits(**{"steps": 200_000} | limits))
    session.load(program)
    return session


@pytest.mark.parametrize(
    ("source", "steps"),
    [
        ("А = 1; Б = 2;", 2),
        ("Если Ложь Тогда А = 1; Б = 2; Иначе А = 3; КонецЕсли;", 2),
        ("Для Н = 1 По 10 Цикл А = Н; КонецЦикла;", 21),
        ("Для Н = 1 По 10 Цикл Если Н = 3 Тогда Прервать; КонецЕсли; А = Н; КонецЦикла;", 10),
        ("Н = 0; Пока Н < 2000 Цикл Н = Н + 1; КонецЦикла;", 4002),
        ("Н = 0; Пока Н < 3 Цикл Н = Н + 1; Продолжить; А = 1; КонецЦикла;", 11),
        ("Функция Ф() Возврат 1; А = 2; КонецФункции Х = Ф();", 2),
        ('А = "abc" + "de";', 6),
        ("М = Новый Массив(100); А = М.Найти(1);", 202),
    ],
)
def test_step_counts_of_statements_iterations_and_builtins(source, steps):
    assert run_source(source).steps == steps


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("Н = 0; Пока Истина Цикл Н = Н + 1; КонецЦикла;", Limit.STEPS),
        ("Для Н = 1 По 1000000000000000 Цикл КонецЦикла;", Limit.STEPS),
        ("Для Н = 1 По 2 Цикл Н = 1; КонецЦикла;", Limit.STEPS),
        ("~Снова: Перейти ~Снова;", Limit.STEPS),
        (
            "М = Новый Массив; Пока Истина Цикл Н = 0; "
            "Пока Н < 200 Цикл Н = Н + 1; М.Очистить(); КонецЦикла; КонецЦикла;",
            Limit.STEPS,
        ),
        ("Функция Ф() Возврат Ф() КонецФункции Ф();", Limit.DEPTH),
        ('Функция Ф() Возврат Вычислить("Ф()") КонецФункции Ф();', Limit.DEPTH),
        ('С = "аб"; Пока Истина Цикл С = С + С; КонецЦикла;', Limit.STRING),
        ("М = Новый Массив(100000, 100000);", Limit.COLLECTION),
    ],
)
def test_exceeded_limit_cannot_be_caught(source, limit):
    methods, _, body = source.rpartition("КонецФункции")
    guarded = f"{methods and methods + 'КонецФункции'} Попытка {body} Исключение КонецПопытки;"
    with pytest.raises(LimitExceeded) as raised:
        run_source(guarded, string_length=10_000)
    assert raised.value.limit is limit


def test_onec_numbers_have_a_digit_limit():
    with pytest.raises(LimitExceeded) as raised:
        run_source("Х = 7; Пока Истина Цикл Х = Х * Х; КонецЦикла;", ONEC)
    assert raised.value.limit is Limit.NUMBER


@pytest.mark.parametrize(
    "source",
    [
        "Пока Истина Цикл КонецЦикла;",
        "Л = 0; П = 1; Пока Л < П Цикл Л = Цел((Л + П) / 2); КонецЦикла;",
        "Н = 0; Пока Н < 9 Цикл Н = (Н + 1) % 6; Для К = 1 По 2 Цикл КонецЦикла; КонецЦикла;",
    ],
)
def test_loop_with_repeating_state_is_stopped_before_budget_is_spent(source):
    with pytest.raises(LimitExceeded, match="never ends") as raised:
        run_source(source, steps=10**15)
    assert (raised.value.limit, raised.value.line) == (Limit.STEPS, 1)


@pytest.mark.parametrize(
    "source",
    [
        "М = Новый Массив; Пока М.Количество() < 5000 Цикл М.Добавить(1); КонецЦикла;",
        "М = Новый Массив(1); М[0] = 0; Пока М[0] < 5000 Цикл М[0] = М[0] + 1; КонецЦикла;",
        "Перем Н; Функция Ещё() Н = Н + 1; Возврат Н < 5000 КонецФункции Н = 0; Пока Ещё() Цикл КонецЦикла;",
        "Т = Новый ТаблицаЗначений; Пока Т.Индекс(Т.Добавить()) < 0 Или Т.Количество() < 9 Цикл КонецЦикла;",
        "Т = Новый СписокЗначений; Пока Т.Добавить() <> 0 И Т.Количество() < 5000 Цикл КонецЦикла;",
        "Срок = ТекущаяУниверсальнаяДатаВМиллисекундах() + 20; "
        "Пока ТекущаяУниверсальнаяДатаВМиллисекундах() < Срок Цикл КонецЦикла;",
    ],
)
def test_loop_that_changes_non_local_state_is_not_stopped(source):
    assert run_source(f'{source} Сообщить("конец");').output == ["конец"]


def test_host_files_are_not_visible(tmp_path):
    (file := tmp_path / "a.txt").write_text("content")
    statement = f'Ч = Новый ЧтениеТекста("{file}");'
    (message,) = run_source(
        f"Попытка {statement} Исключение Сообщить(ОписаниеОшибки()); КонецПопытки;"
    ).output
    assert "Could not find file" in message


@pytest.mark.parametrize("source", ['Х = Новый ЧтениеZipФайла("a.zip");', 'ЗапуститьПриложение("ls");'])
def test_unsupported_feature_cannot_be_caught(source):
    with pytest.raises(Unsupported):
        run_source(f"Попытка {source} Исключение КонецПопытки;")


@pytest.mark.parametrize(
    "access", ["М.__class__", "М.items", 'М["items"]', "М.count.__globals__", '"а".upper()']
)
def test_python_attributes_are_not_accessible(access):
    source = f'М = Новый Массив; Попытка Х = Вычислить("{access.replace(chr(34), chr(34) * 2)}"); '
    assert run_source(source + 'Исключение Сообщить("отказ"); КонецПопытки;').output == ["отказ"]


@pytest.mark.parametrize(
    "source", ["А = " + "(" * 5000 + "1" + ")" * 5000, "А = 1" + " + 1" * 5000, "Если Истина Тогда " * 5000]
)
def test_code_nested_past_the_limit_is_a_compile_error(source):
    assert "nested more than 500" in compile_module(source).diagnostics[0].message


def test_code_nested_up_to_the_limit_runs():
    assert run_source("А = 1; Сообщить(А" + " + А" * 400 + ");").output == ["401"]
