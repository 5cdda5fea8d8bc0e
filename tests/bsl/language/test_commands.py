"""`assay bsl run` and `assay bsl check`."""

import json


def test_run_accepts_bom_and_crlf(assay, tmp_path):
    (tmp_path / "мой модуль.bsl").write_bytes('Сообщить("раз\r\n|два");\r\n'.encode("utf-8-sig"))
    result = assay("bsl", "run", "мой модуль.bsl")
    assert (result.returncode, result.stdout) == (0, "раз\nдва\n")


def test_run_reports_error_line_and_keeps_earlier_output(assay, tmp_path):
    (tmp_path / "a.bsl").write_text('Сообщить("до");\nХ = 1 / 0;', encoding="utf-8")
    result = assay("bsl", "run", "a.bsl", "--dialect", "1c")
    assert (result.returncode, result.stdout, result.stderr) == (1, "до\n", "a.bsl:2: Деление на 0\n")


def test_run_exits_3_on_unsupported_feature(assay, tmp_path):
    (tmp_path / "a.bsl").write_text('Х = Новый HTTPСоединение("localhost");', encoding="utf-8")
    result = assay("bsl", "run", "a.bsl")
    assert result.returncode == 3
    assert "a.bsl:1: the embedded engine does not support Новый HTTPСоединение" in result.stderr


def test_check_lists_every_error_of_every_file(assay, tmp_path):
    (tmp_path / "good.bsl").write_text("А = 1;", encoding="utf-8")
    (tmp_path / "bad.bsl").write_text("А = * 2;\n\nБ = Нет;", encoding="utf-8")
    result = assay("bsl", "check", "good.bsl", "bad.bsl", "--json")
    error_lines = {
        entry["file"]: [error["line"] for error in entry["errors"]] for entry in json.loads(result.stdout)
    }
    assert (result.returncode, error_lines) == (1, {"good.bsl": [], "bad.bsl": [1, 3]})
    assert assay("bsl", "check", "good.bsl").returncode == 0


def test_non_utf8_file_is_rejected_with_its_name(assay, tmp_path):
    (tmp_path / "old.bsl").write_bytes('Сообщить("да");'.encode("cp1251"))
    result = assay("bsl", "check", "old.bsl")
    assert result.returncode == 2
    assert "old.bsl" in result.stderr and "UTF-8" in result.stderr
