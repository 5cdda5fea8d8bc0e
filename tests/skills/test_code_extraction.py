from hypothesis import given
from hypothesis import strategies as st

from assay.skills.code_extraction import list_code_blocks


@given(st.text(alphabet="a`~ \n", max_size=30).filter(lambda text: "````" not in text))
def test_fenced_block_round_trips(code):
    assert list_code_blocks(f"Here:\n````BSL\n{code}\n````\nThat is all.") == [("bsl", f"{code}\n")]
