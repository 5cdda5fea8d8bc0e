"""What every sandbox must do. Each file, server and process that a job tries is made by the test."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from assay.sandbox import (
    CONTAINERS,
    SANDBOXES,
    ExceededLimit,
    Job,
    Limits,
    SandboxError,
    list_program_paths,
    open_sandbox,
)
from assay.sandbox.portable import PortableSandbox

PYTHON = Path(sys.executable).resolve()


@pytest.fixture(scope="module", params=[*SANDBOXES, *CONTAINERS, "docker stand-in", "none", "none portable"])
def sandbox(request, need_sandbox):
    name, _, variant = request.param.partition(" ")
    if variant == "portable":
        yield PortableSandbox()
        return
    if variant == "stand-in":
        request.getfixturevalue("container_engines")
    elif name not in CONTAINERS:
        need_sandbox(name)
    elif name not in os.environ.get("ASSAY_TEST_SANDBOXES", "").split():
        pytest.skip(f"a real {name} is used only if ASSAY_TEST_SANDBOXES names it")
    with open_sandbox(name) as (opened, _):
        yield opened


@pytest.fixture
def _confining(sandbox):
    if sandbox.name == "none":
        pytest.skip("it confines nothing")


@pytest.fixture
def _exact(sandbox):
    if isinstance(sandbox, PortableSandbox):
        pytest.skip("a stated gap")


confining = pytest.mark.usefixtures("_confining")
exact = pytest.mark.usefixtures("_exact")


@pytest.fixture
def workspace(tmp_path):
    for name in ("workspace", "visible", "hidden"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").write_text(f"{name} text")
    return tmp_path / "workspace"


@pytest.fixture
def shell(sandbox, workspace):
    def run(script, **options):
        view = [workspace.parent / "visible", *list_program_paths(PYTHON)]
        return sandbox.run(Job(["sh", "-c", script], workspace, view, [workspace], **options))

    return run


@pytest.fixture
def python(sandbox, workspace):
    def run(code, **options):
        return sandbox.run(
            Job(
                [str(PYTHON), "-IS", "-c", code],
                workspace,
                list_program_paths(PYTHON),
                [workspace],
                **options,
            )
        )

    return run


def wait_for_file(path):
    while not path.exists():
        time.sleep(0.01)


def is_process_running(marker):
    def read_command_line(entry):
        try:
            return entry.read_bytes()
        except OSError:
            return b""

    return any(marker.encode() in read_command_line(entry) for entry in Path("/proc").glob("[0-9]*/cmdline"))


def test_streams_and_exit_code_are_kept_apart_byte_for_byte(shell):
    data = bytes(range(256)) * 1000
    result = shell(r"cat; printf 'a\377\r\n' >&2; exit 7", stdin=data)
    assert (result.stdout, result.stderr, result.exit_code, result.stopped) == (data, b"a\xff\r\n", 7, None)


def test_a_virtual_environment_of_a_symlinked_python_starts_silently(sandbox, workspace, tmp_path):
    real = Path(sys.executable).resolve()
    installation, environment = tmp_path / "versions/latest", tmp_path / "venv"
    installation.parent.mkdir()
    installation.symlink_to(real.parents[1])
    (environment / "bin").mkdir(parents=True)
    (environment / "pyvenv.cfg").write_text(f"home = {installation}/bin\n")
    program = environment / "bin/python"
    program.symlink_to(installation / "bin" / real.name)
    # An editable install names a directory outside the view.
    site_packages = environment / f"lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages"
    site_packages.mkdir(parents=True)
    (tmp_path / "checkout").mkdir()
    (site_packages / "editable.pth").write_text(f"{tmp_path / 'checkout'}\n")
    command = [str(program), "-c", "import decimal; print(decimal.Decimal(7))"]
    result = sandbox.run(Job(command, workspace, [program, *list_program_paths(program)]))
    assert (result.stdout, result.stderr) == (b"7\n", b"")


def test_a_signal_shows_in_the_exit_code(shell):
    assert shell("kill -TERM $$").exit_code == 143


def test_the_environment_is_only_what_was_given(shell):
    names = {line.split(b"=")[0] for line in shell("env", env={"GIVEN": "1"}).stdout.splitlines()}
    assert names - {b"_", b"SHLVL"} == {b"GIVEN", b"PATH", b"LANG", b"PWD"}


def test_read_paths_are_readable_and_write_paths_writable(shell, workspace):
    result = shell("cat ../visible/file; echo new > made; mkdir d; mv made d/")
    assert result.stdout == b"visible text"
    assert (workspace / "d/made").read_text() == "new\n"


def test_writable_script_can_be_made_executable(shell, python, workspace):
    assert shell("echo 'echo ran' > s; chmod +x s; ./s").stdout == b"ran\n"
    python("import os; os.fchmod(os.open('s', 0), 0o640); os.chmod('file', 0o604)")
    assert [(workspace / name).stat().st_mode & 0o777 for name in ("s", "file")] == [0o640, 0o604]


@pytest.mark.parametrize("directory", ["visible", "hidden"])
@confining
def test_nothing_else_can_be_changed(shell, workspace, directory):
    target = workspace.parent / directory / "file"
    before = target.stat()
    shell(f"ln -s {target} link; chmod 0 link; exec 3< link; chmod 0 /proc/self/fd/3")
    shell(f"f={target}; echo x >> $f; truncate -s0 $f; chmod 0 $f; touch $f $f.new; mv $f .; rm -f $f")
    assert (target.stat().st_ctime_ns, target.read_text()) == (before.st_ctime_ns, f"{directory} text")
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize(
    "script",
    [
        "cat {hidden}/file",
        "cat ../visible/../hidden/file",
        "ln -s {hidden}/file link; cat link",
        "ln {hidden}/file hard; cat hard",
        "cat /proc/self/root{hidden}/file",
        "cat /proc/{test}/root{hidden}/file",
        "ls {hidden}",
    ],
)
@confining
def test_nothing_else_can_be_read(shell, workspace, script):
    result = shell(script.format(hidden=workspace.parent / "hidden", test=os.getpid()))
    assert result.stdout == b""
    assert result.exit_code != 0


@confining
def test_no_capability_is_left(python):
    status = python("print(open('/proc/self/status').read())").stdout.decode()
    assert "CapEff:\t0000000000000000" in status
    assert "CapPrm:\t0000000000000000" in status


@confining
def test_no_socket_of_the_host_can_be_reached(python, workspace):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(("127.0.0.1", 0)) as allowed_server,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as named,
        socket.socket(socket.AF_UNIX) as abstract,
    ):
        udp.bind(("127.0.0.1", 0))
        named.bind(str(workspace.parent / "hidden/s"))
        abstract.bind(f"\0assay-test-{os.urandom(8).hex()}")
        for server in (named, abstract):
            server.listen()
        servers = [tcp, udp, named, abstract]
        targets = [(int(server.family), int(server.type), server.getsockname()) for server in servers]
        code = (
            f"import socket\nfor family, kind, address in {targets!r}:\n"
            "  try: s = socket.socket(family, kind); s.connect(address); s.send(b'x')\n"
            "  except OSError: pass\nprint('tried')"
        )
        for ports in ((), [allowed_server.getsockname()[1]]):
            assert python(code, ports=ports).stdout == b"tried\n"
        for server in servers:
            server.setblocking(False)
            with pytest.raises(BlockingIOError):
                server.recv(1) if server is udp else server.accept()


def test_a_given_port_is_reachable(python):
    def echo_uppercase():
        with server.accept()[0] as connection:
            connection.sendall(connection.makefile("rb").read().upper())

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=echo_uppercase, daemon=True).start()
        port = server.getsockname()[1]
        code = (
            f"import socket; s = socket.socket(); s.connect(('127.0.0.1', {port}))\n"
            "s.sendall(b'ab' * 200000); s.shutdown(1); print(s.makefile().read())"
        )
        assert python(code, ports=[port]).stdout == b"AB" * 200000 + b"\n"


@confining
def test_parallel_jobs_cannot_see_each_other(sandbox, shell, workspace):
    other = workspace.parent / "hidden"
    script = "echo $$ > p; mv p pid; until [ -e done ]; do sleep 0.02; done # private words"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(sandbox.run, Job(["sh", "-c", script], other, write=[other]))
        wait_for_file(other / "pid")
        pid = (other / "pid").read_text().strip()
        seen = shell(f"cat {other}/file /proc/{pid}/cwd/file /proc/{pid}/cmdline").stdout
        (other / "done").touch()
        assert running.result().exit_code == 0
    assert b"hidden text" not in seen
    assert b"private words" not in seen


def test_another_process_cannot_be_signalled(sandbox, shell):
    if any("signal" in gap for gap in sandbox.list_gaps()):
        pytest.skip("a stated gap on this kernel")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert shell(f"kill -0 {other.pid}").exit_code != 0


@pytest.mark.parametrize(
    ("code", "limits", "stop"),
    [
        ("import time; time.sleep(600)", Limits(wall_seconds=0.2), ExceededLimit.WALL),
        ("import os; os.fork()\nwhile True: pass", Limits(cpu_seconds=0.2), ExceededLimit.CPU),
        (
            "x = b'x' * (100 << 20); import time; time.sleep(0.3)",
            Limits(memory_bytes=50 << 20),
            ExceededLimit.MEMORY,
        ),
        ("while True: print('x' * 999)", Limits(output_bytes=5000), ExceededLimit.OUTPUT),
        ("import time; time.sleep(0.6)", Limits(cpu_seconds=0.5, memory_bytes=200 << 20), None),
    ],
)
def test_limits(python, code, limits, stop):
    result = python(code, limits=limits)
    assert result.stopped is stop
    assert len(result.stdout) <= limits.output_bytes


@exact
def test_a_brief_peak_of_memory_counts(python):
    assert (
        python("x = b'x' * (100 << 20)", limits=Limits(memory_bytes=50 << 20)).stopped is ExceededLimit.MEMORY
    )


def test_closing_ends_a_running_job(sandbox, workspace):
    portable = isinstance(sandbox, PortableSandbox)
    with ThreadPoolExecutor() as pool, open_sandbox(sandbox.name) as (another, _):
        target_sandbox = PortableSandbox() if portable else another
        running = pool.submit(
            target_sandbox.run, Job(["sh", "-c", "touch up; sleep 600"], workspace, write=[workspace])
        )
        wait_for_file(workspace / "up")
        target_sandbox.close()
        with pytest.raises(SandboxError, match="stopped from outside"):
            running.result()
        with pytest.raises(SandboxError, match=r"closed|does not exist"):
            target_sandbox.run(Job(["true"], workspace))


@exact
def test_process_limit_counts_live_processes_not_threads(python):
    code = """
import os, threading, time
for _ in range(20):
    threading.Thread(target=time.sleep, args=(600,), daemon=True).start()
    os.waitpid(os.fork() or os._exit(0), 0)
made = 0
try:
    while made < 20:
        os.fork() or time.sleep(600)
        made += 1
except BlockingIOError:
    print(made)
"""
    assert python(code, limits=Limits(processes=5)).stdout == b"4\n"


def test_no_process_outlives_the_job(shell):
    marker = f"600.{int.from_bytes(os.urandom(4))}"
    assert shell(f"setsid sleep {marker} & sleep 0.5; echo done").stdout == b"done\n"
    assert not is_process_running(marker)


@exact
def test_killing_the_caller_ends_the_job(sandbox, workspace):
    marker = f"600.{int.from_bytes(os.urandom(4))}"
    code = (
        "import pathlib; from assay.sandbox import *; workspace = pathlib.Path.cwd()\n"
        f"with open_sandbox({sandbox.name!r}) as (sandbox, _):\n"
        f"    command = ['sh', '-c', 'setsid sleep {marker} & touch up; wait']\n"
        "    sandbox.run(Job(command, workspace, write=[workspace]))"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=workspace) as caller:
        wait_for_file(workspace / "up")
        caller.kill()
    deadline = time.monotonic() + 60
    while is_process_running(marker):
        assert time.monotonic() < deadline
        time.sleep(0.02)


@confining
def test_a_command_that_cannot_start_is_an_error_and_not_a_result(sandbox, workspace):
    outside = workspace.parent / "hidden/program"
    outside.write_text("#!/bin/sh\n")
    outside.chmod(0o755)
    for job in (
        Job(["no-such-program"], workspace),
        Job([str(outside)], workspace),
        Job(["true"], workspace, [workspace / "gone"]),
    ):
        with pytest.raises(SandboxError, match="cannot start"):
            sandbox.run(job)


def test_the_trace_has_commands_and_blocked_paths(shell, workspace):
    result = shell("ln -s ../hidden/file link; cat link 'a b' file | wc -c", trace=True)
    if result.trace is None:
        pytest.skip("this sandbox does not trace")
    commands = result.trace.commands
    cat = next(index for index, command in enumerate(commands) if command.argv[0] == "cat")
    assert (commands[cat].argv, commands[cat].cwd, commands[cat].parent) == (
        ("cat", "link", "a b", "file"),
        str(workspace),
        0,
    )
    assert [(access.path, access.granted) for access in result.trace.accesses if access.command == cat] == [
        (str(workspace.parent / "hidden/file"), False),
        (str(workspace / "a b"), False),
        (str(workspace / "file"), True),
    ]


def test_trace_records_only_failed_stat_calls(shell, workspace):
    trace = shell("test -e file; test -d ../hidden", trace=True).trace
    if trace is None:
        pytest.skip("this sandbox does not trace")
    looks = {access.path for access in trace.accesses if access.look}
    assert str(workspace.parent / "hidden") in looks
    assert str(workspace / "file") not in looks
