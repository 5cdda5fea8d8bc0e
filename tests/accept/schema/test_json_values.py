import json

from hypothesis import given
from hypothesis import strategies as st

from assay.accept.schema import json_values

VALUES = st.recursive(
    st.sampled_from([None, True, False, 0, 1, 10, 1.0, 10.0, -0.0, "1", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=3,
).map(lambda value: json_values.parse_json(json.dumps(value)))


@given(VALUES, VALUES)
def test_canonical_texts_are_equal_exactly_when_values_have_no_differences(first, second):
    assert (json_values.canonicalize_value(first) == json_values.canonicalize_value(second)) == (
        not list(json_values.iter_differences(first, second))
    )
