"""The review page in headless Chromium."""

import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from assay import bench
from assay.bench.expert_review.review_file import read_review
from assay.bench.expert_review.server import ReviewServer

MOBILE_CONTEXT = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=60_000)


@contextmanager
def serve_review(run):
    with bench.review(run, "Anna") as editor, ReviewServer(editor) as review_server:
        threading.Thread(target=review_server.serve_forever, args=[0.01]).start()
        try:
            yield review_server
        finally:
            review_server.shutdown()


@pytest.fixture
def server(run):
    with serve_review(run) as review_server:
        yield review_server


def click_score(page, axis, score):
    page.locator(f"#axis-{axis}").get_by_role("button", name=str(score), exact=True).click()


def read_saved_marks(page, server):
    expect(page.get_by_role("status")).to_have_text("✓ Saved")
    review = read_review(server.editor.path)
    return [review.marks[item.id].model_dump() for item in review.items if item.id in review.marks]


def test_scores_are_saved_immediately_and_restored_on_reload(visit, server):
    page = visit(server.page_url)
    axes = page.locator("fieldset").count()
    click_score(page, "S", 8)
    assert read_saved_marks(page, server) == [{"scores": {"S": 8}, "comment": ""}]
    page.keyboard.type("6-0"[: axes - 1] + "22")
    page.get_by_label("Comment").press_sequentially("да 8")
    first = {"scores": dict(zip("SMOP"[:axes], (8, 6, "n/a", 0), strict=False)), "comment": "да 8"}
    assert read_saved_marks(page, server) == [first]
    page.get_by_role("button", name="Next").click()
    for key in "4", "2", "Enter", "Shift+Enter":
        page.keyboard.press(key)
    page.locator("#axis-M [aria-pressed=true]").focus()
    page.keyboard.press("Delete")
    assert read_saved_marks(page, server) == [first, {"scores": {"S": 4}, "comment": ""}]
    page.reload()
    expect(page.locator("#progress")).to_have_text("1 of 11 scored")
    assert ("Answer 2 of 11" in page.inner_text("h2"), page.inner_text("[aria-pressed=true]")) == (True, "4")


def read_saved_scores(page, server):
    return [mark["scores"] for mark in read_saved_marks(page, server) if mark["scores"]]


@pytest.mark.parametrize(("keys", "expected"), [("10", {"S": 10}), ("100", {"S": 10, "M": 0})])
def test_typing_ten_scores_one_axis(visit, server, keys, expected):
    page = visit(server.page_url)
    page.keyboard.type(keys)
    assert read_saved_scores(page, server) == [expected]


def test_keys_after_a_click_do_not_overwrite_its_score(visit, server):
    page = visit(server.page_url)
    click_score(page, "S", 10)
    for key in "ArrowDown", "ArrowLeft", "6":
        page.keyboard.press(key)
    assert read_saved_scores(page, server) == [{"S": 10, "M": 6}]


def test_backspace_and_a_double_click_change_no_score(visit, server):
    page = visit(server.page_url)
    page.keyboard.type("8888")
    expected = read_saved_scores(page, server)
    page.keyboard.press("Backspace")
    page.get_by_role("button", name="Next").dblclick()
    # The second click lands wherever the next answer's layout puts a score.
    page.locator("#axis-S button").first.dispatch_event("click", {"detail": 2})
    assert (read_saved_scores(page, server), "Answer 2 of" in page.inner_text("h2")) == (expected, True)


def test_undo_restores_scores_across_answers(visit, server):
    page = visit(server.page_url)
    click_score(page, "S", 8)
    click_score(page, "S", 4)
    for key in "Enter", "6", "Control+z":
        page.keyboard.press(key)
    page.get_by_role("button", name="Undo").click()
    assert (read_saved_scores(page, server), "Answer 1 of" in page.inner_text("h2")) == ([{"S": 8}], True)


@pytest.mark.parametrize("closes_page", [False, True])
def test_scores_given_while_the_server_is_down_are_saved_after_a_restart(visit, run, closes_page):
    with serve_review(run) as first_server:
        page = visit(first_server.page_url)
    page.keyboard.type("86")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    if closes_page:
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto("about:blank")
    with serve_review(run) as second_server:
        if closes_page:
            page.goto(second_server.page_url)
        assert read_saved_scores(page, second_server) == [{"S": 8, "M": 6}]


def test_a_finished_review_names_the_file_to_send(visit, server):
    page = visit(server.page_url)
    for _ in server.editor.review.items:
        expect(page.locator("#finished")).to_be_hidden()
        page.keyboard.type("8888\n")
    expect(page.locator("#finished")).to_be_visible()
    assert str(server.editor.path.resolve()) in page.inner_text("#finished")


def test_failed_save_is_reported_and_retried(visit, server):
    page = visit(server.page_url)
    page.context.set_offline(True)
    page.keyboard.type("86")
    expect(page.get_by_role("status")).to_contain_text("Not saved")
    page.context.set_offline(False)
    assert read_saved_marks(page, server) == [{"scores": {"S": 8, "M": 6}, "comment": ""}]


def test_page_omits_model_names_escapes_markup_and_fits_mobile_width(visit, server, reference_run):
    page = visit(server.page_url, **MOBILE_CONTEXT)
    assert [name for name in ("falcon", "heron", "wren", "evil") if name in page.content().casefold()] == []
    index = next(n for n, item in enumerate(server.editor.review.items) if reference_run.markup in item.code)
    page.locator("#items button").nth(index).click()
    assert (
        "\n".join(page.locator(".text").all_text_contents()) == reference_run.models[reference_run.hostile][1]
    )
    assert (page.locator("img").count(), page.evaluate("document.documentElement.scrollWidth")) == (0, 360)
