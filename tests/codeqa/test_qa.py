import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assay.codeqa import CodeQA
from assay.core.errors import InputError

FILES = {
    "post/parcels.py": '''from post.tariffs import postage_for

class Parcel:
    """A box on its way."""

    def stamp(self):
        return postage_for(self.weight)

class ExpressParcel(Parcel):
    pass
''',
    "post/tariffs.py": "def postage_for(weight):\n    # Once called old_postage.\n    return weight * 3\n",
    "post/blueprint.py": "class Blueprint:\n    size = 1\n",
    "post/zipper.py": "def decompress(label):\n    return label\n",
    "post/cookies.py": "def keep_cookie(jar):\n    return jar.storage\n",
    "post/cli.py": "def main():\n    pass\n\nif __name__ == '__main__':\n    main()\n",
    "post/long.py": "".join(f"LINE_{number} = {number}\n" for number in range(1, 351)),
    "tests/test_tariffs.py": "def test_heavy():\n    assert postage_for(2) == 6\n\ndef hello():\n    pass\n",
    "docs/tariffs.md": "# Postage\n\nPostage grows with weight. See `postage_for`, not `flat_postage`.\n",
    "CommonModules/РаботаСЦенами.xml": "<CommonModule/>\n",
    "CommonModules/РаботаСЦенами/Ext/Module.bsl": "Функция РассчитатьСкидку(Сумма)\nКонецФункции\n",
}


@pytest.fixture
def qa(create_snapshot):
    return CodeQA(create_snapshot(FILES))


MODULE = "CommonModules/РаботаСЦенами/Ext/Module.bsl"


@pytest.mark.parametrize(
    ("query", "path"),
    [
        # For the same name, the intent selects the file.
        ("Where is postage_for defined?", "post/tariffs.py"),
        ("Who calls postage_for?", "post/parcels.py"),
        ("Which tests cover postage_for?", "tests/test_tariffs.py"),
        ("What do the docs say about postage_for?", "docs/tariffs.md"),
        ("Open tariffs.py", "post/tariffs.py"),
        ("Where does the program start?", "post/cli.py"),
        ("Parcel", "post/parcels.py"),
        ("How does ExpressParcel.stamp work?", "post/parcels.py"),
        ("Where is tariffs.postage_for defined?", "post/tariffs.py"),
        ("compressing labels", "post/zipper.py"),
        ("cookie storage", "post/cookies.py"),
        ("Как устроен блюпринт?", "post/blueprint.py"),
        ("Как хранятся куки?", "post/cookies.py"),
        ("Как рассчитываются скидки?", MODULE),
        ("How is the discount calculated?", MODULE),
        ("Где определена РаботаСЦенами.РассчитатьСкидку?", MODULE),
        ("Открой модуль РаботаСЦенами", MODULE),
        ("Открои\u0306 модуль РаботаСЦенами", MODULE),
    ],
)
def test_best_file_is_cited_and_quoted_exactly(qa, query, path):
    answer = qa.ask(query)
    assert (answer.mode, answer.hits[0].path) == ("normal", path)
    quotes = re.findall(r"`(\S+):(\d+)-?(\d*)`\n```\w*\n(.*?)\n```", answer.text, re.DOTALL)
    assert quotes[0][0] == path
    for cited, first, last, quote in quotes:
        assert quote.split("\n") == FILES[cited].split("\n")[int(first) - 1 : int(last or first)]


LONG_CLAUSE = "when the very same heavy box is sent again and again by one of our customers?"


@pytest.mark.parametrize(
    ("query", "mode"),
    [
        ("Where is ParcelTariff defined?", "not_found"),
        ("Как работает РассчитатьНаценку?", "not_found"),
        ("How does Parcel.decompress work?", "not_found"),
        ("Who calls old_postage?", "not_found"),
        ("Where is flat_postage defined?", "not_found"),
        ("What does the frobnicate function do with parcel weight?", "not_found"),
        ("Open post/missing.py", "not_found"),
        (f"What is the relationship between ExpressParcel and SlowParcel {LONG_CLAUSE}", "not_found"),
        (
            f"Why does ExpressParcel subclass its parent rather than using a SlowParcel {LONG_CLAUSE}",
            "normal",
        ),
        ("How are parcels insured against floods and earthquakes?", "insufficient_evidence"),
        ("Which tests cover keep_cookie?", "insufficient_evidence"),
        ("hello", "out_of_scope"),
        ("Will it rain tomorrow?", "out_of_scope"),
    ],
)
def test_pipeline_abstains_without_sufficient_evidence(qa, query, mode):
    answer = qa.ask(query)
    assert (answer.mode, "```" in answer.text) == (mode, mode == "normal")


def test_misspelled_name_gets_a_suggestion_in_the_language_of_the_question(qa):
    assert qa.ask("Where is postage_fro defined?").text.endswith("Did you mean `postage_for`?")
    assert qa.ask("Где определена postage_fro?").text.endswith("имелось в виду `postage_for`?")


def test_opened_file_is_quoted_from_line_1_with_the_omitted_line_count(qa):
    assert FILES["post/parcels.py"] in qa.ask("open parcels.py").text
    text = qa.ask("open long.py").text
    assert ("`post/long.py:1-300`" in text, text.endswith("Lines not shown: 50.")) == (True, True)


@pytest.mark.parametrize("query", ["", " \n", "x " * 6000])
def test_empty_or_oversized_question_is_rejected(qa, query):
    with pytest.raises(InputError, match="from 1 to 10,000 characters"):
        qa.ask(query)


QUERY_FRAGMENTS = [
    "open ",
    "Where is ",
    "кто вызывает ",
    "tests ",
    "Parcel",
    "_",
    ".",
    "py",
    "/",
    "`",
    "(",
    "*",
    "\\",
    "é",
]

QUERY_FRAGMENTS += [
    "the ",
    " function",
    "::",
    "1",
    "İ",
    "数据",
    " ",
    "?",
    "README",
    "a b c d e f g h i ",
    ".env",
    "'",
]


@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(QUERY_FRAGMENTS), min_size=1, max_size=10).map("".join).filter(str.strip))
def test_any_question_gets_an_answer_with_hits_sorted_by_score(qa, query):
    answer = qa.ask(query)
    scores = [hit.score for hit in answer.hits]
    assert answer.text
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize(("caller_count", "note"), [(3, None), (91, "This shows 10 of 91 lines with a use")])
def test_cut_list_of_usages_says_so(create_snapshot, caller_count, note):
    files = {f"app/user{index}.py": "def go():\n    return send_mail()\n" for index in range(caller_count)}
    text = CodeQA(create_snapshot(files)).ask("Who calls send_mail?").text
    assert note in text if note else "This shows" not in text


def test_long_function_is_quoted_where_it_matches(create_snapshot):
    source = "def process():\n" + "    step()\n" * 50 + "    round_invoice(total)\n"
    assert "round_invoice" in CodeQA(create_snapshot({"a.py": source})).ask("How is an invoice rounded?").text
