import json
from unicodedata import normalize

import pytest

from assay.accept import rejudge
from assay.accept.suite import AcceptSuite
from assay.runs import verify_run


def test_expected_status_of_the_run_and_of_a_case(serve, run_accept):
    server = serve(lambda request: request.reply("", int(request.path[-3:])))
    cases = "id,code,expected_http_status\na,201,\nb,200,\nc,404,4xx\nd,201,404\ne,204,200 204\n"
    result = run_accept(server, cases, expected_status=[201, 202])
    assert result.report["error_cases"] == ["b", "d"]
    details = [error["detail"] for error in result.report["details"]["errors"]]
    assert details == ['expected status 201, 202; ""', 'expected status 404; ""']


def test_unexpected_success_status_has_a_hint_and_can_be_rejudged(serve, run_accept, write_inputs, tmp_path):
    result = run_accept(serve(lambda request: request.reply({"total": 1}, 201)))
    assert (result.passed, "set expected_status" in result.report["warnings"][0]) == (False, True)
    assert rejudge(result.path, write_inputs(expected_status=201)[0], out=tmp_path / "rejudged").passed


def test_expected_status_column_is_a_field_of_the_body(serve, run_accept):
    server = serve(lambda request: {"status": "paid"} if request.number == 1 else {})
    (detail,) = run_accept(server, "id,expected_status\na,paid\nb,200\n").report["details"]["mismatches"]
    assert (detail["id"], "name the column expected_http_status" in detail["found"]) == ("b", True)


def test_header_expectations(serve, run_accept, read_run_files):
    def send_response(request):
        content_type = "text/html" if request.number == 5 else "Application/JSON; charset=utf-8"
        request.reply({}, Content_Type=content_type, Location="/a[1]?x", Set_Cookie="sid=q7Z")

    cases = "id,expected_http_header.location\nexact,/a[1]?x\nwildcard,/a*\nother,/b*\nabsent,\nhtml,*\n"
    expected_headers = {"Content-Type": "application/json", "Set-Cookie": "*", "X-Debug": ""}
    result = run_accept(serve(send_response), cases, ["mismatches == 0"], expected_headers=expected_headers)
    assert result.mismatched_cases == ["other", "absent", "html"]
    assert verify_run(result.run, AcceptSuite()) == []
    assert "q7Z" not in read_run_files(result)


XML = '<?xml version="1.0" encoding="windows-1251"?><s:r xmlns:s="urn:s"><a id="1">@</a><b>@</b><b/></s:r>'


@pytest.mark.parametrize(
    ("body", "encoding", "content_type", "fields"),
    [
        ('{"a": "@"}', "cp1251", "application/json; charset=windows-1251", ["a"]),
        ('{"a": "@"}', "utf-16", 'application/json;Charset="UTF-16"', ["a"]),
        ('{"a": "@"}', "utf-8", "application/json; charset=unknown", ["a"]),
        (XML, "cp1251", "text/xml", ["r.a.#text", "r.b[0]", "r[0].a[0].#text"]),
        ("a=@&b=", "utf-8", "application/x-www-form-urlencoded", ["a"]),
        ("@\r\n", "koi8-r", "text/plain; charset=koi8-r", ["http_body"]),
    ],
)
def test_body_is_read_as_its_content_type_says(serve, run_accept, body, encoding, content_type, fields):
    server = serve(
        lambda request: request.reply(body.replace("@", "чай").encode(encoding), Content_Type=content_type)
    )
    rows = [["id", *(f"expected_{field}" for field in fields)], ["right", *["чай"] * len(fields)]]
    rows.append(["wrong", *["кофе"] * len(fields)])
    result = run_accept(server, "\n".join(map(",".join, rows)), passes=2)
    assert (result.mismatched_cases, result.rerun_diff_cases) == (["wrong"], [])
    assert verify_run(result.run, AcceptSuite()) == []


@pytest.mark.parametrize("redact_fields", [[], ["чай"]])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_text_is_compared_after_unicode_normalization(serve, run_accept, form, redact_fields):
    def build_body(request):
        text = normalize("NFD" if request.number == 1 else "NFC", '{"чай": "café", "all": ["й"]}')
        return json.dumps(json.loads(text), ensure_ascii=form == "NFC")

    cases = normalize(form, 'id,expected_чай,expected_all\na,café,"[""й""]"\n')
    rules = ["mismatches == 0", "rerun_diffs == 0"]
    assert run_accept(serve(build_body), cases, rules, passes=2, redact_fields=redact_fields).passed
