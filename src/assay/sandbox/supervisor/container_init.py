"""The first process of a container, which supervises one job, and the format of its reply.

The reply is JSON and never a pickle, because it comes from where the job ran.
"""

import json
import os
import pickle
import resource
import signal
import socket
import sys
from dataclasses import asdict, replace

from assay.sandbox.filesystem import resolve_job
from assay.sandbox.protocol import Access, Command, ExceededLimit, Job, JobResult, SandboxError, Trace
from assay.sandbox.supervisor import linux
from assay.sandbox.supervisor.job_supervisor import JobSupervisor
from assay.sandbox.supervisor.limits_only import LimitsOnly

# Maps each byte to the code point of the same value.
_BYTE_ENCODING = "latin-1"


def serve_job(channel: str) -> None:
    # The job has our user id. It cannot signal a first process that has no handler, nor open the
    # memory or the descriptors of one that is not dumpable.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    linux.prctl(linux.PR_SET_DUMPABLE, 0)
    # Podman passes on the limits of the worker that called it.
    for kind in (resource.RLIMIT_CPU, resource.RLIMIT_DATA):
        resource.setrlimit(kind, (resource.getrlimit(kind)[1],) * 2)
    job: Job = pickle.load(sys.stdin.buffer)
    try:
        if os.getpid() != 1:
            raise SandboxError("the container has no process namespace of its own")
        if job.ports:
            _send_listeners(job, channel)
        result = JobSupervisor(LimitsOnly(resolve_job(replace(job, image=None)))).run()
    except (OSError, SandboxError) as error:
        json.dump({"error": str(error)}, sys.stdout)
    except EOFError:
        return
    else:
        json.dump(asdict(result), sys.stdout, default=lambda data: data.decode(_BYTE_ENCODING))


def _send_listeners(job: Job, path: str) -> None:
    with socket.socket(socket.AF_UNIX) as channel:
        channel.connect(path)
        for port in job.ports:
            with socket.create_server(("127.0.0.1", port)) as listener:
                socket.send_fds(channel, [b"."], [listener.fileno()])


def parse_reply(data: bytes) -> JobResult | None:
    """Return None if `data` is not a reply."""
    try:
        reply = json.loads(data)
    except ValueError:
        return None
    if "error" in reply:
        raise SandboxError(reply["error"])
    if trace := reply["trace"]:
        commands = [Command(**entry | {"argv": tuple(entry["argv"])}) for entry in trace["commands"]]
        reply["trace"] = Trace(commands, [Access(**entry) for entry in trace["accesses"]], trace["complete"])
    reply["stopped"] = reply["stopped"] and ExceededLimit(reply["stopped"])
    return JobResult(**reply | {name: reply[name].encode(_BYTE_ENCODING) for name in ("stdout", "stderr")})
