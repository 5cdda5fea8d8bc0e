from xml.etree.ElementTree import fromstring

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from assay.core.outcome import Outcome
from assay.report import markdown
from assay.report.junit import JUnitCase, render_junit
from assay.report.page import render_page
from assay.report.terminal import print_table
from assay.report.text import format_one_line

MARKUP = st.text("ab_ *`[]()<>|&~#!\\\n;1.-")


@given(MARKUP)
def test_a_markdown_cell_stays_text(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.render_table(["h"], [[text]]))
    _, cell = (token for token in tokens if token.type == "inline")
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == format_one_line(text)


@given(MARKUP)
def test_a_code_block_cannot_be_closed_from_inside(text):
    assert [token.type for token in MarkdownIt().parse(markdown.render_code_block(text))] == ["fence"]


@given(st.text())
def test_junit_is_well_formed_and_counts_gaps_as_errors(text):
    root = fromstring(render_junit(text, [JUnitCase(text, text, outcome, text, text) for outcome in Outcome]))
    assert (root.get("tests"), root.get("failures"), root.get("errors")) == ("4", "1", "2")


def test_table_escapes_control_characters(capsys):
    print_table(["name"], [["\x1b[2J[bold]x[/bold]"]])
    assert "\\x1b[2J[bold]x[/bold]" in capsys.readouterr().out


def test_a_page_escapes_text():
    page = render_page("assay.report", "frame.html", title="<script>alert(1)</script>")
    assert "<script>" not in page
    assert "&lt;script&gt;" in page


def test_a_narrow_terminal_wraps_cells_and_never_cuts_a_number(capsys, monkeypatch):
    table = ["Model", "Spare", "Share"], [["one very long model name", "1", "50% [10–90%]"]]
    print_table(*table, numeric=(1, 2), optional=[1])
    assert capsys.readouterr().out.splitlines()[2] == "one very long model name      1  50% [10–90%]"
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "23")
    print_table(*table, numeric=(1, 2), optional=[1])
    assert capsys.readouterr().out.splitlines() == [
        "Model             Share",
        "─" * 23,
        "one very            50%",
        "long model     [10–90%]",
        "name",
    ]
