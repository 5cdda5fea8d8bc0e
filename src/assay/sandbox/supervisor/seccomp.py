"""Seccomp filters, and the listener through which the supervisor is notified of system calls."""

import ctypes
import errno
import fcntl
import struct
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from assay.sandbox.supervisor import linux

ALLOW, NOTIFY, _ERRNO = 0x7FFF0000, 0x7FC00000, 0x00050000
DENY, ABSENT, IGNORE = _ERRNO | errno.EACCES, _ERRNO | errno.ENOSYS, _ERRNO
ALL_BITS = 0xFFFFFFFF

_LOAD, _AND, _JUMP_EQUAL, _JUMP_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_X32_CALLS = 0x40000000
_SET_FILTER, _NEW_LISTENER = 1, 8
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1
_SET_FLAGS, _SYNC_WAKE_UP = 0x40082104, 1
_NOTIFICATION, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_NAMES = {number: name for name, number in linux.SYSCALLS.items()}


class Rule(NamedTuple):
    """The first rule that matches decides. Each test is (argument, mask, value)."""

    call: str
    action: int
    tests: tuple[tuple[int, int, int], ...] = ()


class Notification(NamedTuple):
    id: int
    thread: int
    call: str
    arguments: tuple[int, ...]


def _pack_instruction(code: int, value: int, if_true: int = 0, if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, if_true, if_false, value)


@cache
def assemble_filter(rules: tuple[Rule, ...]) -> bytes:
    # Another ABI has other system call numbers, and would bypass every rule.
    instructions = [
        _pack_instruction(_LOAD, 4),
        _pack_instruction(_JUMP_EQUAL, linux.ARCHITECTURES[linux.MACHINE][0], 1),
    ]
    instructions += [
        _pack_instruction(_RETURN, ABSENT),
        _pack_instruction(_LOAD, 0),
        _pack_instruction(_JUMP_AT_LEAST, _X32_CALLS, 0, 1),
    ]
    instructions.append(_pack_instruction(_RETURN, ABSENT))
    for rule in rules:
        if rule.call not in linux.SYSCALLS:
            continue
        body = [_pack_instruction(_RETURN, rule.action)]
        for argument, mask, value in rule.tests:
            test = _pack_instruction(_JUMP_EQUAL, value, 0, len(body))
            body = [_pack_instruction(_LOAD, 16 + 8 * argument), _pack_instruction(_AND, mask), test, *body]
        instructions += [
            _pack_instruction(_LOAD, 0),
            _pack_instruction(_JUMP_EQUAL, linux.SYSCALLS[rule.call], 0, len(body)),
            *body,
        ]
    return b"".join([*instructions, _pack_instruction(_RETURN, ALLOW)])


def install_filter(program: bytes, *, listen: bool) -> int:
    """Filter this process and its descendants. Returns the listener's descriptor if `listen`."""
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    return linux.invoke_syscall("seccomp", _SET_FILTER, _NEW_LISTENER if listen else 0, header)


def enable_sync_wakeup(listener: int) -> None:
    """From Linux 6.6, switch between caller and supervisor on one core without scheduler delay."""
    with suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, _SYNC_WAKE_UP)


def receive_notification(listener: int) -> Notification | None:
    """Return the next notification, or None if the calling thread was interrupted meanwhile."""
    buffer = bytearray(_NOTIFICATION.size)
    try:
        fcntl.ioctl(listener, _RECEIVE, buffer)
    except (FileNotFoundError, InterruptedError):
        return None
    identity, thread, _, number, _, _, *arguments = _NOTIFICATION.unpack(buffer)
    return Notification(identity, thread, _NAMES[number], tuple(arguments))


def send_response(listener: int, notification: Notification, result: int | None) -> None:
    """Continue the call if `result` is None. Otherwise complete it with that errno; 0 is success."""
    reply = (0, _CONTINUE) if result is None else (-result, 0)
    with suppress(FileNotFoundError):
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(notification.id, 0, *reply))
