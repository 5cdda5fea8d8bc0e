"""What is known about the repository of a response: its snapshot, or else only the paths of the hits."""

from collections.abc import Iterable
from pathlib import Path

from assay.codeqa import Snapshot
from assay.pipeline.schema.cases import normalize_path
from assay.pipeline.text_matching import normalize_text


class RepositoryView:
    def __init__(self, snapshot: Snapshot | None, hit_paths: Iterable[str]) -> None:
        self.snapshot = snapshot
        self._hit_paths = {self._make_relative(path) for path in hit_paths}

    def __contains__(self, path: object) -> bool:
        """Return True if a known path ends with `path`. It does not access the file system."""
        return isinstance(path, str) and bool(self._find_by_suffix(self._make_relative(path)))

    def find_paths(self, written_path: str) -> list[str]:
        """Return the file that `written_path` names, or else every file whose path ends with it.

        If several do and some of them were retrieved, only those are returned.
        """
        path = self._make_relative(written_path)
        paths = self._find_by_suffix(path)
        if exact_paths := [known for known in paths if normalize_text(known) == path]:
            return exact_paths
        if self.find_unindexed_file(path):
            return [path]
        return [known for known in paths if normalize_text(known) in self._hit_paths] or paths

    def resolve_path(self, written_path: str) -> str:
        """Return the only file that `written_path` can mean, or else `written_path` in normal form."""
        paths = self.find_paths(written_path)
        return paths[0] if len(paths) == 1 else self._make_relative(written_path)

    def is_unindexed(self, path: str) -> bool:
        """Return True if the lines of `path` are unknown, although the file may exist."""
        if self.snapshot is None or path in self.snapshot.skipped:
            return True
        return self.find_unindexed_file(path) is not None

    def find_unindexed_file(self, path: str) -> Path | None:
        """Return the file at `path` if the repository has it and the snapshot does not, such as `.env`."""
        if self.snapshot is None or path in self.snapshot.paths:
            return None
        try:
            file = (self.snapshot.root / path).resolve()
            return file if file.is_relative_to(self.snapshot.root) and file.is_file() else None
        except OSError, ValueError:
            return None

    def _find_by_suffix(self, suffix: str) -> list[str]:
        if self.snapshot is None:
            return sorted(known for known in self._hit_paths if f"/{known}".endswith(f"/{suffix}"))
        return self.snapshot.find_paths_by_suffix(suffix)

    def _make_relative(self, path: str) -> str:
        path = normalize_text(normalize_path(path))
        if self.snapshot is None:
            return path
        return path.removeprefix(normalize_text(self.snapshot.root.as_posix()) + "/")
