from pathlib import Path

from assay.core.loading import parse_yaml, read_document
from assay.infobase.metadata.model import Kind
from assay.infobase.template import InfobaseTemplate

CONFIG = read_document(Path(__file__).parent / "workshop" / "config_spec.yaml")


def build_template(fixtures):
    return InfobaseTemplate(CONFIG, parse_yaml(fixtures, Path("fixtures.yaml")))


def test_each_session_has_a_private_database():
    template = build_template("catalogs: {Детали: [{Наименование: Ось}]}")
    parts = template.configuration.find_table(Kind.CATALOG, "Детали")
    template.open_session().host.delete_rows(parts)
    with (session := template.open_session()).activate():
        assert len(session.host.select_rows(parts)) == 1
