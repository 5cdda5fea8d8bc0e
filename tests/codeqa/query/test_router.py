import pytest

from assay.codeqa import CodeQA
from assay.codeqa.query.question import parse_question
from assay.codeqa.query.router import classify_question


@pytest.mark.parametrize(
    ("query", "intent", "sub_intent"),
    [
        ("Where is ParcelSorter defined?", "definition", "symbol"),
        ("В каком модуле объявлена функция ВзвеситьПосылку?", "definition", "symbol"),
        ("How does the sorting of parcels work?", "explanation", "topic"),
        ("Как работает OrderService?", "explanation", "symbol"),
        ("What does sorter.py do?", "explanation", "file"),
        ("cookie storage and expiry", "explanation", "topic"),
        ("who calls postage_for", "usages", "symbol"),
        ("ГДЕ ИСПОЛЬЗУЕТСЯ postage_for?", "usages", "symbol"),
        ("Which tests cover lost parcels?", "tests", "topic"),
        ("Есть ли тесты на sorter.py?", "tests", "file"),
        ("Open post\\tariffs.py", "open_file", "file"),
        ("Покажи README.md", "open_file", "file"),
        ("Where does the daemon start?", "entry_points", "topic"),
        ("Какая точка входа у сортировщика?", "entry_points", "topic"),
        ("What does the README say about customs?", "documentation", "file"),
        ("Что в документации про таможню?", "documentation", "topic"),
        ("What is the capital of Chile?", "out_of_scope", "none"),
        ("Посоветуй фильм на выходные", "out_of_scope", "none"),
        ("Кто вызывает postage_for?".encode().decode("ascii", "surrogateescape"), "usages", "symbol"),
        ("???", "out_of_scope", "none"),
    ],
)
def test_question_is_routed_to_its_intent_and_sub_intent(query, intent, sub_intent):
    route = classify_question(parse_question(query))
    assert (route.intent, route.sub_intent) == (intent, sub_intent)


def test_everyday_subject_is_in_scope_if_the_repository_defines_it(create_snapshot):
    weather = CodeQA(create_snapshot({"sky.py": "def weather_forecast():\n    return 'rain'\n"}))
    assert classify_question(parse_question("weather forecast")).intent == "out_of_scope"
    assert weather.ask("weather forecast").mode == "normal"
