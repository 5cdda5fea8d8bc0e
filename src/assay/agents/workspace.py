"""An attempt's directories: creating the workspace, and reading the files that the agent changed."""

import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from assay.agents.records import decode_lossless
from assay.core import limits

DISK_FULL_MESSAGE = "the temporary directory's disk is full; free some space, or point TMPDIR to another disk"
_IGNORED_DIRECTORIES = frozenset({".git", ".venv", "__pycache__", "node_modules"})


def is_disk_full(directory: Path) -> bool:
    """Return True if under 1 MB is free. A program's failure may then be caused by a failed write."""
    return shutil.disk_usage(directory).free < limits.MEGABYTE


def write_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` under `directory`. Scripts with a shebang and ELF binaries become executable."""
    for name, content in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        if content.startswith((b"#!", b"\x7fELF")):
            path.chmod(0o755)


@dataclass(frozen=True)
class AttemptDirectories:
    root: Path

    @property
    def workspace(self) -> Path:
        return self.root / "work"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def temporary(self) -> Path:
        return self.root / "tmp"

    def create_workspace(self, files: Mapping[str, bytes]) -> None:
        for directory in (self.workspace, self.home, self.temporary):
            directory.mkdir()
        write_files(self.workspace, files)

    def list_deleted_files(self, initial_files: Iterable[str]) -> list[str]:
        return [name for name in initial_files if not os.path.lexists(self.workspace / name)]

    def read_changed_files(self, initial_files: Mapping[str, bytes]) -> dict[str, str]:
        """Return the regular files that differ from `initial_files`. Raise ValueError if they are too large.

        Symlinks are not followed, because this process can read files that the agent cannot.
        """
        changed_files: dict[str, str] = {}
        remaining_bytes = limits.PRODUCED_BYTES
        if self.workspace.is_symlink():
            return changed_files
        for directory, subdirectories, names in os.walk(self.workspace):
            subdirectories[:] = sorted(set(subdirectories) - _IGNORED_DIRECTORIES)
            for path in (Path(directory, name) for name in sorted(names)):
                if not os.access(path, os.R_OK) or not stat.S_ISREG(path.lstat().st_mode):
                    continue
                name = path.relative_to(self.workspace).as_posix()
                with path.open("rb") as file:
                    content = file.read(max(remaining_bytes, len(initial_files.get(name, b""))) + 1)
                if content == initial_files.get(name):
                    continue
                remaining_bytes -= len(content) + len(name)
                if remaining_bytes < 0:
                    max_megabytes = limits.PRODUCED_BYTES // limits.MEGABYTE
                    raise ValueError(f"the agent's files exceed the limit of {max_megabytes} MB")
                changed_files[name] = decode_lossless(content)
        return changed_files
