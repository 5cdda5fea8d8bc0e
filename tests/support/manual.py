"""The code blocks of the README and the docs."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [path.relative_to(ROOT).as_posix() for path in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))]


def read_page(page):
    return (ROOT / page).read_text(encoding="utf-8")


def list_blocks(page):
    """Each block's language and text."""
    return [match[1:] for match in re.findall(r"^(`{3,})(\w*)\n(.*?)^\1$", read_page(page), re.DOTALL | re.M)]


def find_blocks(page, language):
    return [text for match, text in list_blocks(page) if match == language]
