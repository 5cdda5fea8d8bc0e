from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core import exact_json, limits
from assay.core.errors import InputError, describe_unknown, select_names
from assay.core.files import read_text
from assay.core.loading import StrictModel, load_model, read_document


class Case(StrictModel):
    id: str
    weight: Decimal = Decimal(1)


class Table(StrictModel):
    cases: list[Case]


@pytest.fixture
def write(tmp_path):
    def write(content, name="table.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def test_ambiguous_yaml_scalars_stay_text(write):
    data = read_document(write("[no, 007, 2024-01-02, 1:30, 0.10, -3, true, null, '5', !!str 6]")).data
    assert data == ["no", "007", "2024-01-02", "1:30", Decimal("0.10"), -3, True, None, "5", "6"]
    assert str(data[4]) == "0.10"


def test_numbers_may_group_thousands_or_begin_with_the_point(write):
    data = read_document(write("[1_000_003, -2_500.5, .25, -.5, 2024_01, ., -., .bsl]")).data
    assert data == [1_000_003, -2500.5, 0.25, -0.5, "2024_01", ".", "-.", ".bsl"]


def test_explicit_keys_override_merged_keys(write):
    assert read_document(write("a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}")).data["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize(
    ("name", "text"), [("t.yaml", "cases:\r\n- id: 1\r\n"), ("t.json", '{"cases":\r\n[{"id": "1"}]}')]
)
def test_a_bom_and_crlf_change_nothing(write, name, text):
    assert load_model(write("\ufeff" + text, name), Table) == Table(cases=[Case(id="1")])


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "t.yaml",
            "cases:\n- id: a\n  wieght: 2",
            ":3: cases[0]: unknown key 'wieght'; did you mean 'weight'?",
        ),
        ("t.yaml", "Cases: []", ":1: unknown key 'Cases'; did you mean 'cases'?"),
        ("t.yaml", "cases:\n- id: a\n- weight: 2", ":3: cases[1]: the key 'id' is missing"),
        ("t.yaml", "cases:\n- id: a\n  weight: much", ":3: cases[0].weight: expected a valid decimal"),
        ("t.yaml", "cases: []\ncases: []", ":2: the key 'cases' is repeated"),
        ("t.yaml", "cases: [\n", "not valid YAML"),
        ("t.yaml", "cases:\n\t- id: a", ":2: not valid YAML: the line is indented with a tab"),
        ("t.yaml", "a:\xa01\nb: 2", ":1: not valid YAML: a no-break space"),
        ("t.json", "\ufeff\r\n", "the file is empty"),
        ("t.yaml", "cases:\n- id:\xa0a\n  weight: 2", ":2: not valid YAML: a no-break space"),
        ("t.yaml", "\u0441ases: []", "(its '\u0441' is not a Latin letter); did you mean 'cases'?"),
        ("t.yaml", "# nothing", "the file is empty"),
        ("t.yaml", "a: !!python/object:os.system x", "is not supported"),
        ("t.yaml", "a: 1\n---\nb: 2", ":2: a second YAML document"),
        ("t.yaml", "a: &a [*a]", "no finished anchor"),
        ("t.yaml", "[" * 500, "nested deeper"),
        ("t.yaml", ALIAS_BOMB, "aliases expand past the limit"),
        ("t.yaml", "a: 1\nб: 2".encode("cp1251"), ":2: the file's encoding is not UTF-8"),
        ("t.json", '{"cases": [\n{"id": "a",\n"ID": 1}]}', ":3: cases[0]: unknown key 'ID'"),
        ("t.json", '{"cases": [],\n"cases": []}', ":2: the key 'cases' is repeated"),
        ("t.json", '{"cases":\n[}', ":2: not valid JSON"),
        ("t.json", '{"cases": NaN}', "NaN is not a number"),
        ("t.json", "[" * 200 + "]" * 200, "nested deeper"),
        ("t.json", "[" * 100_000, "nested deeper"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_file_line_and_cause(write, name, content, message):
    with pytest.raises(InputError) as caught:
        load_model(write(content, name), Table)
    assert name in str(caught.value)
    assert message in str(caught.value)


def test_a_file_past_the_size_limit_is_refused(write):
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_text(write(b"x" * (limits.MEGABYTE + 1)), limits.MEGABYTE)


def test_a_filter_keeps_order_and_refuses_unknown_names():
    assert select_names("task", ["b", "a"], ["a", "b", "c"]) == ["a", "b"]
    with pytest.raises(InputError, match="unknown task 'alpa'; did you mean 'alpha'"):
        select_names("task", ["alpa"], ["alpha", "beta"])
    with pytest.raises(InputError, match="selects nothing"):
        select_names("task", [], ["alpha"])


LEAVES = st.none() | st.booleans() | st.integers() | st.decimals(allow_nan=False, allow_infinity=False)


@given(st.recursive(LEAVES | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)))
def test_json_round_trips_exactly(value):
    assert exact_json.loads(exact_json.encode_text(exact_json.dumps([value, "\ud800"]))) == [value, "\ud800"]


def test_homoglyphs_in_a_name_are_explained():
    assert "(its 'C' is a Latin letter); did you mean" in describe_unknown("field", "Cумма", ["Сумма"])
    assert "stored as two characters" in describe_unknown("chart", "Рабочии\u0306", ["Рабочий"])
