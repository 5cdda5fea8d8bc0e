"""The findings that `check` and `doctor` report."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from assay.core.errors import InputError


class Level(StrEnum):
    OK = "ok"
    # In `check`, a violated rule that is optional for this bank. In `doctor`, a missing optional component.
    ADVICE = "advice"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Finding:
    level: Level
    subject: str
    message: str
    file: Path | str | None = None
    line: int | None = None

    @staticmethod
    def from_error(error: InputError, subject: str) -> Finding:
        return Finding(Level.ERROR, subject, error.cause, error.file, error.line)

    @property
    def text(self) -> str:
        return str(InputError(self.message, self.file, self.line))


type Check = Callable[[], Iterable[Finding]]


def run_checks(checks: Mapping[str, Check]) -> Iterator[Finding]:
    """Yield the findings of each check. An InputError becomes a finding whose subject is the check's key."""
    for subject, check in checks.items():
        try:
            yield from check()
        except InputError as error:
            yield Finding.from_error(error, subject)
