"""Tasks on a project: an answer as a new common module, and as a method of one of the project's modules."""

import json
import shutil
from dataclasses import replace

import pytest

from assay import bench
from assay.bench.engines.embedded import platform
from assay.bench.engines.embedded.engine import EmbeddedEngine
from assay.bench.engines.jobs import Job, Stage
from assay.bench.engines.project_transfer import execute_jobs
from assay.bench.generation.dialogue import Dialogue
from assay.bench.generation.edition import load_edition
from assay.bench.scoring.rules import load_rules
from assay.bench.tasks.bank import load_task
from assay.core.errors import InputError
from assay.models import ToolCall
from assay.workers.pool import WorkerPool

CONDITIONS = load_rules().conditions
NUMBER = "<type><types>Number</types><numberQualifiers><precision>10</precision></numberQualifiers></type>"
ITEM = "<type><types>CatalogRef.Товары</types></type>"
PROJECT = {
    "Configuration/Configuration.mdo": """<Configuration><name>Склад</name>
        <scriptVariant>Russian</scriptVariant>
        <commonModules>CommonModule.Расчеты</commonModules><catalogs>Catalog.Товары</catalogs>
        <documents>Document.Приход</documents>
        <accumulationRegisters>AccumulationRegister.Запасы</accumulationRegisters></Configuration>""",
    "CommonModules/Расчеты/Расчеты.mdo": """<CommonModule><name>Расчеты</name>
        <server>true</server></CommonModule>""",
    "CommonModules/Расчеты/Module.bsl": """Функция Кратность(Товар, Запасная = ")") Экспорт
        Попытка Возврат Товар.Упаковка; Исключение Возврат Товар.Кратность; КонецПопытки;
        КонецФункции""",
    "Catalogs/Товары/Товары.mdo": f"""<Catalog><name>Товары</name><descriptionLength>50</descriptionLength>
        <attributes><name>Кратность</name>{NUMBER}</attributes></Catalog>""",
    "AccumulationRegisters/Запасы/Запасы.mdo": f"""<AccumulationRegister><name>Запасы</name>
        <dimensions><name>Товар</name>{ITEM}</dimensions><resources><name>Штук</name>{NUMBER}</resources>
        </AccumulationRegister>""",
    "Documents/Приход/Приход.mdo": f"""<Document><name>Приход</name>
        <registerRecords>AccumulationRegister.Запасы</registerRecords>
        <attributes><name>Товар</name>{ITEM}</attributes></Document>""",
    "Documents/Приход/ObjectModule.bsl": """#Если Сервер Тогда
Перем Множитель;
&НаСервере
Процедура ОбработкаПроведения(Отказ, Режим)
    ВызватьИсключение "секрет";
КонецПроцедуры
Процедура ПередЗаписью(Отказ, РежимЗаписи, Режим)
    Множитель = Количество();
КонецПроцедуры
Функция Количество() Возврат 2; КонецФункции
#КонецЕсли""",
}
TASK = "name: Т\ncategory: B\ndifficulty: easy\nprompt: Задача\nproject: ../../project\n"
FIXTURES = "catalogs: {Товары: [{ref: Болт, Наименование: Болт, Кратность: 5}]}"
POSTING = """Процедура ОбработкаПроведения(Отказ, Режим)
    Движения.Запасы.Записывать = Истина;
    Запись = Движения.Запасы.ДобавитьПриход();
    Запись.Период = Дата; Запись.Товар = Товар; Запись.Штук = Количество() * Множитель;
КонецПроцедуры
Функция Количество() Возврат 7; КонецФункции"""
PACKING = "Функция Упаковать(Товар)\nВозврат Расчеты.Кратность(Товар);\nКонецФункции"
POST_DOCUMENT = """Приход = Документы.Приход.СоздатьДокумент(); Приход.Дата = '2025-01-01';
    Приход.Товар = Спр("Товары", "Болт"); Приход.Записать(РежимЗаписиДокумента.Проведение);"""
TASKS = {
    "POST": {
        "task.yaml": f"id: POST\n{TASK}module: Документ.Приход.МодульОбъекта\n"
        "entry_point: ОбработкаПроведения\nexpected_objects: [РегистрНакопления.Запасы]\n",
        "tests.bsl": f"""Процедура Проведение() Экспорт {POST_DOCUMENT}
            Штук = РегистрыНакопления.Запасы.Остатки().Итог("Штук");
            Если Штук <> 14 Тогда ВызватьИсключение "не 14"; КонецЕсли;
            КонецПроцедуры""",
        "perf.yaml": "p_opt: 0\nsizes: [2, 8]\ngrow: {catalog: {name: Товары}}\n"
        f"call: |\n  {' '.join(POST_DOCUMENT.split())}",
        "canonical.bsl": POSTING,
    },
    "PACK": {
        "task.yaml": f"id: PACK\n{TASK}expected_objects: [Справочник.Товары, ОбщийМодуль.Расчеты]\n",
        "tests.bsl": """Процедура Болт() Экспорт
            Если КодКандидата.{{ENTRY}}(Спр("Товары", "Болт")) <> 5 Тогда ВызватьИсключение "не 5"; КонецЕсли;
            КонецПроцедуры""",
        "canonical.bsl": PACKING,
    },
}


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, "utf-8")


@pytest.fixture
def bank(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_CACHE_DIR", str(tmp_path / "cache"))
    write_files(tmp_path / "bank/project/src", PROJECT)
    for name, files in TASKS.items():
        write_files(tmp_path / "bank/category_b" / name, files | {"fixtures.yaml": FIXTURES})
    return tmp_path / "bank"


def run_test(bank, task_id, code):
    (test,) = platform.run_tests(load_task(bank / "category_b" / task_id), code, CONDITIONS)["tests"]
    return test


def test_gate_accepts_both_forms(bank):
    result = bench.check(bank=bank, jobs=1)
    assert result.passed, result.findings


def test_accesses_of_project_modules_are_the_answers_but_their_errors_are_not(bank):
    test = run_test(bank, "PACK", PACKING)
    assert (test["touched"], test["handled"], "failure" in test) == (["Справочник.Товары"], [], False)


@pytest.mark.parametrize("name", ["ОбработкаПроведения", "Провести"])
def test_answer_replaces_only_the_entry_point(bank, name):
    test = run_test(bank, "POST", POSTING.replace("ОбработкаПроведения", name))
    assert not {"failure", "error", "gap"} & test.keys()
    assert test["touched"] == ["РегистрНакопления.Запасы"]


def test_errors_have_the_lines_of_the_answer(bank):
    task = load_task(bank / "category_b/POST")
    trial = platform.run_tests(task, POSTING.replace("Движения.Запасы.Д", "Проводки.Запасы.Д"), CONDITIONS)
    assert [problem["line"] for problem in trial["invented"]] == [3]
    statement = "Попытка Товар.Нет(); Исключение КонецПопытки; Движения.Запасы.Записывать"
    (handled,) = run_test(bank, "POST", POSTING.replace("Движения.Запасы.Записывать", statement))["handled"]
    assert (handled["line"], "module" in handled) == (2, False)
    error = run_test(bank, "POST", POSTING.replace("Запись.Штук", "Запись.Масса"))["error"]
    assert (error["line"], "Масса" in error["message"], "module" in error) == (4, True, False)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Приход.МодульОбъекта", "Приход.МодульОбекта", "task.yaml:7: .*'Документ.Приход.МодульОбъекта'"),
        ("../../project", "../project", "task.yaml:6: project: .* is not a directory"),
        ("entry_point: ОбработкаПроведения", "", "`module` requires `entry_point`"),
        ("project: ../../project", "", "require `project`"),
        ("РегистрНакопления.Запасы", "РегистрНакопления.Запас", "did you mean 'РегистрНакопления.Запасы'"),
    ],
)
def test_invalid_task_is_rejected(bank, replace_in, old, new, cause):
    replace_in(bank / "category_b/POST/task.yaml", old, new)
    with pytest.raises(InputError, match=cause):
        platform.validate_task(load_task(bank / "category_b/POST"))


def test_fingerprint_follows_the_content_of_the_project(bank):
    def get_fingerprint():
        return load_task(bank / "category_b/PACK").fingerprint

    original, module = get_fingerprint(), bank / "project/src/CommonModules/Расчеты/Module.bsl"
    module.write_text(module.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    write_files(bank / "project", {"README.md": "", ".git/config.xml": ""})
    assert get_fingerprint() == original
    module.write_text("", "utf-8")
    assert get_fingerprint() != original


def test_worker_without_the_project_receives_it(bank, tmp_path):
    task = load_task(bank / "category_b/PACK")
    platform.validate_task(task)
    shutil.rmtree(bank / "project")
    job = Job(Stage.TESTS, EmbeddedEngine(), task, PACKING, CONDITIONS, "")
    pool = WorkerPool(1, environment={"ASSAY_CACHE_DIR": str(tmp_path / "remote")})
    ((_, trial),) = execute_jobs(pool, [job])
    assert trial["tests"][0]["touched"] == ["Справочник.Товары"]
    assert [path.name for path in (tmp_path / "remote/projects").iterdir()] == [task.project.digest]


def test_project_that_changed_after_loading_is_not_used(bank):
    task = load_task(bank / "category_b/PACK")
    write_files(bank / "project/src", {"CommonModules/Расчеты/Module.bsl": ""})
    with pytest.raises(InputError, match="no longer has the hash"):
        list(execute_jobs(WorkerPool(1), [Job(Stage.TESTS, EmbeddedEngine(), task, PACKING, CONDITIONS, "")]))


def test_run_verifies_without_the_project(bank, assay, write_answers, tmp_path):
    answers = write_answers({"right": POSTING, "wrong": POSTING.replace("7", "8")}, task="POST")
    process = assay("bench", "score", "--experiment", answers, "--bank", bank, "--out", "run", "--json")
    assert process.returncode == 0, process.stderr
    scores = [group["runs"][0]["scores"] for group in json.loads(process.stdout)["tasks"]]
    assert [(score["M"], score["O"], score["P"]) for score in scores] == [(10, 10, 10), (0, None, 10)]
    shutil.rmtree(bank)
    shutil.rmtree(tmp_path / "cache")
    assert assay("verify", "run").returncode == 0


@pytest.fixture
def large_task(bank, replace_in):
    names = [f"{prefix}{number}" for prefix in ("Банки", "Валюты") for number in range(150)]
    files = {f"Catalogs/{name}/{name}.mdo": f"<Catalog><name>{name}</name></Catalog>" for name in names}
    write_files(bank / "project/src", files)
    entries = "".join(f"<catalogs>Catalog.{name}</catalogs>" for name in names)
    replace_in(bank / "project/src/Configuration/Configuration.mdo", "<documents>", f"{entries}<documents>")
    return load_task(bank / "category_b/POST")


def test_tools_group_long_lists_and_show_only_headers(large_task):
    dialogue = Dialogue(large_task, load_edition("core").rules)

    def call_tool(tool, **arguments):
        return dialogue.explorer.execute_call(ToolCall("1", tool, json.dumps(arguments))).split("\n")

    assert "Документ.Приход.МодульОбъекта" in dialogue.initial_messages[-1].content
    assert "Справочник: 301" in call_tool("list_objects")
    assert call_tool("list_objects", kind="Справочники")[1:] == [
        "Справочник.Б: 150",
        "Справочник.В: 150",
        "Справочник.Т: 1",
    ]
    assert len(call_tool("list_objects", kind="Справочник.В")) == 150
    assert call_tool("search_objects", query="кратность") == ["Справочник.Товары", "ОбщийМодуль.Расчеты"]
    assert call_tool("get_structure", name="Расчеты")[-1] == '    Функция Кратность(Товар, Запасная = ")")'
    assert "секрет" not in "".join(dialogue.explorer.structures.values())


def test_schema_edition_shows_the_objects_of_the_task(large_task):
    rules = load_edition("schema").rules
    shown_objects = Dialogue(large_task, rules).shown_objects
    assert shown_objects == ["Документ.Приход", "РегистрНакопления.Запасы", "Справочник.Товары"]
    with pytest.raises(InputError, match="list those to show in `expected_objects`"):
        Dialogue(replace(large_task, expected_objects=[]), rules)
