import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from assay.codeqa import CodeQA, Snapshot, index
from assay.core.errors import InputError


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_indexed_files_match_git_ls_files(write_repository, create_snapshot):
    names = "a.py a.log keep.log build/x.py src/build/y.py src/top.py top.py src/gen/z.py src/gen/keep.py"
    names += " src/b.tmp src/deep/b.tmp docs/a/b/draft.md docs/final.md #odd.py local.py данные/х.py"
    files = dict.fromkeys(names.split(), "text\n") | {
        ".gitignore": "*.log\r\n!keep.log\r\nbuild/\n/top.py\r\ndocs/**/draft.md\r\n\\#odd.py\r\nданные\r\n",
        "src/.gitignore": "gen/\n!gen/keep.py\n*.tmp\n",
        "src/deep/.gitignore": "!b.tmp\n",
    }
    root = write_repository(files)
    git = ["git", "-C", root, "-c", f"core.excludesFile={os.devnull}"]
    subprocess.run([*git, "init", "-q"], check=True)
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("local.py\n")
    git_output = subprocess.check_output([*git, "ls-files", "-o", "--exclude-standard"], text=True)
    assert set(create_snapshot({}).paths) == set(git_output.split())
    with Snapshot(index(root / "src").rag_session_id) as snapshot:
        assert set(snapshot.paths) == {path[4:] for path in git_output.split() if path.startswith("src/")}


def test_secrets_binaries_and_symlinks_are_not_indexed(
    write_repository, create_snapshot, index_directory, tmp_path
):
    secret = "hunter2hunter2"
    secret_files = (
        ".env .env.production deploy/prod.env id_rsa tls/server.key secrets.yaml .npmrc .aws/config"
    )
    key = f"# {secret}\n-----BEGIN RSA " + "PRIVATE KEY-----\n" + "A" * 64
    files = dict.fromkeys(secret_files.split(), secret) | {
        "notes.txt": key,
        "logo.png": b"\0" + secret.encode(),
    }
    root = write_repository(files | {"secrets.py": "def load(): ...\n", ".env.example": "KEY=\n"})
    outside = write_repository({"c.py": secret}, "outside")
    (root / "c.py").symlink_to(outside / "c.py")
    (root / "directory").symlink_to(outside)
    (root / "loop").symlink_to(root)
    snapshot = create_snapshot({})
    assert set(snapshot.paths) == {"secrets.py", ".env.example"}
    assert set(snapshot.skipped) == {*files, "c.py", "directory", "loop"}
    assert all(secret.encode() not in file.read_bytes() for file in index_directory.iterdir())


CODE = {"a.py": "def alpha():\n    return beta()\n", "b.py": "def beta():\n    return 2\n"}


def test_non_utf8_source_is_reported_as_skipped(write_repository):
    (skipped,) = index(write_repository(CODE | {"м.bsl": "Функция Итог()".encode("cp1251")})).skipped
    assert (skipped.path, skipped.reason, skipped.surprising) == ("м.bsl", "not UTF-8", True)


def test_bom_and_crlf_do_not_affect_lines(create_snapshot):
    snapshot = create_snapshot({"м.bsl": "\ufeffФункция Итог()\r\n\tВозврат 1;\r\nКонецФункции\r\n"})
    assert snapshot.get_lines("м.bsl") == ["Функция Итог()", "\tВозврат 1;", "КонецФункции"]
    assert [symbol for _, symbol in snapshot.find_definitions("итог")] == [("Итог", "function", 1, 3)]


def test_case_files_are_not_indexed(create_snapshot):
    cases = "cases:\n  - {id: a, query: Where is GammaRay?, expected: {}}\n"
    snapshot = create_snapshot(CODE | {"suite/other.yaml": cases, "ci.yaml": "cases: [1]\n"})
    assert set(snapshot.paths) == {*CODE, "ci.yaml"}


def test_reindexing_parses_only_changed_files_and_preserves_old_snapshots(write_repository):
    root = write_repository(CODE)
    first = index(root)
    assert (first.parsed, index(root).parsed, index(root).rag_session_id) == (2, 0, first.rag_session_id)
    with Snapshot(first.rag_session_id) as snapshot:
        before = CodeQA(snapshot).ask("Who calls beta?")
    # A quick edit can leave both the size and the modification time unchanged.
    stat = (root / "b.py").stat()
    write_repository({"b.py": "def zeta():\n    return 2\n"})
    os.utime(root / "b.py", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    second = index(root)
    assert (second.parsed, second.rag_session_id == first.rag_session_id) == (1, False)
    shutil.rmtree(root)
    with Snapshot(first.rag_session_id) as old, Snapshot(second.rag_session_id) as new:
        assert CodeQA(old).ask("Who calls beta?") == before
        assert (len(old.find_definitions("zeta")), len(new.find_definitions("zeta"))) == (0, 1)


def test_updated_index_ranks_like_a_new_one(write_repository, create_snapshot):
    final = CODE | {"c.py": CODE["b.py"], "d.py": "def gamma():\n    return alpha() + beta()\n"}
    index(write_repository({"d.py": "beta = alpha = 'stale beta'\n", "b.py": CODE["b.py"]}))
    updated, fresh = create_snapshot(final), create_snapshot(final, "fresh")
    hits = CodeQA(updated).ask("return beta").hits
    assert hits == CodeQA(fresh).ask("return beta").hits
    assert {hit.path for hit in hits} == set(final)


def test_checkouts_with_the_same_project_id_share_an_index(write_repository):
    first, second = (index(write_repository(CODE, name), "shop") for name in ("one", "two"))
    assert (second.rag_session_id, second.parsed) == (first.rag_session_id, 0)


def test_concurrent_indexers_produce_the_same_session(write_repository):
    root = write_repository(CODE)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(index, [root] * 4))
    assert (len({result.rag_session_id for result in results}), sum(result.parsed for result in results)) == (
        1,
        2,
    )


def test_corrupt_index_is_renamed_and_rebuilt(write_repository, index_directory):
    session = index(write_repository(CODE)).rag_session_id
    (file,) = index_directory.iterdir()
    file.write_bytes(b"not a database" * 100)
    assert index(write_repository({})).rag_session_id == session
    assert file.with_suffix(".damaged").exists()


@pytest.mark.parametrize(
    ("session", "cause"),
    [("<uuid>", "not a UUID"), ("3f2c1a9e-0000-5000-8000-000000000000", "has no session")],
)
def test_invalid_or_unknown_session_id_is_rejected(session, cause):
    with pytest.raises(InputError, match=cause):
        Snapshot(session)


def test_directory_without_indexable_files_is_rejected(write_repository):
    with pytest.raises(InputError, match=r"no file to index; \.env is skipped"):
        index(write_repository({".env": "A=1"}))
