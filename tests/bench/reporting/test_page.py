"""The report page in headless Chromium."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from assay import bench

MOBILE_CONTEXT = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}

expect.set_options(timeout=60_000)


@pytest.fixture
def report(reference_run):
    return (reference_run.path / "report.html").as_uri()


def locate_in_visible_board(page, selector):
    return page.locator(f".board:not([hidden]) {selector}")


def open_cell(page, model, task):
    page.get_by_role("button", name=f"{model}, {task}:").click()
    expect(page.locator("#answer-title")).to_contain_text(model)
    return page.get_by_role("dialog")


def write_page(text):
    Path("page.html").write_text(text, "utf-8")
    return Path("page.html").resolve().as_uri()


def test_leaderboard_sorts_with_unmeasured_values_last(visit, report, reference_run):
    page = visit(report)
    names = locate_in_visible_board(page, ".leaderboard tbody .name")
    assert names.all_text_contents() == ["Falcon 2", "Heron", "Wren", reference_run.hostile]
    assert locate_in_visible_board(page, ".leaderboard tbody .solved-share").first.inner_text().split() == [
        "100%",
        "34–100%",
    ]
    heading = locate_in_visible_board(page, ".leaderboard thead th").filter(has_text="Optimization")
    for order, expected in (
        ("descending", ["Falcon 2", "Heron", "Wren"]),
        ("ascending", ["Heron", "Falcon 2", "Wren"]),
    ):
        heading.locator("button").press("Enter")
        assert (heading.get_attribute("aria-sort"), names.all_text_contents()) == (
            order,
            [*expected, reference_run.hostile],
        )


def test_heat_map_funnel_cost_plot_and_slices_show_the_scores(visit, report):
    page = visit(report)
    cells = locate_in_visible_board(page, "[data-view=heat] td button")
    assert cells.all_text_contents() == list("✓✓✓✓✓✗✗✗")
    page.get_by_role("group", name="Colour by").get_by_role("button", name="M", exact=True).click()
    assert cells.all_text_contents() == ["10", "10", "10", "10", "10", "3.3", "0", "0"]
    page.get_by_role("group", name="Colour by").get_by_role("button", name="O", exact=True).click()
    assert cells.all_text_contents() == ["10", "10", "4", "10", "10", "n/a", "n/a", "n/a"]
    assert locate_in_visible_board(page, ".outcomes b").all_text_contents() == ["1", "1", "1", "5"]
    assert (
        locate_in_visible_board(page, ".stacks .stack").nth(2).get_attribute("aria-label")
        == "Solved: 1, Wrong answer: 1"
    )
    expect(locate_in_visible_board(page, ".plot circle")).to_have_count(4)
    assert locate_in_visible_board(page, ".plot circle.best").all_text_contents() == [
        "Falcon 2: 100% solved at $0.010 an answer",
        "Wren: 50% solved at $0.0010 an answer",
    ]
    assert locate_in_visible_board(page, ".slices tbody tr").nth(2).locator("td").all_text_contents() == [
        "100%",
        "0%",
    ]


def test_answer_dialog_shows_code_errors_tests_and_growth(visit, report, reference_run):
    page = visit(report)
    dialog = open_cell(page, "Heron", "T1")
    assert dialog.locator(".keyword").first.text_content() == "Функция"
    assert "Tests: 6 of 6 passed" in dialog.inner_text()
    assert dialog.locator(".plot circle").count() > 1
    page.keyboard.press("Escape")
    dialog = open_cell(page, "Wren", "T2")
    assert dialog.locator("details[open] dd").all_text_contents() == ["[]", "0", "1"]
    assert "O is not measured: M is below the gate" in dialog.inner_text()
    page.get_by_role("button", name="Next model").click()
    expect(dialog.locator(".faulty")).to_have_attribute("data-line", "3")
    assert dialog.locator(".faulty + .error").count() == 1
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Category B").click()
    dialog = open_cell(page, "Wren", "T3")
    assert "Поле не найдено" in dialog.locator(".faulty + .error").inner_text()
    assert "Запрос.Выполнить()" in dialog.locator(".faulty").inner_text()
    assert visit(page.url).locator("dialog .code").text_content() == dialog.locator(".code").text_content()


def test_every_view_has_a_link_and_a_history_entry(visit, run, scores_file):
    url = write_page(bench.report_page(scores_file({"one": "sw s", "two": "w s"})))
    page = visit(url)
    dialog = open_cell(page, "one", "X0")
    dialog.get_by_role("button", name="Run 1").click()
    expect(dialog).to_contain_text("Wrong answer")
    expect(visit(page.url).get_by_role("dialog")).to_contain_text("Wrong answer")
    dialog.get_by_role("link", name="X0").click()
    expect(dialog.locator("tbody th")).to_have_text(["two", "one"])
    dialog.get_by_role("link", name="two").click()
    expect(dialog.locator("tbody td:nth-child(2)")).to_have_text(["Wrong answer", "Solved"])
    for title in "X0", "oneX0", "oneX0":
        page.go_back()
        expect(page.locator("#answer-title")).to_contain_text(title)
    page.go_back()
    expect(dialog).to_be_hidden()
    assert page.url == url


@pytest.mark.parametrize("view", ["task=T9&model=Wren", "task=T1&model=Wren&run=7", "model=Owl"])
def test_a_link_to_an_unknown_answer_says_so(visit, report, view):
    expect(visit(f"{report}#{view}").get_by_role("dialog")).to_contain_text("This report has nothing for")


def test_filters_narrow_the_heat_map_and_are_in_the_link(visit, report):
    page = visit(report)
    page.get_by_role("combobox", name="Difficulty").select_option("hard")
    page.get_by_role("searchbox").fill("wren, HERON")
    page.keyboard.press("Enter")
    page.wait_for_url("**/*models=*")
    for view in page, visit(page.url):
        expect(locate_in_visible_board(view, "[data-view=heat] td button")).to_have_text(["✓", "✗"])
        expect(locate_in_visible_board(view, ".leaderboard .name:visible")).to_have_text(["Heron", "Wren"])


@pytest.mark.parametrize("first", ["s s s s s s s w", "ss sw ssw s s s ww sww", "s s s s s s - -"])
def test_the_paired_test_agrees_with_the_compare_command(visit, run, scores_file, first):
    path = scores_file({"first": first, "second": "w w w w w w s s" if "-" in first else "w w w w w w w w"})
    (expected,) = bench.compare("first", "second", path)
    solved = expected["measures"][0]
    page = visit(write_page(bench.report_page(path)))
    page.locator(".leaderboard").get_by_role("link", name="first").click()
    page.get_by_label("Compare with").select_option("second")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"p = {solved['p_value']:.3f}")
    assert ("first solves more" in dialog.inner_text()) == (expected["better"] == "first")
    assert dialog.locator("tbody tr").count() == len(solved["first_wins"] + solved["second_wins"])


def test_the_leaderboard_explains_the_axes_and_marks_the_cheapest_leader(visit, report):
    page = visit(report)
    assert locate_in_visible_board(page, ".leader").all_text_contents() == [
        "best",
        "tied with the best",
        "tied with the best, cheapest of them",
    ]
    assert "only if M is at least 5" in locate_in_visible_board(page, ".guide").text_content()


def test_an_answer_leads_with_its_reason_and_scrolls_to_its_error(visit, run, reference_run, write_answers):
    code = "Функция Ф(А)\n" + "Б = 1;\n" * 500 + "А += 1;\nКонецФункции"
    path = bench.score(write_answers({"long": code}), bank=reference_run.bank, jobs=1).path
    dialog = open_cell(visit((path / "report.html").resolve().as_uri()), "long", "T1")
    for selector in ".reason", ".prompt":
        expect(dialog.locator(selector)).to_be_in_viewport()
    expect(dialog.locator(".reason")).to_contain_text("line 502")
    dialog.get_by_role("button", name="Show the first error").click()
    expect(dialog.locator(".faulty")).to_be_in_viewport()


def test_markup_in_an_answer_is_escaped(visit, report, reference_run):
    page = visit(report)
    page.locator(".heat button").nth(6).click()
    expect(page.locator("dialog .error")).to_contain_text(reference_run.markup)
    assert (
        "\n".join(page.locator("dialog .text").all_text_contents())
        == reference_run.models[reference_run.hostile][1]
    )
    assert page.locator("img, dialog script, th b").count() == 0


def test_heat_map_supports_keyboard_navigation(visit, report):
    page = visit(report)
    page.get_by_role("searchbox").focus()
    for key in "Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#answer-title")).to_contain_text("WrenT2")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert page.evaluate("document.activeElement.title").startswith("Wren, T2")


def test_page_supports_mobile_dark_theme_and_disabled_javascript(visit, report):
    page = visit(report, color_scheme="dark", **MOBILE_CONTEXT)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(18, 21, 26)"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert open_cell(page, "Heron", "T1").evaluate("dialog => dialog.scrollWidth") <= 360
    assert visit(report, java_script_enabled=False).locator(".leaderboard tbody tr:visible").count() == 8


def test_hide_tests_omits_test_data(visit, run, cli):
    assert cli("bench", "leaderboard", run, "--out", "p.html", "--hide-tests", "--title", "Ours").code == 0
    page = visit(Path("p.html").resolve().as_uri())
    assert (page.title(), "2 of 6 passed" in open_cell(page, "Wren", "T2").inner_text()) == ("Ours", True)
    decode_details = """() => Promise.all([...document.querySelectorAll(".board > script")].map((packed) => {
        const bytes = Uint8Array.from(atob(packed.textContent), (char) => char.charCodeAt(0));
        const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
        return new Response(stream).text();
    }))"""
    assert "Н-1" not in str(page.evaluate(decode_details))
    assert "Н-1" in str(visit(write_page(bench.report_page(run))).evaluate(decode_details))


def test_page_from_standalone_scores_shows_many_models_and_repeats(visit, run, scores_file):
    page = visit(write_page(bench.report_page(scores_file({f"m{n:02}": "sw s-" for n in range(45)}))))
    rows = page.locator(".leaderboard tbody tr:visible")
    assert rows.count() == 40
    page.get_by_role("button", name="Show all 45").first.click()
    page.get_by_role("button", name="Show all 45").first.click()
    dialog = open_cell(page, "m44", "X0")
    dialog.get_by_role("button", name="Run 1").click()
    expect(dialog).to_contain_text("Wrong answer")
    assert (rows.count(), "Wrong answer" in dialog.inner_text(), "scores alone" in dialog.inner_text()) == (
        45,
        True,
        True,
    )


def test_commands_accept_lone_surrogates_failed_requests_and_repairs(
    visit, run, reference_run, write_answers
):
    malformed_code = 'Функция Ф(А)\n\tВызватьИсключение "\ud83d \u202e";\nКонецФункции'
    answers = {
        "malformed": {"response": malformed_code, "first_response": "Функция Ф(А)\nА += 1;\nКонецФункции"},
        "down": {"response": None, "success": False, "error": "HTTP 500"},
    }
    path = bench.score(write_answers(answers, edition="repair"), bank=reference_run.bank, jobs=1).path
    audit = bench.audit(path, against=bench.snapshot(path))
    assert (audit.contradictions, len(audit.unranked)) == ([], 1)
    assert bench.verify_submission(bench.submit(path).path, bank=reference_run.bank, jobs=1).problems == []
    for _ in range(2):
        with bench.review(path, "Anna") as editor:
            assert [item.code for item in editor.review.items] == [malformed_code]
    bench.export_csv(editor.review, "review.csv")
    page = visit((path / "report.html").resolve().as_uri())
    assert r"\ud83d \u202e" in open_cell(page, "malformed", "T1").locator(".faulty").inner_text()
    page.get_by_role("button", name="Next model").click()
    expect(page.get_by_role("dialog")).to_contain_text("HTTP 500; blame the environment")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="first answers").click()
    assert "А += 1" in open_cell(page, "malformed", "T1").locator(".faulty").inner_text()
