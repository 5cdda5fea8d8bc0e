import pytest

from assay.core.errors import InputError
from assay.pipeline import rejudge, run

PASSWORD = "hunter2-s3cr3t"


@pytest.fixture
def write_secret_cases(write_cases, tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/db.py").write_text(
        f'def connect():\n    password = "{PASSWORD}"\n    return password\n'
    )
    (tmp_path / "code/db.yaml").write_text("host: db\npassword: q7x\n")
    (tmp_path / "code/.env").write_text("DB_PASSWORD=from-dotenv-file\n")
    return lambda *cases: write_cases(*cases, input={"repo_path": "../code"})


def read_run(path):
    return "".join(file.read_text(encoding="utf-8") for file in path.rglob("*") if file.is_file())


def test_builtin_answer_is_stored_without_the_password(write_secret_cases):
    result = run(write_secret_cases({"query": "Open db.py", "expected": {"llm": {"cited_files": "db.py"}}}))
    assert result.passed
    assert PASSWORD not in read_run(result.path)
    assert "[redacted]" in (result.path / "c0.md").read_text(encoding="utf-8")


def test_verdicts_are_those_of_the_original_answer(write_secret_cases):
    response = {
        "hits": [{"path": "db.py"}, {"path": "db.yaml"}, {"path": ".env"}],
        "answer": f"It is {PASSWORD} or from-dotenv-file. db.yaml:1-2\n```\nhost: db\npassword: q7x\n```",
        "trace": {"chunks": [f"use {PASSWORD}"], "api_key": "k9z"},
    }
    cases = [{"expected": {"llm": {key: "unter2"}}} for key in ("contains", "not_contains", "patterns")]
    result = run(write_secret_cases(*cases), subject=lambda request: response)
    assert [case["outcome"] for case in result.report["cases"]] == ["pass", "fail", "pass"]
    stored_text = read_run(result.path)
    assert [secret for secret in (PASSWORD, "q7x", "k9z", "from-dotenv-file") if secret in stored_text] == []
    assert rejudge(result.path, "cases").report["cases"] == result.report["cases"]
    with pytest.raises(InputError, match="the stored answer is redacted"):
        rejudge(result.path, write_secret_cases({"expected": {"llm": {"not_contains": "s3cr3t"}}}))
