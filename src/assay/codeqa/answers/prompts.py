"""The catalogue of prompts, `llm_prompts.yaml`."""

import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import RootModel, field_validator

from assay.codeqa.query.router import Intent, Route, SubIntent
from assay.codeqa.rules import DATA_DIRECTORY
from assay.core.errors import describe_unknown
from assay.core.loading import StrictModel, read_document

PROMPTS_FILE = "llm_prompts.yaml"
DEFAULT_TEMPLATE = "default"

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_PLACEHOLDERS = ("query", "context", "intent", "sub_intent")


class Template(StrictModel):
    system: str = ""
    user: str

    @field_validator("system", "user")
    @classmethod
    def _validate_placeholders(cls, text: str) -> str:
        for name in _PLACEHOLDER.findall(text):
            if name not in _PLACEHOLDERS:
                raise ValueError(describe_unknown("placeholder", name, _PLACEHOLDERS))
        return text


@dataclass(frozen=True, slots=True)
class Prompt:
    template: str
    system: str
    user: str


@dataclass(frozen=True)
class PromptCatalogue:
    text: str
    templates: dict[str, Template]

    def build_prompt(self, route: Route, query: str, context: str) -> Prompt:
        names = (f"{route.intent}.{route.sub_intent}", str(route.intent), DEFAULT_TEMPLATE)
        name = next(name for name in names if name in self.templates)
        values = dict(zip(_PLACEHOLDERS, (query, context, route.intent, route.sub_intent), strict=True))
        template = self.templates[name]
        # Substitute in one pass, so that braces in `query` and `context` are not expanded.
        texts = (
            _PLACEHOLDER.sub(lambda match: values[match[1]], text)
            for text in (template.system, template.user)
        )
        return Prompt(name, *texts)


def load_prompts(path: Path | None = None) -> PromptCatalogue:
    """Load the catalogue from `path`, or the built-in one if `path` is None."""
    document = read_document(path or DATA_DIRECTORY / PROMPTS_FILE)
    names = document.validate_as(RootModel[dict[str, object]]).root
    valid_names = [
        DEFAULT_TEMPLATE,
        *Intent,
        *(f"{intent}.{sub_intent}" for intent in Intent for sub_intent in SubIntent),
    ]
    templates = {}
    for name in names:
        if name not in valid_names:
            raise document.make_error(describe_unknown("template", name, map(str, valid_names)), name)
        templates[name] = template = document.validate_as(Template, name)
        for placeholder in ("{query}", "{context}"):
            if placeholder not in template.system + template.user:
                raise document.make_error(f"the template never uses {placeholder}", name)
    if DEFAULT_TEMPLATE not in templates:
        raise document.make_error(f"the template {DEFAULT_TEMPLATE!r} is missing")
    return PromptCatalogue(document.text, templates)
