"""Lists the names that the real engines define, to tell an unsupported feature from an invented name.

`catalogue_data/<dialect>.txt` has four sections. A name is `Russian/English`, and a method ends in `()`.

    [functions]  name, minimum and maximum argument count, `function` or `procedure`
    [globals]    name
    [types]      name
    [members]    a type's Russian name, then its members; only for implemented types, and for forms
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from assay.bsl.dialect import Dialect


@dataclass(frozen=True, slots=True)
class Arity:
    min_arguments: int
    max_arguments: int
    is_function: bool


def get_function_arity(dialect: Dialect, key: str) -> Arity | None:
    """Return the arity of the global procedure or function whose lower-case name is `key`."""
    entry = _load_section(dialect, "functions").get(key)
    return Arity(int(entry[1]), int(entry[2]), entry[3] == "function") if entry else None


def has_global(dialect: Dialect, key: str) -> bool:
    """Return True if `key` is the lower-case name of a global property or system enumeration."""
    return key in _load_section(dialect, "globals")


def get_type_names(dialect: Dialect, key: str) -> list[str] | None:
    """Return the type's Russian name and its English name, if any, or None for an unknown type."""
    entry = _load_section(dialect, "types").get(key)
    return entry[0].split("/") if entry else None


def list_type_keys(dialect: Dialect) -> list[str]:
    """Return the lower-case Russian and English names of all types."""
    return list(_load_section(dialect, "types"))


def get_members(dialect: Dialect, type_name: str) -> list[str]:
    """Return the members of `type_name`. `СправочникСсылка.Товары` has those of `СправочникСсылка`."""
    return _load_section(dialect, "members").get(type_name.partition(".")[0].lower(), [])[1:]


def has_member(dialect: Dialect, type_name: str, key: str, *, is_method: bool) -> bool:
    return any(
        member.endswith("()") is is_method and key in member.removesuffix("()").lower().split("/")
        for member in get_members(dialect, type_name)
    )


@cache
def _load_section(dialect: Dialect, name: str) -> dict[str, list[str]]:
    """Return the fields of each line in section `name`, keyed by the Russian and the English name."""
    text = (Path(__file__).with_name("catalogue_data") / f"{dialect.name}.txt").read_text(encoding="utf-8")
    body = text.partition(f"[{name}]\n")[2].partition("\n\n")[0]
    return {key: words for words in map(str.split, body.splitlines()) for key in words[0].lower().split("/")}
