"""A configuration and its extensions as source files. An object's files are read when it is first used."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Final

from assay.core import limits
from assay.core.errors import InputError
from assay.core.files import read_bytes
from assay.infobase.metadata.definitions import Definition
from assay.infobase.metadata.kind_names import TOP_LEVEL_KINDS
from assay.infobase.metadata.merging import complete_definition, merge_adopted
from assay.infobase.metadata.property_names import OBJECTS, REGISTERS
from assay.infobase.metadata.sources.source_tree import SourceTree

# Only the names of these objects affect the compilation of modules and queries.
_KINDS_OUTSIDE_DIGEST: Final = (
    "Language",
    "Subsystem",
    "StyleItem",
    "CommonPicture",
    "Role",
    "CommonTemplate",
)


@dataclass(frozen=True, slots=True)
class ModuleFile:
    path: Path
    # The object that owns the module. For the configuration's own modules, "Configuration" and "".
    kind: str
    name: str
    # The stem of the file name, such as "ObjectModule", or "FormModule".
    module: str
    # The name of the extension that contains the file, or "".
    extension: str = ""
    # The name of the form or command, if the module belongs to one.
    child: str = ""


class Project:
    """Kinds are Designer XML tags, and names are case-insensitive. An invalid file raises `InputError`."""

    def __init__(self, directory: Path, extension_directories: Iterable[Path] = ()) -> None:
        self._trees = [SourceTree(path) for path in (directory, *extension_directories)]
        self._validate_trees()
        self.directories = tuple(tree.directory for tree in self._trees)
        base, *extensions = self._trees
        self.root = complete_definition(Definition("Configuration", base.root.name, base.root.properties), "")
        self.extensions = tuple(tree.root for tree in extensions)
        self.is_english = self.root.get_text("ScriptVariant") == "English"
        self._names: dict[str, dict[str, str]] = {kind: {} for kind in TOP_LEVEL_KINDS}
        for tree in self._trees:
            for child in tree.root.children:
                self._names.get(child.kind, {}).setdefault(child.name.lower(), child.name)
        self._objects: dict[tuple[str, str], Definition] = {}

    def _validate_trees(self) -> None:
        # The first tree may be an extension too: a library that does not depend on its configuration.
        names = {self._trees[0].extension_name.lower()}
        for tree in self._trees[1:]:
            if not tree.extension_name:
                raise InputError(f"'{tree.root.name}' is a configuration, not an extension", tree.root_file)
            if tree.extension_name.lower() in names:
                raise InputError(f"the extension '{tree.extension_name}' is given twice", tree.root_file)
            names.add(tree.extension_name.lower())

    def list_names(self, kind: str) -> Sequence[str]:
        return list(self._names[kind].values())

    def list_objects(self, kind: str) -> list[Definition]:
        return [self.get_object(kind, name) for name in self._names[kind].values()]

    def find_name(self, kind: str, name: str) -> str | None:
        """Return `name` as the object spells it, or None if there is no such object. No file is read."""
        return self._names.get(kind, {}).get(name.lower())

    def find_object(self, kind: str, name: str) -> Definition | None:
        return self.get_object(kind, name) if self.find_name(kind, name) else None

    def get_object(self, kind: str, name: str) -> Definition:
        """Return an object that is known to exist. The `name` of a nested subsystem is a dotted path."""
        key = kind, name.lower()
        if key not in self._objects:
            self._objects[key] = self._read_object(kind, name)
        return self._objects[key]

    def _read_object(self, kind: str, name: str) -> Definition:
        (tree, exact_name), *others = self._iter_declarations(kind, name)
        definition = tree.read_object(kind, exact_name)
        if definition.is_adopted and kind != "Language" and not self._trees[0].extension_name:
            cause = f"the extension adopts {kind} '{exact_name}', which the configuration does not have"
            raise InputError(cause, tree.list_files(kind, exact_name)[0])
        definition = complete_definition(definition, tree.extension_name)
        for tree, exact_name in others:
            adopted = tree.read_object(kind, exact_name)
            if not adopted.is_adopted and kind != "Language":
                cause = f"{kind} '{exact_name}' already exists, and the extension does not mark it as adopted"
                raise InputError(cause, tree.list_files(kind, exact_name)[0])
            definition = merge_adopted(definition, adopted, tree.extension_name)
        return definition

    def _iter_declarations(self, kind: str, name: str) -> Iterator[tuple[SourceTree, str]]:
        """Yield each tree that declares the object, with the name as that tree spells it."""
        for tree in self._trees:
            parts: list[str] = []
            for part in name.split(".") if kind != "Configuration" else ():
                parent = tree.read_object(kind, ".".join(parts)) if parts else tree.root
                if (child := parent.find_child(kind, part)) is None:
                    break
                parts.append(child.name)
            else:
                yield tree, ".".join(parts)

    def make_error(self, kind: str, name: str, cause: str) -> InputError:
        """Return an error that names the main file of an object."""
        tree, exact_name = next(self._iter_declarations(kind, name))
        return InputError(cause, tree.list_files(kind, exact_name)[0])

    @cached_property
    def lacks_configuration(self) -> bool:
        """Whether the project is a lone extension with adopted objects, whose other fields are unknown."""
        kinds = f"{OBJECTS} {REGISTERS} Enum Constant".split() if self._trees[0].extension_name else ()
        return any(definition.is_adopted for kind in kinds for definition in self.list_objects(kind))

    @cached_property
    def language_code(self) -> str:
        language = self.find_object("Language", self.root.get_text("DefaultLanguage").rpartition(".")[2])
        return (language.get_text("LanguageCode") if language else "") or ("en" if self.is_english else "ru")

    def localize(self, definition: Definition, key: str = "Synonym") -> str:
        """Return a multilingual property in the configuration's default language, or ""."""
        return definition.get_map(key).get(self.language_code, "")

    def find_module_files(self, kind: str, name: str, module: str) -> list[ModuleFile]:
        """Return the configuration's file of a module, followed by each extension's, where they exist."""
        files = []
        for tree, exact_name in self._iter_declarations(kind, name):
            path = tree.get_directory(kind, exact_name) / tree.format.module_directory / f"{module}.bsl"
            if path.is_file():
                files.append(ModuleFile(path, kind, exact_name, module, tree.extension_name))
        return files

    def iter_module_files(self) -> Iterator[ModuleFile]:
        for tree in self._trees:
            yield from _iter_object_modules(tree, "Configuration", "")
            for child in tree.root.children:
                if child.kind in TOP_LEVEL_KINDS and child.kind not in _KINDS_OUTSIDE_DIGEST:
                    yield from _iter_object_modules(tree, child.kind, child.name)

    def find_template_file(self, kind: str, name: str, template: str = "") -> Path | None:
        """Return the content file of an object's `template`, or of a common template. Extensions override."""
        for tree, exact_name in reversed(list(self._iter_declarations(kind, name))):
            directory = tree.get_directory(kind, exact_name) / (f"Templates/{template}" if template else "")
            if files := sorted((directory / tree.format.module_directory).glob("Template.*")):
                return files[0]
        return None

    @cached_property
    def digest(self) -> str:
        """A hash of every metadata file that the compilation of modules and queries can depend on."""
        hasher = hashlib.sha256()
        for tree in self._trees:
            files = [tree.root_file]
            for child in tree.root.children:
                if child.kind in TOP_LEVEL_KINDS and child.kind not in _KINDS_OUTSIDE_DIGEST:
                    files += tree.list_files(child.kind, child.name)
            for file in files:
                hasher.update(hashlib.sha256(read_bytes(file, limits.XML_FILE_BYTES)).digest())
        return hasher.hexdigest()


def _iter_object_modules(tree: SourceTree, kind: str, name: str) -> Iterator[ModuleFile]:
    directory, extension = tree.get_directory(kind, name), tree.extension_name
    if kind == "CommonForm":
        if (path := directory / tree.format.form_module).is_file():
            yield ModuleFile(path, kind, name, "FormModule", extension)
        return
    for path in sorted((directory / tree.format.module_directory).glob("*Module.bsl")):
        yield ModuleFile(path, kind, name, path.stem, extension)
    if kind in ("Configuration", "CommonModule"):
        return
    for subdirectory, module, relative_path in (
        ("Forms", "FormModule", Path(tree.format.form_module)),
        ("Commands", "CommandModule", Path(tree.format.module_directory, "CommandModule.bsl")),
    ):
        for child_directory in sorted((directory / subdirectory).glob("*/")):
            if (path := child_directory / relative_path).is_file():
                yield ModuleFile(path, kind, name, module, extension, child_directory.name)
