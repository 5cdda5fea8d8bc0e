"""Classifies files by their paths: source, test, example, documentation, 1C metadata or data."""

import re
from enum import StrEnum
from functools import cache

from assay.codeqa.rules import load_rules


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    EXAMPLE = "example"
    DOCUMENTATION = "documentation"
    METADATA = "metadata"
    DATA = "data"


def get_suffix(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


@cache
def get_code_suffixes() -> frozenset[str]:
    languages = load_rules("languages")
    suffix_lists = [
        languages["other_suffixes"],
        *(entry["suffixes"] for entry in languages["grammars"].values()),
    ]
    return frozenset(
        " ".join([*suffix_lists, languages["readers"]["python"], languages["readers"]["bsl"]]).split()
    )


@cache
def compile_path_pattern(source: str) -> re.Pattern[str]:
    """Compile a pattern from files.toml so that it matches from the start of any path component."""
    return re.compile(f"(?:^|/)(?:{source})", re.IGNORECASE | re.VERBOSE)


def is_metadata_file(path: str) -> bool:
    pattern = compile_path_pattern(load_rules("onec")["metadata_path"])
    return get_suffix(path) in ("xml", "mdo") and pattern.search(path) is not None


def classify_file(path: str) -> Role:
    if is_metadata_file(path):
        return Role.METADATA
    patterns = load_rules("files")["roles"]
    if get_suffix(path) not in get_code_suffixes():
        return (
            Role.DOCUMENTATION if compile_path_pattern(patterns["documentation"]).search(path) else Role.DATA
        )
    roles = (Role.TEST, Role.EXAMPLE)
    return next((role for role in roles if compile_path_pattern(patterns[role]).search(path)), Role.SOURCE)


def split_subject(path: str) -> tuple[str, str]:
    """Return the directory of `path` and its name without the suffix.

    A generic name such as `__init__` is replaced by the name of the enclosing directory.
    """
    *directories, name = path.split("/")
    name = name.rpartition(".")[0] or name
    while directories and name.lower() in load_rules("files")["nameless"]:
        name = directories.pop()
    return "/".join(directories), name
