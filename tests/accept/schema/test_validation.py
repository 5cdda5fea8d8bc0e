import pytest

from assay.accept import Connection
from assay.core.errors import InputError

ONE_CASE = "id,n,expected_total\na,1,1\n"


@pytest.mark.parametrize(
    ("cases", "settings", "message"),
    [
        (ONE_CASE, {"timeout": 5}, r"criteria.json:\d+: unknown key 'timeout'; did you mean 'timeout_ms'"),
        (ONE_CASE, {"passes": 0}, "passes: expected greater than or equal to 1"),
        (ONE_CASE, {"passes": True}, "expected a plain number"),
        (ONE_CASE, {"rules": []}, "nothing would be checked"),
        (
            ONE_CASE,
            {"rules": ["p95 < 1"]},
            r"criteria\[0\].metric: unknown metric 'p95'; did you mean 'p95_ms'",
        ),
        (ONE_CASE, {"rules": ["p999_ms < 1"]}, "works: p99.9_ms"),
        (ONE_CASE, {"rules": ["p95_ms =< 1"]}, "unknown op '=<'"),
        (ONE_CASE, {"rules": ['error_rate < "1%"']}, r"0.01 \(for 1%\)"),
        (ONE_CASE, {"rules": ["error_rate < 5"]}, "5% is 0.05"),
        (ONE_CASE, {"rules": ["rerun_diffs == 0"]}, "needs at least 2 passes"),
        (ONE_CASE, {"ignore_fields": ["**"]}, "matches every field"),
        (ONE_CASE, {"ignore_fields": ["a..b"]}, "is not a path"),
        (ONE_CASE, {"concurrency": 10**6}, "less than or equal to 500"),
        (ONE_CASE, {"request": {"path": "/{nn}"}}, r"request.path: unknown column 'nn'; did you mean 'n'"),
        (ONE_CASE, {"request": {"path": "/{n"}}, "unmatched {"),
        (ONE_CASE, {"request": {"path": "/a?b=1"}}, "give only a path"),
        (ONE_CASE, {"request": {"headers": {"A": "${ASSAY_UNSET}"}}}, "ASSAY_UNSET is not set"),
        (ONE_CASE, {"request": {"headers": {"A b": "c"}}}, "not a valid header name"),
        (ONE_CASE, {"request": {"body": {"n": {"n": None}}}}, "quote it"),
        (ONE_CASE + 'b,"x\r\nB: c",1\n', {"request": {"headers": {"A": "{n}"}}}, "cases.csv:3: .*line break"),
        (
            ONE_CASE + "b,many,1\n",
            {"request": {"body": "{n:number}"}},
            "cases.csv:3: n 'many': .*needs a number",
        ),
        ("id,n\n", {}, "the table has no cases"),
        (ONE_CASE + "a,2,2\n", {}, "cases.csv:3: the id 'a' is already used on line 2"),
        (ONE_CASE + "b,2,2\nTotal,3,3\n", {}, "cases.csv:4: 'Total' looks like a row of sums"),
        (ONE_CASE + ",2,2\n", {}, "cases.csv:3: the case has no id"),
        (ONE_CASE + "b,2,\n", {"rules": ["mismatches == 0"]}, "cases.csv:3: case 'b' has no expected value"),
        ("id,total\na,1\n", {"rules": ["mismatches == 0"]}, "no column is named expected_"),
        ("id,expectd_fee\na,1\n", {}, "column 'expectd_fee': write it as expected_"),
        ("id,excepted_fee\na,1\n", {}, "column 'excepted_fee': write it as expected_"),
        ("id,expect_fee\na,1\n", {}, "column 'expect_fee': write it as expected_"),
        (ONE_CASE, {"connection": Connection(proxy="htp://127.0.0.1:1")}, "the proxy is not valid"),
        ("id,Expected Total\na,1\n", {}, "cases.csv:1: column 'Expected Total': write it as expected_"),
        ("id;expected_total\na;1,234\n", {}, "cases.csv:2: .* could be 1234 or 1.234; set .decimal_mark"),
    ],
)
def test_invalid_input_is_rejected_before_any_request(serve, run_accept, tmp_path, cases, settings, message):
    server = serve()
    with pytest.raises(InputError, match=message):
        run_accept(server, cases, **settings)
    assert (server.seen, list(tmp_path.glob("run*"))) == ([], [])


@pytest.mark.parametrize("url", ["127.0.0.1:1", "file:///tmp/x", "http://", "http://127.0.0.1:port"])
def test_base_url_must_be_http(run_accept, url):
    with pytest.raises(InputError, match="the base URL is not valid"):
        run_accept(url)
