import csv
import io
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.cell_numbers import parse_by_decimal_mark, parse_number
from assay.core.csv_reader import parse_table
from assay.core.errors import InputError
from assay.report.spreadsheet import render_csv, unescape_cell


def parse_text(text):
    return parse_table(text.encode() if isinstance(text, str) else text, Path("t.csv"), ["id"])


def read_cells(text):
    return [row for _, row in parse_text(text)]


@pytest.mark.parametrize(
    "text",
    [
        "id,code\na,007\nб,x y\n",
        "\ufeffid,code\r\na,007\r\nб,x y",
        "id;code\ra;007\rб;x y\r",
        "sep=;\nid;code\na;007\nб;x y\n",
        "id\tcode\na\t007\nб\tx y\n",
        "Cases, March;;\n;;\nID;code;\na;007;\n;;\n\nб;x y;\n",
        '"id";"code"\n"a";"007"\n"б";"x y"\n',
        ',id , code\n, a , "007"\n,б , x y \n',
        "id,code\na,007\nid,code\nб,x y\n",
    ],
)
def test_every_way_of_saving_gives_the_same_cells(text):
    assert read_cells(text) == [["a", "007"], ["б", "x y"]]
    assert (
        parse_text(text).find_column("id"),
        parse_text(text).find_column("CODE"),
        parse_text(text).find_column("x"),
    ) == (
        0,
        1,
        None,
    )


def test_quoted_whitespace_and_line_numbers_are_preserved():
    assert list(parse_text('id,note\na," x\r\n""y"" "\nb\n')) == [(2, ["a", ' x\n"y" ']), (4, ["b", ""])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "t.csv: the file is empty"),
        ("name,code\n", "t.csv: no header row"),
        ("id,a,a\n", "t.csv:1: the column 'a' is repeated"),
        ("id,total\na,1,50\n", "t.csv:2: cell 3, '50', has no column name"),
        ('id,a\nx,1\ny,"2\nz,3\n', "t.csv:3: a quote is unclosed"),
        ("id\nб\n".encode("cp1251"), "t.csv:2: the file's encoding is not UTF-8"),
    ],
)
def test_errors_name_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_cells(text)


@given(
    st.lists(st.lists(st.text("ab ,;\t\"\n='07-", min_size=1), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_quoted_cells_survive_any_separator_and_our_own_writer(rows, separator):
    output = io.StringIO()
    csv.writer(output, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([["id", "x"], *rows])
    assert read_cells(output.getvalue()) == rows
    assert [
        [unescape_cell(cell) for cell in row] for row in read_cells(render_csv(["id", "x"], rows))
    ] == rows


def test_written_text_is_neither_a_formula_nor_a_number():
    row = ["=1+1", " @x", "-2", "007", "1-2", "9007199254740993", "TRUE", "42", "plain", -2, None]
    expected = ["'=1+1", "' @x", "'-2", "'007", "'1-2", "'9007199254740993", "'TRUE", "42", "plain", "-2", ""]
    assert list(csv.reader(io.StringIO(render_csv(["id"], [row]))))[1] == expected


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("9007199254740993", "9007199254740993"),
        ("1\u00a0234,50", "1234.5"),
        ("1.234,5", "1234.5"),
        ("$1,234,567.25", "1234567.25"),
        ("12 500 ₽", "12500"),
        ("0,125", "0.125"),
        ("(12)", "-12"),
        ("−.5", "-0.5"),
        ("1,5E+3", "1500"),
    ],
)
def test_unambiguous_numbers_parse(cell, value):
    assert parse_number(cell, ".") == parse_number(cell, ",") == Decimal(value)


@pytest.mark.parametrize("cell", ["", "-", "NaN", "1_000", "12,34,5", "1 23", "5%", "²", "1.2.3"])
def test_non_numbers_are_rejected(cell):
    assert parse_number(cell) is None


def test_the_mark_decides_an_ambiguous_number():
    assert parse_by_decimal_mark("1,234") == {".": Decimal(1234), ",": Decimal("1.234")}
    assert parse_number("1,234", ",") == Decimal("1.234")


@given(st.decimals(min_value=-(10**20), max_value=10**20, places=3))
def test_grouped_numbers_read_back(value):
    english = f"{value:,f}"
    assert parse_number(english, ".") == value
    assert parse_number(english.translate(str.maketrans(",.", ".,")), ",") == value
