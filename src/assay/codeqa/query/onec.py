"""Rewrites the 1C names in a question to those that the repository uses."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from assay.codeqa import words
from assay.codeqa.indexing.snapshot import Snapshot
from assay.codeqa.parsing.languages import BSL, METADATA, get_reader
from assay.codeqa.parsing.symbol import SymbolKind, get_short_name
from assay.codeqa.query.question import Question, parse_question
from assay.codeqa.rules import load_rules

_FLAGS = re.IGNORECASE | re.VERBOSE


@cache
def _load_handler_variants() -> dict[str, tuple[str, str]]:
    """Map the lowercase name of a handler, in either language, to its English and Russian names."""
    return {name.lower(): pair for pair in load_rules("onec")["handlers"].items() for name in pair}


def asks_for_structure(question: Question) -> bool:
    return re.search(load_rules("onec")["structure_question"], question.masked_text, _FLAGS) is not None


class OneCNames:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._is_onec_project = any(get_reader(path) in (BSL, METADATA) for path in snapshot.paths)

    def parse_question(self, query: str) -> Question:
        """Parse `query`. In a 1C project, a handler may be named in either language, or by its event."""
        question = parse_question(query)
        if not self._is_onec_project:
            return question
        text = re.sub(
            rf"(?<![\w.])(?:{load_rules('onec')['kind_prefix']})(\w+)",
            self._strip_kind_prefix,
            question.text,
            flags=_FLAGS,
        )
        question = parse_question(words.WORD.sub(self._translate_handler, text))
        if any(get_short_name(name).lower() in _load_handler_variants() for name in question.identifiers):
            return replace(question, identifiers=self._qualify_handlers(question.identifiers))
        events = load_rules("onec")["events"].items()
        described = [name for name, pattern in events if re.search(pattern, question.masked_text, _FLAGS)]
        return replace(question, handlers=tuple(self._find_handlers(described[:1])))

    def _qualify_handlers(self, identifiers: tuple[str, ...]) -> tuple[str, ...]:
        """Join each handler with the object in `identifiers` that has it, or else list both its variants."""
        names = list(identifiers)
        for name in identifiers:
            qualifier, _, handler = name.rpartition(".")
            if handler.lower() not in _load_handler_variants():
                continue
            variants = self._find_handlers([handler])
            owned_handlers = [
                (owner, variant)
                for owner in ([qualifier] if qualifier else identifiers)
                for path in self._snapshot.find_files(owner)
                for variant in variants
                if any(symbol.name == variant for symbol in self._snapshot.get_file(path).symbols)
            ]
            if owned_handlers:
                replaced_names = {name, *(owner for owner, _ in owned_handlers)}
                names = [other for other in names if other not in replaced_names]
                names += map(".".join, owned_handlers)
            elif not qualifier:
                names += variants
        return tuple(dict.fromkeys(names))

    def _strip_kind_prefix(self, match: re.Match[str]) -> str:
        """Replace `Документы.Заказ` with `Заказ` in backticks, if the project has such an object."""
        if not self._snapshot.find_files(match[1]):
            return match[0]
        return match[1] if match.string.startswith((".", "`"), match.end()) else f"`{match[1]}`"

    def _translate_handler(self, match: re.Match[str]) -> str:
        # A lowercase word, such as "posting", is not a name.
        if match[0].islower() or match[0].lower() not in _load_handler_variants():
            return match[0]
        defined_names = self._find_handlers([match[0]])
        name = defined_names[0] if len(defined_names) == 1 else match[0]
        is_delimited = match.string.endswith((".", "`"), 0, match.start())
        return f"`{name}`" if defined_names and not is_delimited else name

    def _find_handlers(self, names: Iterable[str]) -> list[str]:
        """Return the variants of the handler `names` that the project defines."""
        return [
            variant
            for name in names
            for variant in _load_handler_variants()[name.lower()]
            if any(
                symbol.kind == SymbolKind.FUNCTION for _, symbol in self._snapshot.find_definitions(variant)
            )
        ]
