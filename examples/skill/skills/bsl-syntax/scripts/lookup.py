#!/usr/bin/env python3
"""Print the reference topics that best match a query."""

import argparse
import re
import sys
from pathlib import Path

MAX_TOPICS = {"write": 2, "explain": 3, "diagnose": 3}
STEM_LENGTH = 5


def extract_stems(text: str) -> set[str]:
    return {word[:STEM_LENGTH] for word in re.findall(r"\w+", text.casefold())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--mode", choices=MAX_TOPICS, required=True)
    parser.add_argument("--query", default="")
    parser.add_argument("words", nargs="*", help="more words of the query")
    arguments = parser.parse_args()
    query_stems = extract_stems(" ".join([arguments.query, *arguments.words]))
    matches, index = [], []
    for page in sorted((Path(__file__).parents[1] / "references").glob("*.md")):
        keywords, _, body = page.read_text(encoding="utf-8-sig").partition("\n")
        keywords = keywords.removeprefix("Keywords: ")
        is_pitfalls = page.stem == "pitfalls"
        if is_pitfalls and arguments.mode != "diagnose":
            continue
        index.append(keywords)
        if score := len(query_stems & extract_stems(keywords)):
            matches.append((not is_pitfalls, -score, page.stem, body.strip()))
    if not matches:
        print("No topic matches. Try some of these words:", *index, sep="\n", file=sys.stderr)
        return 1
    for _, _, name, body in sorted(matches)[: MAX_TOPICS[arguments.mode]]:
        print(f"=== topic: {name} ===\n{body}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
