from hypothesis import given
from hypothesis import strategies as st

from assay.skills.lookup_arguments import parse_arguments
from assay.skills.schema import Lookup


@given(
    st.lists(
        st.sampled_from(["--mode", "write", "--mode=write", "-n", "7", "-v", "-x", "--", "../a", "=", ""])
    )
)
def test_only_declared_arguments_are_accepted(words):
    lookup = Lookup(script="s", arguments={"--mode": ["write"], "-n": "integer", "-v": "flag"})
    try:
        parsed = parse_arguments(lookup, words)
    except ValueError:
        return
    assert set(parsed) <= {("--mode", "write"), ("-n", "7"), ("-v", "")}
    assert len(parsed) == len(set(parsed)) == sum(word.startswith("-") for word in words)
