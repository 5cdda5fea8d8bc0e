"""The judging rules that a run stores in its settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from assay.pipeline.schema.labels import CodeLabel

# Version 2 checks that hits exist, normalizes Unicode, and reads line ranges and symbols in labels.
JUDGING_VERSION = 2


@dataclass(frozen=True, slots=True)
class JudgingRules:
    version: int = JUDGING_VERSION
    max_p95_seconds: Decimal | None = None

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        limit = settings.get("max_p95_seconds")
        return cls(settings.get("judging", 1), None if limit is None else Decimal(limit))

    def to_settings(self) -> dict[str, object]:
        settings: dict[str, object] = {"judging": self.version} if self.version > 1 else {}
        if self.max_p95_seconds is not None:
            settings["max_p95_seconds"] = str(self.max_p95_seconds)
        return settings

    @property
    def checks_hits(self) -> bool:
        return self.version > 1

    @property
    def normalizes_unicode(self) -> bool:
        return self.version > 1

    def parse_file_label(self, text: str) -> CodeLabel:
        return CodeLabel.parse_file(text) if self.version > 1 else CodeLabel(text, text)

    def parse_symbol_label(self, text: str) -> CodeLabel:
        return CodeLabel.parse_symbol(text) if self.version > 1 else CodeLabel(text, symbol=text)
