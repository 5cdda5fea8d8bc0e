import json
import shutil
from functools import cache
from pathlib import Path

import pytest

from assay.bsl import compile_module
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.runtime.conversion import to_string
from assay.core.loading import parse_yaml
from assay.infobase.query import run_query
from assay.infobase.query.checking import check_query
from assay.infobase.query.errors import UnknownNameError
from assay.infobase.template import InfobaseTemplate

PROJECTS = Path(__file__).parents[1] / "projects"
WRITE_DOCUMENTS = """
    Д = Документы.Приход.СоздатьДокумент(); Д.Дата = '20250101'; Д.Сумма = 1.25;
    Д.Склад = Справочники.Склады.Главный; Д.Товары.Добавить().Количество = 2; Д.Записать();
    В = Документы.Возврат.СоздатьДокумент(); В.Дата = '20250102'; В.Сумма = 3; В.Основание = Д.Ссылка;
    В.Записать();
"""


@cache
def get_template():
    return InfobaseTemplate.read_project(PROJECTS / "trade/edt", [PROJECTS / "trade_extension/designer"])


def evaluate(expression, statements="", session=None):
    session = session or get_template().open_session()
    source = f"Функция Ф() Экспорт\n{statements}\nВозврат Строка({expression});\nКонецФункции"
    program = compile_module(source, session.dialect, name="Тест", library=get_template().script_library)
    assert program.ok, program.diagnostics
    with session.activate():
        return session.load(program).call("Ф", [])


def select_rows(text, statements=""):
    session = get_template().open_session()
    evaluate("0", statements, session)
    with session.activate():
        return "; ".join("|".join(map(to_string, row)) for row in run_query(text).rows)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "ВЫБРАТЬ Код, Ссылка, Родитель, Вес ЕСТЬ NULL ИЗ Справочник.Товары",
            "001|Услуги||Да; 002|Доставка по городу|Услуги|Нет",
        ),
        ("ВЫБРАТЬ ВЫРАЗИТЬ(10 КАК ЧИСЛО(25, 10)) / 3, 10 / 3", "3,3333333333|3,33333333"),
        ("ВЫБРАТЬ Код + 1, Ссылка ИЗ Справочник.Партии", "8|7"),
        ("ВЫБРАТЬ Ссылка ИЗ Перечисление.ВидыТоваров", "Штучный товар; Весовой; Доп_Набор"),
        ("ВЫБРАТЬ КОЛИЧЕСТВО(Доп_Марка.Код) ИЗ Справочник.Товары", "0"),
        ("ВЫБРАТЬ Код, Вид, Количественный ИЗ ПланСчетов.Счета", "41|Активный|Да; 60|Пассивный|Нет"),
        ("ВЫБРАТЬ Ссылка, ВидСубконто ИЗ ПланСчетов.Счета.ВидыСубконто", "41|Товары"),
        ("ВЫБРАТЬ ЭтотУзел, НомерПринятого ИЗ ПланОбмена.Филиалы", "Да|0"),
        ("ВЫБРАТЬ Константы.НесколькоСкладов", "Нет"),
        ("ВЫБРАТЬ Выполнена, БизнесПроцесс.Стартован, Склад ИЗ Задача.Поручение", ""),
        ("ВЫБРАТЬ Регистратор, МоментВремени ИЗ Последовательность.Партионная", ""),
        ("ВЫБРАТЬ Субконто1, СуммаОстаток ИЗ РегистрБухгалтерии.Учет.Остатки", ""),
        ("ВЫБРАТЬ (ЗНАЧЕНИЕ(Справочник.Товары.Доставка)).Родитель.Код", "001"),
        (
            "SELECT T.Order AS Order, 1 AS Right FROM Enum.ВидыТоваров AS T "
            "WHERE Order > 0 ORDER BY Order DESC",
            "2|1; 1|1",
        ),
        ("ВЫБРАТЬ Т.Код ИЗ Справочник.Товары КАК Т УПОРЯДОЧИТЬ ПО Т.Представление", "001; 002"),
        (
            "ВЫБРАТЬ Т.Родитель.Код ИЗ Справочник.Товары КАК Т ГДЕ НЕ Т.ЭтоГруппа "
            "СГРУППИРОВАТЬ ПО Т.Родитель.Ссылка",
            "001",
        ),
    ],
)
def test_query_reads_initial_rows(text, expected):
    assert select_rows(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "ВЫБРАТЬ Сумма, Склад, Тип = ТИП(Документ.Приход) ИЗ ЖурналДокументов.Складские",
            "1,25|Главный склад|Да; 3||Нет",
        ),
        ("ВЫБРАТЬ Основание ИЗ Документ.Возврат", "Приходная накладная 000000001 от 01.01.2025 0:00:00"),
        ("ВЫБРАТЬ П.Сумма ИЗ (ВЫБРАТЬ Т.Ссылка.Сумма ИЗ Документ.Приход.Товары КАК Т) КАК П", "1,25"),
        ("ВЫБРАТЬ Д.Сумма, СУММА(Д.Товары.Количество) ИЗ Документ.Приход КАК Д", "1,25|2"),
        ("ВЫБРАТЬ КОЛИЧЕСТВО(Автор) ИЗ Документ.Приход", "1"),
    ],
)
def test_query_reads_written_documents(text, expected):
    assert select_rows(text, WRITE_DOCUMENTS) == expected


@pytest.mark.parametrize(
    "text",
    [
        "ВЫБРАТЬ Код ИЗ Справочник.Склады",
        "ВЫБРАТЬ ЭтоГруппа ИЗ Справочник.Склады",
        "ВЫБРАТЬ Наименование ИЗ Справочник.Партии",
        "ВЫБРАТЬ Автор ИЗ Документ.Возврат",
        "ВЫБРАТЬ 1 ИЗ Обработка.Загрузка",
        "ВЫБРАТЬ ПОДСТРОКА(Представление, 1, 2) ИЗ Справочник.Товары",
        "ВЫБРАТЬ ВЫРАЗИТЬ(ПРЕДСТАВЛЕНИЕ(Вес) КАК СТРОКА(5)) ИЗ Справочник.Товары",
    ],
)
def test_invalid_query_is_rejected(text):
    with pytest.raises(BslError, match=r"не найден|Неверные параметры"):
        select_rows(text)


def test_change_table_is_unsupported_by_name():
    with pytest.raises(Unsupported, match=r"Товары\.Изменения"):
        select_rows("ВЫБРАТЬ Узел ИЗ Справочник.Товары.Изменения")


def test_value_storage_and_uuid_fields_round_trip():
    statements = """
        Т = Новый ТаблицаЗначений; Т.Колонки.Добавить("К"); Т.Добавить().К = Справочники.Склады.Главный;
        О = Справочники.Товары.СоздатьЭлемент(); Пустой = Строка(О.ВнешнийКод) + О.Картинка.Получить();
        О.Картинка = Новый ХранилищеЗначения(Новый Структура("Т, Н, В", Т, NULL, НаправлениеСортировки.Убыв));
        О.ВнешнийКод = Новый УникальныйИдентификатор("00000000-0000-0000-0000-0000000000ab"); О.Записать();
        С = О.Ссылка.Картинка.Получить();
        Равны = С.Т[0].К = Справочники.Склады.Главный И С.Н = NULL И С.В = НаправлениеСортировки.Убыв;
    """
    expression = "Строка(Равны) + Прав(О.Ссылка.ВнешнийКод, 2) + Прав(Пустой, 2)"
    assert evaluate(expression, statements) == "Даab00"


def test_table_created_in_a_rolled_back_transaction_is_created_again():
    statements = "НачатьТранзакцию(); Константы.НесколькоСкладов.Установить(Истина); ОтменитьТранзакцию();"
    assert evaluate("Константы.НесколькоСкладов.Получить()", statements) == "Нет"


def test_session_creates_only_the_tables_that_it_uses():
    session = get_template().open_session()
    evaluate("Справочники.Склады.Главный.Наименование", session=session)
    count_tables = "SELECT count(*) FROM sqlite_schema WHERE type = 'table'"
    assert session.host.connection.execute(count_tables).fetchone() == (1,)


def test_lone_surrogate_is_stored_as_the_replacement_character():
    statements = "О = Справочники.Склады.СоздатьЭлемент(); О.Наименование = Символ(55296); О.Записать();"
    expression = "КодСимвола(Справочники.Склады.НайтиПоНаименованию(Символ(55296)).Наименование) = 65533"
    assert evaluate(expression, statements) == "Да"
    assert select_rows('ВЫБРАТЬ "\ud800" ПОДОБНО "_"') == "Да"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("М.Имя + М.Версия + М.ОсновнойЯзык.КодЯзыка + ТекущийЯзык().Имя", "Торговля1.2.3ruРусский"),
        ("М.ВариантВстроенногоЯзыка = М.СвойстваОбъектов.ВариантВстроенногоЯзыка.Русский", "Да"),
        ("М.Справочники.Количество()", "4"),
        ("М.Справочники.Товары", "Товары и услуги"),
        ("М.Catalogs.Товары.Attributes.Вид.FillChecking = ПроверкаЗаполнения.ВыдаватьОшибку", "Да"),
        ("М.Справочники.Партии.Владельцы.Содержит(Справочники.Товары.Доставка.Метаданные())", "Да"),
        ('СтрСоединить(М.Справочники.Товары.ПолучитьИменаПредопределенных(), ",")', "Услуги,Доставка"),
        ('М.Справочники.Склады.СтандартныеРеквизиты.Найти("Код") = Неопределено', "Да"),
        ("М.Справочники.Товары.Формы[0].ПолноеИмя()", "Справочник.Товары.Форма.ФормаСписка"),
        ("М.Документы.Приход.Реквизиты.Сумма.Тип.КвалификаторыЧисла.РазрядностьДробнойЧасти", "2"),
        ('М.Документы.Приход.Реквизиты.Найти("Автор") = Неопределено', "Да"),
        ("М.ОпределяемыеТипы.Основание.Тип.Типы().Количество()", "2"),
        ("М.Подсистемы.Торговля.Подсистемы.Закупки.Состав[0].Имя", "Приход"),
        (
            'М.НайтиПоПолномуИмени("Document.Приход.ТабличнаяЧасть.Товары.Реквизит.Товар").Родитель().Имя',
            "Товары",
        ),
        ('М.НайтиПоТипу(Тип("РегистрНакопленияНаборЗаписей.Запасы")).ВидРегистра', "Остатки"),
        ("М.ПланыОбмена.Филиалы.Состав.Найти(М.Документы.Приход).АвтоРегистрация", "Запретить"),
        ("М.ОбщиеРеквизиты.Автор.Состав.Найти(М.Документы.Возврат).Использование", "Авто"),
        ("М.ФункциональныеОпции.НесколькоСкладов.Хранение = М.Константы.НесколькоСкладов", "Да"),
        ("М.ОбщиеМодули.Цены.Сервер И НЕ М.ОбщиеМодули.Цены.Глобальный", "Да"),
        ("М.Роли[0].Имя + М.WebСервисы.Количество()", "Кладовщик0"),
    ],
)
def test_metadata_reflects_the_sources(expression, expected):
    assert evaluate(expression, "М = Метаданные;") == expected


def test_absent_property_is_an_error_and_unimplemented_one_is_unsupported():
    with pytest.raises(BslError, match="Измерения"):
        evaluate("Метаданные.Документы.Приход.Измерения")
    with pytest.raises(Unsupported, match="Характеристики"):
        evaluate("Метаданные.Документы.Приход.Характеристики")


@pytest.mark.parametrize(
    "text",
    [
        "ВЫБРАТЬ ЕСТЬNULL(Х.Цена, 0) + &Скидка, Х.Товар.Что, Количество ИЗ Внешняя КАК Х",
        "ВЫБРАТЬ Регистратор ИЗ РегистрНакопления.Запасы.Обороты(, , &Периодичность)",
        "ВЫБРАТЬ * ПОМЕСТИТЬ А ИЗ &Таблица КАК Т; ВЫБРАТЬ А.Любое ИЗ А КАК А",
        "ВЫБРАТЬ П.Любое ИЗ (ВЫБРАТЬ &Поля ИЗ Справочник.Товары) КАК П",
        "ВЫБРАТЬ Товар ИЗ РегистрНакопления.Запасы.Остатки(&Дата, (Товар, Склад) В (&Пары) И &Условие)",
        "ВЫБРАТЬ Узел.Код, Ссылка.Вес ИЗ Справочник.Товары.Изменения",
        "ВЫБРАТЬ Товары.Ссылка",
    ],
)
def test_check_accepts_unknown_inputs(text):
    assert check_query(get_template().configuration, text) is None


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("ВЫБРАТЬ Т.Вез ИЗ Справочник.Товары КАК Т, Внешняя КАК Х ГДЕ Х.Поле > &П", "Т.Вез"),
        ("ВЫБРАТЬ Вес ПОМЕСТИТЬ А ИЗ Справочник.Товары; ВЫБРАТЬ Код ИЗ А", "Код"),
        ("ВЫБРАТЬ 1 ИЗ Справочник.Товар", "Справочник.Товар"),
        ("ВЫБРАТЬ ВЫРАЗИТЬ(&П КАК Справочник.Товары).Вез", "Вез"),
        ("ВЫБРАТЬ ЗНАЧЕНИЕ(Перечисление.ВидыТоваров.Нет)", "Перечисление.ВидыТоваров.Нет"),
        ("ВЫБРАТЬ Товар ИЗ РегистрНакопления.Запасы.Остатки(&Дата, Скад = &Склад)", "Скад"),
        ("ВЫБРАТЬ Вес ИЗ Справочник.Товары.Изменения", "Вес"),
    ],
)
def test_check_finds_an_unknown_name(text, subject):
    with pytest.raises(UnknownNameError) as raised:
        check_query(get_template().configuration, text)
    assert raised.value.subject == subject


def test_english_configuration_uses_english_names(tmp_path):
    (tmp_path / "Configuration").mkdir()
    (tmp_path / "Enums/Sizes").mkdir(parents=True)
    root = "<Configuration><name>Shop</name><enums>Enum.Sizes</enums></Configuration>"
    (tmp_path / "Configuration/Configuration.mdo").write_text(root, encoding="utf-8")
    (tmp_path / "Enums/Sizes/Sizes.mdo").write_text("<Enum><name>Sizes</name></Enum>", encoding="utf-8")
    session = InfobaseTemplate.read_project(tmp_path).open_session()
    assert (
        evaluate(
            "Metadata.Enums.Sizes.StandardAttributes[0].Name + Metadata.Enums[0].FullName()", session=session
        )
        == "RefEnum.Sizes"
    )
    with session.activate():
        columns = run_query("SELECT *, 1 FROM Enum.Sizes").columns
    assert [column.name for column in columns] == ["Ref", "Order", "Field1"]


def test_query_command_reads_a_project_with_fixtures(assay, tmp_path):
    fixtures = "catalogs: {Доп_Марки: [{ref: М, Наименование: Заря}], Товары: [{Доп_Марка: М}]}"
    (tmp_path / "data.yaml").write_text(fixtures, encoding="utf-8")
    text = "ВЫБРАТЬ Доп_Марка ИЗ Справочник.Товары ГДЕ НЕ Предопределенный"
    options = ("--project", PROJECTS / "trade/designer", "--extension", PROJECTS / "trade_extension/edt")
    result = assay("bsl", "query", *options, "--fixtures", "data.yaml", "--json", text)
    assert json.loads(result.stdout)["rows"] == [["Заря"]]
    assert assay("bsl", "query", text).returncode == 2


def test_fixtures_raise_no_events_and_accept_predefined_items():
    fixtures = """
    catalogs: {Товары: [{Картинка: abc, ВнешнийКод: 00000000-0000-0000-0000-0000000000ab}]}
    documents: {Приход: [{ref: П, Склад: Справочники.Склады.Главный}]}
    business_processes: {Согласование: [{ref: С}]}
    tasks: {Поручение: [{Наименование: Проверить, БизнесПроцесс: С}]}
    exchange_plans: {Филиалы: [{Код: Юг, Наименование: Южный}]}
    """
    template = InfobaseTemplate.read_project(PROJECTS / "trade/edt", (), parse_yaml(fixtures, Path("f.yaml")))
    text = """ВЫБРАТЬ Д.Автор, Д.Склад, З.Ссылка, З.БизнесПроцесс.Номер, Ф.Ссылка, Т.ВнешнийКод, Т.Картинка
        ИЗ Документ.Приход Д, Задача.Поручение З, ПланОбмена.Филиалы Ф, Справочник.Товары Т
        ГДЕ НЕ Ф.ЭтотУзел И НЕ Т.Предопределенный"""
    with template.open_session().activate():
        ((*values, uuid, storage),) = run_query(text).rows
        assert list(map(to_string, values)) == ["", "Главный склад", "Проверить", "000000001", "Южный"]
        assert (uuid.number, storage.get()) == (0xAB, "abc")


def test_presentation_in_a_query_calls_the_handler_of_the_manager_module(tmp_path):
    directory = shutil.copytree(PROJECTS / "trade/edt", tmp_path / "project")
    handler = """Процедура ОбработкаПолученияПредставления(Данные, Представление, СтандартнаяОбработка)
        СтандартнаяОбработка = Ложь;
        Запрос = Новый Запрос("ВЫБРАТЬ НРЕГ(Наименование) ИЗ Справочник.Склады");
        Представление = Запрос.Выполнить().Выгрузить()[0][0];
    КонецПроцедуры"""
    (directory / "src/Catalogs/Товары/ManagerModule.bsl").write_text(handler, encoding="utf-8")
    with InfobaseTemplate.read_project(directory).open_session().activate():
        rows = run_query("ВЫБРАТЬ Представление, ВРЕГ(Наименование) ИЗ Справочник.Товары").rows
    assert sorted(rows) == [["главный склад", "ДОСТАВКА ПО ГОРОДУ"], ["главный склад", "УСЛУГИ"]]
