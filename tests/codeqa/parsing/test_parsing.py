import argparse
import ast
import dataclasses
import typing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import assay.codeqa
from assay.codeqa.parsing.chunks import split_into_chunks, split_lines
from assay.codeqa.parsing.languages import find_symbols, get_reader

BSL = """Перем Кэш Экспорт, Счетчик;

// Функция Ненастоящая()
&НаСервере
функция Итог(Строки) Экспорт
\tТекст = "ВЫБРАТЬ
\t|КонецФункции";
\tВозврат "КонецФункции"; // КонецФункции
КОНЕЦФУНКЦИИ

Async Procedure Load() EndProcedure
"""

SOURCES = [
    ("a.bsl", BSL, "Кэш:1-1 Счетчик:1-1 Итог:5-9 Load:11-11"),
    ("a.os", "Процедура А()\n\nПроцедура Б()\n", "А:1-2 Б:3-4"),
    ("a.py", "def broken(a,\n\ndef next_one():\n    print 'old'\n", "broken:1-1 next_one:3-4"),
    ("a.py", 'LIMIT = 3\nTEXT = """\ndef quoted(): pass\n"""\n', "LIMIT:1-1 TEXT:2-4"),
    ("a.go", "package a\ntype Cart struct{}\nfunc (c *Cart) Add() {\n}\n", "Cart:2-2 Cart.Add:3-4"),
    ("a.js", "export class A {\n  b() {}\n}\nconst c = () => 1;\n", "A:1-3 A.b:2-2 c:4-4"),
    ("a.ts", "export interface A {}\ntype B = A;\nenum C {}\n", "A:1-1 B:2-2 C:3-3"),
    ("a.tsx", "export function A() {\n  return <b/>;\n}\n", "A:1-3"),
    ("A.java", "class A {\n  int b;\n  void c() {}\n}\n", "A:1-4 A.b:2-2 A.c:3-3"),
    ("a.rs", "struct A;\nimpl A {\n  fn b() {}\n}\n", "A:1-1 A:2-4 A.b:3-3"),
    ("a.c", "#define A 1\nstatic char *b(void) {\n}\n", "A:1-1 b:2-3"),
    ("a.cpp", "namespace n {\nclass A {};\nvoid A::b() {}\n}\n", "A:2-2 A.b:3-3"),
    ("a.cs", "namespace N {\nclass A {\n void B() {}\n}\n}\n", "A:2-4 A.B:3-3"),
    ("a.kt", "class A {\n  fun b() {}\n}\n", "A:1-3 A.b:2-2"),
    ("a.php", "<?php\nclass A {\n function b() {}\n}\n", "A:2-4 A.b:3-3"),
    ("a.rb", "module A\n  def b?\n  end\nend\n", "A:1-4 A.b?:2-3"),
]


@pytest.mark.parametrize(("path", "text", "expected"), SOURCES, ids=[row[0] for row in SOURCES])
def test_definitions_are_found_with_their_line_ranges(path, text, expected):
    symbols = find_symbols(text, get_reader(path))
    assert " ".join(f"{symbol.name}:{symbol.start_line}-{symbol.end_line}" for symbol in symbols) == expected


def iter_ast_definitions(node, owner=""):
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            start = min(part.lineno for part in [child, *child.decorator_list])
            yield owner + child.name, start, child.end_lineno
            yield from iter_ast_definitions(child, f"{owner}{child.name}.")
        else:
            yield from iter_ast_definitions(child, owner)


def test_python_definitions_match_the_ast_module():
    project_files = Path(assay.codeqa.__file__).parent.rglob("*.py")
    for file in [*project_files, *(Path(module.__file__) for module in (argparse, dataclasses, typing))]:
        text = file.read_text(encoding="utf-8")
        symbols = [
            (symbol.name, symbol.start_line, symbol.end_line)
            for symbol in find_symbols(text, "python")
            if symbol.kind != "variable"
        ]
        assert symbols == list(iter_ast_definitions(ast.parse(text))), file


def test_chunk_includes_the_comment_and_directive_of_its_definition():
    chunks = list(split_into_chunks(split_lines(BSL), find_symbols(BSL, "bsl"), "bsl"))
    assert chunks == [(1, 1, ""), (3, 9, "Итог"), (11, 11, "Load")]


def test_prose_is_split_at_headings_outside_code_blocks():
    lines = ["# One", "```", "# not a heading", "```", "", "Two", "===", "text"]
    assert list(split_into_chunks(lines, [], "prose")) == [(1, 4, "One"), (6, 8, "Two")]


LINES = ["", "  ", "def f():", "  def g(", "class A:", "  x = 1", "@d", "# c", ")", '"""', "}", "func f() {"]

LINES += ["Функция Ф()", "КонецФункции", "class B { m() {} }", "---", "\f"]


@given(
    st.lists(st.sampled_from(LINES), max_size=150), st.sampled_from(["py", "bsl", "go", "js", "md", "txt"])
)
def test_chunks_cover_every_non_blank_line_once(source_lines, suffix):
    text, reader = "\n".join(source_lines), get_reader(f"a.{suffix}")
    lines = split_lines(text)
    chunks = split_into_chunks(lines, find_symbols(text, reader), reader)
    covered_lines = [
        number for start, end, _ in chunks for number in range(start, end + 1) if lines[number - 1].strip()
    ]
    assert covered_lines == [number for number, line in enumerate(lines, 1) if line.strip()]


def test_tilde_underline_is_a_heading_and_not_a_fence():
    lines = ["One", "~~~", "text", "", "Two", "~~~", "```", "Code", "~~~~"]
    assert list(split_into_chunks(lines, [], "prose")) == [(1, 3, "One"), (5, 9, "Two")]
