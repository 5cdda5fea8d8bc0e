"""The names that the server methods of a managed form can use without a receiver."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from assay.bsl import catalogue
from assay.bsl.dialect import ONEC
from assay.core import limits
from assay.core.files import read_bytes
from assay.infobase.metadata.sources.xml_files import parse_xml
from assay.infobase.objects.module_context import ContextMembers

_ATTRIBUTES: Final = re.compile(rb"<Attributes>.*?</Attributes>", re.DOTALL)


def find_form_file(module_path: Path) -> Path | None:
    """Return the description of the form that has the module, in a Designer dump or an EDT project."""
    candidates = module_path.parent.with_suffix(".xml"), module_path.with_name("Form.form")
    return next((path for path in candidates if path.is_file()), None)


def read_form_members(paths: Sequence[Path]) -> ContextMembers | None:
    """Return the members of a form from its descriptions `paths`, or None if there is none."""
    if not paths:
        return None
    members = catalogue.get_members(ONEC, "ФормаКлиентскогоПриложения")
    properties = {
        name for member in members if not member.endswith("()") for name in member.lower().split("/")
    }
    methods = {name for member in members if member.endswith("()") for name in member[:-2].lower().split("/")}
    for path in paths:
        content = read_bytes(path, limits.XML_FILE_BYTES)
        if path.suffix == ".xml":
            # Most of the file describes controls, and parsing it all would slow the check.
            content = b"<Form>%b</Form>" % (match[0] if (match := _ATTRIBUTES.search(content)) else b"")
        root = parse_xml(content, path)
        properties.update(node.get("name", "").lower() for node in root.iterfind("Attributes/Attribute"))
        properties.update((node.text or "").lower() for node in root.iterfind("attributes/name"))
    return ContextMembers(frozenset(properties), frozenset(methods))
