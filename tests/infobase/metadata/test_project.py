import random
import re
import shutil
from pathlib import Path

import pytest

from assay.core import limits
from assay.core.errors import InputError
from assay.infobase.metadata.kind_names import TOP_LEVEL_KINDS
from assay.infobase.metadata.model import Kind
from assay.infobase.metadata.project import Project
from assay.infobase.metadata.project_loader import ProjectConfiguration
from assay.infobase.metadata.sources import source_tree
from assay.infobase.storage.initial_rows import iter_initial_rows
from assay.infobase.template import InfobaseTemplate

PROJECTS = Path(__file__).parents[2] / "projects"
GOODS_FILE = "Catalogs/Товары.xml"


def open_project(source_format):
    return Project(PROJECTS / "trade" / source_format, [PROJECTS / "trade_extension" / source_format])


def load_completely(directory):
    configuration = ProjectConfiguration(Project(directory), {})
    for kind in TOP_LEVEL_KINDS:
        configuration.project.list_objects(kind)
    configuration.find_subscriptions("", "")
    with InfobaseTemplate().open_session().activate():
        return [
            (table.fields, list(iter_initial_rows(configuration, table))) for table in configuration.tables
        ]


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


@pytest.fixture
def dump(tmp_path):
    return shutil.copytree(PROJECTS / "trade/designer", tmp_path / "dump")


@pytest.mark.parametrize("kind", [kind for kind in TOP_LEVEL_KINDS if open_project("edt").list_names(kind)])
def test_both_formats_give_the_same_definitions(kind):
    assert open_project("designer").list_objects(kind) == open_project("edt").list_objects(kind)


@pytest.mark.parametrize("source_format", ["designer", "edt"])
def test_module_files_of_the_configuration_precede_those_of_extensions(source_format):
    project = open_project(source_format)
    assert [file.extension for file in project.find_module_files("CommonModule", "ЦЕНЫ", "Module")] == [
        "",
        "Дополнение",
    ]
    assert [(file.name, file.module) for file in project.iter_module_files()] == [
        ("Цены", "Module"),
        ("События", "Module"),
        ("Приход", "ObjectModule"),
        ("Цены", "Module"),
    ]


def test_subscription_to_a_kind_applies_to_each_of_its_objects():
    configuration = ProjectConfiguration(open_project("edt"), {})
    (subscription,) = configuration.find_subscriptions("DocumentObject.Возврат", "BeforeWrite")
    assert (subscription.module, subscription.method) == ("События", "ЗаполнитьАвтора")
    assert not configuration.find_subscriptions("CatalogObject.Товары", "BeforeWrite")


def test_file_is_read_only_when_its_object_is_used(dump):
    (dump / GOODS_FILE).unlink()
    configuration = InfobaseTemplate.read_project(dump).configuration
    assert configuration.find_table(Kind.CATALOG, "Склады").predefined == ("Главный",)
    with pytest.raises(InputError, match=r"Товары\.xml: cannot read the file"):
        configuration.find_table(Kind.CATALOG, "Товары").find_field("Вес")


def test_cache_is_keyed_by_content_and_survives_corruption(dump, tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_CACHE_DIR", str(tmp_path / "cache"))
    replace_text(dump / GOODS_FILE, "<Catalog>", "<Catalog>" + " " * 10_000)
    expected, digest = Project(dump).get_object("Catalog", "Товары"), Project(dump).digest
    project = Project(dump)
    (dump / "Catalogs/Товары/Ext/Predefined.xml").rename(tmp_path / "items")
    with monkeypatch.context() as patch:
        patch.setattr(source_tree, "parse_xml", None)
        assert project.get_object("Catalog", "Товары").properties == expected.properties
    (tmp_path / "items").rename(dump / "Catalogs/Товары/Ext/Predefined.xml")
    (entry,) = (tmp_path / "cache/metadata").iterdir()
    entry.write_text("[1,", encoding="utf-8")
    assert Project(dump).get_object("Catalog", "Товары") == expected
    replace_text(dump / GOODS_FILE, "<CodeLength>9", "<CodeLength>8")
    assert Project(dump).get_object("Catalog", "Товары").get_number("CodeLength") == 8
    assert Project(dump).digest != digest


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_bom_and_crlf_do_not_change_a_definition(dump, encoding):
    expected = Project(dump).get_object("Catalog", "Товары")
    text = (dump / GOODS_FILE).read_text(encoding="utf-8").replace("UTF-8", encoding.removesuffix("-sig"))
    (dump / GOODS_FILE).write_text(text, encoding=encoding, newline="\r\n")
    assert Project(dump).get_object("Catalog", "Товары") == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</Name>", "</Nam>", ":5: invalid XML: mismatched tag"),
        ("?>", '?><!DOCTYPE a [<!ENTITY e "text">]>', ":1: DOCTYPE and entity declarations are not allowed"),
        ("UTF-8", "nonsense", ":1: invalid XML"),
        ("<Properties>", "<Properties>" + "<a>" * 200 + "</a>" * 200, ": XML elements are nested deeper"),
        ("<CodeLength>9", "<CodeLength>nine", ": CodeLength must be an integer from 0 to 9999, not 'nine'"),
        ("<Name>Вес", "<Name>../Вес", ": Attribute has an invalid name: '../Вес'"),
        ("<Name>Вес", "<Name>вид", ": Attribute 'вид' is declared twice"),
        ("<Name>Товары", "<Name>Услуги", ": expected Catalog 'Товары', but the file declares 'Услуги'"),
        ("EnumRef.ВидыТоваров", "EnumRef.Нет", ": Attribute 'Вид' has the unknown type EnumRef.Нет"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_file_is_reported_with_its_path(dump, old, new, message):
    replace_text(dump / GOODS_FILE, old, new)
    with pytest.raises(InputError, match=re.escape(f"{dump / GOODS_FILE}{message}")):
        load_completely(dump)


@pytest.mark.parametrize("limit", ["XML_TAGS", "XML_FILE_BYTES"])
def test_file_over_a_limit_is_rejected(dump, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match=r"Configuration\.xml: .* limit"):
        Project(dump)


def test_wrong_directories_are_explained(dump):
    extension = PROJECTS / "trade_extension/edt"
    with pytest.raises(InputError, match=r"not a 1C project.*Try .*dump"):
        Project(dump.parent)
    with pytest.raises(InputError, match="is a configuration, not an extension"):
        Project(dump, [dump])
    with pytest.raises(InputError, match="given twice"):
        Project(dump, [extension, extension])
    replace_text(dump / "Configuration.xml", "<Catalog>Товары</Catalog>", "")
    with pytest.raises(InputError, match="adopts Catalog 'Товары', which the configuration does not have"):
        Project(dump, [extension]).find_object("Catalog", "Товары")


def mutate_xml(text, generator, fragments):
    """Replace a tag name, a text or a whole element, keeping most results well-formed."""
    match = generator.choice(list(re.finditer(r"<([\w:]+)[^<>]*>([^<>]*)</\1>", text)))
    tag, value = generator.choice(fragments)
    replacement = generator.choice(
        [
            "",
            match[0] * 2,
            f"<{match[1]}>{value}</{match[1]}>",
            f"<{tag}>{match[2]}</{tag}>",
            f"{match[0]}<{tag}>{value}</{tag}>",
            f"<{match[1]}><{tag}>{value}</{tag}></{match[1]}>",
            f"<{match[1]}>{generator.choice(['', '0', '-1', '9999', '1e9', '²', 'a.b.c'])}</{match[1]}>",
            match[0][: generator.randrange(len(match[0]))],
        ]
    )
    return text[: match.start()] + replacement + text[match.end() :]


@pytest.mark.parametrize("source_format", ["designer", "edt"])
def test_mutated_file_loads_or_raises_input_error(tmp_path, source_format, iteration_count=60):
    directory = shutil.copytree(PROJECTS / "trade" / source_format, tmp_path / "project")
    paths = sorted(path for path in directory.rglob("*") if path.suffix in (".xml", ".mdo"))
    texts = {path: path.read_text(encoding="utf-8") for path in paths}
    fragments = [pair for text in texts.values() for pair in re.findall(r"<([\w:]+)>([^<>]*)</", text)]
    generator, error_count = random.Random(1), 0
    for _ in range(iteration_count):
        path = generator.choice(paths)
        path.write_text(mutate_xml(texts[path], generator, fragments), encoding="utf-8")
        try:
            load_completely(directory)
        except InputError as error:
            assert Path(error.file).is_relative_to(directory)
            error_count += 1
        path.write_text(texts[path], encoding="utf-8")
    assert 0 < error_count < iteration_count
