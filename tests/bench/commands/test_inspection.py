def test_try_prints_scores_and_failed_tests(assay, bank, tmp_path):
    directory = bank / "category_a/T1"
    slow = assay("bench", "try", "T1", directory / "perf_baseline.bsl", "--bank", bank)
    assert (slow.returncode, slow.stdout.splitlines()[0]) == (0, "T1: S=10 M=10 O=4 P=n/a Q=8, 3 of 3 axes")
    (tmp_path / "mine.bsl").write_text("Функция Ф(А)\nВозврат А[0];\nКонецФункции", "utf-8")
    wrong = assay("bench", "try", directory, "mine.bsl")
    assert wrong.returncode == 1
    assert "actual:   error, line 2: " in wrong.stdout
