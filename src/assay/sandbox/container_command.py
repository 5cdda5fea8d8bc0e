"""The arguments with which Docker or Podman runs one job, and the empty image that most jobs run in."""

import csv
import hashlib
import io
import os
import sys
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from assay.core.limits import MEGABYTE
from assay.sandbox.filesystem import (
    SYSTEM_PATHS,
    list_placeholder_directories,
    list_program_paths,
    to_directory_prefixes,
)
from assay.sandbox.protocol import Job, SandboxError

_FLAGS = (
    *("--rm", "--interactive", "--pull=never", "--log-driver=none", "--init=false", "--no-healthcheck"),
    *("--network=none", "--hostname=assay", "--read-only", "--cap-drop=ALL"),
    "--security-opt=no-new-privileges",
    # SELinux would refuse every mount, and relabelling would change the user's files.
    "--security-opt=label=disable",
)
_SUPERVISOR_SCRIPT = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from assay.sandbox.supervisor.container_init import serve_job; serve_job(sys.argv[2])"
)
# The supervisor reports an exceeded limit. The kernel's, higher by this, stops a faster allocation.
_MEMORY_MARGIN = 256 * MEGABYTE


def build_empty_image() -> tuple[str, bytes]:
    """Return the image's name and its tar archive, which holds only symlinks such as /bin."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        directory = tarfile.TarInfo("etc")
        directory.type, directory.mode = tarfile.DIRTYPE, 0o755
        archive.addfile(directory)
        for path in filter(_is_directory_link, SYSTEM_PATHS):
            link = tarfile.TarInfo(str(path.relative_to("/")))
            link.type, link.linkname = tarfile.SYMTYPE, str(path.readlink())
            archive.addfile(link)
    return f"localhost/assay-empty:{hashlib.sha256(packed.getvalue()).hexdigest()[:12]}", packed.getvalue()


def _is_directory_link(path: Path) -> bool:
    return path.is_symlink() and path.is_dir()


def build_run_arguments(job: Job, image: str, supervisor_directory: Path, channel: Path) -> list[str]:
    """Return the arguments after `run`. `channel` is the socket through which ports are forwarded."""
    arguments, read = list(_FLAGS), [*job.read, supervisor_directory, *([channel] if job.ports else [])]
    if job.image is None:
        interpreter = Path(sys.executable).resolve()
        python, read = str(interpreter), [*read, *list_program_paths(interpreter)]
        read += [path for path in SYSTEM_PATHS if path.exists() and not _is_directory_link(path)]
        if libraries := os.environ.get("LD_LIBRARY_PATH"):
            arguments.append(f"--env=LD_LIBRARY_PATH={libraries}")
    else:
        python = "python3"
        arguments.append("--tmpfs=/tmp:rw,nosuid,nodev,mode=1777")
    arguments += [f"--tmpfs={path}:ro" for path in list_placeholder_directories(job)]
    if job.limits.memory_bytes:
        max_bytes = job.limits.memory_bytes + _MEMORY_MARGIN
        arguments += [f"--memory={max_bytes}", f"--memory-swap={max_bytes}"]
    arguments += [*_iter_mount_flags(job, read), f"--workdir={job.cwd}", f"--entrypoint={python}", image]
    return [
        *arguments,
        "-I",
        "-S",
        "-B",
        "-X",
        "utf8",
        "-c",
        _SUPERVISOR_SCRIPT,
        str(supervisor_directory),
        str(channel),
    ]


def _iter_mount_flags(job: Job, read: Sequence[Path]) -> Iterator[str]:
    """Yield parents before children. As in every sandbox, a directory's access covers its content."""
    covered = to_directory_prefixes(
        [*job.write, *(filter(_is_directory_link, SYSTEM_PATHS) if job.image is None else ())]
    )
    for path in sorted({*read, *job.write, *(path.resolve() for path in read)}):
        if not path.exists():
            raise SandboxError(f"cannot start {job.command[0]}: {path} does not exist")
        if path in job.write:
            yield _format_mount_flag(path)
        elif not f"{path}/".startswith(covered):
            yield _format_mount_flag(path, "readonly")
            covered += to_directory_prefixes([path])


def _format_mount_flag(path: Path, *options: str) -> str:
    # Both programs read the value as a line of CSV, so a path may hold commas and quotes.
    value = io.StringIO()
    csv.writer(value).writerow(["type=bind", f"source={path.resolve()}", f"target={path}", *options])
    return "--mount=" + value.getvalue().removesuffix("\r\n")
