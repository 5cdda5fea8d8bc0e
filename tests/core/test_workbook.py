import datetime

import pytest
from openpyxl import Workbook

from assay.accept import run_acceptance
from assay.core.csv_reader import read_table
from assay.core.errors import InputError


@pytest.fixture
def save_workbook(tmp_path):
    def save_sheets(*sheets, hidden=()):
        workbook = Workbook()
        for index, rows in enumerate(sheets):
            sheet = workbook.create_sheet(f"s{index}")
            sheet.sheet_state = "hidden" if index in hidden else "visible"
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "table.XLSX")
        return tmp_path / "table.XLSX"

    return save_sheets


def test_cells_are_text_and_lines_are_sheet_rows(save_workbook):
    values = [
        7,
        "007",
        0.1 + 0.2,
        1e-7,
        10**15 + 1,
        True,
        datetime.date(2026, 1, 31),
        "#N/A",
        'a,"b"\nc',
        None,
    ]
    rows = [
        [],
        ["Title"],
        [None, "ID", "value"],
        *([None, index, value] for index, value in enumerate(values)),
    ]
    table = read_table(save_workbook([["Notes"]], rows, rows, hidden=[2]), ["id"])
    expected = [
        "7",
        "007",
        "0.3",
        "0.0000001",
        "1000000000000001",
        "true",
        "2026-01-31",
        "#N/A",
        'a,"b"\nc',
        "",
    ]
    assert list(table) == [(index + 4, [str(index), text]) for index, text in enumerate(expected)]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ([[["id"], [1]], [["id"], [2]]], "the sheets 's0' and 's1' each have the columns id"),
        ([[["name"]]], "no header row"),
        ([[["id"], *[[]] * 2000, {"XFD": 1}]], "a sheet spans A1:XFD2002, more than the limit"),
    ],
)
def test_unusable_workbook_is_rejected(save_workbook, sheets, message):
    with pytest.raises(InputError, match=message):
        read_table(save_workbook(*sheets), ["id"])


def test_other_file_with_the_suffix_is_rejected(tmp_path):
    (tmp_path / "table.xlsx").write_text("id\n1\n")
    with pytest.raises(InputError, match=r"not an \.xlsx workbook"):
        read_table(tmp_path / "table.xlsx", ["id"])


def test_numeric_cell_is_independent_of_the_decimal_mark(save_workbook, serve, tmp_path):
    (criteria := tmp_path / "criteria.yaml").write_text(
        "timeout_ms: 60000\npasses: 1\ndecimal_mark: ','\n"
        "criteria: [{metric: mismatches, op: ==, threshold: 0, source: Right.}]"
    )
    cases = save_workbook([["id", "expected_x"], ["number", 1.234], ["text", "1,234"], ["wrong", 1234]])
    result = run_acceptance(criteria, cases, serve(lambda _: {"x": 1.234}).url, out=tmp_path / "run")
    assert result.mismatched_cases == ["wrong"]
