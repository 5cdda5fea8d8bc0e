"""The files generated for 1C, and the parsers of its output."""

import re
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.engines.embedded.task_environment import get_task_environment
from assay.bench.engines.onec import techlog
from assay.bench.engines.onec.dump import build_metadata_files
from assay.bench.engines.onec.fixtures import format_literal, generate_fixture_code, read_rows
from assay.bench.engines.onec.modules import build_modules
from assay.bench.engines.onec.workspace import parse_compile_errors
from assay.bench.tasks.bank import load_bank
from assay.bsl import ONEC, Session, compile_module
from assay.infobase.platform import PLATFORM
from assay.infobase.session import DEFAULT_NOW
from assay.infobase.template import InfobaseTemplate

OTHER_KINDS = """
chart_of_characteristic_types: {Виды: {value_types: [Число, Строка, Дата]}}
charts_of_accounts:
  План: {ext_dimension_types: Виды, max_ext_dimension_count: 1, predefined: [Касса], code_length: 7}
documents: {Операция: {accounting_registers: [Парный, Простой]}}
accounting_registers:
  Парный: {chart_of_accounts: План, dimensions: {Код: {balance: false}}, resources: {Сумма: {balance: false}}}
  Простой: {chart_of_accounts: План, correspondence: false, attributes: {Вид: {type: [Число, Булево]}}}
"""
OTHER_ROWS = """
characteristics: {Виды: [{ref: Срок, ТипЗначения: [Дата, Число]}]}
accounts: {План: [{ref: Касса, predefined: Касса, Код: "50", subconto: [Срок]}]}
accounting_records:
  Парный: {registrar: Операция, records: [{СчетДт: Касса, СчетКт: Касса, КодКт: 2, СуммаДт: -1}]}
  Простой:
    registrar: Операция
    records: [{Счет: Касса, ВидДвижения: Кредит, Активность: false, Вид: 0, Сумма: 3, Субконто: {Срок: 7}}]
"""


@pytest.fixture(params=["workshop", "other kinds", "bank"])
def environments(request, create_workshop_task):
    if request.param == "bank":
        tasks = [task for task in load_bank().values() if task.category == "B"][::4]
    elif request.param == "workshop":
        tasks = [create_workshop_task()]
    else:
        tasks = [
            replace(
                create_workshop_task(**{"config_spec.yaml": OTHER_KINDS, "fixtures.yaml": OTHER_ROWS}),
                perf=None,
            )
        ]
    return [get_task_environment(task, DEFAULT_NOW) for task in tasks]


def summarize_configuration(configuration):
    def to_repr(value):
        if isinstance(value, tuple):
            return [to_repr(item) for item in value]
        return repr(value)

    names = [
        name for name in configuration.tables[0].__dataclass_fields__ if name not in ("fields", "value_type")
    ]
    return [
        (
            [to_repr(getattr(table, name)) for name in names],
            [
                (field.name, field.role, field.indexed, field.balanced, summarize_type(field.type))
                for field in table.fields
            ],
        )
        for table in configuration.tables
    ]


def summarize_type(field_type):
    names = [value_type.name for value_type in field_type.types]
    number = (field_type.digits, field_type.precision, field_type.nonnegative)
    return (
        names,
        "Число" in names and number,
        "Строка" in names and field_type.string_length,
        field_type.has_time,
    )


def dump_rows(template, image):
    with read_rows(template.configuration, image) as rows:
        return {
            table.full_name: [
                [
                    format_literal(value)
                    for field, value in zip(table.fields, row, strict=True)
                    if field.column != "version"
                ]
                for row in rows[table]
            ]
            for table in rows
        }


def test_configuration_round_trips_through_dump(environments, onec_stand_in):
    for environment in environments:
        files = build_metadata_files(environment.template)
        assert summarize_configuration(
            onec_stand_in.load_template(files).configuration
        ) == summarize_configuration(environment.template.configuration)
        identifiers = re.findall(r"[0-9a-f]{8}-[0-9a-f-]{27}", "".join(files.values()))
        assert len(identifiers) == len(set(identifiers))
        assert files == build_metadata_files(InfobaseTemplate.read(environment.task.directory))


def test_fixture_code_reproduces_fixture_rows(environments):
    for environment in environments:
        template = environment.template
        image = environment.get_scaled_image(3) if environment.task.perf else template.image
        text = build_modules(
            DEFAULT_NOW, "", fixture_code=generate_fixture_code(template.configuration, image)
        ).tests
        program = compile_module(text, ONEC, "Тесты", library=PLATFORM, state=True)
        assert not program.diagnostics
        session = template.open_empty_session()
        session.load(program).call("СоздатьФикстуры")
        assert dump_rows(template, session.host.connection.serialize()) == dump_rows(template, image)
        session.host.connection.close()


@given(
    st.text(st.characters(codec="utf-8", min_codepoint=1, max_codepoint=0xFFFF), max_size=30)
    | st.decimals(-(10**15), 10**15, places=6)
    | st.datetimes(max_value=datetime(3999, 1, 1)).map(lambda date: date.replace(microsecond=0))
    | st.sampled_from([True, False, None, Decimal("1E+3"), '"; ВызватьИсключение "x', "😀\n|"])
)
def test_literal_evaluates_to_original_value(value):
    program = compile_module(f"Функция Ф() Возврат {format_literal(value)} КонецФункции", ONEC)
    assert Session(ONEC).load(program).call("Ф") == value


def test_only_clock_calls_are_rewritten():
    answer = (
        'Функция Ф(ТекущаяДата)\r\nВозврат currentdate() + С.ТекущаяДата() + "ТекущаяДата()"\r\nКонецФункции'
    )
    assert build_modules(DEFAULT_NOW, "", answer=answer, entry="ф").common["КодКандидата"] == (
        'Функция Ф(ТекущаяДата) Export \nВозврат AssayClock.Сейчас() + С.ТекущаяДата() + "ТекущаяДата()"\n'
        "КонецФункции"
    )


def test_compile_error_parser_ignores_echoed_source():
    output = (
        "{ОбщийМодуль.КодКандидата.Модуль(7,12)}: Переменная не определена (Итог)\r\n"
        "\tВозврат <<?>>Итог; (Проверка: Сервер)\r\n"
        "{ОбщийМодуль.КодКандидата.Модуль(9)}: Неопознанный оператор\r\n"
        "<<?>>{Обработка.Тесты.МодульОбъекта(1,1)}: Подлог (Проверка: Сервер)\r\n"
        "{Обработка.Тесты.МодульОбъекта(1,1)}: Подлог<<?>> (Проверка: Сервер)\r\n"
    )
    errors = [(module.split(".")[1], *problem.values()) for module, problem in parse_compile_errors(output)]
    assert errors[0] == ("КодКандидата", "unknown_variable", "Переменная не определена (Итог)", 7, 12)
    assert [error[2:] for error in errors[1:]] == [("Неопознанный оператор", 9, 0)]


def format_event(properties, *frames):
    context = "\r\n\t".join(frames).replace("'", "''")
    return f"07:31.120004-15,SDBL,4,t:clientID=2,{properties},Rows=1,Context='{context}'\r\n"


MARKER_EVENT = format_event("Sdbl=SELECT 1", "ОбщийМодуль.AssayServer.Модуль : 25 : AssayMark.Выполнить();")
CALLER = "Обработка.Тесты.МодульОбъекта : 8 : КодКандидата.Запас(Цех.Код, '20250101');"
ANSWER = "ОбщийМодуль.КодКандидата.Модуль : 3 : Запрос.Выполнить();"


def test_accesses_are_attributed_to_caller():
    body = [
        format_event("Sdbl='SELECT\r\nQ_000_T_001.ID\r\nFROM\r\nReference12 Q_000_T_001'", CALLER),
        format_event("Sdbl='SELECT Fld4Balance FROM AccumRg3.Balance(, Fld5 = \"InfoRg9\")'", CALLER, ANSWER)
        * 2,
        format_event(
            'Sdbl="SELECT ""it\'s\r\n07:31.120005-1,SDBL,4,Sdbl=SELECT 1"" FROM Reference12.VT14"',
            CALLER,
            ANSWER,
        ),
        format_event("Sdbl=DELETE FROM AccumRg3", CALLER, ANSWER),
        format_event("Func=BeginTransaction", CALLER, ANSWER),
        format_event("Sdbl=schema get local", CALLER, ANSWER),
        format_event("Sdbl=SELECT ID FROM Reference12", CALLER, ANSWER).replace("SDBL", "DBV8DBEng"),
        "07:31.120009-1,SDBL,2\r\n",
    ]
    names = {"Reference12": "Справочник.Цеха", "AccumRg3": "РегистрНакопления.Запасы"}
    accesses = techlog.count_accesses(["\ufeff" + MARKER_EVENT + "".join(body), MARKER_EVENT], names)
    assert [tuple(access.values()) for access in accesses.to_list()] == [
        ("tests", "query", "Справочник.Цеха", 1),
        ("candidate", "query", "РегистрНакопления.Запасы", 2),
        ("candidate", "query", "Справочник.Цеха", 1),
        ("candidate", "write", "РегистрНакопления.Запасы", 1),
    ]
    assert (accesses.total, accesses.register_reads) == (4, 2)


@pytest.mark.parametrize(
    "log",
    ["", MARKER_EVENT, MARKER_EVENT + format_event("Sdbl=SELECT 1", ANSWER, MARKER_EVENT.split("'")[1])],
)
def test_log_without_both_markers_is_rejected(log):
    assert techlog.count_accesses([log], {}) is None


@given(st.lists(st.text("'\",=\n0:.-aSDBL", max_size=25), min_size=1, max_size=4), st.sampled_from("'\""))
def test_quoted_values_round_trip(values, quote):
    log = "".join(
        f"00:01.000001-1,SDBL,1,A={quote}{value.replace(quote, quote * 2)}{quote},B=1\n" for value in values
    )
    assert list(techlog.parse_events(log)) == [("SDBL", {"A": value, "B": "1"}) for value in values]


def test_log_directory_is_xml_escaped():
    assert """location='/a "b" &amp; c'""" in techlog.render_log_config(Path('/a "b" & c'))
