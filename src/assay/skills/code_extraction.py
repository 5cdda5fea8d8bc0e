"""Extract code from an answer, including the file that a scenario requests."""

import glob
import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from assay.core.hashing import compute_digest, compute_fingerprint
from assay.core.markdown import iter_code_blocks
from assay.core.secrets import redact_bytes, redact_text
from assay.skills.evidence import Answer
from assay.skills.plan import Plan
from assay.skills.schema import FileCondition, Interpreter, Verifier

# A name that the agent chose enters an interpreter's command line only if no shell would interpret it.
_SAFE_PATH = re.compile(r"\w[\w./-]*")
# Replaces `*` in the name of any other file, and of a code block.
_DEFAULT_STEM = "answer"


class RequestedFile(NamedTuple):
    # The name under which an interpreter gets the file.
    name: str
    text: str


def list_code_blocks(text: str) -> list[tuple[str, str]]:
    """Return each fenced block's case-folded language and code."""
    # An unclosed or empty block gets a final newline too. Stored fingerprints depend on the exact text.
    return [
        (
            block.opening.language.casefold(),
            block.dedented_code + ("" if block.is_closed and block.code else "\n"),
        )
        for block in iter_code_blocks(text.replace("\r\n", "\n"))
    ]


def _list_candidates(plan: Plan, answer: Answer, condition: FileCondition) -> list[tuple[str, str]]:
    """Return the path and content of each match, best first. The path of a code block is empty."""
    name = PurePosixPath(plan.normalize_text(condition.name))
    paths = {path: PurePosixPath(plan.normalize_text(path)) for path in answer.files}
    if plan.is_legacy:
        files = [path for path in paths if paths[path].name == name.name]
        files += _list_paths_of_same_type(answer, condition)
    else:
        # A name without a directory may be in any directory, and the shallowest file is preferred.
        pattern = glob.escape(str(name)).replace("[*]", "*")
        pattern = pattern if len(name.parts) > 1 else f"**/{pattern}"
        files = sorted((path for path in paths if paths[path].full_match(pattern)), key=_count_directories)
    candidates = [(path, answer.files[path]) for path in files]
    if plan.is_legacy or condition.is_glob or condition.languages:
        languages = {language.casefold() for language in (name.suffix[1:], *condition.languages)}
        blocks = list_code_blocks(answer.text)[::-1]
        candidates += [("", code) for language, code in blocks if language in languages]
        candidates += [("", code) for language, code in blocks if not language]
    return candidates


def _count_directories(path: str) -> int:
    return path.count("/")


def find_requested_file(plan: Plan, answer: Answer, condition: FileCondition) -> RequestedFile | None:
    """Return the first file that has the name in `condition` and is not empty.

    A code block stands for the file only if the name is a glob or `condition` has `languages`: the last
    block in that language or, without one, the last block that names no language.
    """
    for path, text in _list_candidates(plan, answer, condition):
        if text.strip():
            is_agent_name = condition.is_glob and _SAFE_PATH.fullmatch(path)
            return RequestedFile(path if is_agent_name else condition.name.replace("*", _DEFAULT_STEM), text)
    return None


def list_requested_files(
    plan: Plan, answer: Answer, conditions: Sequence[FileCondition]
) -> list[RequestedFile]:
    return [file for condition in conditions if (file := find_requested_file(plan, answer, condition))]


def extract_code(plan: Plan, answer: Answer, conditions: Sequence[FileCondition]) -> str:
    """Return the requested files and others of their types or, without `conditions`, all blocks and files."""
    if not conditions:
        return "\n".join([*(code for _, code in list_code_blocks(answer.text)), *answer.files.values()])
    texts = [file.text for file in list_requested_files(plan, answer, conditions)]
    texts += [answer.files[path] for item in conditions for path in _list_paths_of_same_type(answer, item)]
    return "\n".join(dict.fromkeys(texts))


def _list_paths_of_same_type(answer: Answer, condition: FileCondition) -> list[str]:
    suffix = PurePosixPath(condition.name).suffix.casefold()
    return [path for path in answer.files if PurePosixPath(path).suffix.casefold() == suffix]


def fingerprint_interpreter_input(
    answer: Answer, file: RequestedFile, condition: FileCondition, interpreter: Interpreter
) -> str:
    """Hash the inputs of an interpreter run. A recorded run is valid only while this hash is unchanged."""
    append, line = redact_text(condition.append), redact_text(interpreter.command_line or "")
    return compute_fingerprint(answer.seal, file.text, condition.name, append, line)


def fingerprint_verifier_input(plan: Plan, answer: Answer, verifier: Verifier) -> str:
    """Hash the inputs of a verifier run. A recorded run is valid only while this hash is unchanged."""
    files = plan.select_verifier_files(verifier)
    digests = {path: compute_digest(redact_bytes(content)) for path, content in files.items()}
    return compute_fingerprint(answer.seal, answer.deleted, redact_text(verifier.command), digests)
