"""Sanitising untrusted text for display."""

import re

# Control characters, direction overrides, and code points that XML and UTF-8 cannot hold.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape_unprintable(text: str) -> str:
    """Escape characters that could control a terminal or break XML. Line feeds and tabs are kept."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def format_one_line(text: str, limit: int | None = None) -> str:
    line = escape_unprintable(" ".join(text.split()))
    return line if limit is None or len(line) <= limit else line[: limit - 1] + "…"


def format_count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
