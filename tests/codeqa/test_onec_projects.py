import pytest

from assay.codeqa import CodeQA
from assay.codeqa.parsing.onec_metadata import iter_metadata_symbols

DESIGNER_XML = """<?xml version="1.0" encoding="UTF-8"?>
<MetaDataObject xmlns:v8="v8" xmlns:xr="xr">
<Document uuid="1">
<Properties>
<Name>SalesOrder</Name>
<Synonym><v8:item><v8:lang>en</v8:lang><v8:content>Customer request</v8:content></v8:item></Synonym>
<Posting>Allow</Posting>
<RegisterRecords><xr:Item>AccumulationRegister.Reserves</xr:Item></RegisterRecords>
</Properties>
<ChildObjects>
<TabularSection uuid="2"><Properties><Name>Goods</Name></Properties><ChildObjects>
<Attribute uuid="3"><Properties><Name>Product</Name>
<Type><v8:Type>cfg:CatalogRef.Products</v8:Type></Type></Properties></Attribute>
</ChildObjects></TabularSection>
</ChildObjects>
</Document>
</MetaDataObject>
"""
EDT_XML = """<mdclass:AccumulationRegister xmlns:mdclass="m" uuid="1">
  <name>ОстаткиТоваров</name>
  <dimensions uuid="2"><name>Склад</name><type><types>CatalogRef.Склады</types></type></dimensions>
</mdclass:AccumulationRegister>
"""
SALES_ORDER = "Documents/SalesOrder/Ext/ObjectModule.bsl"
RECEIPT = "Documents/ПриходТовара/ObjectModule.bsl"
FILES = {
    "Documents/SalesOrder.xml": DESIGNER_XML,
    "AccumulationRegisters/ОстаткиТоваров/ОстаткиТоваров.mdo": EDT_XML,
    SALES_ORDER: "Procedure OnWrite()\nEndProcedure\n\nProcedure Posting()\n  Stock.Take();\nEndProcedure\n",
    RECEIPT: "Процедура ПередЗаписью()\nКонецПроцедуры\n\nПроцедура ОбработкаПроведения()\nКонецПроцедуры\n",
    "CommonModules/Stock/Ext/Module.bsl": "Procedure Take() Export\nEndProcedure\n",
    "CommonModules/Cash/Ext/Module.bsl": "Procedure Take()\n  Take();\nEndProcedure\n",
}


@pytest.fixture
def pipeline(create_snapshot):
    return CodeQA(create_snapshot(FILES))


@pytest.mark.parametrize(
    ("query", "path", "symbol"),
    [
        ("Где ОбработкаПроведения документа SalesOrder?", SALES_ORDER, "Posting"),
        ("Как работает Документы.SalesOrder.ОбработкаПроведения?", SALES_ORDER, "Posting"),
        ("Где определена ПриЗаписи?", SALES_ORDER, "OnWrite"),
        ("Where is the Posting handler of ПриходТовара?", RECEIPT, "ОбработкаПроведения"),
        ("Where is BeforeWrite defined?", RECEIPT, "ПередЗаписью"),
        ("What happens when a sales order is posted?", SALES_ORDER, "Posting"),
        ("Как проводится приход товара?", RECEIPT, "ОбработкаПроведения"),
    ],
)
def test_handler_is_found_by_either_name_or_its_event(pipeline, query, path, symbol):
    answer = pipeline.ask(query)
    assert (answer.mode, answer.hits[0].path, answer.hits[0].symbol) == ("normal", path, symbol)


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("Какие реквизиты у документа SalesOrder?", "- Attribute `Goods.Product`: CatalogRef.Products"),
        ("Which registers does SalesOrder write to?", "- RegisterRecords: AccumulationRegister.Reserves"),
        ("Which attributes does the customer request have?", "- TabularSection `Goods`"),
        ("Какие измерения у регистра ОстаткиТоваров?", "- dimensions `Склад`: CatalogRef.Склады"),
    ],
)
def test_structure_question_lists_the_members(pipeline, query, line):
    assert line in pipeline.ask(query).text.splitlines()


def test_callers_of_a_common_module_exclude_namesakes(pipeline):
    text = pipeline.ask("Who calls Stock.Take?").text
    assert (SALES_ORDER in text, "Cash" in text) == (True, False)


def test_damaged_description_keeps_the_members_before_the_error():
    symbols = iter_metadata_symbols(DESIGNER_XML.partition("<Attribute")[0] + "<<")
    assert [symbol.name for symbol in symbols] == ["SalesOrder", "SalesOrder.Goods"]
