from hypothesis import given
from hypothesis import strategies as st

from assay.accept.schema import field_paths

KEYS = st.text('ab.*[]"ж', max_size=3)


@given(st.lists(KEYS | st.integers(0, 99), min_size=1).map(tuple))
def test_formatted_path_round_trips(path):
    assert field_paths.parse_path(field_paths.format_path(path)) == path
