from assay.infobase.query import run_query
from assay.infobase.query.planning.plan import build_plan


def test_columns_without_aliases_get_unique_default_names(shop):
    query = "ВЫБРАТЬ К.код, Код, 1, 2 КАК Поле2, 3, Полка.Код, ПРЕДСТАВЛЕНИЕ(Полка) ИЗ Справочник.Книги К"
    names = [column.name for column in run_query(query).columns]
    assert names == ["Код", "Код1", "Поле1", "Поле2", "Поле3", "ПолкаКод", "ПолкаПредставление"]


def test_plan_is_reused_for_different_parameter_values(shop):
    initial_misses = build_plan.cache_info().misses
    results = [shop.fetch_rows("ВЫБРАТЬ &Н + 1 КАК ВЦикле", Н=number) for number in range(200)]
    assert results == [[(number + 1,)] for number in range(200)]
    assert build_plan.cache_info().misses == initial_misses + 1
