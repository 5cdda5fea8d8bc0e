from pathlib import Path

import pytest

from assay import bench

COMMANDS = [
    ("leaderboard", "run"),
    ("leaderboard", "run", "--by", "tag"),
    ("funnel", "run"),
    ("compare", "Heron", "Wren", "run"),
    ("agreement", "run"),
]


@pytest.fixture
def reviewed_run(run):
    with bench.review(run, "Anna") as editor:
        bench.export_csv(editor.review, "review.csv")
        rows = "".join(f"{item.id},8\n" for item in editor.review.items)
        Path("scores.csv").write_text(f"item,S,M,O,P\n{rows}", encoding="utf-8")
        bench.import_csv(editor, "scores.csv")


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_an_earlier_export_is_replaced(reviewed_run, cli, command):
    for name in "out.md", "out.csv", "out.json", *["out.html"] * (command == COMMANDS[0]):
        assert [cli("bench", *command, "--out", name).code for _ in range(2)] == [0, 0], name


def test_any_other_file_is_kept(reviewed_run, cli):
    cli("bench", "leaderboard", "run", "--out", "extended.md")
    texts = {
        "README.md": "# My project\n",
        "notes.md": "## Category A, edition core\n\nWhat I learned.\n",
        "extended.md": Path("extended.md").read_text("utf-8") + "\n## My conclusions\n\nNone yet.\n",
        "list.json": "[1, 2]",
        "index.html": "<!doctype html>\n<p>Mine</p>",
    }
    for name, text in texts.items():
        Path(name).write_text(text, "utf-8")
    for name in *texts, "review.csv", "run/summary.md", *Path("run/reviews").glob("*.json"):
        content = Path(name).read_bytes()
        for command in COMMANDS[0], COMMANDS[-1]:
            result = cli("bench", *command, "--out", name)
            assert (result.code, "not an export" in result.err) == (2, True), name
        assert Path(name).read_bytes() == content
