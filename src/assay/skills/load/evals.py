"""Convert a skill's evals/evals.json, or a list of trigger queries, into a suite."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from assay.core.errors import InputError
from assay.core.loading import Document, StrictModel
from assay.skills.schema import OneOrMany, RelativePath, SuiteFile, Text


def _extract_statement(value: Any) -> Any:
    return value.get("text", value.get("description", value)) if isinstance(value, dict) else value


Statement = Annotated[Text, BeforeValidator(_extract_statement)]


class Eval(StrictModel):
    id: Text
    name: str = ""
    prompt: Text
    expected_output: str = ""
    files: OneOrMany[RelativePath] = ()
    expectations: OneOrMany[Statement] = ()
    assertions: OneOrMany[Statement] = ()
    should_trigger: bool | None = None


class EvalsFile(StrictModel):
    skill_name: str = ""
    evals: tuple[Eval, ...] = Field(min_length=1, fail_fast=True)


class TriggerQuery(StrictModel):
    query: Text
    should_trigger: bool


def is_evals_file(document: Document) -> bool:
    data = document.data
    return document.path.suffix.lower() == ".json" and (
        isinstance(data, list) or (isinstance(data, dict) and bool({"evals", "skill_name"} & data.keys()))
    )


def _find_skill_directory(path: Path) -> Path:
    for directory in path.absolute().parents:
        if (directory / "SKILL.md").is_file():
            return directory
    raise InputError("no parent directory contains a SKILL.md; move this file to the skill's evals/", path)


def import_evals(document: Document) -> SuiteFile:
    if isinstance(document.data, list):
        queries = [document.validate_as(TriggerQuery, index) for index in range(len(document.data))]
        if not queries:
            raise document.make_error("the list of queries is empty")
        evals = [
            Eval(id=str(number), prompt=item.query, should_trigger=item.should_trigger)
            for number, item in enumerate(queries, 1)
        ]
    else:
        evals = list(document.validate_as(EvalsFile).evals)
    scenarios = []
    for index, item in enumerate(evals):
        statements = [*item.expectations, *item.assertions]
        if not statements and item.expected_output.strip():
            statements = [f"The result is as follows: {item.expected_output}"]
        if not statements and item.should_trigger is None:
            raise document.make_error(
                "an eval needs expectations, assertions or expected_output", "evals", index
            )
        conditions = {"judge": statements, "trigger": item.should_trigger}
        scenarios.append({"id": item.id, "prompt": item.prompt, "files": item.files, "pass": conditions})
    root = (
        "/".join([".."] * document.path.absolute().parents.index(_find_skill_directory(document.path))) or "."
    )
    return SuiteFile.model_validate({"root": root, "skill": ".", "scenarios": scenarios})
