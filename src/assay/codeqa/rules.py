"""Loads the patterns, word lists and weights from the TOML files in the `data` directory."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA_DIRECTORY = Path(__file__).with_name("data")


@cache
def load_rules(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA_DIRECTORY / f"{name}.toml").read_text(encoding="utf-8"))
