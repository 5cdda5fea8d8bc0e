import gc
import weakref

import pytest

from assay.bsl.errors import BslError, Limit, LimitExceeded
from assay.infobase.query.execution.database import get_database


def test_huge_cross_join_exceeds_the_step_limit(shop):
    shop.session.remaining_steps = 100_000
    tables = ", ".join(f"Справочник.Книги К{index}" for index in range(15))
    with pytest.raises(LimitExceeded) as raised:
        shop.fetch_rows(f"ВЫБРАТЬ СУММА(К0.Цена) ИЗ {tables}")
    assert raised.value.limit is Limit.STEPS


def test_infobase_and_database_are_garbage_collected_after_queries(create_shop):
    shop = create_shop()
    with shop.session.activate():
        shop.fetch_rows("ВЫБРАТЬ 1 / 3")
        with pytest.raises(BslError, match="Деление на 0"):
            shop.fetch_rows("ВЫБРАТЬ 1 / 0")
    base, database = weakref.ref(shop.base), weakref.ref(get_database(shop.base))
    del shop
    gc.collect()
    assert (base(), database()) == (None, None)
