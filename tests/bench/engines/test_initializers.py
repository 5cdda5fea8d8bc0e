from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.engines.embedded import algorithm
from assay.bench.engines.initializers import wrap_initializers
from assay.bench.engines.onescript.instrumentation import instrument_workload
from assay.bench.scoring.rules import load_rules
from assay.bench.tasks.task import Case, Category
from assay.bench.tasks.templates import load_template_task
from assay.bsl import Session, compile_module

TASK = replace(load_template_task(Category.A), cases=[Case([1], None)])
CONDITIONS = load_rules().conditions
METHODS = """Перем База;
Функция ЧислоПовторов(А) Возврат База; КонецФункции
Процедура Заполнить() Присвоить(); КонецПроцедуры
Процедура Присвоить() База = 7; КонецПроцедуры
Процедура Пример() База = ЧислоПовторов(1) + 100; КонецПроцедуры
"""


def run_body(body):
    trial = algorithm.run_tests(TASK, METHODS + body, CONDITIONS)
    return trial["diagnostics"] or trial["calls"][0]


@pytest.mark.parametrize(
    "body",
    [
        "База = 7",
        "База = 7; // семь",
        "Заполнить();",
        "Х = 3;\nУ = Х + 4;\nБаза = У;",
        "База = 0;\nДля Н = 1 По 7 Цикл\nБаза = База + 1;\nКонецЦикла;",
        "#Область Инициализация\nБаза = 7;\n#КонецОбласти",
        "#Область Пример\nСообщить(ЧислоПовторов(НетТакой));\n#КонецОбласти\nБаза = 7;",
        "База = 7;\nР = ЧислоПовторов(1);\nБаза = Р + 1;\nПример();",
        "База = 7;\nБаза = ЧислоПовторов(1);\nДля Каждого Э Из База Цикл Сообщить(Э); КонецЦикла;",
        "База = ЧислоПовторов(1);\nБаза = 3;\nБаза = База + 4;",
        "База = 7;\r\nХ = 1 / 0;\r\nНетТакой();",
        "База = 7;\nЭта функция возвращает базу.",
    ],
)
def test_initializers_run_and_usage_examples_do_not(body):
    assert run_body(body) == {"value": 7}


def test_usage_example_in_a_region_is_dropped():
    code = "Функция Ф(А) Возврат 7; КонецФункции\n#Область Пример\nФ(НетТакой);\n#КонецОбласти"
    assert algorithm.run_tests(TASK, code, CONDITIONS)["calls"] == [{"value": 7}]


def test_dropped_lines_are_listed():
    code = METHODS + "Пример();\n\nБаза = 7;\nСообщить(ЧислоПовторов(1));"
    assert algorithm.list_dropped_lines(TASK, code, CONDITIONS) == [6, 9]


def test_initializer_errors_keep_their_line():
    assert run_body("Пример();\nБаза = 1 / 0;")["error"]["line"] == 7
    assert run_body("Пример();\nБаза = НетТакой();")[0]["line"] == 7


@given(
    st.lists(
        st.sampled_from(
            [
                "База = 7",
                ";",
                "\n",
                "Пример()",
                "Если База Тогда ",
                "КонецЕсли ",
                '"',
                "(",
                "~М: ",
                "#Область А\n",
            ]
        ),
        max_size=10,
    )
)
def test_any_body_keeps_its_line_count(parts):
    code = METHODS + "".join(parts)
    assert wrap_initializers(code, "ЧислоПовторов").count("\n") == code.count("\n")


def test_onescript_workload_records_each_result():
    call = algorithm.CALL_CANDIDATE
    workload = instrument_workload(f"М = Новый Массив(2); {call}(Х); {call}({call}(Х) + 1);", "Найти")
    # An array stands in for the candidate: its method Найти is the entry point.
    declarations = "Var AssayCandidate, AssayResults;\n"
    setup = "AssayResults = New Array; AssayCandidate = New Array; AssayCandidate.Add(5); Х = 5;"
    source = declarations + workload.replace("EndFunction", f"EndFunction {setup}")
    assert list(Session().load(compile_module(source)).get_variable("AssayResults")) == [0, 0, None]
