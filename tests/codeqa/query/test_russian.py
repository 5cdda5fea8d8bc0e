import pytest

from assay.codeqa.query import russian


@pytest.mark.parametrize(
    ("loanword", "source"), [("мидлвар", "middleware"), ("интерсептор", "interceptor"), ("вебхук", "webhook")]
)
def test_loanword_has_the_phonetic_key_of_its_source(loanword, source):
    assert russian.compute_phonetic_key(loanword) == russian.compute_phonetic_key(source)
