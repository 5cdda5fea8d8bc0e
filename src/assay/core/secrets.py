"""Redaction of secrets: by value, for those that Assay was given, and by name, for all others."""

import io
import json
import os
import re
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
lazy import hmac
lazy import html

lazy from dotenv.parser import parse_stream

from assay.core.errors import InputError
from assay.core.files import read_text

# Returns the text that is stored instead of a secret.
type Mask = Callable[[str], str]

REDACTED = "[redacted]"
# Shorter values are placeholders such as "EMPTY", and redacting them would corrupt ordinary text.
_MIN_SECRET_LENGTH = 8
# With more secrets than this, looking up each offset of a text is faster than searching for each secret.
_MAX_LINEAR_SEARCH_COUNT = 100
_DIGEST_PREFIX = "hmac-sha256:"

# A bare `key` is too common in data, and `token_type` or `--token-file` only describes a credential.
_CREDENTIAL = re.compile(
    r"(?:authorization|cookie|token(?!s|iz)|secret(?!ar)|pass(?:w(?:or)?d|.?phrase|code)|credentials?"
    r"|(?:api|access|private).?key|пароль|токен(?![ыио]))"
    r"(?!s?.?(?:type|file|path|dir|url|env|name|count(?!r)|limit|length|expir|ttl))"
    r"|(?-i:_KEY$|(?<![a-z])pwd$)|(?<![a-z])jwt$|^[?&](?:key|sig|signature)$",
    re.IGNORECASE,
)
# Substrings in lower case, each with the pattern that must match if the text has a credential there.
_CREDENTIAL_HINTS = frozendict(
    {
        **{word: word for word in ("authorization", "cookie", "token", "secret", "credential", "pwd", "jwt")},
        **{word: word for word in ("пароль", "токен")},
        "pass": r"pass(?:w|.?phrase|code)",
        "key": r"key(?:(?<=[\W_]key)(?<!\"key)|(?<=apikey)|(?<=accesskey)|(?<=privatekey))",
        "sig": r"sig(?<=[?&]sig)",
        "@": r"://[^/\s@]*+@",
    }
)
# NAME=value, ?name=value, Name: value and --name value. The value may hold a further setting.
_SETTING = re.compile(
    r"""((?:[?&]|(?<![\w.-]))[\w.-]+)(?:=|: *(?:Bearer |Basic )?|(?P<space> +))"""
    r"""(?=(?P<value>"[^"]*"|'[^']*'|[^\s"'&;|]+))"""
)
_USER_AND_PASSWORD = re.compile(r"://([^/\s:]*:([^/\s]*))@")

# The patterns below are compiled on first use, since most commands need none of them.
# One character in a JSON, URL or HTML escape. Backslashes multiply when JSON is nested in a JSON string.
_ESCAPE = (
    r"\\++(?:u[dD][89abAB]\w\w\\++u[dD][c-fC-F]\w\w|u[0-9a-fA-F]{4}|[\"'/bfnrt])?"
    r"|%(?i:[0-7][0-9a-f]|[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3})|&(?:#\w{1,7}|amp|lt|gt|quot|apos);"
)
_NAME = r"(?<![\w.-])(?P<name>[\w.-]++)"
_QUOTED_VALUE = r"""(?P<quote>\\*+["'`])(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n]))*+)(?:(?P=quote)|\Z)"""
# Each is a pattern for the text before a value, and one for the value. These are the forms in source code:
# `name = "…"`, `name: str = "…"`, `"name": "…"`, the password in a URL and a private key.
_CODE_PATTERNS = (
    (
        rf"""{_NAME}(?:\\*+["']\]?)?(?:: *+[\w.|\[\] ]{{1,40}}?)?[ \t]*+(?::=|=>|===?|[:=])[ \t]*+[bru]?"""
        r"""(?=\\*+["'`])""",
        _QUOTED_VALUE,
    ),
    (r"""://[^/\s:"']*+:""", r"""(?P<value>[^/\s@"']++)@"""),
    (r"PRIVATE KEY-----", r"(?P<value>(?:[A-Za-z0-9+/=\s]|\\[nr]){40,}+)"),
)
# `<name>…</`, `name="name" value="…"`, `"name": 123`, `name=…` and a line `name: …`.
_DATA_PATTERNS = (
    (r"<(?:\w++:)?(?P<name>[\w.-]++)(?:\s[^<>]*+)?>(?:<!\[CDATA\[)?", r"(?P<value>[^<]+?)(?:\]\]>)?</"),
    (r"""\b(?:name|key)=["'](?P<name>[\w.-]++)["'][^<>]{0,200}?\s(?:value|content)=""", _QUOTED_VALUE),
    (rf"""{_NAME}\\*+" *+: *+""", r"(?P<value>[0-9]++)"),
    (r"(?P<name>(?:[?&]|(?<![\w.-]))[\w.-]++)=", r"""(?P<value>[^\s"'&;<>\\]++)"""),
    (r"(?m)^[ \t-]*+(?P<name>[\w.-]++)(?::| ++=) ++", r"""(?P<value>[^\s"'|>{\[][^\r\n]*+)"""),
)
_PLACEHOLDER = r"\$?\{[^{}]*\}|\{\{.*\}\}|\$[A-Z_]+|%s|(?i:true|false|null|none)"


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def mask_as_redacted(secret: str) -> str:
    return REDACTED


class KeyedMask:
    """Replaces a secret with an HMAC, so that stored values can still be compared with each other.

    The key is never stored, so not even a one-digit secret can be recovered by brute force.
    """

    def __init__(self) -> None:
        self._key = os.urandom(32)

    def __call__(self, secret: str) -> str:
        digest = hmac.digest(self._key, secret.encode("utf-8", "surrogatepass"), "sha256")
        return _DIGEST_PREFIX + digest.hex()


def remove_digests(text: str) -> str:
    """Replace the output of each KeyedMask with REDACTED, since digests under two keys never match."""
    return _compile(f"{_DIGEST_PREFIX}[0-9a-f]{{64}}").sub(REDACTED, text) if _DIGEST_PREFIX in text else text


@lru_cache(maxsize=4096)
def _decode_escape(escape: str) -> str:
    """Return the one character that `escape` stands for, or U+FFFD if it is invalid."""
    if escape[0] == "\\":
        try:
            decoded = json.loads('"' + _compile(r"\\+").sub(r"\\", escape) + '"')
        except ValueError:
            decoded = escape[-1]
    else:
        decoded = unquote(escape) if escape[0] == "%" else html.unescape(escape)
    return str(decoded) if len(decoded) == 1 else "\ufffd"


def _decode_escapes(text: str) -> str:
    if "\\" in text or "%" in text or "&" in text:
        return _compile(_ESCAPE).sub(lambda match: _decode_escape(match[0]), text)
    return text


class SecretSet:
    """Secret values, which are found in a text even where JSON, URL or HTML escapes spell them."""

    def __init__(self, values: Iterable[str] = (), mask: Mask = mask_as_redacted) -> None:
        self._mask = mask
        self._secret_by_spelling: dict[str, str] = {}
        self._lengths_by_prefix: dict[str, set[int]] = {}
        for value in values:
            self.add(value)

    def __bool__(self) -> bool:
        return bool(self._secret_by_spelling)

    def add(self, value: str) -> None:
        """Add `value`, unless it is too short to tell from ordinary text."""
        for spelling in {value, value.replace(" ", "+"), json.dumps(value)[1:-1], _decode_escapes(value)}:
            if min(len(value), len(spelling)) >= _MIN_SECRET_LENGTH:
                self._secret_by_spelling[spelling] = value
                self._lengths_by_prefix.setdefault(spelling[:_MIN_SECRET_LENGTH], set()).add(len(spelling))

    def occurs_in(self, text: str) -> bool:
        if not self._secret_by_spelling:
            return False
        return bool(self._find_spellings(text) or self._find_spellings(_decode_escapes(text)))

    def redact(self, text: str) -> str:
        if not self._secret_by_spelling:
            return text
        # Escaped occurrences come first, because a longer secret may contain an unescaped shorter one.
        if (decoded := _decode_escapes(text)) != text and (spellings := self._find_spellings(decoded)):
            text = self._redact_escaped(text, decoded, spellings)
        for spelling in self._find_spellings(text):
            text = text.replace(spelling, self._mask(self._secret_by_spelling[spelling]))
        return text

    def _find_spellings(self, text: str) -> list[str]:
        """Return the spellings that occur in `text`, longest first."""
        spellings = self._secret_by_spelling
        if len(spellings) <= _MAX_LINEAR_SEARCH_COUNT:
            # Another thread may add a secret during the search.
            found = {spelling for spelling in tuple(spellings) if spelling in text}
        else:
            found = {
                candidate
                for start in range(len(text))
                for length in self._lengths_by_prefix.get(text[start : start + _MIN_SECRET_LENGTH], ())
                if (candidate := text[start : start + length]) in spellings
            }
        return sorted(found, key=lambda spelling: (-len(spelling), spelling))

    def _redact_escaped(self, text: str, decoded: str, spellings: list[str]) -> str:
        # The index in `decoded` of each escape, and how much longer `text` is before it.
        indexes, shifts = [], [0]
        for escape in _compile(_ESCAPE).finditer(text):
            indexes.append(escape.start() - shifts[-1])
            shifts.append(shifts[-1] + len(escape[0]) - 1)
        spans = []
        for match in re.finditer("|".join(map(re.escape, spellings)), decoded):
            start, end = (index + shifts[bisect_left(indexes, index)] for index in match.span())
            spans.append((start, end, self._mask(self._secret_by_spelling[match[0]])))
        return _replace_spans(text, spans)


def _replace_spans(text: str, spans: Iterable[tuple[int, int, str]]) -> str:
    """Apply each (start, end, replacement) to `text`. A span that overlaps an earlier one extends it."""
    parts, position = [], 0
    for start, end, replacement in sorted(spans):
        if start >= position:
            parts += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*parts, text[position:]])


registered_secrets = SecretSet()


def read_environment(directory: Path = Path()) -> dict[str, str]:
    """Return `.env` overridden by the environment. Nothing is exported, so children inherit no secret."""
    path = directory / ".env"
    if not path.is_file():
        return dict(os.environ)

    values = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        if binding.error:
            raise InputError("expected NAME=value", path, binding.original.line)
        if binding.key and binding.value is not None:
            values[binding.key] = binding.value
    return values | dict(os.environ)


def read_secret(name: str) -> str | None:
    """Return a variable's value and register it for redaction, or return None if it is unset or empty."""
    value = read_environment().get(name, "").strip()
    return register_secret(value) if value else None


def register_secret(value: str) -> str:
    """Redact `value` from now on, from all that this process writes."""
    registered_secrets.add(value)
    return value


@lru_cache(maxsize=4096)
def is_credential_name(name: str) -> bool:
    return _CREDENTIAL.search(name) is not None


def register_inline_secrets(line: str) -> bool:
    """Register the credentials in a command line or URL, and return True if it has any."""
    for login, password in _USER_AND_PASSWORD.findall(line):
        for encoded in (password, unquote(password), b64encode(unquote(login).encode()).decode()):
            register_secret(encoded)
    for name, space, raw_value in _SETTING.findall(line):
        value = raw_value.strip("\"'")
        is_setting = not space or (name.startswith("-") and not value.startswith("-"))
        if is_setting and is_credential_name(name) and not value.startswith("$"):
            register_secret(value)
            register_secret(unquote(value))
    return redact_text(line) != line


def redact_text(text: str) -> str:
    """Redact the registered secrets."""
    return registered_secrets.redact(text)


def redact_bytes(data: bytes) -> bytes:
    if not registered_secrets:
        return data
    return redact_text(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")


def may_have_credentials(text: str) -> bool:
    """Return False if `redact_credentials` and `redact_data` can find no credential by name in `text`."""
    text = text.lower()
    # `in` is many times faster than a pattern with alternatives.
    for hint in _CREDENTIAL_HINTS:  # noqa: SIM110
        if hint in text and _compile(_CREDENTIAL_HINTS[hint]).search(text):
            return True
    return False


def redact_credentials(text: str, *, is_code: bool = False, mask: Mask = mask_as_redacted) -> str:
    """Redact the values that `text` assigns to credential names, URL passwords and private keys.

    Line numbers are preserved. With `is_code`, only string literals are values: `password = ask()` stays.
    """
    if not may_have_credentials(text):
        return text
    spans = []
    for prefix_pattern, value_pattern in _CODE_PATTERNS if is_code else _CODE_PATTERNS + _DATA_PATTERNS:
        value_end = 0
        for prefix in _compile(prefix_pattern).finditer(text):
            # Matching again inside a value would take quadratic time.
            if prefix.end() < value_end:
                continue
            if (name := prefix.groupdict().get("name", "")) and not is_credential_name(name):
                continue
            if not (match := _compile(value_pattern).match(text, prefix.end())):
                continue
            value, value_end = match["value"], match.end("value")
            # In a lexer, `token = "if"` is no credential.
            is_lexeme = is_code and "token" in name.lower() and len(value) < _MIN_SECRET_LENGTH
            is_masked = remove_digests(value) == REDACTED
            if value.strip() and not (is_lexeme or is_masked or _compile(_PLACEHOLDER).fullmatch(value)):
                spans.append((*match.span("value"), mask(value) + "\n" * value.count("\n")))
    return _replace_spans(text, spans)


def find_credentials(text: str) -> list[str]:
    """Return the values that `redact_credentials` would redact."""
    values: list[str] = []

    def record_value(value: str) -> str:
        values.append(value)
        return value

    redact_credentials(text, mask=record_value)
    return values


def redact_data(
    value: Any, *, mask: Mask = mask_as_redacted, redact_string: Callable[[str], str] = redact_text
) -> Any:
    """Return a copy of the JSON `value` with each string and number under a credential name masked.

    `redact_string` is applied to the keys, and to the other strings and numbers.
    """

    def redact_item(item: Any, is_credential: bool) -> Any:
        if isinstance(item, dict):
            return {
                redact_item(key, False): redact_item(child, is_credential or is_credential_name(str(key)))
                for key, child in item.items()
            }
        if isinstance(item, list | tuple):
            return [redact_item(child, is_credential) for child in item]
        if item is None or isinstance(item, bool) or not (text := str(item)):
            return item
        redacted = mask(text) if is_credential else redact_string(text)
        return item if redacted == text else redacted

    return redact_item(value, False)
