"""Load interpreter definitions from the suite file and from AGENTS.md."""

import re
from pathlib import Path

from assay.agents.programs import split_command
from assay.core.files import read_text
from assay.core.loading import Document, parse_yaml
from assay.core.markdown import iter_code_blocks
from assay.core.secrets import register_inline_secrets
from assay.skills.schema import Interpreter, SuiteFile

_INTERPRETERS_FENCE_INFO = re.compile(r"(?:yaml +)?assay-interpreters")


def load_interpreters(
    suite: SuiteFile, document: Document, root: Path, agents_file: Path
) -> tuple[dict[str, Interpreter], dict[str, Path]]:
    """Return the interpreters and their base directories. The suite's definitions override AGENTS.md."""
    interpreters, directories = dict(suite.interpreters), dict.fromkeys(suite.interpreters, root)
    for name, interpreter in interpreters.items():
        _check_interpreter(interpreter, document, "interpreters", name)
    conditions = (condition for scenario in suite.scenarios for condition in scenario.conditions.files)
    used_names = {condition.interpreter for condition in conditions if condition.interpreter}
    if used_names - interpreters.keys() and (block := _read_interpreters_block(agents_file)):
        for name in block.data:
            interpreter = block.validate_as(Interpreter, name)
            if name not in interpreters:
                _check_interpreter(interpreter, block, name)
                interpreters[name], directories[name] = interpreter, agents_file.parent
    return interpreters, directories


def _read_interpreters_block(agents_file: Path) -> Document | None:
    """Parse the first assay-interpreters block of `agents_file`, if both exist."""
    text = read_text(agents_file) if agents_file.is_file() else ""
    for block in iter_code_blocks(text):
        if _INTERPRETERS_FENCE_INFO.fullmatch(block.opening.info):
            # Leading newlines make the line numbers in errors match the file.
            document = parse_yaml("\n" * text.count("\n", 0, block.opening.end) + block.code, agents_file)
            if not isinstance(document.data, dict):
                raise document.make_error("the assay-interpreters block must map names to interpreters")
            return document
    return None


def _check_interpreter(interpreter: Interpreter, document: Document, *location: str) -> None:
    """Register the credentials in the command lines for redaction, and check the Linux one's syntax."""
    command_lines = (interpreter.command, interpreter.linux, interpreter.macos, interpreter.windows)
    for line in filter(None, command_lines):
        register_inline_secrets(line)
    try:
        split_command(interpreter.command_line or "")
    except ValueError as error:
        raise document.make_error(f"invalid command line: {error}", *location) from None
