"""The descendants of this process, which as a subreaper inherits every orphan among them."""

import ctypes
import os
import re
import signal
from collections.abc import Sequence
from contextlib import suppress

from assay.sandbox.supervisor import linux

MEMORY = linux.ProcessMemory()
_AT_CWD = -100
_PROC_LINK = re.compile(r"/proc/(?:self|thread-self|\d+)/(root|cwd|fd/\d+)(?=/|$)")
_TICKS, _PAGE = os.sysconf("SC_CLK_TCK"), os.sysconf("SC_PAGE_SIZE")


def read_proc_file(pid: int, name: str) -> bytes:
    # Here and below, building a Path would cost more than the system call.
    with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:  # noqa: PTH123
        return file.read()


def read_proc_link(pid: int, name: str) -> str:
    return os.readlink(f"/proc/{pid}/{name}")  # noqa: PTH115


def read_path_argument(thread: int, arguments: Sequence[int], path_index: int) -> str:
    """Return the absolute path in a suspended call. If `path_index` is 1, argument 0 is its directory."""
    path = MEMORY.read_string(thread, arguments[path_index])
    if not path.startswith("/"):
        directory_descriptor = ctypes.c_int(arguments[0]).value if path_index else _AT_CWD
        link_name = "cwd" if directory_descriptor == _AT_CWD else f"fd/{directory_descriptor}"
        path = f"{read_proc_link(thread, link_name)}/{path}"
    if proc_link := _PROC_LINK.match(path):
        path = read_proc_link(thread, proc_link[1]).rstrip("/") + path[proc_link.end() :]
    return path or "/"


def _list_children(pid: int) -> list[int]:
    pids: list[int] = []
    with suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            with suppress(OSError):
                pids += map(int, read_proc_file(pid, f"task/{task}/children").split())
    return pids


def list_descendants(root_pid: int | None = None) -> list[int]:
    pids = _list_children(root_pid or os.getpid())
    for pid in pids:
        pids += _list_children(pid)
    return pids


def read_stat_fields(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat after the name, so the parent is at index 1."""
    return read_proc_file(pid, "stat").rpartition(b")")[2].split()


def measure_usage() -> tuple[float, int]:
    """Return the CPU seconds and resident bytes of live descendants, with their reaped children's time."""
    ticks = pages = 0
    for pid in list_descendants():
        with suppress(OSError, IndexError):
            fields = read_stat_fields(pid)
            ticks += sum(map(int, fields[11:15]))
            pages += int(fields[21])
    return ticks / _TICKS, pages * _PAGE


class Reaper:
    """Reaps child processes, and records their exit codes and resource usage."""

    def __init__(self) -> None:
        self.exit_codes: dict[int, int] = {}
        self.cpu_seconds = 0.0
        self.peak_bytes = 0

    def reap_children(self, flags: int = os.WNOHANG) -> bool:
        """Reap the children that have exited, and return True if any child remains."""
        try:
            while (waited := os.wait4(-1, flags))[0]:
                pid, state, usage = waited
                code = os.waitstatus_to_exitcode(state)
                self.exit_codes.setdefault(pid, code if code >= 0 else 128 - code)
                self.cpu_seconds += usage.ru_utime + usage.ru_stime
                self.peak_bytes = max(self.peak_bytes, usage.ru_maxrss * 1024)
                flags = os.WNOHANG
        except ChildProcessError:
            return False
        return True

    def kill_descendants(self) -> None:
        # Only our own children are signalled: their ids cannot be reused until we wait for them.
        while self.reap_children():
            if children := _list_children(os.getpid()):
                for pid in children:
                    os.kill(pid, signal.SIGKILL)
                self.reap_children(0)
