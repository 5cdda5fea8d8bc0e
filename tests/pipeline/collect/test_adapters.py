import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from assay.core.errors import InputError
from assay.pipeline import Subject, connect_pipeline, run

PYTHON = shlex.quote(sys.executable)


def collect_reasons(spec, directory, jobs=1, **options):
    with connect_pipeline(spec, **options) as pipeline:
        return [case["reason"] or "" for case in run(directory, subject=pipeline, jobs=jobs).report["cases"]]


@pytest.mark.parametrize("jobs", [1, 3])
def test_object_and_subprocess_examples_pass(examples, jobs):
    script = shlex.quote(str(examples / "pipelines/as_subprocess.py"))
    for spec in (f"python:{examples}/pipelines/as_object.py:pipeline", f"command:{PYTHON} {script}"):
        assert collect_reasons(spec, examples / "own_cases", jobs) == [""] * 3


def test_endpoint_example_passes(examples):
    command = [sys.executable, examples / "pipelines/as_endpoint.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert collect_reasons(process.stdout.readline().strip(), examples / "own_cases") == [""] * 3
        finally:
            process.kill()


FAULTY_PIPELINE = """
import os, time
print("loading")
calls = 0

async def pipeline(request):
    global calls
    calls += 1
    print("log output")
    match request.query:
        case "raise": raise KeyError("lost")
        case "die": os._exit(7)
        case "hang": time.sleep(600)
        case "misspell": return {"intnet": "ok"}
        case "none": return None
        case "calls": return {"intent": str(calls)}
        case "key": return {"intent": "+".join(sorted(n for n in os.environ if n.startswith("SHOP_")))}
    return {"intent": "ok"}
"""


def write_router_cases(write_cases, *queries):
    cases = ({"query": query, "expected": {"router": {"intent": "ok"}}} for query in queries)
    return write_cases(*cases, mode="router_only", input={})


def test_pipeline_error_fails_only_its_own_case(write_cases):
    Path("faulty.py").write_text(FAULTY_PIPELINE)
    expected = {
        "raise": "KeyError('lost')",
        "calls": "got 2",
        "die": "status 7",
        "misspell": "intnet",
        "none": "breaks the contract",
    }
    *failed, last = collect_reasons(
        "python:faulty.py:pipeline", write_router_cases(write_cases, *expected, "fine")
    )
    assert all(cause in reason for cause, reason in zip(expected.values(), failed, strict=True)), failed
    assert last == ""


def test_timeout_fails_only_its_own_case(write_cases):
    Path("faulty.py").write_text(FAULTY_PIPELINE)
    timeout_reason, next_reason = collect_reasons(
        "python:faulty:pipeline", write_router_cases(write_cases, "hang", "fine"), timeout=2
    )
    assert ("no response in 2 s" in timeout_reason, next_reason) == (True, "")


def test_in_process_exception_or_exit_fails_only_its_own_case(write_cases):
    def pipeline(request):
        return {"raise": lambda: 1 / 0, "exit": sys.exit, "fine": lambda: {"intent": "ok"}}[request.query]()

    result = run(write_router_cases(write_cases, "raise", "exit", "fine"), subject=pipeline)
    assert [case["outcome"] for case in result.report["cases"]] == ["fail", "fail", "pass"]
    assert "ZeroDivisionError: division by zero" in (result.path / "c0.md").read_text(encoding="utf-8")


def test_program_that_responds_once_is_restarted_for_each_case(write_cases):
    Path("once.py").write_text("""input()\nprint('{"intent": "ok"}')\n""")
    assert (
        collect_reasons(f"command:{PYTHON} once.py", write_router_cases(write_cases, "a", "b", "c"))
        == [""] * 3
    )


def test_crash_after_an_earlier_case_is_not_retried(write_cases):
    Path("crashing.py").write_text("""input()\nprint('{"intent": "ok"}')\ninput()\nraise SystemExit(7)\n""")
    first, second, third = collect_reasons(
        f"command:{PYTHON} crashing.py", write_router_cases(write_cases, "a", "b", "c")
    )
    assert (first, "status 7" in second, third) == ("", True, "")


def test_subprocess_receives_only_the_secrets_in_pass_env(write_cases, monkeypatch):
    Path("faulty.py").write_text(FAULTY_PIPELINE)
    for name in ("SHOP_API_KEY", "SHOP_TOKEN", "SHOP_REGION"):
        monkeypatch.setenv(name, "value-of-the-variable")
    (reason,) = collect_reasons(
        "python:faulty.py:pipeline", write_router_cases(write_cases, "key"), pass_env=["SHOP_TOKEN"]
    )
    assert reason.endswith("got SHOP_REGION+SHOP_TOKEN")


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("mine.py", "expected python:FILE_OR_MODULE:NAME"),
        ("python:mine.py:pipeline", "no such file: mine.py"),
        ("python:json:absent", "no attribute 'absent'"),
        ("command:no-such-program-here", "was not found"),
        ("http://user:word@127.0.0.1:1", "contains a password"),
    ],
)
def test_pipeline_that_cannot_start_is_an_input_error(spec, cause):
    with pytest.raises(InputError, match=cause), connect_pipeline(spec):
        pass


def test_endpoint_status_500_fails_and_401_is_not_measured(write_cases, server, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "token-of-the-shop")
    server.respond = lambda request: (
        int(request["query"]),
        {"intent": "ok", "trace": {"t": "token-of-the-shop"}},
    )
    with connect_pipeline(server.url, token_env="SHOP_TOKEN") as pipeline:
        result = run(write_router_cases(write_cases, "500", "401", "200"), subject=pipeline)
    assert [case["outcome"] for case in result.report["cases"]] == ["fail", "not_measured", "pass"]
    assert server.seen[0]["headers"]["Authorization"] == "Bearer token-of-the-shop"
    assert not any(b"token-of-the-shop" in file.read_bytes() for file in result.path.glob("*.*"))


def test_unreachable_endpoint_is_not_measured(write_cases):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        with connect_pipeline(f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}") as pipeline:
            report = run(write_router_cases(write_cases, "a"), subject=pipeline).report
    assert (report["exit_code"], report["figures"]["passed"]["mean"]) == (3, None)


def test_credential_in_the_command_line_is_not_stored(write_cases):
    Path("echo.py").write_text("""import sys\ninput()\nprint('{"intent": "%s"}' % sys.argv[2])\n""")
    spec, directory = (
        f"command:{PYTHON} echo.py --api-key typed-for-the-shop",
        write_router_cases(write_cases, "a"),
    )
    with connect_pipeline(spec) as pipeline:
        result = run(directory, subject=Subject(pipeline, spec))
        assert run(directory, subject=Subject(pipeline, spec), resume=result.path).report == result.report
    assert "got [redacted]" in result.report["cases"][0]["reason"]
    assert not any(b"typed-for-the-shop" in file.read_bytes() for file in result.path.glob("*.*"))
