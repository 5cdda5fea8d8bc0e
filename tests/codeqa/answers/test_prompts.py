from pathlib import Path

import pytest

from assay.codeqa.answers.prompts import load_prompts
from assay.codeqa.query.router import Intent, Route, SubIntent
from assay.core.errors import InputError

EXAMPLE_PROMPTS = Path(__file__).parents[3] / "examples" / "pipeline" / "llm_prompts.yaml"


def test_template_is_chosen_by_sub_intent_then_intent_then_default():
    prompts = load_prompts(EXAMPLE_PROMPTS)
    routes = [("explanation", "symbol"), ("explanation", "topic"), ("usages", "symbol")]
    filled = [
        prompts.build_prompt(Route(Intent(intent), SubIntent(sub_intent)), "{context}?", "code {query}")
        for intent, sub_intent in routes
    ]
    assert [prompt.template for prompt in filled] == ["explanation.symbol", "explanation", "default"]
    assert filled[2].user == "code {query}\n\n{context}?"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("usage: {user: '{query}{context}'}", "usages"),
        ("usages: {user: '{query}{context}'}", "'default' is missing"),
        ("default: {user: '{qeury}{context}'}", "qeury.*query"),
        ("default: {user: '{query}'}", "never uses {context}"),
    ],
)
def test_invalid_catalogue_is_rejected(tmp_path, text, cause):
    path = tmp_path / "llm_prompts.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        load_prompts(path)
