"""Converts seccomp notifications into the commands that a job ran and the paths that it accessed."""

import os

from assay.core import limits
from assay.sandbox.filesystem import SYSTEM_PATHS, to_directory_prefixes
from assay.sandbox.protocol import Access, Command, Job, Trace
from assay.sandbox.supervisor import linux, processes, seccomp
from assay.sandbox.supervisor.seccomp import ALL_BITS, Rule

# The index of each call's path argument. Where it is 1, argument 0 is a directory descriptor.
_ACCESS_CALLS = {"open": 0, "chdir": 0, "execve": 0, "openat": 1, "openat2": 1, "execveat": 1}
# Many programs call `stat` before `open`, so a denied access often has no `open` call.
_STAT_CALLS = {
    "stat": 0,
    "lstat": 0,
    "access": 0,
    "newfstatat": 1,
    "statx": 1,
    "faccessat": 1,
    "faccessat2": 1,
}
_PATH_ARGUMENT = _ACCESS_CALLS | _STAT_CALLS
_AT_EMPTY_PATH = 0x1000
RULES = (
    Rule("newfstatat", seccomp.ALLOW, ((3, _AT_EMPTY_PATH, _AT_EMPTY_PATH),)),
    Rule("statx", seccomp.ALLOW, ((2, _AT_EMPTY_PATH, _AT_EMPTY_PATH),)),
    *(Rule(name, seccomp.NOTIFY) for name in _PATH_ARGUMENT),
    # A process that is not dumpable hides its memory, and so its paths, from us.
    Rule("prctl", seccomp.IGNORE, ((0, ALL_BITS, linux.PR_SET_DUMPABLE),)),
)

_SYSTEM_PREFIXES = to_directory_prefixes([*SYSTEM_PATHS, "/etc", "/sys", "/dev", "/proc"])


class Tracer:
    def __init__(self, job: Job) -> None:
        self._job_command = tuple(job.command)
        self._writable = to_directory_prefixes(path.resolve() for path in job.write)
        self._read_only = to_directory_prefixes(path.resolve() for path in job.read)
        self._commands: list[Command] = []
        self._accesses: dict[Access, None] = {}
        # By process id and start time, since ids are reused.
        self._running: dict[tuple[int, bytes], int] = {}
        self._by_thread: dict[int, int] = {}
        self._remaining_bytes = limits.TRACE_BYTES

    def get_trace(self) -> Trace:
        return Trace(self._commands, list(self._accesses), complete=self._remaining_bytes >= 0)

    def record_notification(self, notification: seccomp.Notification) -> None:
        is_exec = notification.call.startswith("exec")
        if self._remaining_bytes < 0 or not (is_exec or self._commands):
            return
        try:
            self._record_call(notification, is_exec)
        except (OSError, ValueError, IndexError):
            # The thread has exited, or passed an invalid address that the kernel will reject too.
            return

    def _record_call(self, notification: seccomp.Notification, is_exec: bool) -> None:
        thread, path_index, is_stat = (
            notification.thread,
            _PATH_ARGUMENT[notification.call],
            notification.call in _STAT_CALLS,
        )
        path = processes.read_path_argument(thread, notification.arguments, path_index)
        slashed, is_normalized = f"{path}/", "/.." not in path
        if is_normalized and slashed.startswith(_SYSTEM_PREFIXES):
            system, granted = True, is_exec and os.access(path, os.F_OK)
        elif is_stat and is_normalized and slashed.startswith(self._read_only):
            return
        else:
            path, system, granted = self._resolve_path(path)
        if is_exec and granted:
            argv = self._read_argv(thread, notification.arguments[path_index + 1])
            self._record_command(thread, argv, path)
        if self._commands and not system and not (is_stat and granted):
            flags = _read_open_flags(notification)
            if flags & os.O_CREAT and not granted:
                granted = path.startswith(self._writable) and os.access(path.rpartition("/")[0], os.W_OK)
            is_write = bool(flags & (os.O_WRONLY | os.O_RDWR))
            access = Access(path, self._get_command_index(thread), granted, is_stat, is_write)
            if access not in self._accesses:
                self._accesses[access] = None
                self._remaining_bytes -= len(path)

    def _resolve_path(self, path: str) -> tuple[str, bool, bool]:
        """Return the real path, whether it is a system path, and whether the job can access it."""
        real, exists = _resolve_symlinks(path)
        system = f"{real}/".startswith(_SYSTEM_PREFIXES)
        visible = system or f"{real}/".startswith(self._read_only + self._writable)
        return real, system, visible and exists

    def _record_command(self, thread: int, argv: tuple[str, ...], program: str) -> None:
        # Commands before the job's own belong to the sandbox's setup.
        if self._commands or argv == self._job_command:
            parent = self._get_command_index(thread) if self._commands else None
            self._running[thread, processes.read_stat_fields(thread)[19]] = len(self._commands)
            self._by_thread = {thread: len(self._commands)}
            cwd = processes.read_proc_link(thread, "cwd")
            stdin, stdout = _read_descriptor_target(thread, 0), _read_descriptor_target(thread, 1)
            self._commands.append(Command(argv, cwd, parent, program, stdin, stdout))
            self._remaining_bytes -= sum(map(len, argv)) + 1

    def _get_command_index(self, thread: int) -> int:
        if thread not in self._by_thread:
            self._by_thread[thread] = self._find_ancestor_command(thread)
        return self._by_thread[thread]

    def _find_ancestor_command(self, thread: int) -> int:
        pid = int(processes.read_proc_file(thread, "status").split(b"\nTgid:")[1].split()[0])
        while pid > 1 and pid != os.getpid():
            fields = processes.read_stat_fields(pid)
            if (known := self._running.get((pid, fields[19]))) is not None:
                return known
            pid = int(fields[1])
        return 0

    def _read_argv(self, thread: int, address: int) -> tuple[str, ...]:
        arguments: list[str] = []
        size = 0
        while size <= self._remaining_bytes and (pointer := processes.MEMORY.read_pointer(thread, address)):
            arguments.append(processes.MEMORY.read_string(thread, pointer))
            size += len(arguments[-1]) + 8
            address += 8
        return tuple(arguments)


def _read_open_flags(notification: seccomp.Notification) -> int:
    """Return the flags of an `open` call, or 0 for any other call."""
    if not notification.call.startswith("open"):
        return 0
    argument = notification.arguments[_PATH_ARGUMENT[notification.call] + 1]
    # `openat2` takes the address of a structure, whose first field is the flags.
    is_address = notification.call == "openat2"
    return processes.MEMORY.read_pointer(notification.thread, argument) if is_address else argument


def _read_descriptor_target(thread: int, descriptor: int) -> str:
    """Return the path or pipe that `descriptor` refers to, or an empty string if it is closed."""
    try:
        return processes.read_proc_link(thread, f"fd/{descriptor}")
    except OSError:
        return ""


def _resolve_symlinks(path: str) -> tuple[str, bool]:
    """Return the real path and whether it exists. This is many times faster than `realpath`."""
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return os.path.realpath(path), False
    try:
        return processes.read_proc_link(os.getpid(), f"fd/{descriptor}"), True
    finally:
        os.close(descriptor)
