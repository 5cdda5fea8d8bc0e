import json
import shutil
from pathlib import Path

import pytest

from assay.bsl import Unsupported
from assay.infobase.project import check
from assay.infobase.project.check import check_project

GOOD = "ВЫБРАТЬ Т.Вес ИЗ Справочник.Товары КАК Т"
ADOPTED = "<objectBelonging>Adopted</objectBelonging>"


def list_messages(project):
    return [finding.message for finding in check_project(project.directory).diagnostics]


def add_method(project, body):
    project.add_goods().add_common_module("М", f"Функция Ф(П) Экспорт\n{body}\nКонецФункции")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('З = Новый Запрос("ВЫБРАТЬ Вис ИЗ Справочник.Товары"); З.Выполнить();', 'Поле не найдено "Вис"'),
        ('Т = "ВЫБРАТЬ 1 ИЗ"; З = Новый Запрос; З.Текст = Т; З.Выполнить();', "Ожидается"),
        ('Возврат "ВЫБРАТЬ Т.Вис ИЗ Справочник.Товары КАК Т";', 'Поле не найдено "Т.Вис"'),
        ('Возврат "ВЫБРАТЬ 1 ИЗ Справочник.Тавары КАК Т" + П;', 'Таблица не найдена "Справочник.Тавары"'),
        ("Возврат Пр;", "Переменная не определена (Пр)"),
        ("Возврат Новый Масив;", "Тип не определен (Масив)"),
    ],
)
def test_fault_is_reported(project, body, message):
    add_method(project, body)
    (actual,) = list_messages(project)
    assert message in actual


@pytest.mark.parametrize(
    "body",
    [
        'З = Новый Запрос("ВЫБРАТЬ Д.Вес ИЗ Справочник.Товары КАК Т " + П); З.Выполнить();',
        'З = Новый Запрос("ВЫБРАТЬ 1 ИЗ"); З.Текст = З.Текст + П; З.Выполнить();',
        'З = Новый Запрос("ВЫБРАТЬ 1 ИЗ"); Ф(З); З.Выполнить();',
        'Т = "ВЫБРАТЬ 1 ИЗ"; Ф(Т); З = Новый Запрос(Т); З.Выполнить();',
        'Возврат СтрЗаменить("ВЫБРАТЬ Т.Поле ИЗ Справочник.Товары КАК Т", "Поле", П);',
        'Возврат СтрЗаменить("ВЫБРАТЬ 1 ИЗ Справочник.Имя КАК Т", "Справочник.Имя", П);',
        'Возврат СтрШаблон("ВЫБРАТЬ %1 ИЗ Справочник.Товары", П);',
        'З = Новый Запрос("ВЫБРАТЬ Т.Поле, &П ИЗ ВТ КАК Т"); З.МенеджерВременныхТаблиц = П; З.Выполнить();',
        'Возврат "Выбрать файл из списка";',
    ],
)
def test_text_that_is_completed_at_run_time_is_not_an_error(project, body):
    add_method(project, body)
    assert list_messages(project) == []


@pytest.mark.parametrize("body", ["Возврат Новый КвантовыйЗапрос;", f"Возврат {' + '.join('1' * 600)};"])
def test_code_beyond_the_engine_is_unsupported_and_not_an_error(project, run_script, body):
    add_method(project, body)
    report = check_project(project.directory)
    assert (report.diagnostics, report.unsupported[0].line) == ([], 2)
    with pytest.raises(Unsupported):
        run_script("М.Ф(1);")


def test_lone_extension_may_use_the_modules_of_its_configuration(add_extension):
    extension = add_extension()
    extension.add_common_module("Чужой", '&После("П") Процедура Р_П() Скрытая(); КонецПроцедуры', ADOPTED)
    text = "Процедура П(Запрос) Пользователи.Найти(); Запрс.Выполнить(); КонецПроцедуры"
    extension.add_common_module("Свой", text, "<global>false</global>")
    report = check_project(extension.directory)
    assert [finding.message for finding in report.diagnostics] == ["Переменная не определена (Запрс)"]
    assert [finding.message.split()[-1] for finding in report.unsupported] == [
        "(Пользователи)",
        "(П)",
        "(Скрытая)",
    ]


def test_position_accounts_for_comments_and_doubled_quotes(project):
    add_method(project, 'Возврат "ВЫБРАТЬ\n// comment\n\n\t|\t""а"", Т.Вис\n\t|ИЗ Справочник.Товары КАК Т";')
    (finding,) = check_project(project.directory).diagnostics
    assert (finding.line, finding.column) == (5, len('\t|\t""а"", Т.') + 1)


def test_server_methods_of_a_form_see_its_attributes(project):
    project.add_goods()
    project.write_file(
        "Catalogs/Товары/Forms/Ф/Form.form", "<Form><attributes><name>Объект</name></attributes></Form>"
    )
    project.write_file(
        "Catalogs/Товары/Forms/Ф/Module.bsl",
        """&НаКлиенте Перем П; &НаСервере Перем П;
        &НаКлиенте Процедура К() ОткрытьФорму("Ф"); КонецПроцедуры
        &НаСервере Процедура С() Элементы.П.Видимость = Объект.Вес > Обект.Вес; К(); КонецПроцедуры""",
    )
    assert [message.split()[-1] for message in list_messages(project)] == ["(Обект)", "(К)"]


def test_designer_form_keeps_its_attributes_and_line_numbers(tmp_path):
    directory = shutil.copytree(Path(__file__).parents[2] / "projects/trade/designer", tmp_path / "trade")
    form = directory / "Documents/Приход/Forms/Проба/Ext/Form"
    form.mkdir(parents=True)
    description = '<Form><Title/><Attributes><Attribute name="Объект"/></Attributes></Form>'
    form.with_suffix(".xml").write_text(description, encoding="utf-8")
    text = (
        "&НаКлиенте\nПроцедура К()\nЗакрыть();\nКонецПроцедуры\nПроцедура С()\nХ = Объект + Нет;\nК(Объект);"
    )
    (form / "Module.bsl").write_text(f"{text}\nКонецПроцедуры", encoding="utf-8")
    findings = check_project(directory).diagnostics
    assert [(finding.line, finding.message.split()[-1]) for finding in findings] == [(6, "(Нет)"), (7, "(К)")]


@pytest.mark.parametrize("source_format", ["designer", "edt"])
def test_both_formats_are_checked_with_their_extension(source_format, tmp_path):
    projects = Path(__file__).parents[2] / "projects"
    extension = shutil.copytree(projects / "trade_extension" / source_format, tmp_path / "extension")
    assert check_project(projects / "trade" / source_format, [extension]).diagnostics == []
    path = next(extension.glob("**/Цены/**/Module.bsl"))
    path.write_text("Процедура Новая()\nХ = Нет;\nКонецПроцедуры", encoding="utf-8")
    (finding,) = check_project(projects / "trade" / source_format, [extension]).diagnostics
    assert (finding.file, finding.line) == (str(path), 2)


def test_only_changed_modules_are_compiled_again(project, monkeypatch):
    add_method(project, f'Возврат "{GOOD}";')
    project.add_common_module("Другой", "")
    assert list_messages(project) == []
    parsed, parse_sources = [], check.parse_sources
    monkeypatch.setattr(
        check, "parse_sources", lambda *values: parsed.append(values[0].name) or parse_sources(*values)
    )

    project.write_file("CommonModules/Другой/Module.bsl", "Процедура П() Х = У; КонецПроцедуры")
    assert (list_messages(project), parsed) == (["Переменная не определена (У)"], ["Другой"])
    project.write_file("Catalogs/Товары/Товары.mdo", "<Catalog><name>Товары</name></Catalog>")
    assert (list_messages(project)[1:], parsed) == (['Поле не найдено "Т.Вес"'], ["Другой"])


def test_command_prints_json_and_writes_sarif(project, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    add_method(project, f'Т = "{GOOD}";\nВозврат  Пр;')
    result = cli("bsl", "check", "--project", "Склад", "--json", "--sarif", "out.sarif")
    report = json.loads(result.out)
    assert (result.code, report["module_count"], report["query_count"], report["unsupported"]) == (
        1,
        1,
        1,
        [],
    )
    (finding,) = report["diagnostics"]
    assert finding["file"].replace("\\", "/") == "Склад/src/CommonModules/М/Module.bsl"
    assert (finding["line"], finding["column"], finding["message"]) == (
        3,
        10,
        "Переменная не определена (Пр)",
    )
    (entry,) = json.loads((tmp_path / "out.sarif").read_bytes())["runs"][0]["results"]
    location = entry["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"].endswith("/src/CommonModules/%D0%9C/Module.bsl")
    assert (entry["ruleId"], location["region"]) == ("unknown_variable", {"startLine": 3, "startColumn": 10})

    project.write_file("CommonModules/М/Module.bsl", "")
    result = cli("bsl", "check", "--project", "Склад", "--sarif", "out.sarif")
    assert (result.code, result.out) == (0, "0 errors in 1 module and 0 query texts.\n")
    (tmp_path / "notes.txt").write_text("mine")
    assert cli("bsl", "check", "--project", "Склад", "--sarif", "notes.txt").code == 2
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_run_command_loads_fixtures_and_locates_errors(project, cli, tmp_path):
    add_method(project, "Возврат 1 / П;")
    (tmp_path / "fixtures.yaml").write_text(
        "catalogs: {Товары: [{ref: винт, Наименование: Винт, Вес: 4}]}", "utf-8"
    )
    script = tmp_path / "М.bsl"
    script.write_text('Сообщить(М.Ф(Справочники.Товары.НайтиПоНаименованию("Винт").Вес)); М.Ф(0);', "utf-8")
    result = cli(
        "bsl", "run", script, "--project", project.directory, "--fixtures", tmp_path / "fixtures.yaml"
    )
    assert (result.code, result.out) == (1, "0,25\n")
    assert result.err.strip().endswith("Module.bsl:2: Деление на 0")


@pytest.mark.parametrize(
    "arguments",
    [
        ["check"],
        ["check", "a.bsl", "--project", "."],
        ["check", "--project", "absent"],
        ["run", "a.bsl", "--extension", "."],
    ],
)
def test_invalid_arguments_exit_2(cli, arguments):
    assert cli("bsl", *arguments).code == 2
