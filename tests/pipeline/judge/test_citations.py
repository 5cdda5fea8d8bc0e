from assay.pipeline import run

CITATIONS = {
    "`a.py:1-2`": None,
    "(./a.py:1-4), with a blank line between two hits": None,
    "[the code](a.py#L1-L2)": None,
    "my notes.py:1": None,
    "a.py:1-4\n```py\none  = 1\n...\nfour = 4\n```": None,
    "at 12:30 on http://localhost:8080, about 3:1": None,
    "a.py:1\n```\nb.py:99\n```": "is quoted wrongly",
    "a.py:1:\n\n```\ntwo = 2\n```": "is quoted wrongly",
    "见a.py:1。": None,
    "a.py:1 - 7 names are set, as at a.py:2, 40 times": None,
    "[c.py:1-2](lib/c.py#L1-L2)": None,
    "[c.py:9](lib/c.py)": "names lines that do not exist",
    "[a.py:1](a.py#L1)\n```\ntwo = 2\n```": "is quoted wrongly",
    "[`a.py:1`](a.py):\n```\ntwo = 2\n```": "is quoted wrongly",
    "a.py:1\n```\ntwo = 2": "is quoted wrongly",
    "a.py:1,40": "a.py:40 names lines that do not exist",
    "(a.py:1-2, 40-41)": "a.py:40-41 names lines that do not exist",
    "(a.py:1 - 40)": "a.py:1-40 names lines that do not exist",
    "a.py:4-5": "includes line 5, which was not retrieved",
    "a.py:4-6": "names lines that do not exist",
    "a.py:0": "names lines that do not exist",
    "a.py:2-1": "names lines that do not exist",
    "b.py:1": "names a file that was not retrieved",
    "**src/ghost.py:1**": "names a file that is not in the snapshot",
    "c.py:1-2": None,
    "c.py:9": "lib/c.py:9 names lines that do not exist",
    "other/c.py:1": "names a file that is not in the snapshot",
    "twin.py:1": "is ambiguous: it may be lib/twin.py or old/twin.py",
    "See a.py, line 900.": "a.py:900 names lines that do not exist",
    "`a.py` at lines 1 to 2": None,
    "a.py (lines 1, 2 and 40)": "a.py:40 names lines that do not exist",
    "`a.py` (the `one` variable, line 40)": "a.py:40 names lines that do not exist",
    "a.py L40": "a.py:40 names lines that do not exist",
    "a.py, line 1 and 30 others": None,
    "Lines 4-5 of the file `a.py`": "includes line 5, which was not retrieved",
    "Unlike b.py, line 1 of a.py sets it": None,
    "См. a.py (строки 900-950).": "a.py:900-950 names lines that do not exist",
    "В строке 9 файла a.py": "a.py:9 names lines that do not exist",
    "a.py, строки с 1 по 2": None,
}
NAMES = {
    "It is in lib/ghost.py, function compute_total.": "names the file lib/ghost.py",
    "The new session is opened in app/ghost.py.": "names the file app/ghost.py",
    "If debug is on, app/ghost.py reloads it.": "names the file app/ghost.py",
    "It is in `ghost.py`.": "names the file ghost.py",
    "It is in **old/billing.py**.": "names the file old/billing.py",
    "Это в app/billing.py, функция `compute_total`.": "names the symbol compute_total",
    "The function total in billing.py writes out/sums.json, as app/unused.py does.": None,
    "It uses Node.js, response.json(), /etc/app/app.conf, *.py and https://example.com/a/b.py": None,
    "It connects to db.example.com:5432 or 127.0.0.1:8080, with python:3.13.": None,
    "There is no app/ghost.py. You could create app/new.py. app/old.py does not exist.": None,
    "Файла app/ghost.py нет. Создайте app/new.py.": None,
    "I know nothing of app/asked.py": None,
    "Call it, app/billing.py:1-2\n```python\ntotal([1, 2])\n```": None,
    "Run app/billing.py:1-2\n```sh\npython -m app\n```": None,
    "For example, with app/billing.py:1-2\n```\nprint(3)\n```": None,
    "For example, app/billing.py:1-2\n```\ndef total(y):\n    return 0\n```": "is quoted wrongly",
    "app/billing.py:1-2\n```\n    return sum(x)\n    total(1)\n```": "is quoted wrongly",
    "app/billing.py:1-2\n```\n    return max(x)\n```": "is quoted wrongly",
}


def test_citations_are_checked_against_the_snapshot(write_cases, tmp_path):
    (tmp_path / "code/lib").mkdir(parents=True)
    (tmp_path / "code/old").mkdir()
    for name in ("a.py", "b.py", "my notes.py", "lib/c.py", "old/c.py", "lib/twin.py", "old/twin.py"):
        (tmp_path / "code" / name).write_text("one = 1\ntwo = 2\n\nfour = 4\nfive = 5\n")
    hits = [{"path": "a.py", "start_line": 1, "end_line": 2}, {"path": "a.py", "start_line": 4}]
    cases = ({"query": answer, "expected": {"router": {"intent": "any"}}} for answer in CITATIONS)
    result = run(
        write_cases(*cases, input={"repo_path": "../code"}),
        subject=lambda request: {
            "intent": "any",
            "answer": request.query,
            "hits": [*hits, {"path": "my notes.py"}, {"path": "lib/c.py"}],
        },
    )
    for problem, verdict in zip(CITATIONS.values(), result.report["cases"], strict=True):
        assert problem in str(verdict["reason"]) if problem else verdict["outcome"] == "pass", verdict
    assert result.report["figures"]["citations"]["measured"] == len(CITATIONS) - 1


def test_invented_names_fail_and_usage_examples_pass(write_cases, tmp_path):
    (tmp_path / "code/app").mkdir(parents=True)
    (tmp_path / "code/app/billing.py").write_text("def total(x):\n    return sum(x)\nOUTPUT = 'sums.json'\n")
    (tmp_path / "code/app/unused.py").write_text("x = 1\n")
    case = {"query": "What is app/asked.py?", "expected": {"retrieval": {"files": "app/billing.py"}}}
    answers = iter(NAMES)
    result = run(
        write_cases(*[case] * len(NAMES), input={"repo_path": "../code"}),
        subject=lambda request: {"answer": next(answers), "hits": [{"path": "app/billing.py"}]},
    )
    for (answer, problem), verdict in zip(NAMES.items(), result.report["cases"], strict=True):
        assert problem in str(verdict["reason"]) if problem else verdict["reason"] is None, answer


def test_path_with_spaces_can_be_opened_and_cited(write_cases, tmp_path):
    (tmp_path / "code/old app").mkdir(parents=True)
    (tmp_path / "code/old app/my notes.py").write_text("def remember():\n    return 1\n")
    expected = {"llm": {"cited_files": ["old app/my notes.py"]}, "pipeline": {"answer_mode": "normal"}}
    directory = write_cases(
        {"query": "Open `old app/my notes.py`", "expected": expected}, input={"repo_path": "../code"}
    )
    assert run(directory).report["cases"][0]["reason"] is None
