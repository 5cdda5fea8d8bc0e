import unicodedata

import pytest

from assay.core.errors import InputError
from assay.pipeline import run

BILLING, LEGACY = "app/billing.py", "app/legacy.py"


@pytest.fixture
def judge_hits(write_cases, tmp_path):
    """Return a function that gives the verdict on `hits`, each a dict or (path, start_line, end_line)."""
    (tmp_path / "code/app").mkdir(parents=True)
    (tmp_path / "code" / BILLING).write_text(
        "import os\n\ndef total(x):\n    return 1\n\ndef refund(): ...\n"
    )
    (tmp_path / "code" / LEGACY).write_text("def total():\n    return 0\n")
    (tmp_path / "code/app/__init__.py").touch()
    (tmp_path / "code/.env").write_text("A=1\n")
    (tmp_path / "code" / unicodedata.normalize("NFD", "мой.py")).write_text("a = 1\n")

    def get_verdict(expected, *hits):
        keys = ("path", "start_line", "end_line")
        items = [hit if isinstance(hit, dict) else dict(zip(keys, hit, strict=False)) for hit in hits]
        directory = write_cases(
            {"expected": {"retrieval": expected}}, mode="router_rag", input={"repo_path": "../code"}
        )
        return run(directory, subject=lambda request: {"hits": items, "took_ms": 3}).report["cases"][0]

    return get_verdict


@pytest.mark.parametrize(
    ("hit", "problem"),
    [
        ((BILLING, 900, 950), "names lines that do not exist: the file has 6"),
        ((BILLING, 0, 5), "names lines that do not exist"),
        ((BILLING, 1, 99999), "names lines that do not exist"),
        ((BILLING, 4, 3), "names lines that do not exist"),
        (("app/ghost.py", 1, 5), "names a file that is not in the snapshot"),
        (("../cases/a.yaml",), "names a file that is not in the snapshot"),
        ({"path": BILLING, "line": 900}, "unknown key 'line'"),
    ],
)
def test_nonexistent_hit_fails_and_earns_no_recall(judge_hits, hit, problem):
    verdict = judge_hits({"files": BILLING}, hit)
    assert problem in verdict["reason"]
    assert not verdict["figures"]["recall"]


def test_existing_hits_pass_in_any_spelling(judge_hits):
    hits = [{"path": "billing.py", "text": "x"}, ("app/__init__.py",), (".env", 1, 1), ("мой.py",)]
    assert judge_hits({"files": [BILLING, "мой.py"]}, *hits)["reason"] is None


@pytest.mark.parametrize(
    ("key", "label"),
    [
        ("files", f"{BILLING}:3-4"),
        ("files", f"{BILLING}#L4"),
        ("files", f"{BILLING}::total"),
        ("symbols", f"{BILLING}::total"),
        ("symbols", f"{BILLING}:total"),
    ],
)
def test_label_with_lines_or_symbol_needs_an_overlapping_hit(judge_hits, key, label):
    assert judge_hits({key: label}, (BILLING, 4, 6))["reason"] is None
    assert (
        judge_hits({key: label}, (BILLING, 1, 1), (LEGACY,))["reason"] == f"{key}: {label} was not retrieved"
    )


def test_recall_counts_each_label_of_a_file(judge_hits):
    expected = {"files": [f"{BILLING}::total", f"{BILLING}::refund"], "min_recall": 0.5}
    figures = judge_hits(expected, (LEGACY,), (BILLING, 6, 6))["figures"]
    assert (figures["recall"], figures["mrr"]) == (0.5, 0.5)


@pytest.mark.parametrize(
    ("expected", "cause"),
    [
        ({"files": f"{BILLING}:7"}, "the file has 6"),
        ({"symbols": f"{LEGACY}::refund"}, "unknown symbol 'refund'"),
        ({"files": f"{BILLING}:3", "forbid_files": "app"}, "both required and forbidden"),
    ],
)
def test_impossible_label_is_an_input_error(judge_hits, expected, cause):
    with pytest.raises(InputError, match=cause):
        judge_hits(expected)
