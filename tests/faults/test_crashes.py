"""A run that is killed, or meets a full disk, keeps what it finished and gives no wrong verdict."""

import ctypes
import os
import random
import shutil
import signal
import sys
from functools import partial
from pathlib import Path

import pytest

from assay.codeqa.indexing.store import Store
from assay.core.journal import Journal

PAGE = 4096
NEW_USER_AND_MOUNT_NAMESPACES = 0x10000000 | 0x20000
NO_NAMESPACE = 77


def run_with_write_hook(on_write, command):
    """Calls `on_write` before each change to the run: a file made, renamed or removed, or a new line."""
    pid, run = os.getpid(), str(Path("run").resolve())

    def on_audit_event(event, arguments):
        writes = arguments[2] & os.O_CREAT if event == "open" else event in ("os.rename", "os.remove")
        if writes and os.getpid() == pid:
            path = Path(str(arguments[0])).absolute()
            if str(path).startswith(run) or path.suffix == ".tmp":
                on_write()

    def append(journal, line, original=Journal.append_json):
        on_write()
        original(journal, line)

    Journal.append_json = append
    sys.addaudithook(on_audit_event)
    return command()


def kill_at_write(write_index):
    remaining = iter(range(write_index, -1, -1))
    return partial(run_with_write_hook, lambda: next(remaining, 0) or os.kill(os.getpid(), signal.SIGKILL))


def sample_stratified(rng, total, sample_count):
    """One number from each of `sample_count` equal parts of a range."""
    return sorted({int((part + rng.random()) * total / sample_count) for part in range(sample_count)})


def assert_resumes_correctly(job, directory):
    """Whatever verdict a stopped run shows is the right one, and resuming completes it."""
    expected, kept = job.read_verdicts(job.reference_directory), job.read_committed_lines(directory)
    if (directory / "run/report.json").exists():
        assert job.read_verdicts(directory) == expected
    result = job.resume_run(directory)
    assert (result.status, job.read_verdicts(directory)) == (job.status, expected), result.output
    assert job.name == "generate" or job.verify_run(directory) == 0
    if job.name != "accept":
        lines = job.read_committed_lines(directory)
        assert lines[: len(kept)] == kept
        finished = b'"reply"' if job.name == "generate" else b'"answer"' if job.name == "skill" else b""
        done = [line for line in lines if finished in line and b'"environment"' not in line]
        assert len(done) == sum(
            finished in line for line in job.read_committed_lines(job.reference_directory)
        ), "work was repeated"


def test_run_killed_at_any_write_resumes(job, sample_count):
    counting = partial(run_with_write_hook, lambda: os.write(1, b"\a"))
    write_count = job.start_run(job.make_directory(), wrapper=counting).wait().output.count("\a")
    rng = random.Random(job.name)
    # The first moments, in which the directory is laid out, are few and each unlike the others.
    for write_index in sorted({rng.randrange(2, 5), *sample_stratified(rng, write_count, sample_count)}):
        directory = job.make_directory()
        assert job.start_run(directory, wrapper=kill_at_write(write_index)).wait().status == -signal.SIGKILL
        if (
            job.get_evidence_path(directory).exists()
            and rng.random() < 0.5
            and not (directory / "run/report.json").exists()
        ):
            line = rng.choice(job.read_committed_lines(job.reference_directory))
            with job.get_evidence_path(directory).open("ab") as evidence:
                evidence.write(rng.choice([line[: rng.randrange(len(line))], line, bytes(PAGE)]))
        if job.name == "accept":
            assert job.verify_run(directory) != 0
        assert_resumes_correctly(job, directory)


@pytest.mark.parametrize("name", ["score", "generate", "skill", "pipeline"])
def test_a_finished_run_survives_a_resume_that_is_killed(jobs, name):
    job = jobs(name)
    directory = shutil.copytree(job.reference_directory, job.make_directory(), dirs_exist_ok=True)
    assert (
        job.start_run(directory, "--resume", "run", wrapper=kill_at_write(3)).wait().status == -signal.SIGKILL
    )
    assert_resumes_correctly(job, directory)


def run_on_tmpfs(pages, directory, command):
    """A directory becomes a small disk of this process's own, whose content is then copied out."""
    libc, mount_path, user, group = ctypes.CDLL(None), Path(directory).resolve(), os.getuid(), os.getgid()
    mount_path.mkdir(exist_ok=True)
    outside = os.open(mount_path, os.O_RDONLY)
    try:
        if libc.unshare(NEW_USER_AND_MOUNT_NAMESPACES):
            return NO_NAMESPACE
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    except PermissionError:
        return NO_NAMESPACE
    if libc.mount(b"tmpfs", bytes(mount_path), b"tmpfs", 0, f"size={pages * PAGE}".encode()):
        return NO_NAMESPACE
    os.chdir(Path.cwd())
    status = command()
    shutil.copytree(mount_path, f"/proc/self/fd/{outside}", dirs_exist_ok=True)
    return status


def run_with_small_disk(job, directory, pages, mount_point):
    result = job.start_run(directory, wrapper=partial(run_on_tmpfs, pages, mount_point)).wait()
    if result.status == NO_NAMESPACE:
        pytest.skip("this user may not have a mount namespace")
    return result


def test_run_stopped_by_full_disk_resumes(job, sample_count):
    needed = sum(
        -(-path.stat().st_size // PAGE) for path in job.reference_directory.rglob("*") if path.is_file()
    )
    stopped = 0
    for pages in sample_stratified(random.Random(job.name), needed, sample_count):
        directory = job.make_directory()
        result = run_with_small_disk(job, directory, pages + 1, "run" if job.name == "skill" else ".")
        if result.status != job.status or "error:" in result.output:
            stopped += 1
            assert result.status == 3, result.output
            assert any(words in result.output for words in ("No space left", "disk is full")), result.output
            assert job.name != "accept" or job.verify_run(directory) != 0
        assert_resumes_correctly(job, directory)
    assert stopped


@pytest.mark.parametrize("pages", [100, 400], ids=["before the attempt", "during it"])
def test_an_agent_is_not_failed_for_a_full_disk(jobs, pages):
    job = jobs("skill")
    directory = job.make_directory()
    result = run_with_small_disk(job, directory, pages, "tmp")
    assert (result.status, "disk is full" in result.output) == (3, True), result.output
    assert job.resume_run(directory).status == job.status
    assert job.read_verdicts(directory) == job.read_verdicts(job.reference_directory)


def test_indexing_that_is_killed_keeps_the_earlier_snapshot(forked, tmp_path):
    def ask_question(*source):
        return forked(tmp_path, ["pipeline", "ask", "Where is quartz defined?", *source]).wait()

    def kill_before_commit(command):
        Store.add_snapshot = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        return command()

    (tmp_path / "repo").mkdir()
    (tmp_path / "repo/old.py").write_text("def quartz(): pass\n")
    indexing = ["pipeline", "index", "--repo-path", "repo"]
    session = forked(tmp_path, indexing).wait().output.split("=")[-1].strip()
    (file,) = (tmp_path / "indexes").iterdir()
    size = file.stat().st_size
    # More than SQLite keeps in memory, so that the file itself is half changed.
    (tmp_path / "repo/new.py").write_text(f"# {'-' * 100} note\n" * 30_000)
    assert forked(tmp_path, indexing, kill_before_commit).wait().status == -signal.SIGKILL
    assert file.stat().st_size > size
    assert "old.py:1" in ask_question("--rag-session-id", session).output
    again = ask_question("--repo-path", "repo").output
    assert "1 new or changed" in again and "old.py:1" in again
