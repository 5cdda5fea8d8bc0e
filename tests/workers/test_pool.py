import functools
import itertools
import operator
import os
import signal
import sys

import pytest

from assay.workers.pool import FailureKind, WorkerFailure, WorkerLimits, WorkerPool


def evaluate_in_workers(*programs, **options):
    """Evaluate Python expressions in workers, and return the results in order."""
    calls = [functools.partial(eval, program, {}) for program in programs]
    results = dict(WorkerPool(**options).map(operator.call, calls))
    return [results[index] for index in range(len(programs))]


def test_every_item_gets_its_own_result():
    assert evaluate_in_workers(*(f"{n} * 2" for n in range(20)), jobs=3) == [n * 2 for n in range(20)]


def test_neighbouring_items_share_a_worker():
    workers = evaluate_in_workers(*["__import__('os').getpid()"] * 200, jobs=2)
    assert len(list(itertools.groupby(workers))) <= 3


def test_idle_worker_steals_work(tmp_path):
    flag = f"__import__('pathlib').Path({str(tmp_path / 'flag')!r})"
    wait = f"any(__import__('time').sleep(0.05) or {flag}.exists() for _ in range(600))"
    assert evaluate_in_workers(wait, f"{flag}.touch()", "3", "4", jobs=2) == [True, None, 3, 4]


def test_output_and_exceptions_do_not_affect_other_items():
    printed, raised, succeeded = evaluate_in_workers("print('noise', flush=True)", "1 / 0", "7", jobs=1)
    assert (printed, raised.kind, succeeded) == (None, FailureKind.ERROR, 7)
    assert "ZeroDivisionError" in raised.detail


def test_repeated_worker_crash_fails_only_its_item():
    before, died, after = evaluate_in_workers("1", "__import__('os')._exit(9)", "3", jobs=1)
    assert (before, died, after) == (
        1,
        WorkerFailure(FailureKind.KILLED, "the worker process ended with status 9"),
        3,
    )


def test_an_item_whose_worker_is_killed_once_is_run_again(tmp_path):
    mark = str(tmp_path / "mark")
    once = f"(os := __import__('os')).path.exists({mark!r}) or os.mkdir({mark!r}) or "
    assert evaluate_in_workers(once + f"os.kill(os.getpid(), {int(signal.SIGTERM)})", jobs=1) == [True]


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
def test_limits_end_an_item_even_inside_one_call():
    limits = WorkerLimits(cpu_seconds=0.3, memory_mb=200)
    programs = ("any(n < 0 for n in range(10**12))", "sum(range(10**12))", "len(bytearray(10**9))", "4")
    looped, stuck, grew, succeeded = evaluate_in_workers(*programs, jobs=1, limits=limits)
    assert (looped.kind, stuck.kind, grew.kind, succeeded) == (
        FailureKind.CPU,
        FailureKind.CPU,
        FailureKind.MEMORY,
        4,
    )


def test_a_worker_that_never_replies_times_out():
    limits = WorkerLimits(wall_seconds=5)
    blocked, succeeded = evaluate_in_workers("__import__('time').sleep(600)", "4", jobs=1, limits=limits)
    assert (blocked, succeeded) == (
        WorkerFailure(FailureKind.TIMEOUT, "the worker process did not reply within 5 s"),
        4,
    )


def test_a_deprecated_call_in_our_code_fails_in_a_worker_too():
    warn = "__import__('warnings').warn_explicit('old', DeprecationWarning, 'f.py', 1, {!r})"
    ours, foreign = evaluate_in_workers(warn.format("assay.bsl"), warn.format("assayed"), jobs=1)
    assert (ours.kind, foreign) == (FailureKind.ERROR, None)


def test_workers_see_no_secrets(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "very secret")
    assert evaluate_in_workers("__import__('os').environ.get('SOME_API_KEY')") == [None]


@pytest.mark.skipif(sys.platform == "win32", reason="probes a process with signal 0")
def test_closing_early_ends_the_workers():
    results = WorkerPool(jobs=1).map(operator.call, [os.getpid, functools.partial(sum, range(10**12))])
    _, worker = next(results)
    results.close()
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)
