from email import message_from_bytes, policy
from urllib.parse import parse_qsl
from xml.etree import ElementTree

import pytest

from assay.core.errors import InputError

TEXT = "bob & <co> = 'ж' 5%+"
CASES = f"id,u,n\na,{TEXT},1 200\n"
FORM = "application/x-www-form-urlencoded"


@pytest.fixture
def send_body(serve, run_accept):
    def send_request(content_type, body, cases=CASES):
        server = serve()
        run_accept(server, cases, request={"headers": {"content-type": content_type}, "body": body})
        return server.seen[0]

    return send_request


@pytest.mark.parametrize("charset", ["utf-8", "windows-1251"])
@pytest.mark.parametrize("body", [{"user": "{u}", "n": ["{n:number}", True]}, "user={u}&n=1200&n=true"])
def test_form_body(send_body, body, charset):
    received = send_body(f"{FORM}; charset={charset}", body)["body"].decode("ascii")
    assert parse_qsl(received, encoding=charset) == [("user", TEXT), ("n", "1200"), ("n", "true")]


def test_multipart_body(send_body):
    received = send_body("multipart/form-data", {"user": "{u}", "n": 2})
    header = f"Content-Type: {received['headers']['Content-Type']}\r\n\r\n".encode()
    parts = message_from_bytes(header + received["body"], policy=policy.HTTP).iter_parts()
    assert [
        (part.get_param("name", header="content-disposition"), part.get_payload(decode=True).decode())
        for part in parts
    ] == [("user", TEXT), ("n", "2")]


def test_xml_body(send_body):
    root = ElementTree.fromstring(send_body("application/soap+xml", "<a b='{u}'>{u}</a>")["body"])
    assert (root.get("b"), root.text) == (TEXT, TEXT)
    assert send_body("text/xml", "{u}", "id,u\na,<a/>\n")["body"] == b"<a/>"


def test_text_body(send_body):
    assert send_body("text/plain; charset=koi8-r", "{{{u}}}")["body"] == f"{{{TEXT}}}".encode("koi8-r")


@pytest.mark.parametrize(
    ("content_type", "body", "message"),
    [
        ("text/xml", {"a": 1}, "request.body: a body of type text/xml must be text"),
        (FORM, {"a": {"b": 1}}, "request.body.a: a form field cannot be nested"),
        ("text/plain; charset=ascii", "{u}", "cases.csv:2: u .*the charset ascii has no 'ж'"),
        ("text/plain; charset=ascii", "ж", "request.body: the charset ascii has no 'ж'"),
        ("text/plain; charset=none", "a", "unknown charset 'none'"),
    ],
)
def test_invalid_body_is_rejected(send_body, content_type, body, message):
    with pytest.raises(InputError, match=message):
        send_body(content_type, body)
