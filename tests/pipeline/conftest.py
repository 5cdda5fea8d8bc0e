import json
from pathlib import Path

import pytest
import yaml

EXAMPLES = Path(__file__).parents[2] / "examples" / "pipeline"


@pytest.fixture(autouse=True)
def isolate_directories(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_INDEX_DIR", str(tmp_path / "indexes"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def examples():
    return EXAMPLES


@pytest.fixture
def write_cases(tmp_path):
    """Return a function that writes cases about the example shop and returns their directory.

    `id` and `query` have defaults.
    """

    def write_case_file(*cases, **defaults):
        entries = [
            {"id": f"c{index}", "query": "How does OrderService work?"} | case
            for index, case in enumerate(cases)
        ]
        defaults = {"input": {"repo_path": str(EXAMPLES / "shop")}} | defaults
        (tmp_path / "cases").mkdir(exist_ok=True)
        text = yaml.safe_dump({"defaults": defaults, "cases": entries}, allow_unicode=True, sort_keys=False)
        (tmp_path / "cases" / "a.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "cases"

    return write_case_file


@pytest.fixture
def server(serve):
    """A JSON server. Set its `respond` to a function that maps a request to (status, body)."""

    def handle_request(request):
        status, reply = request.server.respond(json.loads(request.body))
        request.reply(json.dumps(reply), status)

    return serve(handle_request)
