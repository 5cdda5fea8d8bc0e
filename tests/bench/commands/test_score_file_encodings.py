"""Scoring with a bank, rules and answers as Windows editors save them."""

import shutil

import pytest

from assay import bench
from assay.bench.scoring.rules import DEFAULT_METRICS_DIRECTORY
from assay.bench.tasks.templates import build_example_bank
from assay.core.errors import InputError
from assay.core.examples import write_files

FILES = build_example_bank()


def score_directory(directory, **options):
    return bench.score(
        directory / "experiment.json",
        bank=directory / "tasks",
        out=directory / "прогон",
        cache=False,
        jobs=1,
        **options,
    )


def test_bom_crlf_and_cyrillic_path_do_not_affect_the_report(tmp_path):
    plain_directory, windows_directory = tmp_path / "plain", tmp_path / "Мои задачи 1С"
    rules = {f"правила/{path.name}": path.read_bytes() for path in DEFAULT_METRICS_DIRECTORY.glob("*.yaml")}
    write_files(plain_directory, FILES)
    write_files(
        windows_directory,
        {name: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") for name, data in (FILES | rules).items()},
    )
    expected, actual = (
        score_directory(plain_directory).report,
        score_directory(windows_directory, metrics=windows_directory / "правила").report,
    )
    assert [group["runs"][0]["scores"]["M"] for group in actual["tasks"]] == [10] * 4
    assert (actual["bank"], actual["tasks"]) == (expected["bank"], expected["tasks"])


@pytest.mark.parametrize(
    "name", [name for name in FILES if not name.endswith(("canonical.bsl", "baseline.bsl"))]
)
@pytest.mark.parametrize(
    ("encoding", "cause"), [(None, "is empty"), ("cp1251", "UTF-8"), ("utf-16", "UTF-8")]
)
def test_empty_or_non_utf8_file_is_rejected_before_the_run_starts(tmp_path, name, encoding, cause):
    write_files(tmp_path, FILES | {name: FILES[name].decode().encode(encoding) if encoding else b""})
    with pytest.raises(InputError, match=cause) as raised:
        score_directory(tmp_path)
    assert (raised.value.file, (tmp_path / "прогон").exists()) == (tmp_path / name, False)


@pytest.mark.parametrize("name", ["perf.yml", "perf.yaml.txt"])
def test_check_reports_a_file_with_the_wrong_extension(bank, name):
    shutil.move(bank / "category_a/T1/perf.yaml", bank / "category_a/T1" / name)
    assert any(
        f"{name!r}; did you mean 'perf.yaml'?" in finding.text
        for finding in bench.check(bank, jobs=1).findings
    )
