"""Damaged caches, indexes and evidence, and runs that share a cache or an index."""

import random
import shutil
from contextlib import suppress

import pytest

from assay.codeqa import CodeQA, Snapshot, index
from assay.codeqa.indexing.store import DamagedIndexError

PAGE = 4096
STORES = {"score": "results", "pipeline": "indexes"}


def corrupt_bytes(data, rng):
    position = rng.randrange(len(data))
    page = position - position % PAGE
    return rng.choice(
        [
            data[:position],
            data[:position] + bytes([data[position] ^ 1 << rng.randrange(8)]) + data[position + 1 :],
            data[:page] + bytes(len(data[page : page + PAGE])) + data[page + PAGE :],
            data[:page] + rng.randbytes(len(data[page : page + PAGE])) + data[page + PAGE :],
        ]
    )


@pytest.mark.parametrize("name", STORES)
def test_a_damaged_cache_or_index_changes_no_verdict(jobs, name, sample_count):
    job, rng = jobs(name), random.Random(name)
    for _ in range(sample_count):
        directory = job.make_directory()
        store = shutil.copytree(job.reference_directory / STORES[name], directory / STORES[name])
        files = sorted(path for path in store.rglob("*") if path.is_file())
        for path in rng.sample(files, min(len(files), 2)):
            path.write_bytes(corrupt_bytes(path.read_bytes(), rng))
        result = job.start_run(directory).wait()
        if name == "pipeline" and result.status == 3:
            assert "damaged" in result.output
            result = job.resume_run(directory)
        assert (result.status, job.read_verdicts(directory)) == (
            job.status,
            job.read_verdicts(job.reference_directory),
        ), result.output


def test_a_changed_word_in_the_index_never_changes_an_answer(tmp_path, monkeypatch):
    """SQLite has no checksums, so to it a changed key is only another key."""
    monkeypatch.setenv("ASSAY_INDEX_DIR", str(tmp_path / "indexes"))
    (tmp_path / "repo").mkdir()
    for name in ("quartz", "basalt", "flint"):
        (tmp_path / f"repo/{name[0]}.py").write_text(f"def work():\n    return '{name}'\n")
    session = index(tmp_path / "repo").rag_session_id
    (file,) = (tmp_path / "indexes").iterdir()
    original = file.read_bytes()

    def retrieve_hits():
        with Snapshot(session) as snapshot:
            return CodeQA(snapshot).retrieve("Where is quartz handled?", 3).hits

    expected = retrieve_hits()
    assert expected[0].path == "q.py"
    matches = [
        position
        for position in range(len(original))
        if original.startswith((b"quartz", b"flint", b"python:"), position)
    ]
    for position in (match_start + offset for match_start in matches for offset in range(-6, 45, 2)):
        for mask in (0x01, 0x80):
            file.write_bytes(
                original[:position]
                + bytes([original[position % len(original)] ^ mask])
                + original[position + 1 :]
            )
            with suppress(DamagedIndexError):
                assert retrieve_hits() == expected


@pytest.mark.parametrize("name", STORES)
def test_runs_that_share_a_cache_or_an_index_agree(jobs, name):
    job = jobs(name)
    directory, outs = job.make_directory(), ("one", "two", "three")
    for out, started in [(out, job.start_run(directory, "--out", out)) for out in outs]:
        assert (started.wait().status, job.read_verdicts(directory, out)) == (
            job.status,
            job.read_verdicts(job.reference_directory),
        )


def test_concurrent_run_in_same_directory_is_rejected(job):
    directory = job.make_directory()
    both = [job.start_run(directory), job.start_run(directory)]
    assert sorted(started.wait().status for started in both) == [job.status, 2]
    assert job.read_verdicts(directory) == job.read_verdicts(job.reference_directory)


@pytest.mark.parametrize("name", ["score", "accept", "skill", "pipeline"])
def test_truncated_sealed_evidence_is_detected(jobs, name):
    job = jobs(name)
    directory = job.make_directory()
    shutil.copytree(job.reference_directory / "run", directory / "run")
    job.get_evidence_path(directory).write_bytes(job.get_evidence_path(directory).read_bytes()[:-9])
    assert job.verify_run(directory) == 1
    if name != "accept":
        assert "the evidence has changed" in job.resume_run(directory).output
