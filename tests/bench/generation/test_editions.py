import json
from dataclasses import replace
from pathlib import Path

import pytest

from assay.bench.generation.edition import load_edition
from assay.bench.generation.explorer import MetadataExplorer
from assay.bench.tasks.bank import load_bank
from assay.core.errors import InputError
from assay.models import ToolCall

RULES = load_edition().rules.metadata


@pytest.fixture
def task(bank):
    return load_bank(bank)["B1"]


def test_distractors_are_determined_by_seed(task):
    def list_names(**changes):
        return list(MetadataExplorer(task, RULES.model_copy(update=changes)).structures)

    assert list_names() == list_names() == sorted(list_names()) != list_names(seed=2)
    assert len(list_names()) > RULES.distractors
    assert list_names(distractors=0) == ["Справочник.Книги"]


def test_distractor_group_with_colliding_name_is_skipped(task):
    colliding_task = replace(task, files={"config_spec.yaml": "catalogs: {Водители: {}}"})
    structures = MetadataExplorer(colliding_task, RULES.model_copy(update={"distractors": 60})).structures
    assert "Стаж" not in structures["Справочник.Водители"] and "Документ.ПутевойЛист" not in structures


@pytest.mark.parametrize(
    ("tool", "arguments", "expected"),
    [
        ("list_objects", {}, "Справочник.Книги"),
        ("list_objects", {"kind": "справочники"}, "Справочник.Книги"),
        ("list_objects", {"kind": "Форма"}, "Такого класса нет"),
        ("search_objects", {"query": "книга"}, "Справочник.Книги"),
        ("search_objects", {"query": "цены обложек"}, "Справочник.Книги"),
        ("search_objects", {"query": "(?!"}, "Ничего не найдено"),
        ("search_objects", {"query": 5}, "Ожидается объект JSON"),
        ("get_structure", {"name": "СправочникСсылка.книги"}, "Иерархия: групп и элементов"),
        ("get_structure", {"name": "Catalog.Книги.Авторы"}, "Табличная часть Авторы"),
        ("get_structure", {"name": "Справочник.Книга"}, "Похожие имена: Справочник.Книги"),
        ("get_structure", [], "Ожидается объект JSON"),
        ("run_tests", {}, "Такого инструмента нет"),
    ],
)
def test_tool_call_results(task, tool, arguments, expected):
    assert expected in MetadataExplorer(task, RULES).execute_call(ToolCall("1", tool, json.dumps(arguments)))


def test_expected_objects_of_prism_tasks_are_retrievable(shared):
    for task in load_bank(shared / "prism/tasks", category="B").values():
        explorer = MetadataExplorer(task, RULES)
        for name in task.expected_objects:
            assert explorer.get_opened_object(ToolCall("1", "get_structure", json.dumps({"name": name}))), (
                name
            )


def test_user_edition_name_includes_content_digest():
    Path("editions").mkdir()
    Path("editions/terse.yaml").write_text("extends: repair\naxes: [S, M]\nmetadata: {seed: 2}")
    first = load_edition("terse")
    assert (first.rules.repair_rounds, first.rules.metadata.seed, first.rules.axes) == (2, 2, ["S", "M"])
    Path("editions/terse.yaml").write_text("extends: repair\naxes: [S]")
    assert first.name.startswith("terse-") and load_edition("editions/terse.yaml").name != first.name


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("extends: cor", r":1: .*did you mean 'core'"),
        ("extends: core\nrepair_round: 1", r":2: .*did you mean 'repair_rounds'"),
        ("extends: core\nprompts:\n  task: $tests", r":3: .*must contain \$prompt"),
        ("extends: core\naxes: []", r":2: "),
    ],
)
def test_invalid_edition_error_names_line(text, error):
    Path("mine.yaml").write_text(text)
    with pytest.raises(InputError, match=error):
        load_edition("mine.yaml")
