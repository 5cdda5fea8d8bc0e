from pathlib import Path

import pytest

from assay.infobase.project.compilation import get_compiler
from assay.infobase.template import InfobaseTemplate

SERVER = "<server>true</server>"
ADOPTED = "<objectBelonging>Adopted</objectBelonging>"
GOODS = """<descriptionLength>25</descriptionLength><codeLength>5</codeLength>
    <attributes><name>Вес</name><type><types>Number</types>
    <numberQualifiers><precision>10</precision></numberQualifiers></type></attributes>
    <predefined><items><name>Услуга</name><description>Услуга</description></items></predefined>"""


class ProjectWriter:
    """Writes a minimal EDT project, or an extension."""

    def __init__(self, directory, is_extension):
        self.directory = directory
        self._is_extension = is_extension
        self._entries = [f"<name>{directory.name}</name>"]
        if is_extension:
            self._entries += [ADOPTED, "<configurationExtensionPurpose>AddOn</configurationExtensionPurpose>"]
        self._write_root()

    def write_file(self, relative_path, text):
        path = Path(self.directory, "src", relative_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    def add_object(self, kind, name, properties="", **modules):
        tag = f"{kind[0].lower()}{kind[1:]}s"
        self._entries.append(f"<{tag}>{kind}.{name}</{tag}>")
        self._write_root()
        self.write_file(f"{kind}s/{name}/{name}.mdo", f"<{kind}><name>{name}</name>{properties}</{kind}>")
        for module, text in modules.items():
            self.write_file(f"{kind}s/{name}/{module}.bsl", text)
        return self

    def add_common_module(self, name, text, properties=""):
        flags = ADOPTED if self._is_extension and not properties else SERVER + properties
        return self.add_object("CommonModule", name, flags, Module=text)

    def add_goods(self, **modules):
        return self.add_object("Catalog", "Товары", ADOPTED if self._is_extension else GOODS, **modules)

    def _write_root(self):
        self.write_file(
            "Configuration/Configuration.mdo", f"<Configuration>{''.join(self._entries)}</Configuration>"
        )


@pytest.fixture
def project(tmp_path):
    return ProjectWriter(tmp_path / "Склад", is_extension=False)


@pytest.fixture
def extensions():
    return []


@pytest.fixture
def add_extension(tmp_path, extensions):
    def create_writer():
        extensions.append(tmp_path / f"Расширение{len(extensions) + 1}")
        return ProjectWriter(extensions[-1], is_extension=True)

    return create_writer


@pytest.fixture
def run_script(project, extensions):
    """Runs a script on a newly loaded project, and returns its output as one line."""

    def run_text(text):
        template = InfobaseTemplate.read_project(project.directory, extensions)
        program = get_compiler(template.configuration).compile_script(text, "")
        assert program.diagnostics == ()
        session = template.open_session()
        session.load(program)
        return " ".join(session.output)

    return run_text
