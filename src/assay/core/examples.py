"""Each suite's example: `examples/<suite>` in a checkout, which the wheel carries inside the package."""

from collections.abc import Mapping
from pathlib import Path

from assay.core.errors import InputError
from assay.core.files import write_atomically

_PACKAGE = Path(__file__).parents[1]


def read_example_files(suite: str) -> dict[str, bytes]:
    installed = _PACKAGE / "examples"
    root = (installed if installed.is_dir() else _PACKAGE.parents[1] / "examples") / suite
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in sorted(root.rglob("*"))
        # pip compiles every .py file that it installs.
        if path.is_file() and "__pycache__" not in path.parts
    }


def write_files(directory: Path, files: Mapping[str, bytes]) -> list[Path]:
    """Write `files` into `directory`, or raise before writing any if one would be overwritten."""
    contents = {directory / name: data for name, data in files.items()}
    for path, data in contents.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == data):
            raise InputError("the file exists, and is never overwritten; choose another directory", path)
    for path, data in contents.items():
        if not path.exists():
            write_atomically(path, data)
    return list(contents)
