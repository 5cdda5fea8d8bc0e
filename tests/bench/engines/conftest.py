import importlib
import shutil
from pathlib import Path

import pytest

from assay.bench.tasks.bank import load_task

TESTS_DIRECTORY = Path(__file__).parents[2]
TASK = "{id: W1, name: Запас, category: B, difficulty: easy, prompt: Запас, entry_point_patterns: [Запас]}"
SCRIPT = """#Область Тесты
Функция ПрогнатьТест() Экспорт
    СоздатьФикстуры(); СоздатьФикстуры();
    Лог = ""; Прошло = 0;
    Для Номер = 1 По 2 Цикл
        Попытка
            Итог = КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный"));
            Если Итог + 0 = 8.5 Тогда Прошло = Прошло + 1;
            Иначе Лог = Лог + "тест" + Номер + " FAIL: " + Итог + "; "; КонецЕсли;
        Исключение
            Лог = Лог + "тест" + Номер + " ИСКЛЮЧЕНИЕ; ";
        КонецПопытки;
    КонецЦикла;
    Возврат "PASSED=" + Прошло + ";TOTAL=2;" + Лог;
КонецФункции
#КонецОбласти"""
PERF = """p_opt: 0
sizes: [10, 40]
grow:
  catalog: {name: Детали}
  accumulation: {register: Запасы, record: {Цех: Литейный, Деталь: $unit, Штук: 1}}
call: 'КодКандидата.{{ENTRY}}(Спр("Цеха", "Литейный"))'
"""
CANONICAL = """Функция Запас(Цех)
Возврат РегистрыНакопления.Запасы.Остатки(, Новый Структура("Цех", Цех)).Итог("Штук");
КонецФункции"""


@pytest.fixture
def create_workshop_task(tmp_path):
    """Returns a factory for W1, a category B task with every object kind, in `tmp_path / "platform"`."""

    def create_task(**overrides):
        directory = shutil.copytree(
            TESTS_DIRECTORY / "infobase/workshop", tmp_path / "platform/W1", dirs_exist_ok=True
        )
        files = {"task.yaml": TASK, "tests.bsl": SCRIPT, "perf.yaml": PERF, "canonical.bsl": CANONICAL}
        for name, text in (files | overrides).items():
            (directory / name).write_text(text, encoding="utf-8")
        return load_task(directory)

    return create_task


@pytest.fixture
def onec_stand_in(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(TESTS_DIRECTORY / "stand_ins")
    monkeypatch.setenv("ASSAY_1C_BASES", str(tmp_path / "bases"))
    return importlib.import_module("onec")
