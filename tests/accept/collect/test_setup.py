import pytest

from assay.accept import rejudge
from assay.accept.suite import AcceptSuite
from assay.runs import verify_run

LOGIN = {"path": "/login", "body": {"user": "bob", "password": "q7Z"}}


def handle_request(request):
    if request.path == "/login":
        body = {"auth": {"value": "live-token-1"}, "echo": request.body.decode()}
        return request.reply(body, 201, Set_Cookie="sid=session-0001; Path=/", Location="/shops/42")
    return {"total": 1, "seen": [request.headers["X-Session"], request.headers["Cookie"]]}


def test_captured_values_and_cookies_are_sent_but_not_stored(serve, run_accept, read_run_files, tmp_path):
    capture = {
        "token": "auth.value",
        "shop": {"header": "location", "regex": r"/(\d+)"},
        "sid": {"cookie": "sid"},
    }
    server = serve(handle_request)
    result = run_accept(
        server,
        2,
        ["mismatches == 0"],
        setup=[LOGIN | {"capture": capture}],
        request={"path": "/shops/${shop}", "headers": {"X-Session": "${token} ${sid}"}},
    )
    assert [request["line"].split()[1] for request in server.seen] == [
        "/login",
        "/shops/42?n=0",
        "/shops/42?n=1",
    ]
    headers = server.seen[2]["headers"]
    assert (headers["X-Session"], headers["Cookie"]) == ("live-token-1 session-0001", "sid=session-0001")
    assert (result.passed, result.report["coverage"]["requests"]) == (True, 2)
    assert verify_run(result.run, AcceptSuite()) == []
    assert [text for text in ("live-token", "session-0001", "q7Z") if text in read_run_files(result)] == []
    assert rejudge(result.path, tmp_path / "criteria.json", out=tmp_path / "rejudged").passed


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ({"expected_status": 200}, "status 201, expected 200"),
        ({"capture": {"token": "auth.other"}}, "field 'auth.other' gave no value for token"),
    ],
)
def test_failed_step_stops_the_run(serve, run_accept, read_run_files, step, reason):
    server = serve(handle_request)
    result = run_accept(server, setup=[LOGIN | step, LOGIN])
    assert (result.exit_code, len(server.seen)) == (1, 1)
    assert verify_run(result.run, AcceptSuite()) == []
    for name in ("summary.md", "junit.xml"):
        assert reason in (result.path / name).read_text(encoding="utf-8")
    assert [text for text in ("q7Z", "live-token") if text in read_run_files(result)] == []
