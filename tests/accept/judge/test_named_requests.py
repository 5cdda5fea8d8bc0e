import time

import pytest

from assay.accept.suite import AcceptSuite
from assay.core.errors import InputError
from assay.runs import verify_run


def test_each_request_has_its_own_method_columns_and_status(serve, run_accept):
    def send_response(request):
        status = {"POST": 201, "DELETE": 204}.get(request.command, 200)
        request.reply("" if request.command in ("HEAD", "DELETE") else {"total": 1, "name": "x"}, status)

    requests = {
        "create": {"path": "/items", "body": {"name": "{name}"}, "expected_status": 201},
        "probe": {"method": "HEAD", "expected_status": 200, "headers": {"x-shop": "2"}},
        "list": {"path": "/items"},
        "delete": {"method": "DELETE", "path": "/items/{name}", "expected_status": 204},
    }
    cases = "id,request,name,page,expected_name,expected_total\n"
    cases += "a,create,x,,x,\nb,probe,,,,\nc,list,,2,,1\nd,delete,x,,,\n"
    server = serve(send_response)
    rules = ["error_rate == 0", "mismatches == 0"]
    result = run_accept(
        server, cases, rules, passes=2, requests=requests, request={"headers": {"X-Shop": "1"}}
    )
    assert [(item["line"][:-9], item["headers"]["X-Shop"], item["body"]) for item in server.seen] == [
        ("POST /items", "1", b'{"name":"x"}'),
        ("HEAD /", "2", b""),
        ("GET /items?page=2", "1", b""),
        ("DELETE /items/x", "1", b""),
    ] * 2
    assert result.passed
    assert verify_run(result.run, AcceptSuite()) == []


def test_rarely_used_slow_request_fails_the_general_criterion(serve, run_accept):
    def send_response(request):
        time.sleep(0.6 * (request.path != "/fast"))
        return {}

    cases = "id,request\n" + "".join(f"c{index},fast\n" for index in range(20)) + "s,slow\ne,export\n"
    general = {"metric": "p50_ms", "op": "<", "threshold": 500, "source": "Quick."}
    result = run_accept(
        serve(send_response),
        cases,
        criteria=[general, general | {"request": "export", "threshold": 60_000}, general | {"pooled": True}],
        requests={name: {"path": name} for name in ("fast", "slow", "export")},
    )
    assert [(verdict.request, verdict.outcome) for verdict in result.criteria] == [
        ("fast", "pass"),
        ("slow", "fail"),
        ("export", "pass"),
        (None, "pass"),
    ]


@pytest.mark.parametrize(
    ("cases", "settings", "message"),
    [
        ("id\n1\n", {}, "a column 'request' must name one"),
        ("id,request\n1,raed\n", {}, "cases.csv:2: unknown request 'raed'; did you mean 'read'"),
        ("id,request\n", {}, "no case uses the request 'read'"),
        ("id,request\n1,read\n", {"rules": ["max_ms < 1 raed"]}, r"criteria\[0\].request: unknown request"),
        (
            "id,request\n1,read\n",
            {"requests": {"read": {"path": "{x}"}}},
            "requests.read.path: unknown column",
        ),
        ("id,request,expected_http_status\n1,read,ok\n", {}, "cases.csv:2: .*statuses such as 201"),
        ("id,request\n1,read\n", {"expected_status": 20}, "expected_status: expected HTTP statuses"),
        (
            "id,request\n1,read\n",
            {"setup": [{"path": "{id}"}]},
            r"setup\[0\].path: a set-up step has no case",
        ),
        ("id,request\n1,read\n", {"setup": [{"capture": {"a": {"regex": "("}}}]}, "regex is not valid"),
    ],
)
def test_invalid_input_is_rejected(serve, run_accept, cases, settings, message):
    with pytest.raises(InputError, match=message):
        run_accept(serve(), cases, **({"requests": {"read": {}}} | settings))
