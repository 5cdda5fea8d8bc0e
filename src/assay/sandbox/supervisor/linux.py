"""Linux system calls that Python does not wrap."""

import ctypes
import os
import sys

_LIBC = ctypes.CDLL(None, use_errno=True)
_LIBC.syscall.restype = ctypes.c_long

_MFD_CLOEXEC = 1
_PAGE = 4096
# The kernel's limit for one argument of a program.
_MAX_STRING_BYTES = 32 * _PAGE

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 4, 36, 38

# The audit code of each architecture, and its column in the table below.
ARCHITECTURES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
MACHINE = os.uname().machine if sys.platform == "linux" else ""

# fmt: off
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "open": (2, None), "openat": (257, 56), "openat2": (437, 437), "chdir": (80, 49),
    "stat": (4, None), "lstat": (6, None), "newfstatat": (262, 79), "statx": (332, 291),
    "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439),
    "execve": (59, 221), "execveat": (322, 281),
    "fork": (57, None), "vfork": (58, None), "clone": (56, 220), "clone3": (435, 435),
    "socket": (41, 198), "socketpair": (53, 199), "listen": (50, 201),
    "sendto": (44, 206), "sendmsg": (46, 211), "sendmmsg": (307, 269),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466), "truncate": (76, 45),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195),
    "semget": (64, 190), "semop": (65, 193), "semctl": (66, 191), "semtimedop": (220, 192),
    "msgget": (68, 186), "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187),
    "mq_open": (240, 180), "inotify_add_watch": (254, 27),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    "io_uring_setup": (425, 425), "prlimit64": (302, 261), "prctl": (157, 167), "capset": (126, 91),
    "seccomp": (317, 277), "memfd_create": (319, 279), "pidfd_open": (434, 434),
    "landlock_create_ruleset": (444, 444), "landlock_add_rule": (445, 445),
    "landlock_restrict_self": (446, 446),
}
# fmt: on
SYSCALLS = {
    name: number
    for name, numbers in _NUMBERS.items()
    if MACHINE in ARCHITECTURES and (number := numbers[ARCHITECTURES[MACHINE][1]]) is not None
}


def invoke_syscall(name: str, *arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(value) if isinstance(value, int) else value for value in arguments)
    result: int = _LIBC.syscall(ctypes.c_long(SYSCALLS[name]), *words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result


def prctl(option: int, value: int) -> None:
    invoke_syscall("prctl", option, value, 0, 0, 0)


# Python has these two only if it was built against a recent C library, and conda's is not.
def create_memory_file(name: bytes) -> int:
    return invoke_syscall("memfd_create", name, _MFD_CLOEXEC)


def open_process_descriptor(pid: int) -> int:
    return invoke_syscall("pidfd_open", pid, 0)


class ProcessMemory:
    """Reads other processes' memory. It is used for every traced call, so its buffers are reused."""

    def __init__(self) -> None:
        self._buffer = ctypes.create_string_buffer(_PAGE)
        self._local_vector = (ctypes.c_size_t * 2)(ctypes.addressof(self._buffer), _PAGE)
        self._remote_vector = (ctypes.c_size_t * 2)()
        self._one, self._zero = ctypes.c_ulong(1), ctypes.c_ulong(0)

    def _read_bytes(self, thread: int, address: int, size: int) -> bytes:
        self._remote_vector[0], self._remote_vector[1] = address, size
        if (
            _LIBC.process_vm_readv(
                thread, self._local_vector, self._one, self._remote_vector, self._one, self._zero
            )
            < 0
        ):
            raise OSError(ctypes.get_errno(), "process_vm_readv")
        return self._buffer.raw[:size]

    def read_pointer(self, thread: int, address: int) -> int:
        return int.from_bytes(self._read_bytes(thread, address, 8), sys.byteorder)

    def read_string(self, thread: int, address: int) -> str:
        text, end = b"", b""
        while not end and len(text) < _MAX_STRING_BYTES:
            # A read never crosses a page, because the next one may be unmapped.
            piece, end, _ = self._read_bytes(thread, address, _PAGE - address % _PAGE).partition(b"\0")
            text += piece
            address += len(piece)
        return text.decode("utf-8", "surrogateescape")
