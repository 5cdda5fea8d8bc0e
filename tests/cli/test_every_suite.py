"""Each suite's example, from `assay init` to the commands that work on any run."""

import json
import os
import shlex
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname
from xml.etree import ElementTree

import pytest

from assay.accept.practice import PracticeConfig, PracticeServer
from assay.cli.init import SuiteName
from assay.cli.options import PRACTICE_PORT
from assay.cli.suites import BUILT_IN_SUITES


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ASSAY_INDEX_DIR", str(tmp_path / "indexes"))


def split_arguments(command):
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)[1:]


@pytest.mark.parametrize("suite", BUILT_IN_SUITES)
def test_example_runs_and_supports_common_commands(suite, cli, serving, need_sandbox):
    *before, command = map(
        split_arguments, json.loads(cli("init", suite, "Мои проверки", "--json").out)["commands"]
    )
    if suite == "accept":
        assert before == [["accept", "practice"]]
        assert command[-1] == f"http://127.0.0.1:{PRACTICE_PORT}"
        command[-1] = serving(PracticeServer(PracticeConfig())).url
    else:
        assert [cli(*step).code for step in before] == [0] * len(before)
    if suite == "skill":
        need_sandbox()
    old, new = Path("первый прогон"), Path("второй прогон")

    result = cli(*command, "--out", old)
    assert (result.code, result.err.splitlines()[-1]) == (0, f"The run is in {old}"), result.out
    assert json.loads(cli(*command, "--out", new, "--json").out) == json.loads(
        (new / "report.json").read_bytes()
    )
    assert cli(*command, "--out", old).code == 2

    assert json.loads(cli("verify", old, "--json").out) == {
        "verified": True,
        "complete": True,
        "problems": [],
    }
    assert json.loads(cli("diff", old, new, "--json").out)["changes"] == []
    page = Path(url2pathname(urlsplit(cli("view", old, "--no-browser").out.strip()).path))
    assert page.read_text("utf-8").lower().startswith("<!doctype html>")
    junit = ElementTree.parse(old / "junit.xml")
    assert (bool(junit.findall(".//testcase")), junit.findall(".//failure")) == (True, [])
    assert (old / "summary.md").read_text("utf-8").startswith("# ")

    with (old / "samples.jsonl").open("r+b") as evidence:
        evidence.truncate(len(evidence.readline()))
    assert cli("verify", old).code == 1


def test_there_is_an_example_of_each_suite():
    assert set(SuiteName) == set(BUILT_IN_SUITES)


def test_init_may_be_repeated_but_overwrites_nothing(cli):
    assert [cli("init", "accept").code for _ in range(2)] == [0, 0]
    edited, missing = Path("examples/accept/customer-request.md"), Path("examples/accept/cases.csv")
    edited.write_text("mine")
    missing.unlink()
    result = cli("init", "accept")
    assert (result.code, f"{edited}: the file exists" in result.err) == (2, True)
    assert (edited.read_text(), missing.exists()) == ("mine", False)
