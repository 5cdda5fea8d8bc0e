import os
import re
import subprocess
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest

from assay.report import terminal

ASSAY = [sys.executable, "-m", "assay"]
COLOUR = re.compile(rb"\x1b\[[0-9;]*?(?<![0-9])[349][0-8][;m]")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("assay ve", ["verify"]),
        ("assay bench lea", ["leaderboard"]),
        ("assay bench score --exp", ["--experiment"]),
        ("assay bench score --models a b --no-c", ["--no-cache"]),
        ("assay pipeline re", ["rejudge"]),
        ("assay init s", ["skill"]),
    ],
)
def test_completion(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_ASSAY_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert cli().out.split() == offered


@pytest.mark.parametrize("no_color", [False, True])
def test_terminal_progress_honours_no_color(tmp_path, no_color):
    pty = pytest.importorskip("pty", reason="needs a pseudo-terminal")
    (tmp_path / "a.py").write_text("a = 1\n")
    environment = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    environment |= {"TERM": "xterm-256color", "ASSAY_INDEX_DIR": str(tmp_path / "indexes")}
    environment |= {"NO_COLOR": "1"} if no_color else {}
    controller, device = pty.openpty()
    command = [*ASSAY, "pipeline", "index", "--repo-path", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=device, env=environment) as process:
        os.close(device)
        output = b""
        with suppress(OSError), os.fdopen(controller, "rb", buffering=0) as stream:
            while chunk := stream.read(4096):
                output += chunk
        assert re.fullmatch(rb"rag_session_id=\S+\n", process.stdout.read())
    assert b"Indexing" in output
    assert bool(COLOUR.search(output)) is not no_color


def test_logged_progress_is_rate_limited(monkeypatch, capsys):
    times = iter([0, 1, 60, 61, 121])
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: next(times)))
    with terminal.show_progress("Scoring") as update:
        for done in range(1, 5):
            update(done, 1000)
    assert capsys.readouterr() == ("", "Scoring: 2 of 1,000\nScoring: 4 of 1,000\n")


def test_closed_stdout_prints_no_error(tmp_path):
    (tmp_path / "a.bsl").write_text("Для Н = 1 По 100000 Цикл Сообщить(Н); КонецЦикла;", encoding="utf-8")
    pipe = subprocess.PIPE
    with subprocess.Popen([*ASSAY, "bsl", "run", tmp_path / "a.bsl"], stdout=pipe, stderr=pipe) as process:
        assert process.stdout.readline().strip() == b"1"
        process.stdout.close()
        assert process.stderr.read() == b"" or sys.platform == "win32"
