"""Accepts Datasette, a real third-party service, behind its login."""

import json
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from assay.accept import run_acceptance
from assay.accept.suite import AcceptSuite
from assay.runs import verify_run

METADATA = {
    "allow": {"id": "root"},
    "databases": {
        "shop": {
            "queries": {"save": {"sql": "replace into notes values (:number, :text)", "write": True}},
        }
    },
}

CRITERIA = """
timeout_ms: 60000
passes: 2
ignore_fields: [query_ms]
expected_headers: {Content-Type: application/json}
setup:
  - {path: /-/auth-token, query: {token: "${ROOT_TOKEN}"}, expected_status: 302}
  - path: /shop/save
    headers: {Accept: text/html}
    capture:
      csrf: {regex: 'name="csrftoken" value="([^"]+)"'}
requests:
  create:
    path: /shop/save
    headers: {Content-Type: application/x-www-form-urlencoded}
    body: {number: "{number}", text: "{text}", csrftoken: "${csrf}", _json: 1}
  read: {path: "/shop/notes/{number}.json"}
  search: {path: /shop/notes.json, query: {text__contains: "{text}"}}
criteria:
  - {metric: error_rate, op: "==", threshold: 0, source: Nothing fails.}
  - {metric: mismatches, op: "==", threshold: 0, source: Notes are saved as typed.}
  - {metric: rerun_diffs, op: "==", threshold: 0, request: read, source: A note stays the same.}
"""

CASES = """id,request,number,text,expected_ok,expected_rows[0][1],expected_filtered_table_rows_count
create-1,create,1,Tea & milk,true,,
create-2,create,2,Чай = 5%,true,,
read-1,read,1,,,Tea & milk,
read-2,read,2,,,Чай = 5%,
search,search,,milk,,Tea & milk,1
"""


@pytest.fixture
def datasette(tmp_path, monkeypatch):
    """Yield the URL of a server, and set ROOT_TOKEN to its one-time login token."""
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.execute("create table notes (number integer primary key, text text)")
    (tmp_path / "metadata.json").write_text(json.dumps(METADATA))
    command = [sys.executable, "-um", "datasette", "shop.db", "-m", "metadata.json", "--root", "-p", "0"]
    options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, **options) as server:
        try:
            output = ""
            while not (match := re.search(r"running on (http://127\.0\.0\.1:\d+)", output)):
                output += (line := server.stdout.readline())
                assert line, output
            monkeypatch.setenv("ROOT_TOKEN", re.search(r"token=(\w+)", output)[1])
            yield match[1]
        finally:
            server.terminate()


def test_records_are_created_and_read_after_a_login(datasette, tmp_path, read_run_files):
    criteria, cases = tmp_path / "criteria.yaml", tmp_path / "cases.csv"
    criteria.write_text(CRITERIA, encoding="utf-8")
    cases.write_text(CASES, encoding="utf-8")
    result = run_acceptance(criteria, cases, datasette, out=tmp_path / "run")

    assert result.passed, (result.report["setup"], result.report["details"])
    assert [summary["coverage"]["requests"] for summary in result.report["requests"].values()] == [4, 4, 2]
    assert verify_run(result.run, AcceptSuite()) == []
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        assert database.execute("select * from notes").fetchall() == [(1, "Tea & milk"), (2, "Чай = 5%")]
    stored = read_run_files(result)
    assert os.environ["ROOT_TOKEN"] not in stored
    # The session cookie and the CSRF token are both `payload.signature`, with 27 characters of signature.
    assert re.findall(r"[\w-]{16,}\.[\w-]{27}\b", stored) == []

    # The token is valid once, so a second login fails, and no case is sent.
    second = run_acceptance(criteria, cases, datasette, out=tmp_path / "second")
    assert (second.passed, second.report["setup"][0]["status"]) == (False, 403)
    assert second.report["coverage"]["requests"] == 0
