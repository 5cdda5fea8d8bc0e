"""Tell a search for a file name, and a scan of many files, from opening one file on purpose."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from assay.agents.process_graph import ProcessNode
from assay.skills.plan import is_within

_GREP_PROGRAMS = frozenset({"grep", "egrep", "fgrep", "rg", "ugrep", "ag", "ack"})
_NAME_SEARCH_PROGRAMS = frozenset({"fd", "fdfind", "locate", "plocate"})
_FIND_PROGRAMS = frozenset({"find", "bfs"})
_LISTING_PROGRAMS = _FIND_PROGRAMS | _NAME_SEARCH_PROGRAMS | {"ls", "tree", "du", "rg"}
# These open a file without showing it.
_BULK_PROGRAMS = frozenset({"git", "wc", "file", "cp", "tar", "zip", "rsync", "md5sum", "sha256sum", "ls"})
_FIND_TEST = re.compile(r"-i?(?:name|path|wholename|regex)")
_GLOB_OPTIONS = ("-g", "--glob", "--iglob", "--include")
# A shorter literal, as in `*.md`, does not identify a name.
_NAME_LITERAL = re.compile(r"\w{3}")


def is_scan(node: ProcessNode, path: str) -> bool:
    """Return True if `node` opened `path` only as one of many files, or without showing its content."""
    if node.name in _GREP_PROGRAMS:
        has_generated_arguments = node.parent and node.parent.name in (*_FIND_PROGRAMS, "xargs")
        return bool(has_generated_arguments) or path not in map(node.resolve_path, node.argv[1:])
    return node.name in _BULK_PROGRAMS


def _list_operands(node: ProcessNode) -> list[str]:
    return [word for word in node.argv[1:] if not word.startswith("-")]


def _expand_regex(pattern: str) -> list[str]:
    """Return a glob for each word of the regular expression `pattern`."""
    return [f"*{word}*" for word in re.findall(r"[\w-]+", pattern)]


def _iter_find_globs(argv: Sequence[str]) -> Iterator[str]:
    """Yield the patterns that a `find` command selects, without those that it negates or prunes."""
    negation_depth, depth = None, 0
    for index, word in enumerate(argv[1:-1], 1):
        is_negated = argv[index - 1] in ("!", "-not")
        depth += (word == "(") - (word == ")")
        if word == "(" and is_negated and negation_depth is None:
            negation_depth = depth
        elif negation_depth is not None and depth < negation_depth:
            negation_depth = None
        elif _FIND_TEST.fullmatch(word) and not (is_negated or negation_depth or "-prune" in argv[index:]):
            yield from _expand_regex(argv[index + 1]) if word.endswith("regex") else [argv[index + 1]]


def _list_name_globs(node: ProcessNode) -> tuple[list[str], ProcessNode]:
    """Return the file name patterns that `node` searches for, and the command that walks the directories."""
    if node.name in _FIND_PROGRAMS:
        return list(_iter_find_globs(node.argv)), node
    if node.name in _NAME_SEARCH_PROGRAMS:
        return _expand_regex("".join(_list_operands(node)[:1])), node
    if node.name not in _GREP_PROGRAMS:
        return [], node
    if lister := next((other for other in node.upstream if other.name in _LISTING_PROGRAMS), None):
        is_inverted = any(re.fullmatch(r"-\w*v\w*|--invert-match", word) for word in node.argv[1:])
        is_file_list = lister.name != "rg" or "--files" in lister.argv
        return _expand_regex("".join(_list_operands(node)[:1])) * (is_file_list and not is_inverted), lister
    words = [part for word in node.argv for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return [glob for option, glob in pairwise(words) if option in _GLOB_OPTIONS and glob[:1] != "!"], node


def find_searched_path(
    node: ProcessNode, targets: Sequence[str], visible_names: Collection[str]
) -> str | None:
    """Return the path in `targets` whose name `node` searched for, in a directory that would contain it.

    A pattern that also matches one of `visible_names` may be meant for a visible file.
    """
    globs, walker = _list_name_globs(node)
    segments = [
        segment
        for glob in globs
        for segment in glob.casefold().split("/")
        if _NAME_LITERAL.search(segment) and not any(fnmatchcase(name, segment) for name in visible_names)
    ]
    if not segments:
        return None
    operands = _list_operands(walker)
    if walker.name in _FIND_PROGRAMS:
        test_index = next(
            (index for index, word in enumerate(walker.argv) if re.match(r"-\w\w|[!(]", word)), None
        )
        operands = [word for word in walker.argv[1:test_index] if not word.startswith("-")]
    elif walker.name not in ("ls", "tree", "du"):
        # The operands of these programs mix patterns with directories.
        operands = [word for word in operands if word == "/" or walker.resolve_path(word) in walker.reads]
    roots = [walker.resolve_path(word).rstrip("/") for word in operands or ["."]]
    for target in targets:
        name = posixpath.basename(target).casefold()
        if is_within(target, roots) and any(fnmatchcase(name, segment) for segment in segments):
            return target
    return None
