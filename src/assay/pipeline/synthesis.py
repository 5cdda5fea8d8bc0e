"""Generates golden cases from a repository's symbols. Labels come from definitions, never from a ranking."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice, zip_longest
from typing import NamedTuple

import yaml

from assay.codeqa import AnswerMode, Intent, Snapshot, words
from assay.codeqa.parsing.chunks import is_comment
from assay.codeqa.parsing.symbol import Symbol, SymbolKind
from assay.codeqa.roles import Role
from assay.core.errors import InputError
from assay.pipeline.schema.cases import Runner
from assay.pipeline.schema.contract import Mode

# The path of the defining file, and the symbol.
type _Definition = tuple[str, Symbol]

_QUERY_TEMPLATES = frozendict(
    {
        Intent.DEFINITION: ("Where is `{}` defined?", "Где находится определение `{}`?"),
        Intent.EXPLANATION: ("How does `{}` work?", "Как работает `{}`?"),
        Intent.USAGES: ("Who uses `{}`?", "Где используется `{}`?"),
        Intent.TESTS: ("Which tests cover `{}`?", "Какие тесты проверяют `{}`?"),
        Intent.OPEN_FILE: ("Open {}", "Открой файл {}"),
    }
)
_RETRIEVAL_K = 5
_MAX_SLUG_LENGTH = 60


class _CaseDraft(NamedTuple):
    # The middle part of the case id.
    kind: str
    intent: Intent
    # The symbol or file that the query asks about.
    name: str
    # The expectations for the stages after the router.
    expected: Mapping[str, object]


def synthesize_cases(
    snapshot: Snapshot,
    repo_path: str,
    *,
    count: int = 60,
    seed: int = 0,
    runner: Runner = Runner.CODE_QA_EVAL,
) -> str:
    """Return a case file with up to `count` English and Russian cases. It contains `repo_path` verbatim."""
    rng = random.Random(seed)
    definitions = _find_unique_definitions(snapshot)
    if not definitions:
        raise InputError("no source file here defines a function or a class to ask about", snapshot.root)
    shuffle_definitions = partial(rng.sample, definitions, len(definitions))
    generators = (
        _iter_symbol_drafts(Intent.DEFINITION, shuffle_definitions()),
        _iter_symbol_drafts(Intent.EXPLANATION, shuffle_definitions()),
        _iter_usage_drafts(Intent.USAGES, Role.SOURCE, snapshot, shuffle_definitions()),
        _iter_usage_drafts(Intent.TESTS, Role.TEST, snapshot, shuffle_definitions()),
        _iter_open_file_drafts(shuffle_definitions()),
        _iter_absent_name_drafts(snapshot, shuffle_definitions()),
    )
    interleaved_drafts = filter(None, chain.from_iterable(zip_longest(*generators)))
    cases = [
        _build_case(number, draft, rng) for number, draft in enumerate(islice(interleaved_drafts, count), 1)
    ]
    source = {"repo_path": repo_path} | ({"project_id": snapshot.project_id} if snapshot.project_id else {})
    defaults = {"runner": runner.value, "mode": Mode.FULL_CHAIN.value, "input": source}
    return yaml.safe_dump(
        {"defaults": defaults, "cases": cases},
        allow_unicode=True,
        sort_keys=False,
        default_flow_style=None,
        width=200,
    )


def _find_unique_definitions(snapshot: Snapshot) -> list[_Definition]:
    """Return the functions and types in source files whose short name has no other definition."""
    files = snapshot.layout.files
    return [
        (files[file].path, symbol)
        for (file, symbol), *others in snapshot.definitions_by_name.values()
        if not others
        and files[file].role is Role.SOURCE
        and symbol.kind not in (SymbolKind.VARIABLE, SymbolKind.MODULE)
        and re.fullmatch(r"(?!__)\w{3,}", symbol.short_name)
    ]


def _build_case(number: int, draft: _CaseDraft, rng: random.Random) -> dict[str, object]:
    slug = "-".join(words.split_identifier(draft.name))[:_MAX_SLUG_LENGTH].strip("-")
    return {
        "id": f"{number:03}-{draft.kind}-{slug}".strip("-"),
        "query": rng.choice(_QUERY_TEMPLATES[draft.intent]).format(draft.name),
        "expected": {"router": {"intent": draft.intent.value}, **draft.expected},
    }


def _build_expectations(retrieval: dict[str, object], cited_file: str | None = None) -> dict[str, object]:
    llm = {"llm": {"cited_files": [cited_file]}} if cited_file else {}
    return {"retrieval": retrieval, **llm, "pipeline": {"answer_mode": AnswerMode.NORMAL.value}}


def _iter_symbol_drafts(intent: Intent, definitions: Sequence[_Definition]) -> Iterator[_CaseDraft]:
    for path, symbol in definitions:
        expected = _build_expectations({"k": _RETRIEVAL_K, "files": [path], "symbols": [symbol.name]}, path)
        yield _CaseDraft(intent.value, intent, symbol.name, expected)


def _iter_usage_drafts(
    intent: Intent, role: Role, snapshot: Snapshot, definitions: Sequence[_Definition]
) -> Iterator[_CaseDraft]:
    """Yield a draft for each symbol that another file with `role` uses."""
    layout = snapshot.layout

    def is_candidate(defining_path: str, file: int) -> bool:
        return layout.files[file].role is role and layout.files[file].path != defining_path

    for path, symbol in definitions:
        name = symbol.short_name
        # A one-word name also occurs in strings and as a local variable, which are not uses of the symbol.
        if len(words.split_identifier(name)) < 2:
            continue
        using_paths = {
            layout.get_chunk_file(chunk).path
            for chunk, _, line in snapshot.iter_mentions(name, partial(is_candidate, path))
            if name in line and not is_comment(line)
        }
        if using_paths:
            retrieval = {"k": _RETRIEVAL_K, "relevant": sorted(using_paths), "min_mrr": 1 / _RETRIEVAL_K}
            yield _CaseDraft(intent.value, intent, name, _build_expectations(retrieval))


def _iter_open_file_drafts(definitions: Sequence[_Definition]) -> Iterator[_CaseDraft]:
    for path in dict.fromkeys(path for path, _ in definitions):
        yield _CaseDraft(
            "open", Intent.OPEN_FILE, f"`{path}`", _build_expectations({"k": 1, "files": [path]}, path)
        )


def _iter_absent_name_drafts(snapshot: Snapshot, definitions: Sequence[_Definition]) -> Iterator[_CaseDraft]:
    """Yield drafts for names that do not exist but consist of existing words, so a search finds hits."""
    names = [symbol.short_name for _, symbol in definitions]
    for first, second in zip(names, reversed(names), strict=True):
        parts = [*words.split_identifier(first)[:2], *words.split_identifier(second)[-1:]]
        name = "_".join(parts) if first.islower() else "".join(map(str.title, parts))
        forms = (name, name.removesuffix("s"))
        if len(parts) > 1 and not any(
            snapshot.find_chunks(form) or snapshot.find_files(form) for form in forms
        ):
            expected = {"pipeline": {"answer_mode": AnswerMode.NOT_FOUND.value}}
            yield _CaseDraft("absent", Intent.DEFINITION, name, expected)
