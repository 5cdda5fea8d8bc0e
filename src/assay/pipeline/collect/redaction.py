"""Removes the credentials that are hard-coded in a repository from a response, before it is stored."""

from collections.abc import Iterable
from functools import lru_cache

from assay.codeqa import Snapshot
from assay.codeqa.roles import get_code_suffixes, get_suffix
from assay.core import limits
from assay.core.secrets import REDACTED, SecretSet, redact_credentials, redact_data
from assay.pipeline.collect.repository import RepositoryView
from assay.pipeline.schema.cases import LlmExpected
from assay.pipeline.schema.samples import ResolvedResponse
from assay.pipeline.text_matching import contains_text, matches_pattern, normalize_text

_FILE_CACHE_SIZE = 256


class Redactor:
    """Knows the credentials in the files at `paths`, so it also finds one that a sentence repeats."""

    def __init__(self, snapshot: Snapshot | None, paths: Iterable[str]) -> None:
        # Without a snapshot, an unquoted value such as `password: x` can be recognized only by its name.
        self._is_code = snapshot is not None
        self._secrets = SecretSet()
        # Whole lines are replaced too, because a SecretSet ignores short values.
        self._redacted_lines: dict[str, str] = {}
        for path in dict.fromkeys(paths) if snapshot else ():
            values, lines = _find_credentials(
                _read_text(snapshot, path), get_suffix(path) in get_code_suffixes()
            )
            self._redacted_lines |= lines
            for value in values:
                self._secrets.add(value)

    def redact_text(self, text: str) -> str:
        for line, redacted_line in self._redacted_lines.items():
            text = text.replace(line, redacted_line)
        return self._secrets.redact(redact_credentials(text, is_code=self._is_code))

    def redact_response(self, response: ResolvedResponse, expected: LlmExpected | None) -> None:
        """Redact `response` in place. If its answer changes, record what `expected` found in the original."""
        if "trace" in response:
            response["trace"] = redact_data(response["trace"], redact_string=self.redact_text)
        for citation in response.get("citations", ()):
            if citation["quote"] is not None:
                citation["quote"] = self.redact_text(citation["quote"])
                citation["text"] = self.redact_text(citation["text"] or "")
        answer = response.get("answer") or ""
        if (redacted_answer := self.redact_text(answer)) == answer:
            return
        response["answer"], answer = redacted_answer, normalize_text(answer)
        texts = map(normalize_text, (*expected.contains, *expected.not_contains) if expected else ())
        patterns = map(normalize_text, expected.patterns if expected else ())
        response["original_matches"] = {
            "texts": {text: contains_text(answer, text) for text in texts},
            "patterns": {pattern: matches_pattern(answer, pattern) for pattern in patterns},
        }


def _read_text(snapshot: Snapshot | None, path: str) -> str:
    if snapshot and path in snapshot.paths:
        return snapshot.get_text(path)
    if (file := RepositoryView(snapshot, ()).find_unindexed_file(path)) is None:
        return ""
    try:
        with file.open(encoding="utf-8", errors="replace") as stream:
            return stream.read(limits.INDEXED_DATA_BYTES)
    except OSError:
        return ""


@lru_cache(_FILE_CACHE_SIZE)
def _find_credentials(text: str, is_code: bool) -> tuple[list[str], dict[str, str]]:
    """Return the credential values in `text`, and the redacted form of each line that has one."""
    values: list[str] = []

    def record_value(value: str) -> str:
        values.append(value)
        return REDACTED

    redacted_text = redact_credentials(text, is_code=is_code, mask=record_value)
    line_pairs = zip(text.split("\n"), redacted_text.split("\n"), strict=False)
    return values, {
        line.strip(): redacted.strip() for line, redacted in line_pairs if line != redacted and line.strip()
    }
