"""The programs and libraries that an agent may use in addition to the system's."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from assay.sandbox import SYSTEM_SEARCH_PATH, list_program_paths


@dataclass(frozen=True)
class Runtime:
    readable_paths: Sequence[Path]
    search_path: str


def create_runtime(directory: Path, agent_paths: Sequence[Path], extra_paths: Sequence[Path]) -> Runtime:
    """Create links to Python, Node.js and ripgrep in `directory`.

    `agent_paths` and `extra_paths` become readable, and the bin/ directory of each of `extra_paths` is
    prepended to PATH.
    """
    python = Path(sys.executable).resolve()
    tools = {"python": python, "python3": python}
    tools |= {
        name: Path(executable).resolve() for name in ("node", "rg") if (executable := shutil.which(name))
    }
    (directory / "bin").mkdir(parents=True)
    for name, target in tools.items():
        (directory / "bin" / name).symlink_to(target)
    # An empty virtual environment hides the host's packages and their start-up hooks from the agent.
    venv_config = f"home = {python.parent}\ninclude-system-site-packages = false\n"
    (directory / "pyvenv.cfg").write_text(venv_config, encoding="utf-8")
    bin_directories = [path / "bin" for path in extra_paths if (path / "bin").is_dir()]
    programs = [
        *tools.values(),
        *(path / "python" for path in bin_directories if (path / "python").is_file()),
    ]
    readable_paths = [
        directory,
        *(path for program in programs for path in list_program_paths(program)),
        *agent_paths,
        *extra_paths,
    ]
    return Runtime(
        list(dict.fromkeys(readable_paths)),
        ":".join(map(str, [*bin_directories, directory / "bin", SYSTEM_SEARCH_PATH])),
    )
