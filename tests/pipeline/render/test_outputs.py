from assay.pipeline import run


def test_outputs_escape_untrusted_text(write_cases):
    text = "<script>alert(1)</script> | \x1b[2J ``` # [a](b)"
    cases = {"query": text.replace("\x1b", ""), "expected": {"router": {"intent": "a"}}}
    directory = run(
        write_cases(cases), subject=lambda request: {"intent": text, "answer": text, "hits": []}
    ).path
    for name in ("report.html", "summary.md", "junit.xml"):
        content = (directory / name).read_text(encoding="utf-8")
        assert ("<script>alert" in content, "alert" in content) == (False, True), name
    assert "\x1b" not in (directory / "c0.md").read_text(encoding="utf-8")
