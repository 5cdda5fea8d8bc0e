"""The report page in a browser."""


def test_phone_shows_wide_evidence_and_the_actual_output(project, visit):
    conditions = {"file": {"name": "a.sh", "interpreter": "sh", "prints": "^42$"}}
    suite = project.write_suite(conditions, interpreters={"sh": {"command": "sh {file}"}})
    run = project.run_suite("""echo "echo '41<script>hacked = 1</script>'" > a.sh""", suite)
    page = visit((run.path / "report.html").as_uri(), viewport={"width": 390, "height": 800})
    assert page.locator(".actual").inner_text().strip() == "41<script>hacked = 1</script>"
    assert min(cell.bounding_box()["width"] for cell in page.locator(".evidence").all()) > 300
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
