import json
from urllib.parse import quote

import pytest

from assay.accept import rejudge
from assay.accept.schema.json_values import digest_value
from assay.accept.suite import AcceptSuite
from assay.runs import verify_run


def test_credential_cells_are_sent_and_compared_but_not_stored(serve, run_accept, read_run_files):
    def echo_body(request):
        return {
            "json": json.loads(request.body),
            "data": request.body.decode(),
            "link": "/next/cursor-000123",
        }

    cases = (
        "id,user,pw,page_token,expected_json.page_token,expected_link\n"
        "right,bob,hunter2hunter2,cursor-000123,cursor-000123,/next/cursor-000123\n"
        "wrong,bob,q7Z,zZ1,zZ2,/next/cursor-000123\n"
    )
    server = serve(echo_body)
    body = {"user": "{user}", "password": "{pw}", "page_token": "{page_token}"}
    result = run_accept(server, cases, ["mismatches == 0"], passes=2, request={"body": body})
    assert json.loads(server.seen[0]["body"])["password"] == "hunter2hunter2"
    assert (result.mismatched_cases, result.rerun_diff_cases) == (["wrong"], [])
    assert [detail["path"] for detail in result.report["details"]["mismatches"]] == ["json.page_token"]
    assert verify_run(result.run, AcceptSuite()) == []
    stored = read_run_files(result)
    assert [text for text in ("hunter2", "cursor-0", "q7Z", "zZ1", "zZ2") if text in stored] == []
    assert digest_value("zZ1").removeprefix("sha256:") not in stored


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        ('{"access_token": "@", "user": {"password": "q7Z"}, "next": "/in/@"}', "application/json"),
        ('{"\\u043f\\u0430\\u0440\\u043e\\u043b\\u044c": "@"}', "application/json"),
        ('{"apiKey": "@", "broken": ', "application/json"),
        ("<r><credentials><a>@</a></credentials><u password='q7Z'/></r>", "text/xml"),
        ("access_token=@&password=q7Z", "application/x-www-form-urlencoded"),
        ('<a href="/in?token=@">@</a>', "text/html"),
    ],
)
def test_credentials_in_responses_are_compared_but_not_stored(
    serve, run_accept, read_run_files, body, content_type
):
    def send_response(request):
        token = f"live-token-{request.number if 'n=1' in request.path else 0}"
        request.reply(body.replace("@", token), Content_Type=content_type)

    result = run_accept(serve(send_response), 2, passes=2)
    assert result.rerun_diff_cases == ["c1"]
    assert verify_run(result.run, AcceptSuite()) == []
    assert [text for text in ("live-token", "q7Z") if text in read_run_files(result)] == []


def test_escaped_echo_in_a_text_body_is_not_stored(serve, run_accept, read_run_files, monkeypatch):
    monkeypatch.setenv("TOKEN", "abc/def+ghi=jkl")
    echo = "denied: abc\\/def\\u002Bghi=jkl " + quote("abc/def+ghi=jkl").lower()
    result = run_accept(serve(lambda _: echo), request={"headers": {"X-Account": "${TOKEN}"}})
    assert "jkl" not in read_run_files(result)


def test_short_literals_in_the_criteria_are_not_stored(serve, run_accept, read_run_files, tmp_path):
    request = {
        "headers": {"Content-Type": "text/xml", "X-Api-Key": "k9Z"},
        "body": "<a><password>q7Z</password><token>{n}</token></a>",
    }
    server = serve()
    result = run_accept(server, "id,n\na,zZ1\n", request=request)
    assert server.seen[0]["body"] == b"<a><password>q7Z</password><token>zZ1</token></a>"
    assert [text for text in ("k9Z", "q7Z", "zZ1") if text in read_run_files(result)] == []
    assert rejudge(result.path, tmp_path / "criteria.json", out=tmp_path / "rejudged").passed


def test_password_that_is_part_of_a_field_name_does_not_hide_that_field(serve, run_accept):
    server = serve(lambda request: {"password_expires": request.number})
    result = run_accept(server, "id,password\na,password\n", passes=2, ignore_fields=["password_expires"])
    assert result.metrics["rerun_diffs"] == 0
