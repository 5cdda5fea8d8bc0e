import pytest

from assay import bench
from assay.bench.tasks.templates import create_task


@pytest.fixture
def check(bank, monkeypatch):
    """Runs `bench.check` on `bank` without the installation checks, which other tests cover."""
    monkeypatch.setattr("assay.bench.commands.check._INSTALLATION_CHECKS", {})
    return lambda **options: bench.check(bank, jobs=1, **options)


def get_finding_texts(result, level="error"):
    return [finding.text for finding in result.findings if finding.level == level]


def test_bundled_bank_passes_check(assay):
    process = assay("bench", "check")
    assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("canonical.bsl", "() - В", "() + В", "canonical.bsl: the canonical solution fails: wrong_answer"),
        (
            "perf.yaml",
            "p_opt: 1",
            "p_opt: 0",
            "canonical.bsl: the canonical solution must score 10, but O is 4",
        ),
        (
            "perf.yaml",
            '"Н-" + Формат(Мин(Сч, {n} * 0.9), "ЧГ=0")',
            '"Н"',
            "perf_baseline.bsl: the baseline solution must score at most 4",
        ),
        ("perf_baseline.bsl", "< Индекс", "<= Индекс", "perf_baseline.bsl: the baseline solution fails"),
        (
            "task.yaml",
            "difficulty",
            "dificulty",
            "task.yaml:4: unknown key 'dificulty'; did you mean 'difficulty'?",
        ),
        (
            "task.yaml",
            "[коллекции]",
            "[колекции]",
            "task.yaml:12: unknown tag 'колекции'; did you mean 'коллекции'?",
        ),
        ("task.yaml", "skill: [коллекции]", "platform: [срез]", "do not apply to category A"),
        ("tests.yaml", "[[]], expected: 0", "[[]]", "tests.yaml:3: tests[0]: a test needs either"),
        (
            "tests.yaml",
            "[[]]",
            "[{__date__: 2025-02-30}]",
            "tests.yaml:3: tests[0].args[0]: '2025-02-30' is not a date",
        ),
        ("tests.yaml", "[[]]", "[{__tabel__: 1}]", "did you mean '__table__'?"),
        ("perf.yaml", "[100, 200, 400, 800]", "[100]", "perf.yaml:2: sizes: list at least two"),
        ("perf.yaml", "КонецЦикла;", "", "perf.yaml: `gen` and `call` do not compile"),
    ],
)
def test_error_names_file_and_cause(check, bank, replace_in, file, old, new, message):
    replace_in(bank / "category_a/T1" / file, old, new)
    result = check()
    assert not result.passed
    assert any(message in text for text in get_finding_texts(result)), get_finding_texts(result)


def test_dangling_fixture_reference_is_reported(check, bank, replace_in):
    directory = create_task("T2", "B", bank)
    replace_in(
        directory / "config_spec.yaml",
        "attributes:",
        "attributes:\n      Крышка: {type: СправочникСсылка.Тара}",
    )
    replace_in(directory / "fixtures.yaml", "Масса: 20", "Масса: 20, Крышка: Нигде")
    (text,) = get_finding_texts(check(tasks=["T2"]))
    assert "fixtures.yaml" in text
    assert "Нигде" in text


def test_misnamed_file_and_duplicate_id_are_both_reported(check, bank, replace_in):
    (bank / "category_a/T1/perf.yaml").rename(bank / "category_a/T1/perf.yml")
    replace_in(create_task("T2", "A", bank) / "task.yaml", "T2", "T1")
    messages = " ".join(get_finding_texts(check()))
    assert "did you mean 'perf.yaml'?" in messages
    assert "the id 'T1' is already used by" in messages


def test_hidden_tests_passed_by_constant_are_reported(check, bank):
    (bank / "category_a/T1/tests.yaml").write_text("tests: [{args: [[1]], expected: 0}]", "utf-8")
    assert any("always returns 0 passes every test" in text for text in get_finding_texts(check()))


def test_advice_fails_only_strict_check_and_survivors_are_printed(check, bank, assay):
    directory = bank / "category_a/T1"
    (directory / "tests.yaml").write_text(
        "tests: [{args: [[1]], expected: 0}, {args: [[]], expected: 1}]", "utf-8"
    )
    code = (
        "Функция ЧислоПовторов(А)\nВозврат ?(А.Количество() >= 1 Или А.Количество() > 5, 0, 1);\nКонецФункции"
    )
    (directory / "canonical.bsl").write_text(code, "utf-8")
    for name in ("perf.yaml", "perf_baseline.bsl"):
        (directory / name).unlink()
    lenient = check(mutate=True)
    assert lenient.passed
    assert any("has 2 hidden tests" in text for text in get_finding_texts(lenient, "advice"))
    assert any("should kill 90%" in text for text in get_finding_texts(lenient, "advice"))
    assert len(lenient.strengths[0].survivors) == 2
    process = assay("bench", "check", "--bank", bank, "--mutate", "--strict")
    assert process.returncode == 1
    assert "\n+Возврат ?(А.Количество() >= 1 Или А.Количество() >= 5, 0, 1);" in process.stdout
