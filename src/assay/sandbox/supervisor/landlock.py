"""Landlock, which needs nothing installed. A seccomp filter denies what Landlock cannot."""

import errno
import os
import socket
import stat
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from assay.sandbox.filesystem import SYSTEM_PATHS, to_directory_prefixes
from assay.sandbox.protocol import SandboxError
from assay.sandbox.supervisor import linux, processes
from assay.sandbox.supervisor.confinement import Confinement
from assay.sandbox.supervisor.seccomp import ALL_BITS, ALLOW, DENY, IGNORE, NOTIFY, Notification, Rule

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _TRUNCATE, _IOCTL = 1, 2, 4, 8, 1 << 14, 1 << 15
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_FILE_RIGHTS = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL
_BIND_AND_CONNECT, _CONNECT, _SOCKETS_AND_SIGNALS = 3, 2, 3
_PATH_RULE, _PORT_RULE = 1, 2
# The first version of Landlock that has each feature.
_ABI_TRUNCATE, _ABI_TCP, _ABI_SCOPES = 3, 4, 6
# The number of file rights that versions 1 to 5 know.
_RIGHTS = (13, 14, 15, 15, 16)
_CAPABILITY_VERSION, _SOCKET_KIND, _MSG_FASTOPEN = 0x20080522, 0xF, 0x20000000

_DEVICES = [Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom")]
# Not all of /proc, which shows the command lines of other jobs.
_MACHINE_INFO_PATHS = [
    *(Path("/proc", name) for name in ("self", "cpuinfo", "meminfo", "stat", "sys/vm")),
    Path("/sys/devices/system/cpu"),
]
# Landlock would let these change any file that the user owns. They report success and do nothing.
_METADATA_CALLS = (
    *("chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat", "setxattr", "lsetxattr", "fsetxattr", "setxattrat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
)
# Likewise, but scripts must be made executable, so the supervisor emulates them. Values index the mode.
_CHMODS = {"chmod": 1, "fchmod": 1, "fchmodat": 2, "fchmodat2": 2}
_HOST_SHARED_CALLS = (
    *("shmget", "shmat", "shmctl", "semget", "semop", "semctl", "semtimedop", "mq_open"),
    *("msgget", "msgsnd", "msgrcv", "msgctl", "inotify_add_watch", "listen"),
)


def _get_abi_version() -> int:
    try:
        return linux.invoke_syscall("landlock_create_ruleset", None, 0, 1)
    except OSError as error:
        raise SandboxError(f"the kernel refuses Landlock ({error.strerror})") from None


class Landlock(Confinement):
    @staticmethod
    def list_gaps() -> Sequence[str]:
        version = _get_abi_version()
        ports = "its port numbers on any host" if version >= _ABI_TCP else "any TCP address"
        return [
            "a path outside the view can be tested for existence and size, but not read or listed",
            f"a job that is given ports can connect to {ports}",
            *(["a job can signal the user's other processes"] if version < _ABI_SCOPES else []),
        ]

    def get_seccomp_rules(self) -> Sequence[Rule]:
        stream = (1, _SOCKET_KIND, socket.SOCK_STREAM)
        tcp = [
            Rule("socket", ALLOW, ((0, ALL_BITS, socket.AF_INET), stream, (2, ALL_BITS, protocol)))
            for protocol in (0, socket.IPPROTO_TCP)
        ]
        return [
            *(tcp if self.job.ports else []),
            Rule("socket", DENY),
            # A datagram pair could send to any socket that has a path.
            Rule("socketpair", ALLOW, (stream,)),
            Rule("socketpair", ALLOW, ((1, _SOCKET_KIND, socket.SOCK_SEQPACKET),)),
            Rule("socketpair", DENY),
            # Fast Open connects without the call that Landlock checks.
            *(
                Rule(name, DENY, ((flags, _MSG_FASTOPEN, _MSG_FASTOPEN),))
                for name, flags in (("sendto", 3), ("sendmsg", 2), ("sendmmsg", 3))
            ),
            Rule("prlimit64", ALLOW, ((0, ALL_BITS, 0),)),
            Rule("prlimit64", DENY),
            *(Rule(name, IGNORE) for name in _METADATA_CALLS),
            *(Rule(name, NOTIFY if self.job.write else IGNORE) for name in _CHMODS),
            *(Rule(name, DENY) for name in _HOST_SHARED_CALLS),
            *([Rule("truncate", DENY)] if _get_abi_version() < _ABI_TRUNCATE else []),
        ]

    def confine_child(self) -> Sequence[str]:
        version = _get_abi_version()
        all_rights = (1 << _RIGHTS[min(version, len(_RIGHTS)) - 1]) - 1
        network = _BIND_AND_CONNECT if version >= _ABI_TCP else 0
        handled = struct.pack(
            "QQQ", all_rights, network, _SOCKETS_AND_SIGNALS if version >= _ABI_SCOPES else 0
        )
        ruleset = linux.invoke_syscall("landlock_create_ruleset", handled, len(handled), 0)

        def allow_path(path: Path, rights: int) -> None:
            descriptor = os.open(path, os.O_PATH)
            if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
                rights &= _FILE_RIGHTS
            linux.invoke_syscall(
                "landlock_add_rule", ruleset, _PATH_RULE, struct.pack("=Qi", rights, descriptor), 0
            )

        for paths, rights in (([*SYSTEM_PATHS, *_MACHINE_INFO_PATHS], _READ), (_DEVICES, all_rights)):
            for path in paths:
                with suppress(FileNotFoundError):
                    allow_path(path, rights)
        for path in self.job.read:
            allow_path(path, _READ)
        for path in self.job.write:
            allow_path(path, all_rights)
        for port in self.job.ports if network else ():
            linux.invoke_syscall(
                "landlock_add_rule", ruleset, _PORT_RULE, struct.pack("QQ", _CONNECT, port), 0
            )
        os.chdir(self.job.cwd)
        linux.invoke_syscall("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
        linux.invoke_syscall("landlock_restrict_self", ruleset, 0)
        return self.job.command

    def emulate_call(self, notification: Notification) -> int | None:
        if (mode_index := _CHMODS.get(notification.call)) is None:
            return None
        try:
            if notification.call == "fchmod":
                path = processes.read_proc_link(
                    notification.thread, f"fd/{notification.arguments[0] & ALL_BITS}"
                )
            else:
                path = processes.read_path_argument(
                    notification.thread, notification.arguments, mode_index - 1
                )
            # Checked and changed through one descriptor, so that the job cannot swap the file in between.
            descriptor = os.open(path, os.O_PATH)
            try:
                real = processes.read_proc_link(os.getpid(), f"fd/{descriptor}")
                if not f"{real}/".startswith(
                    to_directory_prefixes(directory.resolve() for directory in self.job.write)
                ):
                    return errno.EACCES
                Path(f"/proc/self/fd/{descriptor}").chmod(notification.arguments[mode_index] & 0o777)
            finally:
                os.close(descriptor)
        except OSError as error:
            return error.errno or errno.EACCES
        return 0

    def on_fork(self, pid: int) -> None:
        # The rule for /proc/self lasts only while the kernel keeps that entry cached.
        self._own_proc = os.open(f"/proc/{pid}", os.O_PATH)

    def release_resources(self) -> bool:
        os.close(self._own_proc)
        return True
