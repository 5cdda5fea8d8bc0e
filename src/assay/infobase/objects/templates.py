"""Reads text and binary templates. Spreadsheets, data composition schemas and other types are unsupported."""

from assay.bsl.declare import global_function
from assay.bsl.errors import Unsupported
from assay.bsl.library.binary.data import BinaryData
from assay.bsl.library.text_document import TextDocument
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import charge_string, get_context
from assay.bsl.runtime.values import Value
from assay.core.files import read_bytes
from assay.infobase.metadata.model import Table
from assay.infobase.storage.database import get_infobase


@global_function("ПолучитьОбщийМакет", "GetCommonTemplate")
def read_common_template(template: Value) -> Value:
    return read_template(None, template)


def read_template(table: Table | None, template: Value) -> Value:
    """Read a template of `table`, or a common one. `template` is its name or its metadata object."""
    name = template if type(template) is str else get_context().members.read(template, "Имя")
    project = get_infobase().configuration.project
    if project is None:
        raise Unsupported("a template in config_spec.yaml")
    if table is None:
        definition = project.find_object("CommonTemplate", name)
    else:
        definition = table.definition.find_child("Template", name)
    if definition is None:
        raise messages.ARGUMENT_VALUE(1)
    template_type = definition.get_text("TemplateType", "SpreadsheetDocument")
    if template_type not in ("TextDocument", "BinaryData"):
        raise Unsupported(f"the template {definition.name} of type {template_type}")
    if table is None:
        path = project.find_template_file("CommonTemplate", definition.name)
    else:
        path = project.find_template_file(table.kind.english, table.name, definition.name)
    content = read_bytes(path) if path else b""
    charge_string(len(content))
    if template_type == "BinaryData":
        return BinaryData(content)
    document = TextDocument()
    document.set_text(content.decode("utf-8-sig", "replace"))
    return document
