"""Render report.png from the demo's sample answers: `python docs/screenshot.py`. Needs Chromium."""

import shutil
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from assay import bench
from assay.bench.commands.demo import run_demo

CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
COLLAGE_HTML = """<body style="margin:0;padding:16px;background:#e9edf1;display:grid;gap:16px">
<img src="data:image/png;base64,{}" style="border-radius:12px">
<img src="data:image/png;base64,{}" style="border-radius:12px">"""


def main():
    with TemporaryDirectory() as directory, sync_playwright() as playwright:
        path = Path(directory, "page.html")
        run = run_demo(Path(directory, "run")).path
        path.write_text(bench.report_page(run, title="The demo's sample answers"), "utf-8")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1240, "height": 1200})
        page.goto(path.as_uri())
        heat_map = page.locator("[data-view=heat]:visible").bounding_box()
        overview = page.screenshot(
            clip={"x": 0, "y": 0, "width": 1240, "height": heat_map["y"] + heat_map["height"] + 16}
        )
        page.set_viewport_size({"width": 1272, "height": 508})
        page.emulate_media(color_scheme="dark")
        page.locator(".heat button[title*='flawed'][title*='Runtime error']").first.click()
        page.wait_for_selector("dialog[open]")
        page.evaluate("document.activeElement.blur()")
        answer = page.locator("dialog").screenshot()
        page.goto("about:blank")
        page.set_content(COLLAGE_HTML.format(*(b64encode(image).decode() for image in (overview, answer))))
        page.locator("body").screenshot(path=Path(__file__).with_name("report.png"))


if __name__ == "__main__":
    main()
