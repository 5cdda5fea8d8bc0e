"""The process that runs one job at a time, enforces its limits, and kills whatever it leaves running.

Being separate from Assay's own process, it can fork safely, holds no secret, and still cleans up
when Assay is killed.
"""

import errno
import gc
import os
import pickle
import resource
import select
import signal
import socket
import struct
import sys
import time
from contextlib import ExitStack, suppress
from typing import NoReturn

from assay.sandbox.protocol import ExceededLimit, Job, JobResult, SandboxError
from assay.sandbox.supervisor import linux, processes, seccomp, tracing
from assay.sandbox.supervisor.confinement import Confinement
from assay.sandbox.supervisor.seccomp import Rule

_POLL_SECONDS = 0.1
_STARTUP_TIMEOUT_SECONDS = 60
_CLONE_THREAD = 0x10000
_FORK_CALLS = ("fork", "vfork", "clone")
# io_uring bypasses the system calls that a filter sees, and keyrings are shared with the host.
_BASE_RULES = [Rule(name, seccomp.ABSENT) for name in ("io_uring_setup", "add_key", "request_key", "keyctl")]
# RLIMIT_NPROC does not apply to root, and also counts the user's other processes.
_FORK_RULES = [
    Rule("clone3", seccomp.ABSENT),
    Rule("clone", seccomp.ALLOW, ((0, _CLONE_THREAD, _CLONE_THREAD),)),
    *(Rule(name, seccomp.NOTIFY) for name in _FORK_CALLS),
]


def serve_jobs() -> None:
    linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
    while True:
        try:
            mechanism, job = pickle.load(sys.stdin.buffer)
            try:
                reply: JobResult | SandboxError = JobSupervisor(mechanism(job)).run()
            except (OSError, SandboxError) as error:
                reply = SandboxError(str(error))
            pickle.dump(reply, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            os._exit(0)


def _exec_child(
    confinement: Confinement, rules: bytes, listen: bool, streams: list[int], channel: socket.socket
) -> NoReturn:
    try:
        os.setsid()
        for target, source in enumerate(streams):
            os.dup2(source, target)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
        command = confinement.confine_child()
        linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)
        arguments = [os.fsencode(argument) for argument in command]
        environment = {os.fsencode(name): os.fsencode(value) for name, value in confinement.job.env.items()}
        gc.disable()
        # From here to `exec`, a filtered system call would block: the supervisor has no listener to answer
        # it with yet. So only C functions run, since Python code may import a module (`socket.send_fds`
        # does), as may a finalizer.
        listener = seccomp.install_filter(rules, listen=listen)
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, struct.pack("i", listener))] if listen else []
        channel.sendmsg([b"\n"], rights)
        os.execve(arguments[0], arguments, environment)
    except BaseException as error:
        channel.sendall(f"\n{error}".encode(errors="replace"))
    finally:
        os._exit(127)


class JobSupervisor:
    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._job: Job = confinement.job
        self._tracer = tracing.Tracer(self._job) if self._job.trace else None
        self._reaper = processes.Reaper()
        self._output: dict[int, bytearray] = {}
        self._process_count_bound = 1
        self._start_time = time.monotonic()

    def run(self) -> JobResult:
        job = self._job
        notified = [*(tracing.RULES if job.trace else ()), *(_FORK_RULES if job.limits.processes else ())]
        rules = (*_BASE_RULES, *self._confinement.get_seccomp_rules(), *notified)
        program, listen = seccomp.assemble_filter(rules), any(rule.action == seccomp.NOTIFY for rule in rules)
        with ExitStack() as exit_stack:
            streams = [linux.create_memory_file(b"stdin")]
            os.pwrite(streams[0], job.stdin, 0)
            for reader, writer in (os.pipe(), os.pipe()):
                exit_stack.callback(os.close, reader)
                self._output[reader] = bytearray()
                streams.append(writer)
            channel, child_channel = map(exit_stack.enter_context, socket.socketpair())
            if not (pid := os.fork()):
                _exec_child(self._confinement, program, listen, streams, child_channel)
            try:
                for descriptor in (*streams, child_channel.detach()):
                    os.close(descriptor)
                self._confinement.on_fork(pid)
                descriptors = [linux.open_process_descriptor(pid), *self._receive_listener(channel)]
                for descriptor in descriptors:
                    exit_stack.callback(os.close, descriptor)
                stopped = self._monitor_job(*descriptors)
            finally:
                self._reaper.kill_descendants()
                started = self._confinement.release_resources()
            for reader in self._output:
                os.set_blocking(reader, False)
                with suppress(BlockingIOError):
                    while self._read_output(reader):
                        pass
            failure = channel.recv(4096)
        stopped = stopped or self._find_exceeded_limit(self._reaper.cpu_seconds, self._reaper.peak_bytes)
        stdout, stderr = (bytes(data[: job.limits.output_bytes]) for data in self._output.values())
        if failure or not (started or stopped):
            cause = (failure or stderr).decode(errors="replace").strip()
            raise SandboxError(f"cannot start {job.command[0]}: {cause}")
        seconds, trace = (
            time.monotonic() - self._start_time,
            self._tracer.get_trace() if self._tracer else None,
        )
        code = self._reaper.exit_codes[pid]
        return JobResult(code, stdout, stderr, stopped, seconds, self._reaper.cpu_seconds, trace)

    def _receive_listener(self, channel: socket.socket) -> list[int]:
        """Wait until the child has installed its filter, and return the seccomp listener if it has one."""
        ready = select.select([channel, sys.stdin], [], [], _STARTUP_TIMEOUT_SECONDS)[0]
        if sys.stdin in ready:
            raise EOFError
        if not ready:
            cause = f"the sandbox was not set up within {_STARTUP_TIMEOUT_SECONDS} s"
            raise SandboxError(f"cannot start {self._job.command[0]}: {cause}")
        return socket.recv_fds(channel, 1, 1)[1]

    def _monitor_job(self, process_descriptor: int, listener: int | None = None) -> ExceededLimit | None:
        limits = self._job.limits
        if listener:
            seccomp.enable_sync_wakeup(listener)
        poll = select.poll()
        for descriptor in (
            sys.stdin.fileno(),
            process_descriptor,
            *self._output,
            *([listener] if listener else []),
        ):
            poll.register(descriptor, select.POLLIN)
        next_check = self._start_time + _POLL_SECONDS
        while True:
            for descriptor, event in poll.poll(_POLL_SECONDS * 1000):
                if descriptor == process_descriptor:
                    return None
                if descriptor == sys.stdin.fileno():
                    raise EOFError
                if descriptor == listener and event & select.POLLIN:
                    self._respond_to_notification(descriptor)
                elif descriptor == listener or not self._read_output(descriptor):
                    poll.unregister(descriptor)
                elif len(self._output[descriptor]) > limits.output_bytes:
                    return ExceededLimit.OUTPUT
            if (now := time.monotonic()) < next_check:
                continue
            next_check = now + _POLL_SECONDS
            self._reaper.reap_children()
            if limits.wall_seconds and now - self._start_time > limits.wall_seconds:
                return ExceededLimit.WALL
            if limits.cpu_seconds or limits.memory_bytes:
                cpu_seconds, resident_bytes = processes.measure_usage()
                if exceeded := self._find_exceeded_limit(
                    cpu_seconds + self._reaper.cpu_seconds, resident_bytes
                ):
                    return exceeded

    def _read_output(self, reader: int) -> bool:
        data = os.read(reader, 1 << 16)
        self._output[reader] += data
        return bool(data)

    def _find_exceeded_limit(self, cpu_seconds: float, resident_bytes: int) -> ExceededLimit | None:
        limits = self._job.limits
        if limits.cpu_seconds and cpu_seconds > limits.cpu_seconds:
            return ExceededLimit.CPU
        if limits.memory_bytes and resident_bytes > limits.memory_bytes:
            return ExceededLimit.MEMORY
        return ExceededLimit.OUTPUT if max(map(len, self._output.values())) > limits.output_bytes else None

    def _respond_to_notification(self, listener: int) -> None:
        if (notification := seccomp.receive_notification(listener)) is None:
            return
        if notification.call in _FORK_CALLS:
            result = None if self._allow_fork() else errno.EAGAIN
        elif (result := self._confinement.emulate_call(notification)) is None and self._tracer:
            self._tracer.record_notification(notification)
        seccomp.send_response(listener, notification, result)

    def _allow_fork(self) -> bool:
        max_processes = (self._job.limits.processes or 0) + self._confinement.helper_process_count
        if self._process_count_bound >= max_processes:
            self._reaper.reap_children()
            self._process_count_bound = len(processes.list_descendants())
        self._process_count_bound += 1
        return self._process_count_bound <= max_processes
