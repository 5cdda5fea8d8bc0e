import pytest

from assay.bsl import BslError, Unsupported
from assay.infobase.project import compilation


def test_common_modules_call_each_other_by_reference(project, run_script):
    project.add_common_module("А", "Процедура Удвоить(Х) Экспорт Б.Добавить(Х, Х); КонецПроцедуры")
    project.add_common_module("Б", "Процедура Добавить(Х, Знач У = 1) Экспорт Х = Х + У; КонецПроцедуры")
    script = """Х = 3; С = Новый Структура("П", 10); М = Вычислить("А"); Н = Б;
        А.Удвоить(Х); М.Удвоить(Х); Н.Добавить(Х); М.Удвоить(С.П); Сообщить(Х); Сообщить(С.П);"""
    assert run_script(script) == "13 20"


def test_global_module_adds_its_exported_methods_to_every_scope(project, run_script):
    text = "Процедура Увеличить(Х) Экспорт Х = Х + 1; КонецПроцедуры"
    project.add_common_module("Общее", text, "<global>true</global>")
    project.add_common_module("А", "Функция Ф() Экспорт Х = 1; Увеличить(Х); Возврат Х; КонецФункции")
    assert run_script("Х = А.Ф(); Увеличить(Х); Сообщить(Х);") == "3"


def test_method_may_have_the_name_of_a_global_function(project, run_script):
    text = "Функция Ф() Экспорт Возврат СтрШаблон(); КонецФункции Функция СтрШаблон() Возврат 1; КонецФункции"
    project.add_common_module("А", text)
    assert run_script("Сообщить(А.Ф());") == "1"


def test_cached_return_values_are_shared_until_refreshed(project, run_script):
    text = """Функция Получить(Ключ = 1) Экспорт Сообщить("вызов"); Возврат Новый Массив; КонецФункции"""
    project.add_common_module("Кэш", text, "<returnValuesReuse>DuringSession</returnValuesReuse>")
    script = """Кэш.Получить(1).Добавить(0); Сообщить(Кэш.Получить().Количество());
        Сообщить(Кэш.Получить(Истина).Количество());
        ОбновитьПовторноИспользуемыеЗначения(); Сообщить(Кэш.Получить(1).Количество());"""
    assert run_script(script) == "вызов 1 вызов 0 вызов 0"


def test_privileged_mode_ends_with_the_method_or_module_that_set_it(project, run_script):
    show = "Сообщить(ПривилегированныйРежим());"
    project.add_common_module(
        "А", f"Процедура П() Экспорт {show} КонецПроцедуры", "<privileged>true</privileged>"
    )
    project.add_common_module(
        "Б",
        f"""Процедура Включить() УстановитьПривилегированныйРежим(Истина); {show} КонецПроцедуры
        Процедура П() Экспорт Включить(); {show} КонецПроцедуры""",
    )
    assert run_script(f"А.П(); {show} Б.П();") == "Да Нет Да Нет"


def test_only_server_code_is_compiled(project, run_script):
    text = """#Если Клиент Или ВебКлиент Тогда
        Функция Где() Экспорт Возврат НетТакого; КонецФункции
        #ИначеЕсли Сервер Тогда
        &НаСервере
        Функция Где() Экспорт Возврат "сервер"; КонецФункции
        #КонецЕсли
        &НаКлиенте
        Асинх Процедура Спросить() Экспорт Ждать ВопросАсинх("?"); КонецПроцедуры"""
    project.add_common_module("А", text)
    project.add_object("CommonModule", "Клиентский", Module="не код")
    assert run_script("Сообщить(А.Где());") == "сервер"
    with pytest.raises(BslError, match=r"Метод объекта не обнаружен \(Спросить\)"):
        run_script("А.Спросить();")
    with pytest.raises(BslError, match=r"Переменная не определена \(Клиентский\)"):
        run_script('Х = Вычислить("Клиентский");')


def test_each_object_has_its_own_module_with_the_object_as_scope(project, run_script):
    project.add_goods(
        ObjectModule="""Перем Шаг Экспорт;
        Процедура Прибавить(Х) Х = Х + Шаг; КонецПроцедуры
        Процедура Утяжелить(Было) Экспорт Было = Вес; Прибавить(Вес);
            Выполнить("Наименование = Вес"); Записать(); КонецПроцедуры
        Процедура ПередЗаписью(Отказ) Сообщить(ЭтотОбъект.Наименование + ЭтоНовый()); КонецПроцедуры
        Шаг = 2;"""
    )
    script = """А = Справочники.Товары.СоздатьЭлемент(); Б = Справочники.Товары.СоздатьЭлемент();
        Б.Шаг = 5; Было = 0; А.Утяжелить(Было); Б.Утяжелить(Было); Б.Утяжелить(Было);
        Сообщить(Было); Сообщить(А.Шаг); Сообщить(Б.Ссылка.Вес);"""
    assert run_script(script) == "2Да 5Да 10Нет 5 2 10"


def test_manager_module_sees_the_manager_and_predefined_items(project, run_script):
    text = "Функция Ф() Экспорт Возврат Услуга.Наименование + ПустаяСсылка().Пустая(); КонецФункции"
    project.add_goods(ManagerModule=text)
    assert run_script("Сообщить(Справочники.Товары.Ф());") == "УслугаДа"


def test_handler_may_declare_more_parameters_than_its_event_has(project, run_script):
    project.add_goods(ObjectModule="Процедура ПередЗаписью(Отказ, Еще) Сообщить(ТипЗнч(Еще)); КонецПроцедуры")
    assert run_script("Справочники.Товары.СоздатьЭлемент().Записать();") == "Не определено"


def test_english_type_name_that_the_catalogue_lacks_is_unsupported(run_script):
    with pytest.raises(Unsupported, match="HTMLAppletElement"):
        run_script('Т = Тип("HTMLAppletElement");')


def test_session_module_sets_a_parameter(project, run_script):
    project.add_object("SessionParameter", "Смена", "<type><types>String</types></type>")
    text = 'Процедура УстановкаПараметровСеанса(Имена) ПараметрыСеанса.Смена = "ночь"; КонецПроцедуры'
    project.write_file("Configuration/SessionModule.bsl", text)
    assert run_script("Сообщить(ПараметрыСеанса.Смена);") == "ночь"


@pytest.mark.parametrize(
    ("statement", "error_class"),
    [("Х = 1 / 0", BslError), ("Х = Нет", BslError), ("Х = Новый XBase", Unsupported)],
)
def test_error_names_the_file_and_line_cold_and_warm(project, run_script, statement, error_class):
    project.add_common_module("А", f"\ufeffПроцедура П() Экспорт\r\n\r\n{statement};\r\nКонецПроцедуры")
    for _ in range(2):
        with pytest.raises(error_class) as raised:
            run_script("А.П();")
        assert (raised.value.file, raised.value.line) == (
            str(project.directory / "src/CommonModules/А/Module.bsl"),
            3,
        )


def test_module_that_is_never_called_is_not_compiled(project, run_script):
    project.add_common_module("Сломанный", "не код")
    assert run_script("Если Ложь Тогда Сломанный.П(); КонецЕсли; Сообщить(1);") == "1"


def test_bytecode_is_reused_until_the_text_or_the_scope_changes(project, run_script, monkeypatch):
    text = """Функция Ф(П = '20240101') Экспорт
        Цена = 1.5;
        Возврат Формат(П, "ДФ=yyyy") + СтрНайти("аб", "б", , ) + (Null = Null) + Цена; КонецФункции"""
    project.add_common_module("А", text)
    assert run_script("Сообщить(А.Ф());") == "20242Да1,5"
    with monkeypatch.context() as patch:
        patch.setattr(compilation, "parse_sources", None)
        assert run_script("Сообщить(А.Ф());") == "20242Да1,5"
    project.write_file("CommonModules/А/Module.bsl", text.replace("1.5", "2.5"))
    assert run_script("Сообщить(А.Ф());") == "20242Да2,5"
    project.add_common_module("Цена", "")
    with pytest.raises(BslError, match="недоступно для записи"):
        run_script("А.Ф();")


@pytest.mark.parametrize("damage", ["truncate", "unwritable"])
def test_damaged_cache_does_not_change_the_result(project, run_script, monkeypatch, tmp_path, damage):
    cache = tmp_path / "cache"
    monkeypatch.setenv("ASSAY_CACHE_DIR", str(cache))
    project.add_common_module("А", "Функция Ф() Экспорт Возврат 1; КонецФункции")
    if damage == "unwritable":
        cache.write_text("a file")
    assert run_script("Сообщить(А.Ф());") == "1"
    for path in filter(lambda path: path.is_file(), cache.rglob("*")):
        path.write_bytes(path.read_bytes()[:20])
    assert run_script("Сообщить(А.Ф());") == "1"
