"""Validate a lookup's arguments against the suite's declaration."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from assay.core.errors import describe_unknown
from assay.skills.plan import Plan, is_within
from assay.skills.schema import POSITIONAL, Lookup

_HELP_ARGUMENTS = frozendict({"-h": "flag", "--help": "flag"})
# Values that a script might open as a file: a path with .., an absolute path, or argparse's @file.
_PATH_PATTERN = re.compile(r"(?:^|/)\.\./|^@|^(?:/[\w.-]+){2,}/?$")


def parse_arguments(lookup: Lookup, words: Sequence[str]) -> list[tuple[str, str]]:
    """Return (name, value) pairs. Raise ValueError unless `words` match `lookup.arguments` exactly."""
    declared: dict[str, str | tuple[str, ...]] = {**_HELP_ARGUMENTS, **lookup.arguments}
    parsed: list[tuple[str, str]] = []
    remaining = iter(words)
    for word in remaining:
        name, separator, value = word.partition("=") if word.startswith("-") else (POSITIONAL, "=", word)
        if (kind := declared.get(name)) is None:
            raise ValueError(
                describe_unknown("argument", word if name == POSITIONAL else name, lookup.arguments)
            )
        if name != POSITIONAL and name in dict(parsed):
            raise ValueError(f"{name} is given twice")
        if kind == "flag" and separator:
            raise ValueError(f"{name} takes no value")
        if kind != "flag" and not separator and (value := next(remaining, "-")).startswith("-"):
            raise ValueError(f"{name} needs a value; write {name}=VALUE if it starts with -")
        if kind == "integer" and not re.fullmatch("[0-9]{1,9}", value):
            raise ValueError(f"{name} takes a whole number")
        if not isinstance(kind, str) and value not in kind:
            raise ValueError(describe_unknown(f"value of {name}", value, kind))
        if _PATH_PATTERN.search(value):
            raise ValueError(f"{value!r} is a path, and the lookup takes only words")
        parsed.append((name, value))
    return parsed


def find_private_path(plan: Plan, words: Sequence[str]) -> str | None:
    """Return the first of `words` that contains a private directory or a private file's name."""
    directories = [f"{PurePosixPath(directory).name}/" for directory in plan.private_directories]
    files = {
        path.rpartition("/")[2] for path in plan.hidden_files if is_within(path, plan.private_directories)
    }
    for word in words:
        for token in re.split(r"[\s=@]", word):
            is_private_file = "." in token and token.rpartition("/")[2] in files
            if is_private_file or any(f"/{directory}" in f"/{token}" for directory in directories):
                return word
    return None
