from contextlib import ExitStack

import pytest

from assay.codeqa import Snapshot, index


@pytest.fixture(autouse=True)
def index_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSAY_INDEX_DIR", str(tmp_path / "indexes"))
    return tmp_path / "indexes"


@pytest.fixture
def write_repository(tmp_path):
    """Return a function that writes `files`, text or bytes by path, and returns the repository root."""

    def write_files(files, name="repository"):
        for path, content in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_files


@pytest.fixture
def create_snapshot(write_repository):
    with ExitStack() as exit_stack:
        yield lambda *arguments: exit_stack.enter_context(
            Snapshot(index(write_repository(*arguments)).rag_session_id)
        )
