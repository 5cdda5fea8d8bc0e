"""Validation of the scoring rules, beyond what their schemas enforce."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from assay.bench.scoring.rules import TAXONOMY_FILE, Rules
from assay.bench.validation.findings import Finding, Level
from assay.bsl.errors import ErrorKind
from assay.core.errors import describe_unknown

RULES_SUBJECT = "rules"


def validate_taxonomy(rules: Rules, metrics_directory: Path) -> Iterator[Finding]:
    """Report unknown error kinds, duplicate codes and error classes that can match nothing."""
    error_classes, known_kinds = rules.taxonomy.classes, [str(kind) for kind in ErrorKind]
    causes = [
        describe_unknown("kind", kind, known_kinds)
        for error_class in error_classes
        for kind in error_class.kinds
        if kind not in known_kinds
    ]
    code_counts = Counter(error_class.code for error_class in error_classes)
    causes += [f"two classes have the code {code!r}" for code, count in code_counts.items() if count > 1]
    # The last class is the catch-all, so it needs neither markers nor kinds.
    causes += [
        f"the class {error_class.code!r} has no markers or kinds, so it matches no error"
        for error_class in error_classes[:-1]
        if not error_class.markers + error_class.kinds
    ]
    return (Finding(Level.ERROR, RULES_SUBJECT, cause, metrics_directory / TAXONOMY_FILE) for cause in causes)
