"""Editions, which define the scored axes, the prompts and the tools available to the model."""

from dataclasses import dataclass
from operator import not_
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from assay.core.errors import InputError, describe_unknown
from assay.core.hashing import compute_fingerprint
from assay.core.loading import Document, StrictModel, read_document
from assay.models import Parameters

BUILT_IN_DIRECTORY = Path(__file__).with_name("editions")
USER_DIRECTORY = Path("editions")
DEFAULT_EDITION = "core"
_CORE_PATH = BUILT_IN_DIRECTORY / "core.yaml"
_EARLIER_DIRECTORY = BUILT_IN_DIRECTORY / "earlier"
_PROMPT_OBJECTS = 40


def _require_placeholder(name: str) -> AfterValidator:
    def validate_template(text: str) -> str:
        template = Template(text)
        if not template.is_valid() or template.get_identifiers() != [name]:
            raise ValueError(
                f"the text must contain ${name} and no other placeholder; write $$ for a literal $"
            )
        return text

    return AfterValidator(validate_template)


class Prompts(StrictModel):
    system_a: str
    system_b: str
    task: Annotated[str, _require_placeholder("prompt")]
    signature: Annotated[str, _require_placeholder("signature")]
    # What the configuration of a category B task offers. An edition's digest omits it if it is empty.
    environment: str = Field(default="", exclude_if=not_)
    # These replace `environment` in a task on a project: one without a `module`, and one with.
    project: str = Field(default="", exclude_if=not_)
    project_module: Annotated[str, _require_placeholder("module")] = Field(default="", exclude_if=not_)
    explore: str
    schema_: Annotated[str, _require_placeholder("metadata")] = Field(alias="schema")
    tools_exhausted: str = Field(min_length=1)
    repair: Annotated[str, _require_placeholder("errors")]


class MetadataRules(StrictModel):
    access: Literal["tools", "prompt"]
    distractors: int = Field(ge=0)
    seed: int
    tool_rounds: int = Field(ge=1, le=100)
    # The most objects of a project that `access: prompt` describes. An edition's digest omits the default.
    prompt_objects: int = Field(_PROMPT_OBJECTS, ge=1, exclude_if=lambda count: count == _PROMPT_OBJECTS)


class EditionFile(StrictModel):
    extends: str | None = None
    description: str = ""
    axes: list[Literal["S", "M", "O", "P"]] = Field(min_length=1)
    parameters: Parameters = Field(default_factory=Parameters)
    metadata: MetadataRules
    repair_rounds: int = Field(ge=0, le=20)
    prompts: Prompts


@dataclass(frozen=True, slots=True)
class Edition:
    # A user-defined edition's name ends in a digest, so that two versions never share a leaderboard.
    name: str
    # The name or path that was passed to `load_edition`.
    source: str
    rules: EditionFile
    fingerprint: str


def find_edition_files() -> dict[str, Path]:
    """Map edition names to files: the built-in editions, then those in ./editions."""
    files = {path.stem: path for path in sorted(BUILT_IN_DIRECTORY.glob("*.yaml"))}
    for path in sorted(USER_DIRECTORY.glob("*.yaml")):
        if files.setdefault(path.stem, path) != path:
            raise InputError("a built-in edition has this name; rename the file", path)
    return files


def load_edition(source: str = DEFAULT_EDITION, fingerprint: str | None = None) -> Edition:
    """Load an edition by its name or by the path of its YAML file.

    If an earlier revision of core.yaml gives the edition the digest `fingerprint`, that revision is used.
    """
    files = find_edition_files()
    if source not in files and Path(source).suffix.lower() not in (".yaml", ".yml"):
        raise InputError(describe_unknown("edition", source, files))
    path = files.get(source, Path(source))
    edition = _build_edition(source, path, _CORE_PATH)
    if fingerprint in (None, edition.fingerprint):
        return edition
    earlier_editions = (_build_edition(source, path, core) for core in _EARLIER_DIRECTORY.glob("*.yaml"))
    return next((earlier for earlier in earlier_editions if earlier.fingerprint == fingerprint), edition)


def _build_edition(source: str, path: Path, core_path: Path) -> Edition:
    rules = _read_with_base(path, core_path).validate_as(EditionFile)
    digest = compute_fingerprint(rules.model_dump(exclude={"description", "extends"}))
    name = path.stem if path.parent == BUILT_IN_DIRECTORY else f"{path.stem}-{digest[:8]}"
    return Edition(name, source, rules, digest)


def _read_with_base(path: Path, core_path: Path) -> Document:
    """Read `path`, merged over the edition that it extends. `core_path` is the revision of core.yaml."""
    document = read_document(core_path if path == _CORE_PATH else path)
    if not isinstance(document.data, dict) or document.data.get("extends") is None:
        return document
    base = str(document.data["extends"])
    names = [path.stem for path in sorted(BUILT_IN_DIRECTORY.glob("*.yaml"))]
    if base not in names:
        raise document.make_error(describe_unknown("built-in edition", base, names), "extends")
    data: dict[str, Any] = _read_with_base(BUILT_IN_DIRECTORY / f"{base}.yaml", core_path).data
    for key, value in document.data.items():
        both_mappings = isinstance(value, dict) and isinstance(data.get(key), dict)
        data[key] = data[key] | value if both_mappings else value
    return Document(document.path, document.text, data)
