"""A real browser."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    required_browser = os.environ.get("ASSAY_TEST_BROWSER")
    if not (program := shutil.which(required_browser or "chromium")):
        (pytest.fail if required_browser else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page throws, runs an answer's script or asks anything else."""
    pages, errors = [], []

    def open_page(address, **options):
        page = browser.new_page(**options)
        pages.append(page)
        page.set_default_timeout(60_000)
        page_url = address.partition("#")[0]
        page.on("pageerror", errors.append)
        page.on("request", lambda request: request.url.startswith(page_url) or errors.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("window.hacked") is None
        page.close()
    assert errors == []
