"""Loads case files, and performs every validation that is possible before the pipeline is called."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from assay.codeqa import AnswerMode, Intent, Snapshot, SubIntent
from assay.codeqa.answers.prompts import PROMPTS_FILE
from assay.codeqa.parsing.symbol import get_short_name
from assay.core.errors import InputError, describe_unknown, select_names
from assay.core.loading import Document, read_document
from assay.pipeline.schema.cases import (
    STAGES_BY_MODE,
    Case,
    CaseFile,
    Input,
    RetrievalExpected,
    Stage,
    path_matches,
)
from assay.pipeline.schema.contract import Mode
from assay.pipeline.schema.labels import CodeLabel
from assay.pipeline.text_matching import normalize_text

_YAML_SUFFIXES = (".yaml", ".yml")
# `llm_prompts.yaml` is searched for in the cases directory and in this many parent directories.
_MAX_PROMPT_SEARCH_DEPTH = 2


@dataclass(frozen=True, slots=True)
class LoadedCase:
    """A case with its repository input and its location in the case file, for error messages."""

    case: Case
    input: Input
    document: Document
    index: int

    def make_error(self, cause: str, *key_path: str | int) -> InputError:
        return self.document.make_error(cause, "cases", self.index, *key_path)

    def make_input_error(self, cause: str, key: str) -> InputError:
        """Return an error at `key` of the case's `input`, or of the defaults if the case does not set it."""
        case_input = self.document.data["cases"][self.index].get("input") or {}
        if case_input.get(key):
            return self.make_error(cause, "input", key)
        return self.document.make_error(cause, "defaults", "input", key)


def find_case_files(cases: Path) -> list[Path]:
    """Return the case files in and below the directory `cases`, or `cases` itself if it is a file."""
    if cases.is_file():
        return [cases]
    if not cases.is_dir():
        raise InputError("no such directory", cases)
    files = []
    for directory, subdirectories, names in cases.walk():
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        for path in (directory / name for name in names if not name.startswith(".")):
            is_candidate = path.suffix.lower() in _YAML_SUFFIXES and path.name.lower() != PROMPTS_FILE
            if is_candidate and (directory == cases or _looks_like_case_file(path)):
                files.append(path)
    if not files:
        raise InputError("the directory has no case file (*.yaml)", cases)
    return sorted(files)


def _looks_like_case_file(path: Path) -> bool:
    """Tell a case file, even one with a misspelt key, from other YAML, such as that of a repository."""
    content = path.read_bytes().replace(b"\0", b"")
    return all(
        re.search(key, content, re.IGNORECASE) for key in (rb"\bquery\W?:", rb"\bexpected\W?:|\bcases\W?:")
    )


def find_prompts(cases: Path) -> Path | None:
    directory = (cases.parent if cases.is_file() else cases).resolve()
    candidates = (
        ancestor / PROMPTS_FILE
        for ancestor in [directory, *directory.parents][: _MAX_PROMPT_SEARCH_DEPTH + 1]
    )
    return next((path for path in candidates if path.is_file()), None)


def select_cases(files: Iterable[Path], case_ids: Sequence[str] | None, cases_path: Path) -> list[LoadedCase]:
    """Load `files`, and return the cases with `case_ids`, or all cases if it is None."""
    cases_by_id = {loaded.case.id: loaded for loaded in _load_cases(files, cases_path)}
    return [cases_by_id[case_id] for case_id in select_names("case", case_ids, cases_by_id, cases_path)]


def _load_cases(files: Iterable[Path], cases_path: Path) -> list[LoadedCase]:
    by_id: dict[str, LoadedCase] = {}
    for path in files:
        document = read_document(path)
        case_file = document.validate_as(CaseFile)
        defaults = case_file.defaults
        for index, entry in enumerate(case_file.cases):
            runner, mode = entry.runner or defaults.runner, entry.mode or defaults.mode
            case = Case(
                id=entry.id,
                file=path.name if path == cases_path else path.relative_to(cases_path).as_posix(),
                query=entry.query,
                runner=runner,
                mode=mode,
                expected=entry.expected.apply_latency_limit(defaults.max_seconds),
            )
            case_input = entry.input.apply_defaults(defaults.input) if entry.input else defaults.input
            loaded = LoadedCase(case, case_input, document, index)
            # Ids become file names, which are case-insensitive on Windows and macOS.
            if (first := by_id.setdefault(case.id.casefold(), loaded)) is not loaded:
                location = f"{first.case.file}:{first.document.find_line('cases', first.index, 'id')}"
                raise loaded.make_error(f"the id {case.id!r} repeats {first.case.id!r} at {location}", "id")
            _validate_mode(loaded)
    return list(by_id.values())


def _validate_mode(loaded: LoadedCase) -> None:
    case = loaded.case
    for stage in Stage:
        expected = getattr(case.expected, stage)
        # A latency limit applies in every mode.
        is_latency_only = stage is Stage.PIPELINE and expected and not expected.answer_mode
        if expected and not is_latency_only and stage not in STAGES_BY_MODE[case.mode]:
            required_mode = next(mode for mode in Mode if stage in STAGES_BY_MODE[mode])
            raise loaded.make_error(
                f"the mode {case.mode} never reaches this; use {required_mode}", "expected", str(stage)
            )
    if case.mode is not Mode.ROUTER_ONLY and not (loaded.input.repo_path or loaded.input.rag_session_id):
        raise loaded.make_error(f"the mode {case.mode} needs input.repo_path or input.rag_session_id")


def validate_builtin_labels(loaded: LoadedCase) -> None:
    """Raise InputError if an expected intent or answer mode does not exist in the built-in pipeline."""
    expected = loaded.case.expected
    for stage, key, names in (
        ("router", "intent", Intent),
        ("router", "sub_intent", SubIntent),
        ("pipeline", "answer_mode", AnswerMode),
    ):
        label = getattr(getattr(expected, stage), key, None)
        if label is not None and label.upper() not in names.__members__:
            raise loaded.make_error(describe_unknown(key, label, map(str, names)), "expected", stage, key)


def validate_snapshot_labels(loaded: LoadedCase, snapshot: Snapshot) -> None:
    """Raise InputError if an expectation names a file or symbol that `snapshot` does not contain."""
    retrieval, llm = loaded.case.expected.retrieval, loaded.case.expected.llm
    if llm:
        for index, label in enumerate(map(CodeLabel.parse_file, llm.cited_files)):
            if label.symbol:
                cause = f"{label.text} names a symbol; a citation is matched by path or path:first-last"
                raise loaded.make_error(cause, "expected", "llm", "cited_files", index)
        _validate_file_labels(loaded, snapshot, llm.cited_files, "llm", "cited_files")
    if retrieval:
        _validate_file_labels(loaded, snapshot, retrieval.files, "retrieval", "files")
        _validate_file_labels(loaded, snapshot, retrieval.relevant, "retrieval", "relevant")
        _validate_forbidden_files(loaded, snapshot, retrieval)
        _validate_symbol_labels(loaded, snapshot, retrieval.symbols)


def _validate_forbidden_files(loaded: LoadedCase, snapshot: Snapshot, expected: RetrievalExpected) -> None:
    for index, pattern in enumerate(expected.forbid_files):
        key_path = ("expected", "retrieval", "forbid_files", index)
        # Another pipeline may return a file that the index skips, such as a secret.
        paths = map(normalize_text, (*snapshot.paths, *snapshot.skipped))
        is_known = any(path_matches(path, normalize_text(pattern)) for path in paths)
        if not (is_known or (snapshot.root / pattern).exists()):
            raise loaded.make_error(describe_unknown("file", pattern, snapshot.paths), *key_path)
        required_paths = (str(CodeLabel.parse_file(text).path) for text in expected.files)
        if conflicts := [path for path in required_paths if path_matches(path, pattern)]:
            raise loaded.make_error(f"{conflicts[0]} is both required and forbidden", *key_path)


def _validate_symbol_labels(loaded: LoadedCase, snapshot: Snapshot, names: Sequence[str]) -> None:
    for index, name in enumerate(map(normalize_text, names)):
        if (label := CodeLabel.parse_symbol(name)).path:
            if problem := _find_label_problem(label, snapshot):
                raise loaded.make_error(problem, "expected", "retrieval", "symbols", index)
            continue
        if snapshot.find_definitions(name):
            continue
        # A file without symbols may be in a language that the index cannot parse, and so define the name.
        mentions = snapshot.iter_mentions(get_short_name(name))
        if all(snapshot.layout.get_chunk_file(chunk).symbols for chunk, _, _ in mentions):
            symbols = (symbol for (_, symbol), *_ in snapshot.definitions_by_name.values())
            choices = (symbol.name if "." in name else symbol.short_name for symbol in symbols)
            cause = describe_unknown("symbol", name, choices)
            raise loaded.make_error(cause, "expected", "retrieval", "symbols", index)


def _validate_file_labels(
    loaded: LoadedCase, snapshot: Snapshot, paths: Sequence[str], *key_path: str
) -> None:
    for index, text in enumerate(paths):
        if problem := _find_label_problem(CodeLabel.parse_file(normalize_text(text)), snapshot):
            raise loaded.make_error(problem, "expected", *key_path, index)


def _find_label_problem(label: CodeLabel, snapshot: Snapshot) -> str | None:
    """Return why `snapshot` lacks the file, lines or symbol of `label`, or None if it has them."""
    path = str(label.path)
    if path in snapshot.skipped:
        return f"{path} is not indexed: {snapshot.skipped[path]}"
    matches = [known for known in snapshot.find_paths_by_suffix(path) if normalize_text(known) == path]
    if not matches:
        return describe_unknown("file", path, snapshot.find_files(path) or snapshot.paths)
    file = snapshot.get_file(matches[0])
    if label.lines and not 1 <= label.lines[0] <= label.lines[1] <= file.line_count:
        return f"{label.text} names lines that do not exist: the file has {file.line_count}"
    names = [symbol.name for symbol in file.symbols]
    if label.symbol and names and not any(map(label.matches_symbol, names)):
        return f"{path}: {describe_unknown('symbol', label.symbol, names)}"
    return None
