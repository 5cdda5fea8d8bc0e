import json
from pathlib import Path

WORKSHOP = Path(__file__).parent / "workshop"
BALANCE_QUERY = "ВЫБРАТЬ Деталь, ШтукОстаток КАК Штук ИЗ РегистрНакопления.Запасы.Остатки(&Дата, Цех = &Цех)"
PARAMETERS = ("--param", "Дата=Дата(2025, 5, 1)", "--param", 'Цех=Спр("Цеха", "Литейный")')


def test_query_prints_a_table_or_json(assay):
    table = assay("bsl", "query", "--task", WORKSHOP, BALANCE_QUERY, *PARAMETERS)
    assert table.stdout.splitlines()[-1].split() == ["Винт", "7.5"]
    data = assay("bsl", "query", "--task", WORKSHOP, "-", *PARAMETERS, "--json", input=BALANCE_QUERY)
    assert json.loads(data.stdout) == {"columns": ["Деталь", "Штук"], "rows": [["Винт", 7.5]]}


def test_invalid_query_exits_1_and_missing_task_exits_2(assay):
    invalid = assay("bsl", "query", "--task", WORKSHOP, "ВЫБРАТЬ Цена ИЗ Справочник.Детали")
    assert (invalid.returncode, 'Поле не найдено "Цена"' in invalid.stderr) == (1, True)
    missing = assay("bsl", "query", "--task", "nowhere", "ВЫБРАТЬ 1")
    assert (missing.returncode, "config_spec.yaml" in missing.stderr) == (2, True)


def test_run_uses_the_infobase_of_the_task(assay, tmp_path):
    (tmp_path / "m.bsl").write_text('Сообщить(Спр("Детали", "Винт").Вес);', encoding="utf-8")
    assert assay("bsl", "run", "m.bsl", "--task", WORKSHOP).stdout == "0,13\n"
