"""The paths that a sandboxed program needs in order to start."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from assay.sandbox.protocol import Job, SandboxError

SYSTEM_SEARCH_PATH = "/usr/local/bin:/usr/bin:/bin"
_MAX_LINK_DEPTH = 40

# Not all of /etc: it holds credentials, and settings that would differ between machines.
_ETC_ENTRIES = (
    *("alternatives", "group", "hosts", "ld.so.cache", "localtime", "nsswitch.conf", "passwd"),
    # Under Landlock these exist but would be refused, which Node.js and Python take for a fatal error.
    *("ssl/openssl.cnf", "pki/tls/openssl.cnf", "crypto-policies", "mime.types"),
)
SYSTEM_PATHS = (
    *map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")),
    *(Path("/etc", name) for name in _ETC_ENTRIES),
)


def resolve_job(job: Job, search_path: str = SYSTEM_SEARCH_PATH) -> Job:
    """Return `job` with its complete environment and the absolute path of its program."""
    name = job.command[0]
    if job.image is not None:
        raise SandboxError(f"cannot start {name}: the image {job.image} needs docker or podman")
    env = {"PATH": search_path, "LANG": "C.UTF-8", "PWD": str(job.cwd), **job.env}
    program = shutil.which(str(job.cwd / name) if "/" in name else name, path=env["PATH"])
    if program is None:
        raise SandboxError(f"cannot start {name}: there is no such program")
    return replace(job, command=[program, *job.command[1:]], env=env)


def to_directory_prefixes(paths: Iterable[Path | str]) -> tuple[str, ...]:
    """Return prefixes for `f"{path}/".startswith(...)`, which is much faster than comparing Paths."""
    return tuple(str(path).rstrip("/") + "/" for path in paths)


def list_program_paths(program: Path) -> list[Path]:
    """Return the program, its npm or Python installation, and its interpreter if it is a script."""
    real = program.resolve()
    link_targets = _follow_links(program)
    paths = [real, *link_targets]
    packages = [parent for parent in real.parents if parent.name == "node_modules"]
    if packages:
        paths.append(packages[-1])
    if program.name.startswith("python") or (program.parent.parent / "pyvenv.cfg").is_file():
        paths += _list_python_paths(program.parent.parent) + _list_python_paths(real.parent.parent)
        # pyenv and uv link to a whole installation, and Python looks for its library under that name.
        for target in link_targets:
            if target.parent.resolve() == real.parent:
                paths += _list_python_paths(target.parent.parent)
    with real.open("rb") as file:
        first_line = file.readline(256)
    if first_line.startswith(b"#!") and (words := os.fsdecode(first_line[2:]).split()):
        named = next((word for word in words[1:] if word[0] != "-"), "") if words[0].endswith("/env") else ""
        if (interpreter := shutil.which(named or words[0])) and Path(interpreter).resolve() != real:
            paths += [Path(interpreter), *list_program_paths(Path(interpreter))]
    return list(dict.fromkeys(paths))


def list_placeholder_directories(job: Job) -> list[str]:
    """Return the hidden directories that `.pth` files in the view name, such as editable installs.

    They must exist, though empty: Python warns on stderr about each one that is missing.
    """
    visible = to_directory_prefixes([*job.read, *job.write])
    named = {entry for path in job.read if path.name == "lib" for entry in _read_pth_entries(path)}
    return sorted(entry for entry in named if not f"{entry}/".startswith(visible))


@cache
def _read_pth_entries(library_directory: Path) -> tuple[str, ...]:
    files = library_directory.glob("python*/site-packages/*.pth")
    lines = (os.fsdecode(line).rstrip() for file in files for line in file.read_bytes().splitlines())
    return tuple(line for line in lines if line.startswith("/") and Path(line).is_dir())


def _follow_links(path: Path) -> list[Path]:
    """Return each successive target of a chain of symlinks, which must all exist inside the sandbox."""
    targets: list[Path] = []
    while path.is_symlink() and len(targets) < _MAX_LINK_DEPTH:
        path = Path(os.path.normpath(path.parent / path.readlink()))
        targets.append(path)
    return [target for target in targets if target.exists()]


def _list_python_paths(prefix: Path) -> list[Path]:
    # Not the prefix itself, which can be a directory such as ~/.local.
    return [path for name in ("bin", "lib", "lib64", "pyvenv.cfg") if (path := prefix / name).exists()]
