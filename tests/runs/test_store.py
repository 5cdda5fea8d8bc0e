from decimal import Decimal

import pytest

from assay.core import secrets
from assay.core.errors import InputError
from assay.core.hashing import compute_fingerprint
from assay.runs import Run, RunSpec, RunWriter, Suite, execute_run, open_intact_run, rejudge_run, verify_run
from assay.workers.cache import Cache


class Adder(Suite):
    """Its options are the text of its rules and the function that collects."""

    name = "adder"

    def load(self, options, context):
        rules, collect = options
        return make_spec(rules), collect

    def collect(self, plan, run, on_progress):
        plan(run)

    def judge(self, run):
        return {"total": sum(sample["n"] for sample in run.iter_samples())}

    def list_records(self, run, report):
        return []


def make_spec(rules="a"):
    return RunSpec("sums", {"rules/r.txt": rules}, {"by": (1, 2)})


def run_adder(rules="a", collect=lambda run: None, **options):
    return execute_run(Adder(), (rules, collect), **options)


@pytest.fixture
def finished(tmp_path):
    def collect(run):
        run.append({"n": Decimal("0.1"), "blob": run.put_blob("large")})
        run.append({"n": Decimal("0.2")})

    return run_adder(collect=collect, out=tmp_path / "run").path


def test_a_finished_run_verifies(finished):
    run = Run.open(finished)
    assert run.read_report() == {"total": 0.3}
    assert run.read_blob(next(run.iter_samples())["blob"]) == b"large"
    assert verify_run(run, Adder()) == []


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("report.json", '{"total": 9}', "report.json: total is 9, but the evidence gives 0.3"),
        ("samples.jsonl", '{"n":0.3}\n', "samples.jsonl does not match its hash in the manifest"),
        ("samples.jsonl", "{}\n", "the report cannot be recomputed: KeyError('n')"),
        ("inputs/rules/r.txt", "b", "inputs/rules/r.txt does not match its hash in the manifest"),
        ("summary.md", None, "summary.md is missing"),
    ],
)
def test_verify_names_each_edit(finished, name, content, problem):
    if content is None:
        (finished / name).unlink()
    else:
        (finished / name).write_text(content)
    assert problem in verify_run(Run.open(finished), Adder())


def test_a_run_is_never_overwritten(finished):
    with pytest.raises(InputError, match="already holds a run"):
        run_adder(out=finished)
    with pytest.raises(InputError, match=r"the input 'rules/r\.txt' has changed"):
        run_adder("b", resume=finished)
    assert verify_run(Run.open(finished), Adder()) == []


def test_resume_rejects_edited_evidence(finished):
    (finished / "samples.jsonl").write_text('{"n":5}\n')
    with pytest.raises(InputError, match="evidence has changed"):
        run_adder(resume=finished)


def test_resume_drops_a_torn_line_and_keeps_the_rest(tmp_path):
    with RunWriter.start("adder", make_spec(), tmp_path) as run:
        run.append({"n": 1})
        with pytest.raises(InputError, match="another process"):
            run_adder(resume=tmp_path)
    with (tmp_path / "samples.jsonl").open("a") as file:
        file.write('{"n":' + "7" * 100_000)
    assert "interrupted" in verify_run(Run.open(tmp_path), Adder())[0]
    assert run_adder(collect=lambda run: run.append({"n": 2}), resume=tmp_path).report == {"total": 3}


def test_default_directories_do_not_collide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first, second = run_adder(), run_adder()
    assert first.path != second.path
    assert first.path.parent.as_posix() == "results/sums"


def test_rejudge_copies_intact_evidence_only(finished, tmp_path):
    result = rejudge_run(Adder(), open_intact_run(finished, "adder"), make_spec("b"), out=tmp_path / "new")
    assert result.run.manifest.evidence == Run.open(finished).manifest.evidence
    assert (result.path / "inputs/rules/r.txt").read_text() == "b"
    (finished / "samples.jsonl").write_text('{"n":5}\n')
    with pytest.raises(InputError, match=r"samples\.jsonl does not match its hash"):
        open_intact_run(finished, "adder")


def test_a_secret_from_dotenv_reaches_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_bytes(b"\xef\xbb\xbfRUN_TEST_KEY=sk-0a1b2c3d4e\r\n")
    key = secrets.read_secret("RUN_TEST_KEY")
    assert key == "sk-0a1b2c3d4e"

    def collect(run):
        run.append({"n": 1, "echo": key, "blob": run.put_blob(key)})
        Cache(tmp_path / "out" / "cache").put(compute_fingerprint(1), key)

    run_adder(key, collect, out=tmp_path / "out")
    assert not any(key in path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert verify_run(Run.open(tmp_path / "out"), Adder()) == []


def test_a_damaged_cache_entry_is_a_miss(tmp_path):
    cache, key = Cache(tmp_path), compute_fingerprint("code", {"a": 1})
    cache.put(key, {"steps": 12})
    assert cache.get(key) == {"steps": 12}
    entry = next(tmp_path.rglob(key))
    entry.write_bytes(entry.read_bytes().replace(b'"steps":12', b'"steps":13'))
    assert cache.get(key) is None
