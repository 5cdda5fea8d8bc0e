"""Tests `ЧтениеXML`, which only the server library has."""

import random
from xml.sax.saxutils import escape, quoteattr

import pytest

from assay.bsl import compile_module
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError, Unsupported
from assay.infobase.platform import PLATFORM
from assay.infobase.template import InfobaseTemplate

LIST_NODES = """Пока Ч.Прочитать() Цикл
    Итог = Итог + "[" + Ч.Имя + Ч.Значение;
    Пока Ч.ПрочитатьАтрибут() Цикл Итог = Итог + " " + Ч.Имя + "=" + Ч.Значение; КонецЦикла;
КонецЦикла;"""


def read_xml(text, statements=LIST_NODES):
    source = f"""Функция Ф(Текст) Ч = Новый ЧтениеXML; Ч.УстановитьСтроку(Текст); Итог = "";
        {statements} Возврат Итог; КонецФункции"""
    return (
        InfobaseTemplate()
        .open_session()
        .load(compile_module(source, ONEC, library=PLATFORM))
        .call("Ф", [text])
    )


@pytest.mark.parametrize(
    ("text", "statements", "expected"),
    [
        ('<?xml version="1.0" encoding="windows-1251"?><я>\n <b k="1"/> </я>', LIST_NODES, "[я[b k=1[b[я"),
        ("<a>x<![CDATA[<]]>&amp;<!--c--> y </a>", LIST_NODES, "[a[#textx<&[#text y [a"),
        (
            '<p:a xmlns:p="urn:p" p:k="1" k="2"/>',
            """Ч.ПерейтиКСодержимому();
            Итог = Ч.Префикс + Ч.ЛокальноеИмя + Ч.URIПространстваИмен + Ч.ПолучитьАтрибут("k", "urn:p")
                + Ч.ПолучитьАтрибут("k") + Ч.ИмяАтрибута(0) + (Ч.ЗначениеАтрибута(3) = Неопределено);""",
            "paurn:p12xmlns:pДа",
        ),
        (
            "<a><b><b/>x</b><c/></a>",
            """Ч.Прочитать(); Ч.Прочитать(); Ч.Пропустить();
            Итог = "" + Ч.ТипУзла; Ч.Прочитать(); Итог = Итог + Ч.Имя;""",
            "Конец элементаc",
        ),
    ],
)
def test_nodes(text, statements, expected):
    assert read_xml(text, statements) == expected


def test_escaped_text_round_trips():
    generator = random.Random(0)
    for _ in range(30):
        value = "я" + "".join(generator.choices("<>&\"' \n\tя😀]", k=8))
        assert read_xml(f"<a k={quoteattr(value)}>{escape(value)}</a>") == f"[a k={value}[#text{value}[a"


@pytest.mark.parametrize("text", ["", "text", "<a>", "<a/><b/>", "<a>&x;</a>", "<a>\ud800</a>"])
def test_malformed_text_is_an_error(text):
    with pytest.raises(BslError, match="Ошибка разбора XML"):
        read_xml(text)


@pytest.mark.parametrize(
    ("text", "statements"),
    [('<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>', ""), ("<a/>", 'Ч.ОткрытьФайл("a");')],
)
def test_entities_and_files_are_unsupported(text, statements):
    with pytest.raises(Unsupported, match="ЧтениеXML"):
        read_xml(text, statements)
