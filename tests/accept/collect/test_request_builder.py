import json
from urllib.parse import parse_qsl, urlsplit


def test_default_request_sends_cells_as_text(serve, run_accept):
    server = serve()
    run_accept(f"{server.url}/v1/quote?k=1", "id,code,город,empty,expected_total\na,007,a&b c,,1\n")
    url = urlsplit(server.seen[0]["line"].split()[1])
    assert url.path == "/v1/quote"
    assert parse_qsl(url.query, True) == [("k", "1"), ("code", "007"), ("город", "a&b c"), ("empty", "")]


SPECIAL_CHARACTERS = 'a/b?c&d=e#f %41 "ж" {x} \\'

CASES = (
    'id,text,qty,gift,tags,expected_total\nk,"'
    + SPECIAL_CHARACTERS.replace('"', '""')
    + '","1 234,50",TRUE,[1],1\n'
)


def test_values_are_escaped_for_path_query_header_and_body(serve, run_accept):
    server = serve()
    body = {
        "t": "<{text}>",
        "n": "{qty:number}",
        "more": ["{gift:boolean}", "{tags:json}", "{{5%}}", 1.5, None],
    }
    request = {
        "method": "put",
        "path": "/items/{text}/{ID}",
        "query": {"q": "{text}", "many": ["x", 2, True]},
        "headers": {"X-Text": "{text}", "X-Empty": ""},
        "body": body,
    }
    run_accept(f"{server.url}/api/", CASES, request=request)
    (received,) = server.seen
    escaped = "a%2Fb%3Fc%26d%3De%23f%20%2541%20%22%D0%B6%22%20%7Bx%7D%20%5C"
    assert received["line"] == f"PUT /api/items/{escaped}/k?q={escaped}&many=x&many=2&many=true HTTP/1.1"
    assert received["headers"]["X-Text"].encode("latin-1").decode() == SPECIAL_CHARACTERS
    assert (received["headers"]["X-Empty"], received["headers"]["Content-Type"]) == ("", "application/json")
    assert json.loads(received["body"]) == {
        "t": f"<{SPECIAL_CHARACTERS}>",
        "n": 1234.5,
        "more": [True, [1], "{5%}", 1.5, None],
    }


def test_unused_columns_become_query_parameters(serve, run_accept):
    server = serve()
    run_accept(server, "id,name,n\na,..,2\n", request={"path": "files/{name}", "method": "POST"})
    assert server.seen[0]["line"] == "POST /files/%2E%2E?n=2 HTTP/1.1"
    assert server.seen[0]["headers"]["Content-Length"] == "0"


def test_columns_that_only_resemble_the_expected_prefix_are_sent(serve, run_accept):
    server = serve()
    run_accept(server, "id,executed_at,unexpected,exported\na,1,2,3\n")
    assert server.seen[0]["line"] == "GET /?executed_at=1&unexpected=2&exported=3 HTTP/1.1"
