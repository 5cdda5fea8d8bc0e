import json
import shutil

import pytest
from manual import find_blocks

from assay.pipeline import run


@pytest.fixture(autouse=True)
def documented_files(examples, tmp_path):
    shutil.copytree(examples / "shop", tmp_path / "shop")
    (tmp_path / "cases").mkdir()
    (tmp_path / "cases" / "a.yaml").write_text(find_blocks("docs/pipeline.md", "yaml")[0], encoding="utf-8")


def test_documented_cases_pass():
    assert run("cases").report["totals"]["pass"] == 2


def test_documented_response_and_its_citations_are_valid():
    response = json.loads(find_blocks("docs/pipeline.md", "json")[0])
    figures = run("cases", subject=lambda request: response, cases=["explain-orders"]).report["figures"]
    assert (figures["citations"]["mean"], figures["recall"]["mean"]) == (1, 1)
