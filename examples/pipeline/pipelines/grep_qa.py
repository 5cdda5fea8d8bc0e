"""A toy pipeline that finds Python definitions. The three files beside it connect it to Assay."""

import re
from pathlib import Path


def answer_query(query, mode, repo_path):
    response = {"intent": "locate" if query.lower().startswith("where") else "other"}
    if mode == "router_only":
        return response
    names = set(re.findall(r"\w+", query))
    response["hits"], response["citations"] = [], []
    for file in sorted(Path(repo_path).rglob("*.py")):
        for line_number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            match = re.match(r"\s*(?:def|class) (\w+)", line)
            if match and match[1] in names:
                location = {"path": file.relative_to(repo_path).as_posix(), "start_line": line_number}
                response["hits"].append(location)
                response["citations"].append(location | {"quote": line})
    paths = ", ".join(hit["path"] for hit in response["hits"])
    response["answer"] = f"It is defined in {paths}." if paths else "There is no such definition."
    response["answer_mode"] = "normal" if paths else "not_found"
    return response
