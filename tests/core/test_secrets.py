import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assay.core import secrets


@pytest.fixture(autouse=True)
def _reset_secrets(monkeypatch):
    monkeypatch.setattr(secrets, "registered_secrets", secrets.SecretSet())


@pytest.mark.parametrize(
    "line",
    [
        "MY_API_KEY=@ agent",
        "LICENSE_KEY='@' agent",
        'env A=1 GH_TOKEN="@" agent | tee log',
        "sh -c 'DB_PASSWORD=@; agent'",
        "agent --verbose --api-key @",
        "agent --client-secret=@",
        "agent --config provider.api_key=@",
        "agent -H 'Authorization: Bearer @'",
        "http://127.0.0.1/ask?lang=en&key=@&n=1",
    ],
)
def test_inline_credentials_are_redacted(line):
    typed = line.replace("@", "s3cr3t/value")
    assert secrets.register_inline_secrets(typed)
    assert secrets.redact_text(typed) == line.replace("@", "[redacted]")


def test_url_password_is_redacted_in_every_encoding():
    assert secrets.register_inline_secrets("http://me:pass%40word@127.0.0.1/")
    assert secrets.redact_text("pass@word Basic bWU6cGFzc0B3b3Jk") == "[redacted] Basic [redacted]"


@pytest.mark.parametrize(
    "line",
    [
        "agent --sort-key created_at --tokenizer bert-base-cased --max-tokens 100000000",
        "agent --token-file /run/agent/token TOKEN_TYPE=access_token",
        "agent --no-token --skip-git-repo-check",
        "python token.py questions.yaml",
        "API_KEY=$OPENAI_API_KEY agent",
    ],
)
def test_non_credentials_are_not_redacted(line):
    assert not secrets.register_inline_secrets(line)


ENCODERS = [
    str,
    quote,
    quote_plus,
    html.escape,
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    lambda text: json.dumps(json.dumps(text)[1:-1].replace("/", "\\/"))[1:-1],
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("+", "\\u002B"),
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("aZ09/+= &<\"'ж😀", min_size=8, max_size=20), st.sampled_from([0, 200]))
def test_secret_is_found_in_every_encoding(secret, other_count):
    secret_set = secrets.SecretSet([f"s{secret}s", *(f"other-{index:05}" for index in range(other_count))])
    for encode in ENCODERS:
        assert secret_set.redact(f"\\n%20({encode(f's{secret}s')})\\t") == "\\n%20([redacted])\\t"


@pytest.mark.parametrize(
    ("text", "is_code"),
    [
        ('DB_PASSWORD = "@"', True),
        ("connect(user='me', password='@')", True),
        ('api_key: str | None = "@"', True),
        ('config["secret"] = "@"', True),
        ('Пароль = "@";', True),
        ('password := "@"', True),
        ('url = "postgres://me:§@db/main"', True),
        ('{"user": "me", "password": "@", "n": 1', False),
        (r'"{\"password\":\"@\",\"n\":\"1\"}"', False),
        ("user=me&access_token=@&n=1", False),
        ("<a><ns:Password type='text'>@</ns:Password></a>", False),
        ('<input name="csrftoken" type="hidden" value="@">', False),
        ("db:\n  password: @\n  user: me", False),
    ],
)
def test_credentials_are_redacted_by_name(text, is_code):
    marker = "§" if "§" in text else "@"
    redacted = secrets.redact_credentials(text.replace(marker, "pw1"), is_code=is_code)
    assert redacted == text.replace(marker, "[redacted]")
    assert secrets.redact_credentials(redacted, is_code=is_code) == redacted


@pytest.mark.parametrize(
    "code",
    ["password = ask()", "f(password=password)", 'token = "if"', 'secretary = "Ann"', 'password = "${PW}"'],
)
def test_code_without_a_credential_is_unchanged(code):
    assert secrets.redact_credentials(code, is_code=True) == code


def test_private_key_is_redacted_and_line_numbers_are_preserved():
    text = "-----BEGIN PRIVATE KEY-----\n" + ("QUJD" * 16 + "\n") * 3 + "-----END PRIVATE KEY-----\nx = 1"
    redacted = secrets.redact_credentials(text, is_code=True)
    assert ("QUJD" in redacted, redacted.splitlines()[5]) == (False, "x = 1")


def test_data_is_redacted_by_name_and_by_value():
    secrets.register_secret("4000123456")
    data = {"api_key": "k", "n": 4000123456, "max_tokens": 5, "credentials": [{"pin": 1, "set": True}]}
    assert secrets.redact_data(data) == {
        "api_key": "[redacted]",
        "n": "[redacted]",
        "max_tokens": 5,
        "credentials": [{"pin": "[redacted]", "set": True}],
    }


def test_keyed_digests_are_comparable_only_under_one_key():
    mask, other_mask = secrets.KeyedMask(), secrets.KeyedMask()
    assert mask("1") == mask("1")
    assert len({mask("1"), mask("2"), other_mask("1")}) == 3
    assert secrets.remove_digests(f"a {mask('1')} b") == "a [redacted] b"


def test_assignments_inside_a_credential_are_not_matched_again():
    assert secrets.find_credentials("password=" * 3) == ["password=" * 2]
