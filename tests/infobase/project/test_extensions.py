import pytest

from assay.bsl import BslError
from assay.infobase.project.check import check_project

BASE = """Процедура Работа(Х) Экспорт Х = Х + "о"; КонецПроцедуры
Функция Сумма(А, Б = 10) Экспорт
    Итог = А + Б;
    Возврат Итог;
КонецФункции
Функция Внутри() Экспорт Возврат Сумма(1); КонецФункции
Функция Скрытая() Возврат 100; КонецФункции"""
CHANGED = """&ИзменениеИКонтроль("Сумма")
Функция Р_Сумма(А, Б = 10)
    // Comments and spacing may differ.
    Итог = А+Б;
    #Удаление
    Возврат Итог;
    #КонецУдаления
    #Вставка
    Возврат -Итог;
    #КонецВставки
КонецФункции"""
AROUND = '&Вместо("Сумма") Функция Р_Вместо(А, Б) Возврат ПродолжитьВызов(А * 2, Б) + Скрытая(); КонецФункции'


@pytest.fixture(autouse=True)
def base_module(project):
    project.add_common_module("М", BASE)


def test_later_extension_wraps_the_earlier_one(add_extension, run_script):
    for number in "12":
        add_extension().add_common_module(
            "М",
            f"""&После("Работа") Процедура После(Х) Х = Х + Метка() + ")"; КонецПроцедуры
            &Перед("Работа") Процедура Перед(Х) Х = Х + "(" + Метка(); КонецПроцедуры
            Функция Метка() Возврат {number}; КонецФункции""",
        )
    assert run_script('Х = ""; М.Работа(Х); Сообщить(Х);') == "(2(1о1)2)"


def test_around_replaces_calls_from_inside_the_module_too(add_extension, run_script):
    add_extension().add_common_module("М", AROUND)
    assert run_script("Сообщить(М.Сумма(1, 2)); Сообщить(М.Внутри());") == "104 112"


def test_interceptor_of_a_client_method_does_not_exist_on_the_server(add_extension, run_script):
    text = (
        '&Перед("Работа")\n&НаКлиенте\nПроцедура К(Х)\nКонецПроцедуры\nПроцедура С(Х) Х = 1; КонецПроцедуры'
    )
    add_extension().add_common_module("М", text)
    assert run_script('Х = ""; М.Работа(Х); Сообщить(Х);') == "о"


def test_proceed_may_omit_arguments(add_extension, run_script):
    add_extension().add_common_module("М", AROUND.replace("А * 2, Б", "5"))
    assert run_script("Сообщить(М.Сумма(1, 2));") == "115"


def test_english_annotations_and_new_exported_method(add_extension, run_script):
    text = """&Around("Работа") Procedure E_Work(X) X = "<"; ProceedWithCall(X); EndProcedure
        Function Added() Export Return 7; EndFunction"""
    add_extension().add_common_module("М", text)
    assert run_script('Х = ""; М.Работа(Х); Сообщить(Х + М.Added());') == "<о7"


@pytest.mark.parametrize("texts", [(CHANGED, AROUND), (AROUND, CHANGED)])
def test_change_applies_below_other_interceptors(add_extension, run_script, texts):
    for text in texts:
        add_extension().add_common_module("М", text)
    assert run_script("Сообщить(М.Сумма(1));") == "88"


def test_extension_handles_an_event_that_the_object_does_not(project, add_extension, run_script):
    project.add_goods()
    text = 'Перем Шаг; &После("ПередЗаписью") Процедура Р_П(Отказ) Вес = Шаг; КонецПроцедуры Шаг = 4;'
    add_extension().add_goods(ObjectModule=text)
    assert run_script("Т = Справочники.Товары.СоздатьЭлемент(); Т.Записать(); Сообщить(Т.Вес);") == "4"


def test_error_is_located_in_the_file_of_the_extension(add_extension, run_script):
    extension = add_extension().add_common_module(
        "М", '&Перед("Работа")\nПроцедура П(Х)\nХ = 1 / 0;\nКонецПроцедуры'
    )
    with pytest.raises(BslError) as raised:
        run_script("М.Работа(1);")
    assert raised.value.file == str(extension.directory / "src/CommonModules/М/Module.bsl")
    assert (raised.value.module, raised.value.line) == ("Расширение1 ОбщийМодуль.М.Модуль", 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('&Перед("Нет")\nПроцедура П() КонецПроцедуры', "не найден метод (Нет)"),
        ('&После("Сумма")\nПроцедура П(А, Б) КонецПроцедуры', "неприменимы к функции"),
        ('&Вместо("Сумма")\nФункция П(А) КонецФункции', "Сигнатура"),
        (CHANGED.replace("А+Б", "А-Б"), "Текст метода отличается"),
        ("\nФункция Скрытая() КонецФункции", "уже определена"),
    ],
)
def test_check_reports_an_interceptor_that_does_not_apply(project, add_extension, text, message):
    extension = add_extension().add_common_module("М", text)
    (finding,) = check_project(project.directory, [extension.directory]).diagnostics
    assert message in finding.message
    assert (finding.file, finding.line) == (str(extension.directory / "src/CommonModules/М/Module.bsl"), 2)
