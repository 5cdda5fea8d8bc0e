import pytest
from model_server import SOLUTION, clean_environment, protocol, server, start_server

__all__ = ["clean_environment", "protocol", "server", "start_server"]


@pytest.fixture
def bank(tmp_path):
    """Four tasks of category A and one of B."""
    directory = tmp_path / "bank"
    files = {}
    for number in range(1, 5):
        files[f"category_a/A{number}/task.yaml"] = (
            f"{{id: A{number}, name: Удвоение, category: A, difficulty: easy, entry_point: Удвоить,\n"
            f"signature: Функция Удвоить(Число), prompt: Задача-{number}. Удвоить число за $5.}}"
        )
        files[f"category_a/A{number}/tests.yaml"] = "tests: [{args: [43210], expected: 86420}]"
        files[f"category_a/A{number}/canonical.bsl"] = SOLUTION.strip("`bsl")
    files["category_b/B1/task.yaml"] = (
        "{id: B1, name: Книги, category: B, difficulty: easy, prompt: Сосчитать книги.,\n"
        "entry_point_patterns: [Сосчитать], expected_objects: [Справочник.Книги]}"
    )
    files["category_b/B1/config_spec.yaml"] = (
        "catalogs:\n  Книги:\n    hierarchical: true\n    "
        "attributes: {ЦенаОбложки: {length: 10, precision: 2}}\n"
        "    tabular_sections: {Авторы: {attributes: {Фамилия: {type: Строка, length: 30}}}}\n"
    )
    files["category_b/B1/fixtures.yaml"] = "catalogs: {}"
    files["category_b/B1/tests.bsl"] = (
        "Функция ПрогнатьТест() Экспорт\n"
        'Возврат "PASSED=" + ?(КодКандидата.{{ENTRY}}() = 0, 1, 0) + ";TOTAL=1;";\nКонецФункции'
    )
    files["category_b/B1/canonical.bsl"] = "Функция Сосчитать() Экспорт\nВозврат 0;\nКонецФункции"
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text, encoding="utf-8")
    return directory
