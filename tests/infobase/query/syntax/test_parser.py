import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bsl.errors import LimitExceeded
from assay.infobase.query.errors import QueryError
from assay.infobase.query.syntax.parser import parse_batch


@given(st.text(st.sampled_from('ВЫБРАТЬ вселect1.,;()"&{}/*<>=\n|')) | st.text())
def test_arbitrary_text_parses_or_fails_at_a_valid_offset(text):
    try:
        assert parse_batch(text)
    except QueryError as error:
        assert 0 <= error.offset <= len(text)


def test_deep_nesting_exceeds_the_depth_limit(shop):
    with pytest.raises(LimitExceeded, match="nested"):
        shop.fetch_rows("ВЫБРАТЬ " + "(" * 5000 + "1" + ")" * 5000)
