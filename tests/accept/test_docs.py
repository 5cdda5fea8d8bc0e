import json
from pathlib import Path

from manual import find_blocks

from assay.accept import run_acceptance

PAGE = "docs/accept.md"


def test_documented_criteria_and_cases_run(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("criteria.yaml").write_text("".join(find_blocks(PAGE, "yaml")[:2]))
    Path("cases.csv").write_text(find_blocks(PAGE, "csv")[0])
    Path(".env").write_text("QUOTE_TOKEN=from-the-file\n")
    server = serve(lambda _: {"total": 4400, "delivery": {"fee": 2500}})
    result = run_acceptance("criteria.yaml", "cases.csv", server.url)
    assert (result.metrics["mismatches"], result.path.parent) == (0, Path("results/Quote_service"))
    assert server.seen[0]["line"] == "POST /shops/city/quotes?currency=EUR HTTP/1.1"
    assert server.seen[0]["headers"]["Authorization"] == "Bearer from-the-file"
    assert json.loads(server.seen[0]["body"]) == {"sku": "007", "quantity": 1}


def test_documented_login_and_named_requests_run(serve, tmp_path, monkeypatch):
    def send_response(request):
        if request.path == "/login":
            return {"access_token": "live-token-1"}
        assert request.headers["Authorization"] == "Bearer live-token-1"
        status, body = {
            "/orders": (201, {}),
            "/orders/17": (200, {"number": 17}),
            "/orders.csv": (200, "17"),
        }.get(request.path, (404, "no such order"))
        return request.reply(body, status, Content_Type="text/csv" if body == "17" else "text/plain")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SHOP_PASSWORD", "open-sesame")
    Path("criteria.yaml").write_text(find_blocks(PAGE, "yaml")[2])
    Path("cases.csv").write_text(find_blocks(PAGE, "csv")[1])
    result = run_acceptance("criteria.yaml", "cases.csv", serve(send_response).url)
    assert [verdict.request for verdict in result.criteria] == ["create", "read", "export", None, None]
    assert (result.metrics["error_rate"], result.metrics["mismatches"]) == (0, 0)
