"""The calls that differ between operating systems."""

import os
import sys
from typing import IO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    import subprocess

    CPU_LIMIT_STATUS = None
    _join = subprocess.list2cmdline

    def try_lock(file: IO[bytes]) -> bool:
        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
        return True

    class _ExtendedLimits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", ctypes.c_uint32),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", ctypes.c_uint32),
            ("affinity", ctypes.c_size_t),
            ("classes", ctypes.c_uint32 * 2),
            ("io_counters", ctypes.c_uint64 * 6),
            ("process_memory", ctypes.c_size_t),
            ("other_memory", ctypes.c_size_t * 3),
        )

    class JobObject:
        """A set of processes with common limits. Their descendants belong to it too."""

        _EXTENDED_LIMIT_INFORMATION = 9
        _LIMIT_PROCESS_MEMORY, _LIMIT_KILL_ON_JOB_CLOSE = 0x100, 0x2000
        _PROCESS_SET_QUOTA_AND_TERMINATE = 0x101

        def __init__(self, *, memory_bytes: int = 0, kill_on_close: bool = False) -> None:
            self._kernel = ctypes.WinDLL("kernel32")
            self._kernel.CreateJobObjectW.restype = self._kernel.OpenProcess.restype = ctypes.c_void_p
            self._handle = ctypes.c_void_p(self._kernel.CreateJobObjectW(None, None))
            flags = self._LIMIT_PROCESS_MEMORY if memory_bytes else 0
            flags |= self._LIMIT_KILL_ON_JOB_CLOSE if kill_on_close else 0
            limits = _ExtendedLimits(flags=flags, process_memory=memory_bytes)
            self._kernel.SetInformationJobObject(
                self._handle, self._EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )

        def add(self, pid: int) -> None:
            process = ctypes.c_void_p(self._kernel.OpenProcess(self._PROCESS_SET_QUOTA_AND_TERMINATE, 0, pid))
            self._kernel.AssignProcessToJobObject(self._handle, process)
            self._kernel.CloseHandle(process)

        def close(self) -> None:
            self._kernel.CloseHandle(self._handle)

    def limit_memory(size: int) -> None:
        JobObject(memory_bytes=size).add(os.getpid())

    def limit_cpu(seconds: float) -> None:
        """Windows has only the worker's watchdog thread."""

else:
    import fcntl
    import resource
    import shlex
    import signal
    import time

    CPU_LIMIT_STATUS = -signal.SIGXCPU
    _join = shlex.join

    def try_lock(file: IO[bytes]) -> bool:
        """Lock the file until it is closed or the process exits. Return False if it is locked already."""
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def _set_soft_limit(kind: int, value: int) -> None:
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (value if hard == resource.RLIM_INFINITY else min(value, hard), hard))

    def limit_memory(size: int) -> None:
        """Make allocations past `size` bytes fail. macOS enforces no such limit."""
        if sys.platform != "darwin":
            _set_soft_limit(resource.RLIMIT_DATA, size)

    def limit_cpu(seconds: float) -> None:
        """Kill this process after `seconds` more CPU time, even inside a call that holds the GIL."""
        _set_soft_limit(resource.RLIMIT_CORE, 0)
        _set_soft_limit(resource.RLIMIT_CPU, int(time.process_time() + seconds) + 2)


def count_cpus() -> int:
    """Return the number of cores that this process may use."""
    return os.process_cpu_count() or 1


def format_command_line(*words: object) -> str:
    """Quote `words` as a command that the user can paste into this system's shell."""
    return _join([str(word) for word in words])
