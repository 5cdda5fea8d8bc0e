"""Finds the lines that the `usages` and `entry_points` intents ask for, independently of BM25."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.parsing.chunks import is_comment
from assay.codeqa.parsing.languages import BSL, get_reader
from assay.codeqa.query.question import Question
from assay.codeqa.roles import Role, compile_path_pattern, split_subject
from assay.codeqa.rules import load_rules

_IMPORT_PREFIXES = ("import ", "from ", "use ", "using ")


class LineMatch(NamedTuple):
    weight: float
    line: int | None


type MatchesByChunk = dict[int, LineMatch]


class Usage(NamedTuple):
    chunk: int
    line: int
    weight: float


def iter_usages(snapshot: Snapshot, question: Question) -> Iterator[Usage]:
    """Yield each line that uses a name in `question`, excluding definitions and comments."""
    layout, weights = snapshot.layout, load_rules("ranking")["places"]
    modules = tuple(split_subject(name)[1] for name in question.files)
    for name in question.identifiers or modules or question.possible_names:
        qualifier, _, member = name.rpartition(".")
        definitions = snapshot.find_definitions(member)
        definition_lines = {
            (file, _find_first_mention(snapshot, file, symbol.start_line, member))
            for file, symbol in definitions
        }
        # BSL has no imports, so other modules can call a common module's method only by its qualified name.
        module_paths = [
            path
            for path in (snapshot.find_files(f"CommonModules/{qualifier}") if qualifier else ())
            if get_reader(path) == BSL
        ]
        qualified_pattern = words.compile_word_pattern(name)
        for chunk, line_number, line in snapshot.iter_mentions(member):
            file = layout.file_by_chunk[chunk]
            if (
                layout.files[file].role is Role.DOCUMENTATION
                or (file, line_number) in definition_lines
                or is_comment(line)
                # A name in backticks is part of a docstring.
                or f"{member}`" in line
                or (
                    module_paths
                    and layout.files[file].path not in module_paths
                    and not qualified_pattern.search(line)
                )
            ):
                continue
            yield Usage(chunk, line_number, weights[_classify_usage(line, member)])


def select_best_usages(usages: Iterable[Usage]) -> MatchesByChunk:
    matches: MatchesByChunk = {}
    for chunk, line, weight in usages:
        if chunk not in matches or weight > matches[chunk].weight:
            matches[chunk] = LineMatch(weight, line)
    return matches


def _classify_usage(line: str, name: str) -> str:
    if line.lstrip().startswith(_IMPORT_PREFIXES):
        return "import"
    return "call" if f"{name}(" in line else "use"


def _find_first_mention(snapshot: Snapshot, file: int, start_line: int, name: str) -> int:
    """Return the first line from `start_line` on that contains `name`, or 0. This skips decorators."""
    lines, pattern = snapshot.get_lines(snapshot.layout.files[file].path), words.compile_word_pattern(name)
    return next(
        (number for number in range(start_line, len(lines) + 1) if pattern.search(lines[number - 1])), 0
    )


def find_entry_points(snapshot: Snapshot) -> MatchesByChunk:
    """Return the chunks whose text or file path matches the entry point patterns in files.toml."""
    settings, weights = load_rules("files")["entry_points"], load_rules("ranking")["places"]
    entry_pattern = re.compile(settings["line"], re.VERBOSE)
    matches: MatchesByChunk = {}
    for chunk in sorted(
        {chunk for word in settings["words"].split() for chunk in snapshot.find_chunks(word)}
    ):
        if snapshot.layout.get_chunk_file(chunk).role in (Role.TEST, Role.DOCUMENTATION):
            continue
        for line_number, text in snapshot.iter_chunk_lines(chunk):
            if entry_pattern.search(text) and not is_comment(text):
                matches[chunk] = LineMatch(weights["entry_line"], line_number)
                break
    for file in snapshot.layout.files:
        if file.role is Role.SOURCE and compile_path_pattern(settings["path"]).search(file.path):
            for chunk in [chunk for chunk in file.chunks if chunk in matches] or file.chunks[:1]:
                weight, line = matches.get(chunk, LineMatch(0, None))
                matches[chunk] = LineMatch(weight + weights["entry_path"], line)
    return matches
