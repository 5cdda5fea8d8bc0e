import pytest

from assay import bench
from assay.bench.tasks.templates import create_task


def list_messages(bank, metrics=None):
    return [finding.message for finding in bench.check(bank, metrics=metrics, jobs=1).findings]


@pytest.mark.parametrize(("category", "unit"), [("A", "steps"), ("B", "queries")])
def test_check_finds_padding_that_buys_a_score(tmp_path, edit_rules, category, unit):
    create_task("T1", category, tmp_path / "bank")
    assert list_messages(tmp_path / "bank") == []
    for bound in ("3, score: 10", "4.5, score: 8", "6, score: 6", "1000, score: 4"):
        metrics = edit_rules(
            f"      - {{up_to: {bound}}}", f"      - {{up_to: {bound.replace(',', 'e+6,')}}}"
        )
    (message,) = list_messages(tmp_path / "bank", metrics)
    assert f"useless {unit} at every size, the baseline solution must still score at most 4" in message


def test_check_finds_a_workload_with_a_trivial_result(bank):
    generator = "М = Новый Массив; Для Н = 1 По {n} Цикл М.Добавить(Н); КонецЦикла;"
    perf = f"p_opt: 1\nsizes: [100, 400]\ngen: {generator}\n"
    (bank / "category_a/T1/perf.yaml").write_text(perf + "call: '{entry}(М);'", "utf-8")
    assert list_messages(bank) == [
        "the result under load is always 0, so a solution that returns early passes"
    ]
