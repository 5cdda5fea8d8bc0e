"""Opens the snapshot for each case. A repository is indexed once, however many cases refer to it."""

from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from assay.codeqa import IndexResult, Snapshot, index
from assay.codeqa.indexing.snapshot import UnknownSessionError
from assay.core.errors import InputError
from assay.pipeline.schema.case_files import LoadedCase

type OnIndexed = Callable[[Path, IndexResult], None]


class SnapshotCache(ExitStack):
    def __init__(self, exclude: Collection[Path] = (), on_indexed: OnIndexed | None = None) -> None:
        """`exclude` lists the case files, which would match their own questions if they were indexed."""
        super().__init__()
        self._exclude = exclude
        self._on_indexed = on_indexed
        self._session_by_input: dict[tuple[Path, str, str | None], str] = {}
        self._session_by_root: dict[tuple[Path, str | None], str] = {}
        self._snapshots: dict[str, Snapshot] = {}

    def open_snapshot(self, rag_session_id: str) -> Snapshot:
        if rag_session_id not in self._snapshots:
            snapshot = self.enter_context(Snapshot(rag_session_id))
            self._snapshots[rag_session_id] = self._snapshots.setdefault(snapshot.id, snapshot)
        return self._snapshots[rag_session_id]

    def open_case_snapshot(self, loaded: LoadedCase, *, allow_own_session: bool) -> Snapshot | None:
        """With `allow_own_session`, a `rag_session_id` that no index has belongs to the user's pipeline."""
        source = loaded.input
        if source.repo_path and source.rag_session_id and not allow_own_session:
            cause = "the built-in pipeline takes repo_path or rag_session_id, not both"
            raise loaded.make_input_error(cause, "rag_session_id")
        try:
            if source.repo_path:
                key = (loaded.document.path, source.repo_path, source.project_id)
                if key not in self._session_by_input:
                    self._session_by_input[key] = self._index_repository(*key)
                return self.open_snapshot(self._session_by_input[key])
            return self.open_snapshot(source.rag_session_id) if source.rag_session_id else None
        except InputError as error:
            if allow_own_session and isinstance(error, UnknownSessionError):
                return None
            raise loaded.make_input_error(
                str(error), "repo_path" if source.repo_path else "rag_session_id"
            ) from None

    def _index_repository(self, case_file: Path, repo_path: str, project_id: str | None) -> str:
        root = (case_file.parent / Path(repo_path.replace("\\", "/")).expanduser()).resolve()
        if not root.exists():
            raise InputError(
                f"no such directory: {root}; a relative path starts at the case file's directory"
            )
        if (root, project_id) not in self._session_by_root:
            result = index(root, project_id, exclude=self._exclude)
            self._session_by_root[root, project_id] = result.rag_session_id
            if self._on_indexed:
                self._on_indexed(root, result)
        return self._session_by_root[root, project_id]
