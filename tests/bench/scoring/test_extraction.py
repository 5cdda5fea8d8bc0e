import pytest
from hypothesis import given
from hypothesis import strategies as st

from assay.bench.scoring.extraction import ExtractionRule, extract_code

CODE = "Функция А()\n\tВозврат 1;\nКонецФункции"
DRAFT = "Функция Черновик()\nКонецФункции"
QUOTING = 'Функция А()\n\tВозврат "```" + "<think>"; // ```\nКонецФункции'


@pytest.mark.parametrize(
    ("response", "code", "rule"),
    [
        (CODE, CODE, ExtractionRule.WHOLE),
        (f"Вот:\n```bsl\n{CODE}\n```\nГотово.", CODE, ExtractionRule.FENCED),
        (f"Вот: ```1С\n{CODE}``` Готово.", CODE, ExtractionRule.FENCED),
        (f"```{CODE}```", CODE, ExtractionRule.FENCED),
        (f"```bsl {CODE}\n```", CODE, ExtractionRule.FENCED),
        (f"```1С Предприятие 8.3\n{CODE}\n```", CODE, ExtractionRule.FENCED),
        (f'```bsl title="Модуль.bsl"\n{CODE}\n```', CODE, ExtractionRule.FENCED),
        (f"~~~\n{CODE}\n~~~", CODE, ExtractionRule.FENCED),
        (f"\ufeff```\n{CODE}\n```".replace("\n", "\r\n"), CODE, ExtractionRule.FENCED),
        (
            f"```\nА();\n```\nФункция Б(х) нужна так:\n```bsl\n{CODE}\n```\n```\n{DRAFT}\n```",
            CODE,
            ExtractionRule.FENCED,
        ),
        (f"```bsl\n{CODE}", CODE, ExtractionRule.UNCLOSED),
        (f"````markdown\nТекст\n```bsl\n{CODE}\n```\n````", CODE, ExtractionRule.FENCED),
        (f"````\n```\n{CODE}\n```\n````", CODE, ExtractionRule.FENCED),
        (f"```\n```bsl\n{CODE}\n```\n```", CODE, ExtractionRule.FENCED),
        (f"Ответ в блоке ```bsl```:\n```bsl\n{CODE}\n```", CODE, ExtractionRule.FENCED),
        (f"<think>\n```\n{DRAFT}\n```\n</think>\n```\n{CODE}\n```", CODE, ExtractionRule.FENCED),
        (f'<think>скажу "да</think>{CODE}', CODE, ExtractionRule.WHOLE),
        (f"```\n{DRAFT}\n```\n</think>\n{CODE}", CODE, ExtractionRule.WHOLE),
        (f"<think>\n```\n{DRAFT}\n```", "", ExtractionRule.EMPTY),
        (f"```bsl\n{QUOTING}\n```", QUOTING, ExtractionRule.FENCED),
        ("```\nfunction f()\nendfunction\n```", "function f()\nendfunction", ExtractionRule.FENCED),
        ("Не знаю.", "Не знаю.", ExtractionRule.WHOLE),
        (" \n", "", ExtractionRule.EMPTY),
    ],
)
@pytest.mark.parametrize("mode", ["first_block", "final_solution"])
def test_extracted_code_and_rule(response, code, rule, mode):
    extraction = extract_code(response, mode)
    assert (extraction.code, extraction.rule) == (code, rule)


@given(st.lists(st.sampled_from(["```", "~~~", "bsl", "\n", " ", '"', "//", "|", CODE, "текст"])))
def test_extracted_code_is_a_substring_of_the_response(fragments):
    assert extract_code("".join(fragments), "first_block").code in "".join(fragments)


@given(st.text(st.characters(exclude_characters="`~<\r")), st.text(st.characters(exclude_characters="<")))
def test_prose_around_a_fenced_block_is_ignored(before, after):
    assert extract_code(f"{before}\n```bsl\n{CODE}\n```\n{after}", "first_block").code == CODE
