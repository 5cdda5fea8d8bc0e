import csv
from decimal import Decimal

from assay.accept import run_acceptance
from assay.accept.render import formatting
from assay.core.hashing import compute_file_digest


def test_rounding_preserves_the_comparison_with_the_threshold():
    assert formatting.format_metric("p95_ms", 300.004, Decimal(300)) == "300.004 ms"
    assert formatting.format_metric("p95_ms", 1234.567, Decimal(300)) == "1,234.6 ms"
    assert formatting.format_metric("error_rate", 1 / 10**6, Decimal("0.01")) == "0.0001%"


def test_html_and_csv_escape_untrusted_text(serve, run_accept, visit):
    markup = "<script>document.title='ran'</script>"
    criteria = [{"metric": "p95_ms", "op": "<", "threshold": 0, "source": markup}]
    result = run_accept(serve(lambda _: {"total": markup}), "id,expected_total\n=1+1,1\n", criteria=criteria)
    dom = visit((result.path / "report.html").as_uri()).content()
    assert "<title>Acceptance report: criteria</title>" in dom
    assert (dom.count("&lt;script&gt;"), dom.count("<svg"), "<script" in dom) == (2, 2, False)
    assert '"\'=1+1","mismatches"' in (result.path / "findings.csv").read_text("utf-8")


def test_summary_identifies_the_run(serve, write_inputs, tmp_path):
    server = serve()
    result = run_acceptance(*write_inputs(), server.url, out=tmp_path / "run", build="2.4.1-rc2")
    summary = (result.path / "summary.md").read_text(encoding="utf-8")
    evidence_hash = compute_file_digest(result.path / "samples.jsonl")
    for fact in (server.url, "2.4.1-rc2", result.run.manifest.created[:10], evidence_hash):
        assert fact in summary


def test_failed_criterion_links_to_its_requests_and_shows_what_was_sent(
    serve, run_accept, visit, monkeypatch
):
    monkeypatch.setenv("TOKEN", "live-token-1")
    requests = {"list": {}, "create": {"headers": {"Authorization": "${TOKEN}"}, "body": {"n": "<{n}>"}}}
    cases = (
        "id,request,n,expected_total\n" + "".join(f"c{n},list,{n},2\n" for n in range(210)) + "w,create,7,2\n"
    )
    result = run_accept(serve(), cases, ["max_ms <= 0 list", "mismatches == 0 create"], requests=requests)
    page = visit((result.path / "report.html").as_uri(), viewport={"width": 390, "height": 800})
    slow_link, mismatch_link = page.locator("#criteria a").all()
    slow_link.click()
    assert page.inner_text(":target") == "Too slow for max_ms of list <= 0 ms: 210 requests"
    assert "Only 200 of 210 requests are shown." in page.inner_text("main")
    assert "Only 201 of 211 cases are shown." in page.inner_text("main")
    mismatch_link.click()
    page.click(":target summary")
    sent = page.inner_text(":target pre").splitlines()
    assert (sent[0].split()[0], sent[-3], sent[-1]) == ("POST", "Authorization: ${TOKEN}", '{"n":"<7>"}')
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    with (result.path / "findings.csv").open(encoding="utf-8-sig") as file:
        assert [row["metric"] for row in csv.DictReader(file)] == ["mismatches"] * 211 + ["max_ms"] * 210
