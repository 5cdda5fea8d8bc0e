"""Finds an answer's references to code: citations with lines, the blocks that follow them, and bare names."""

import re
import tomllib
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, override

from assay.codeqa.query.question import is_file_name, is_identifier
from assay.codeqa.roles import get_suffix
from assay.core.markdown import Fence, LineFences, iter_code_blocks
from assay.pipeline.schema.cases import normalize_path
from assay.pipeline.schema.contract import Citation

# After a space, a number belongs to the citation only if no word follows: "a.py:7 - 2 of them" cites line 7.
_RANGE = r"(\d{1,9})(?:(?:[-–—]| [-–—] (?=\d+(?!\d| *\w)))L?(\d{1,9}))?"
_RANGE_LIST = re.compile(
    rf"(?<=[^\s:])`?(?::L?|#L){_RANGE}(?:,(?: (?=[\d–—-]+(?![\d–—-]| *\w)))?{_RANGE})*(?!\w)"
)
_PATH_START = re.compile(r"""(?:^|(?<=[\s`*"'«(\[<,;\u3000-\u9fff\uff00-\uffef]))(?=[\w./\\])""")
# A path without spaces. One that follows a colon or a wildcard is part of a URL or a glob.
_BARE_PATH = r"(?<![\w./\\:@~${}>-])(?<!/\*)[\w./\\-]{1,400}\.\w{1,10}(?![\w/\\-]|\.\w)"
# A Markdown link whose text has only the end of the path in its target.
_SHORT_LINK = re.compile(r"\[`?([^\[\]`:#]+)((?::|#L)[^\[\]]+\]\(([^()#\s]+/)\1[#:)])")
_LINK_TARGET = re.compile(r"^`?\]\([^()]*\)")
_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)\s+")
_MAX_PATH_LENGTH = 400
_MAX_PATH_WORDS = 12
_MAX_FENCE_INDENT = 12


class ParsedCitation(NamedTuple):
    """`citation.quote` is the code block that directly follows the citation, if there is one."""

    citation: Citation
    # True if the block is introduced as an example, or is a command or its output.
    has_example: bool = False


@dataclass(slots=True)
class References:
    citations: list[ParsedCitation] = field(default_factory=list)
    # Names that the answer asserts without lines. A symbol counts only in a sentence that names a file.
    files: list[str] = field(default_factory=list)
    symbols: list[str] = field(default_factory=list)


class _AnswerFences(LineFences):
    """A deeply indented fence is part of the quoted code, such as an example in a docstring."""

    @override
    def find_fences(self, text: str) -> Iterator[Fence]:
        return (fence for fence in super().find_fences(text) if len(fence.indent) <= _MAX_FENCE_INDENT)


@cache
def _load_rules() -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parents[1] / "data" / "references.toml").read_text(encoding="utf-8"))


@cache
def _compile_pattern(template: str) -> re.Pattern[str]:
    """Compile `template`, in which `<<name>>` stands for that pattern of references.toml."""
    source = re.sub(r"<<(\w+)>>", lambda match: f"(?:{_load_rules()[match[1]]})", template)
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


_PROSE_RANGE = r"(\d{1,9}) (?: \s?[-–—]\s? (\d{1,9}) | \s <<range_word>> \s (\d{1,9}) )?"
# A further number belongs to the list only if no other word follows it, unlike in "line 7 and 3 others".
_PROSE_LINES = rf"""\b <<line_word>> \s? (?:с\s)? (?P<ranges> {_PROSE_RANGE}
    (?: (?: ,\s? | ,?\s <<list_word>> \s ) {_PROSE_RANGE}
        (?! \d | [-–—]\d | \s (?! <<list_word>>\s | of\s | in\s ) \w ) )* )
    (?!\w)"""
_LINES_AFTER_PATH = rf"""(?<=\w) [`*»"']* [,:]? \s (?: [-–—] \s )? (?: \( (?: [^()]{{1,80}}, \s )? )?
    (?: <<before_lines>> \s )? {_PROSE_LINES}"""
_LINES_BEFORE_PATH = rf"{_PROSE_LINES} \s <<before_path>> [`*«\"']* (?P<path> {_BARE_PATH} )"
_NAMED_SYMBOL = r"\b <<symbol_kind>> \s [`*]* (?P<name> [^\W\d][\w.]*\w )"


def find_references(answer: str, paths: Container[str]) -> References:
    """Return the references outside the code blocks of `answer`.

    A path that is not in `paths` is included if it looks like a file name, so that it can be reported.
    """
    text = answer.replace("\r\n", "\n")
    references = References()
    position = 0
    for block in iter_code_blocks(text, _AnswerFences()):
        if lead_line := _parse_prose(text[position : block.opening.start], paths, references):
            quote = block.code.removesuffix("\n") if block.is_closed else block.code
            citation = references.citations[-1].citation.model_copy(update={"quote": quote})
            references.citations[-1] = ParsedCitation(
                citation, _is_example(lead_line, block.opening.language.lower(), citation.path)
            )
        position = block.opening.end + len(block.code)
    _parse_prose(text[position:], paths, references)
    return references


def _is_example(lead_line: str, language: str, path: str) -> bool:
    example_languages = _load_rules()["example_languages"]
    if language in example_languages and get_suffix(path) not in example_languages:
        return True
    # A path such as `examples/app.py` is no cue.
    return bool(_compile_pattern("<<example_lead>>").search(re.sub(r"\S*/\S*|\S+\.\w\w+", "", lead_line)))


def _parse_prose(text: str, paths: Container[str], references: References) -> str | None:
    """Add the references in `text`. Return its last line if that ends with its only citation."""
    lead_line = None
    for line in filter(str.strip, text.split("\n")):
        expanded_line = _SHORT_LINK.sub(r"[\3\1\2", line)
        # A link may contain the same citation twice, in its text and in its target.
        end_offsets = dict(_iter_line_citations(expanded_line, paths))
        references.citations += map(ParsedCitation, end_offsets)
        for sentence in _SENTENCE_END.split(expanded_line):
            _add_bare_names(sentence, {citation.path for citation in end_offsets}, references)
        trailing_text = _LINK_TARGET.sub("", expanded_line[max(end_offsets.values(), default=0) :])
        lead_line = line if len(end_offsets) == 1 and not re.search(r"\w", trailing_text) else None
    return lead_line


def _iter_line_citations(line: str, paths: Container[str]) -> Iterator[tuple[Citation, int]]:
    """Yield each citation in `line` with the offset of its end."""
    for match in _RANGE_LIST.finditer(line):
        if path := _find_path_before(line, match.start(), paths):
            for first, last in re.findall(_RANGE, match[0]):
                yield Citation(path=path, start_line=int(first), end_line=int(last or first)), match.end()
    # In "a.py, line 7 of b.py", the lines belong to the path after them.
    prose_matches = {
        match.start("ranges"): (match, _find_path_before(line, match.start(), paths))
        for match in _compile_pattern(_LINES_AFTER_PATH).finditer(line)
    } | {
        match.start("ranges"): (match, path)
        for match in _compile_pattern(_LINES_BEFORE_PATH).finditer(line)
        if (path := _find_path_before(line, match.end(), paths))
    }
    for match, path in prose_matches.values():
        for first, *lasts in _compile_pattern(_PROSE_RANGE).findall(match["ranges"]) if path else ():
            citation = Citation(path=str(path), start_line=int(first), end_line=int(max(lasts) or first))
            yield citation, match.end()


def _find_path_before(line: str, offset: int, paths: Container[str]) -> str | None:
    prefix = line[max(offset - _MAX_PATH_LENGTH, 0) : offset]
    # The longest candidate comes first, because a path may contain spaces.
    offsets = [start.start() for start in _PATH_START.finditer(prefix)][-_MAX_PATH_WORDS:]
    candidates = [normalize_path(prefix[start:]) for start in offsets]
    path = next((candidate for candidate in candidates if candidate in paths), None)
    if path is None and candidates and "://" not in candidates[-1] and is_file_name(candidates[-1]):
        return candidates[-1]
    return path


def _add_bare_names(sentence: str, cited_paths: set[str], references: References) -> None:
    file_matches = [
        match
        for match in re.finditer(_BARE_PATH, sentence)
        # `response.json()` is a call.
        if is_file_name(match[0]) and not sentence.startswith("(", match.end())
    ]
    for match in file_matches:
        path = normalize_path(match[0])
        if _is_asserted(sentence, match) and not any(cited.endswith(path) for cited in cited_paths):
            references.files.append(path)
    for match in _compile_pattern(_NAMED_SYMBOL).finditer(sentence) if file_matches else ():
        if is_identifier(match["name"]) and not is_file_name(match["name"]) and _is_asserted(sentence, match):
            references.symbols.append(match["name"])


def _is_asserted(sentence: str, match: re.Match[str]) -> bool:
    """Return False if `sentence` proposes the name in `match`, or says that it does not exist."""
    preceding_text = re.sub(
        _BARE_PATH, "", sentence[max(match.start() - _MAX_PATH_LENGTH, 0) : match.start()]
    )
    return not (
        _compile_pattern("<<hypothetical_before>>").search(preceding_text)
        or _compile_pattern("<<hypothetical_after>>").match(sentence, match.end())
    )
