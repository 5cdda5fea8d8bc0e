from assay.pipeline import run


def test_filters_select_the_failed_stage_and_survive_back(write_cases, visit):
    cases = [
        {"id": "good", "expected": {"router": {"intent": "a"}}},
        {"id": "misrouted", "expected": {"router": {"intent": "b"}}},
        {"id": "unanswered", "expected": {"router": {"intent": "a"}, "llm": {"contains": "five"}}},
    ]
    result = run(write_cases(*cases), subject=lambda request: {"intent": "a", "answer": "ten"})
    page = visit((result.path / "report.html").resolve().as_uri())
    visible_ids = page.locator(".case:visible > summary > code")
    page.fill("#find", "router")
    assert visible_ids.all_inner_texts() == ["misrouted"]
    page.fill("#find", "")
    page.check("#problems")
    page.goto("about:blank")
    page.go_back()
    page.get_by_text("2 of 3 cases").wait_for()
    assert page.is_checked("#problems")
    assert visible_ids.all_inner_texts() == ["misrouted", "unanswered"]
