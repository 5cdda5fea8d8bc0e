"""A suite of another package needs its four stages and one entry point, and gets every run command."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from assay.core.outcome import Outcome
from assay.runs import Interrupted, Record, RunSpec, Suite, execute_run


class ReversalSuite(Suite):
    """The subject is a function that reverses a word."""

    name = "reversal"

    def load(self, options, context):
        words, reverse = options
        return RunSpec("words", {"words.txt": " ".join(words)}), (words, reverse)

    def collect(self, plan, run, on_progress):
        words, reverse = plan
        finished = {sample["word"] for sample in run.iter_samples()}
        for word in words:
            if word not in finished:
                run.append({"word": word, "reversed": reverse(word)})

    def judge(self, run):
        observed = {sample["word"]: sample["reversed"] for sample in run.iter_samples()}
        return {word: observed.get(word) for word in (run.inputs_directory / "words.txt").read_text().split()}

    def list_records(self, run, report):
        for word, answer in report.items():
            outcome = {word[::-1]: Outcome.PASS, None: Outcome.NOT_MEASURED}.get(answer, Outcome.FAIL)
            yield Record(word, outcome, summary=str(outcome), case=word, behavior=answer)


@pytest.fixture(autouse=True)
def _register_suite(tmp_path, monkeypatch):
    distribution = tmp_path / "site/reversal-1.dist-info"
    distribution.mkdir(parents=True)
    (distribution / "METADATA").write_text("Name: reversal\nVersion: 1\n")
    (distribution / "entry_points.txt").write_text("[assay.suites]\nreversal = plugin:ReversalSuite\n")
    shutil.copy(__file__, tmp_path / "site/plugin.py")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.chdir(tmp_path)


def run_suite(reverse, **options):
    return execute_run(ReversalSuite(), (["level", "stone"], reverse), **options)


def test_it_gets_verify_diff_view_and_junit(assay):
    assert run_suite(lambda word: word[::-1], out="right").exit_code == 0
    assert run_suite(lambda word: word, out="wrong").exit_code == 1
    assert assay("verify", "wrong").returncode == 0
    assert json.loads(assay("diff", "right", "wrong", "--json").stdout)["changes"] == [
        {"record": "stone", "before": "pass", "after": "fail", "causes": ["subject"]}
    ]
    assert (
        assay("view", "wrong", "--no-browser").stdout.strip() == Path("wrong/report.html").resolve().as_uri()
    )
    assert "stone" in Path("wrong/report.html").read_text()
    assert ElementTree.parse("wrong/junit.xml").find(".//failure/..").get("name") == "stone"
    Path("wrong/report.json").write_text('{"level": "level", "stone": "enots"}')
    assert 'stone is "enots", but the evidence gives "stone"' in assay("verify", "wrong").stdout


def test_it_gets_interruption_and_resume(assay):
    def interrupt_at_stone(word):
        if word == "stone":
            raise KeyboardInterrupt
        return word[::-1]

    with pytest.raises(Interrupted) as interruption:
        run_suite(interrupt_at_stone, out="run")
    partial = interruption.value.result
    assert (partial.complete, partial.outcomes) == (False, {"level": "pass", "stone": "not_measured"})
    assert "incomplete" in assay("verify", "run").stdout
    resumed = run_suite({"stone": "enots"}.__getitem__, resume="run")
    assert (resumed.complete, resumed.passed, assay("verify", "run").returncode) == (True, True, 0)
