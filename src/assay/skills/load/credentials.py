"""Find the credentials that are hard-coded in a suite's prompts and files, so that no run stores them."""

import re
from pathlib import PurePosixPath

from assay.core.secrets import REDACTED, redact_credentials, register_secret
from assay.skills.plan import Plan

# In these files a value needs no quotes.
_DATA_SUFFIXES = frozenset({".yaml", ".yml", ".ini", ".cfg", ".conf", ".properties", ".xml", ".env", ".sh"})
# A value is redacted wherever it occurs, so words, URLs and placeholders such as sk-1... do not qualify.
_SECRET_WORD = re.compile(r"(?!\S*(?:://|\.\.\.))(?=\S*\d)(?=\S*[^\W\d_])\S+")


def register_credentials(plan: Plan) -> None:
    """Register each value that has a credential's name, and both a letter and a digit."""
    for scenario in plan.suite.scenarios:
        redact_credentials(scenario.prompt, mask=_register_value)
    for path, content in plan.files.items():
        if b"\0" not in content:
            is_code = PurePosixPath(path).suffix.lower() not in _DATA_SUFFIXES
            redact_credentials(plan.read_text(path), is_code=is_code, mask=_register_value)


def _register_value(value: str) -> str:
    for line in value.splitlines():
        if _SECRET_WORD.fullmatch(word := line.partition(" #")[0].strip().removeprefix("Bearer ")):
            register_secret(word)
    return REDACTED
