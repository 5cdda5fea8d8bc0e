import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.core.markdown import iter_code_blocks
from assay.report.markdown import render_code_block


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\n```bsl title\nb\n```\nc", [("bsl", "b\n", True)]),
        ("~~~\na\n```\n~~~\n```py\nb", [("", "a\n```\n", True), ("py", "b", False)]),
        ("````\n```bsl\na\n```\n````", [("", "```bsl\na\n```\n", True)]),
        ("- item\n  ```\n  a\n    b\n  ```", [("", "a\n  b\n", True)]),
        ("```\n```", [("", "", True)]),
        ("```inline``` code", []),
    ],
)
def test_fenced_blocks(text, expected):
    blocks = iter_code_blocks(text)
    assert [(block.opening.language, block.dedented_code, block.is_closed) for block in blocks] == expected


@given(st.lists(st.text("`~ a\n").map(str.rstrip), max_size=4))
def test_rendered_blocks_parse_back(codes):
    text = "\nprose\n".join(render_code_block(code, "bsl") for code in codes)
    assert [block.code for block in iter_code_blocks(text)] == [f"{code}\n" for code in codes]
