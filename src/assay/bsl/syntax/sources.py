"""The files of one module: its own text, followed by the text that each extension adds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from assay.bsl.errors import Location


@dataclass(frozen=True)
class Source:
    # Line endings must be LF.
    text: str
    # The module's name in error messages.
    title: str
    # The path of the file, or "" if the text did not come from a project.
    file: str = ""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")


def iter_line_offsets(sources: Sequence[Source]) -> Iterator[tuple[int, Source]]:
    """Yield each source with the number of lines before it. Lines are numbered across a module's files."""
    offset = 0
    for source in sources:
        yield offset, source
        offset += source.text.count("\n") + 1


def locate_line(sources: Sequence[Source], line: int) -> Location:
    offset, source = 0, sources[0]
    if len(sources) > 1:
        offset, source = [entry for entry in iter_line_offsets(sources) if entry[0] < max(line, 1)][-1]
    return Location(source.title, source.file, line - offset, source.lines[line - offset - 1])
