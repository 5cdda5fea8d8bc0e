import json

from assay.accept import rejudge, run_acceptance


def test_unicode_line_breaks_do_not_split_a_sample(serve, run_accept):
    text = "a\u2028b\u2029c\x85d"
    result = run_accept(serve(lambda _: f'{{"x": "{text}"}}'))
    (line,) = (result.path / "samples.jsonl").read_text(encoding="utf-8").splitlines()
    assert json.loads(line)["body"] == {"x": text}


def test_secrets_are_sent_but_never_stored(serve, run_accept, monkeypatch, read_run_files):
    monkeypatch.setenv("TOKEN", "env/secret+0123")
    monkeypatch.setenv("ACCOUNT", "4000123456")

    def echo_request(request):
        body = {"total": 1, "headers": dict(request.headers), "account": 4000123456}
        body["path"] = request.path
        return json.dumps(body).replace("/", "\\/")

    server = serve(echo_request)
    headers = {"Authorization": "Bearer ${TOKEN}", "X-Api-Key": "typed-in-key", "X-Account": "${ACCOUNT}"}
    url = server.url.replace("//", "//me:url-password@") + "/?sig=in-the-query"
    result = run_accept(
        url,
        1,
        ["mismatches == 0"],
        request={"headers": headers, "body": {"user": {"password": "in-the-body"}}},
    )
    assert server.seen[0]["headers"]["Authorization"] == "Bearer env/secret+0123"
    assert result.passed
    for secret in (
        "secret+0123",
        "typed-in-key",
        "4000123456",
        "url-password",
        "in-the-query",
        "in-the-body",
    ):
        assert secret not in read_run_files(result)


def test_redacted_fields_are_hashed_and_still_compared(serve, run_accept, read_samples, read_run_files):
    def build_body(request):
        user = {"phone": "555-0100", "seen": request.number}
        card = f"4111-{request.number if 'n=1' in request.path else 0}"
        return {"total": 77701.0 + ("n=2" in request.path), "user": user, "cards": [{"pan": card}]}

    cases = "id,n,expected_total\na,0,77701\nb,1,77701\nc,2,77701\n"
    fields = {"redact_fields": ["user", "**.pan", "total"], "ignore_fields": ["user.seen"]}
    result = run_accept(serve(build_body), cases, passes=2, **fields)
    assert (result.mismatched_cases, result.rerun_diff_cases) == (["c"], ["b"])
    assert read_samples(result)[0]["body"]["user"].startswith("hmac-sha256:")
    assert not any(value in read_run_files(result) for value in ("555-0100", "4111-", "77702.0"))


def test_invalid_json_is_hashed_whole_when_fields_are_redacted(serve, run_accept, read_run_files):
    assert "555-0100" not in read_run_files(
        run_accept(serve(lambda _: '{"phone": "555-0100'), redact_fields=["phone"])
    )


def test_literal_credentials_in_yaml_criteria_are_redacted(serve, write_inputs, tmp_path, read_run_files):
    (criteria := tmp_path / "agreed.yaml").write_text(
        "timeout_ms: 60000\npasses: 1\nrequest:\n  query: {code: 007, flag: no}\n"
        "  headers:\n    X-Api-Key: typed-in-key\n    X-Token: 4000123456\n"
        "criteria:\n  - {metric: mismatches, op: ==, threshold: 0, source: Right.}\n"
    )
    server = serve()
    result = run_acceptance(criteria, write_inputs()[1], server.url, out=tmp_path / "run")
    assert result.passed
    assert "typed-in-key" not in read_run_files(result)
    assert rejudge(result.path, criteria, out=tmp_path / "rejudged").passed
    assert server.seen[0]["line"] == "GET /?code=007&flag=no HTTP/1.1"
