"""Pattern matching for `ПОДОБНО`."""

import re
from functools import lru_cache
from typing import Final

_PATTERN_TOKEN: Final = r"\[\^?[^\]]+\]|."


def matches_like_pattern(text: str, pattern: str, escape: str = "") -> bool:
    return _compile_pattern(pattern, escape[:1]).fullmatch(text) is not None


@lru_cache(maxsize=256)
def _compile_pattern(pattern: str, escape: str) -> re.Pattern[str]:
    token_regex = f"{re.escape(escape)}.|{_PATTERN_TOKEN}" if escape else _PATTERN_TOKEN
    segments = [""]
    for token in re.findall(token_regex, pattern, re.DOTALL):
        if token == "%":
            segments.append("")
        elif token == "_":
            segments[-1] += "."
        else:
            segments[-1] += _translate_character_class(token) if len(token) > 2 else re.escape(token[-1])
    first, *rest = segments
    # Atomic groups keep a pattern with many `%` from backtracking.
    middle = "".join(f"(?>.*?{segment})" for segment in rest[:-1])
    return re.compile(first + middle + (f".*{rest[-1]}" if rest else ""), re.IGNORECASE | re.DOTALL)


def _translate_character_class(token: str) -> str:
    is_negated = token.startswith("[^") and len(token) > 3
    ranges = [
        f"{re.escape(low)}-{re.escape(high or low)}"
        for low, high in re.findall(r"(.)(?:-(.))?", token[1 + is_negated : -1], re.DOTALL)
        if low <= (high or low)
    ]
    if not ranges:
        return "." if is_negated else "(?!)"
    return f"[{'^' * is_negated}{''.join(ranges)}]"
