"""The files of one configuration or extension, with a cache of the parsed ones."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Final, Protocol
from xml.etree.ElementTree import Element

from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import read_bytes, write_atomically
from assay.core.paths import get_cache_directory
from assay.infobase.metadata.definitions import Definition, PropertyValue
from assay.infobase.metadata.kind_names import TOP_LEVEL_KINDS
from assay.infobase.metadata.sources.designer import DesignerFormat
from assay.infobase.metadata.sources.edt import EdtFormat
from assay.infobase.metadata.sources.xml_files import DefinitionError, parse_xml

# A smaller file is parsed in less time than it takes to look it up in the cache.
_MIN_CACHED_BYTES: Final = 8_192

type _Encoded = tuple[str, str, dict[str, PropertyValue], list[_Encoded]]


class SourceFormat(Protocol):
    # Relative to the tree's directory, to an object's directory and to a form's directory, respectively.
    root_file: str
    module_directory: str
    form_module: str

    def list_files(self, directory: Path, kind: str) -> Sequence[Path]:
        """Return the main file of the object in `directory`, followed by its optional files."""

    def get_root_module_directory(self, root_directory: Path) -> Path: ...

    def read_definition(self, root: Element) -> Definition: ...


class SourceTree:
    """`directory` is a Designer dump, an EDT project, or a directory whose `src` is one of those."""

    def __init__(self, directory: Path) -> None:
        self.directory, self.format = _detect_format(directory)
        self.root_file = self.directory / self.format.root_file
        self.root = self._read_main_file(self.root_file, "Configuration")
        is_extension = self.root.is_adopted or "ConfigurationExtensionPurpose" in self.root.properties
        self.extension_name = self.root.name if is_extension else ""

    def get_directory(self, kind: str, name: str) -> Path:
        """Return the directory of an object's files. The `name` of a nested subsystem is a dotted path."""
        if kind == "Configuration":
            return self.format.get_root_module_directory(self.directory)
        plural = TOP_LEVEL_KINDS[kind].english_plural
        return self.directory / "/".join(f"{plural}/{part}" for part in name.split("."))

    def list_files(self, kind: str, name: str) -> Sequence[Path]:
        main_file, *optional_files = self.format.list_files(self.get_directory(kind, name), kind)
        return [main_file, *filter(Path.exists, optional_files)]

    def read_object(self, kind: str, name: str) -> Definition:
        if (inline := self.root.find_child(kind, name)) and inline.properties:
            return inline
        main_file, *other_files = self.list_files(kind, name)
        definition = self._read_main_file(main_file, kind)
        if definition.name.lower() != name.rpartition(".")[2].lower():
            raise InputError(
                f"expected {kind} '{name}', but the file declares '{definition.name}'", main_file
            )
        for part in map(self._read_file, other_files):
            properties = {**definition.properties, **part.properties}
            children = sorted([*definition.children, *part.children], key=lambda child: child.kind)
            definition = replace(definition, properties=properties, children=children)
        return definition

    def _read_main_file(self, path: Path, kind: str) -> Definition:
        definition = self._read_file(path)
        if definition.kind != kind:
            raise InputError(f"expected {kind}, found {definition.kind or definition.name}", path)
        return definition

    def _read_file(self, path: Path) -> Definition:
        data = read_bytes(path, limits.XML_FILE_BYTES)
        if len(data) < _MIN_CACHED_BYTES:
            return self._parse_file(data, path)
        key = hashlib.sha256(_hash_readers() + path.suffix.encode() + data).hexdigest()
        cache_file = get_cache_directory() / "metadata" / f"{key}.json"
        with suppress(OSError, ValueError, TypeError):
            return _decode_definition(json.loads(cache_file.read_bytes()))
        definition = self._parse_file(data, path)
        # A read-only cache directory only makes the next run slower.
        with suppress(OSError):
            write_atomically(
                cache_file, json.dumps(_encode_definition(definition), ensure_ascii=False).encode()
            )
        return definition

    def _parse_file(self, data: bytes, path: Path) -> Definition:
        try:
            return self.format.read_definition(parse_xml(data, path))
        except DefinitionError as error:
            raise InputError(str(error), path) from None


def _detect_format(directory: Path) -> tuple[Path, SourceFormat]:
    if not directory.is_dir():
        raise InputError("the project directory does not exist", directory)
    formats: tuple[SourceFormat, ...] = (DesignerFormat(), EdtFormat())
    for candidate in (directory, directory / "src"):
        for source_format in formats:
            if (candidate / source_format.root_file).is_file():
                return candidate, source_format
    patterns = ("*/Configuration.xml", "src/*/Configuration.xml", "*/src/Configuration")
    nearby = sorted(str(path.parent) for pattern in patterns for path in directory.glob(pattern))
    raise InputError(
        "not a 1C project: found neither Configuration.xml (a Designer dump) nor "
        "src/Configuration/Configuration.mdo (EDT)" + (f". Try {' or '.join(nearby[:5])}" if nearby else ""),
        directory,
    )


@cache
def _hash_readers() -> bytes:
    """Hash the code that a cache entry depends on, so that an upgrade invalidates the cache."""
    directory = Path(__file__).parent
    files = [*sorted(directory.glob("*.py")), directory.parent / "kind_names.py"]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _encode_definition(definition: Definition) -> _Encoded:
    children = list(map(_encode_definition, definition.children))
    return definition.kind, definition.name, dict(definition.properties), children


def _decode_definition(encoded: _Encoded) -> Definition:
    kind, name, properties, children = encoded
    return Definition(kind, name, properties, list(map(_decode_definition, children)))
