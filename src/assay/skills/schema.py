"""The schema of a suite file: the skill, each scenario's visible files, and its conditions."""

import operator
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated, Literal, Self
from unicodedata import normalize

import regex
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    field_serializer,
    field_validator,
    model_validator,
)

from assay.agents import AttemptLimits
from assay.core.loading import StrictModel


class FailureClass(StrEnum):
    TRIGGER = "trigger_failure"
    ROUTE = "wrong_route"
    TOPIC = "main_topic_unread"
    FILE_MODEL = "file_model_error"
    APPLICATION = "syntax_application_error"
    FABRICATION = "fabrication"
    CONTAMINATION = "isolation_contamination"
    WRONG_ANSWER = "wrong_answer"
    AGENT = "agent_failure"


def compile_pattern(pattern: str) -> regex.Pattern[str]:
    return regex.compile(pattern, regex.IGNORECASE | regex.MULTILINE)


def _validate_pattern(text: str) -> str:
    try:
        matches_empty_text = compile_pattern(text).search("")
    except regex.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    if matches_empty_text:
        raise ValueError("the pattern matches empty text, so it always matches")
    return text


def _validate_relative_path(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in text:
        raise ValueError("expected a relative path without ..")
    return str(path)


def _validate_text(text: str) -> str:
    if not text.strip():
        raise ValueError("the text is empty")
    return text


Text = Annotated[str, AfterValidator(_validate_text)]
Pattern = Annotated[str, AfterValidator(_validate_pattern)]
RelativePath = Annotated[str, AfterValidator(_validate_relative_path)]
# A single value is accepted as a one-element list.
type OneOrMany[Item] = Annotated[
    tuple[Item, ...], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])
]
# Left out of the stored rules while it is unset, so that the rules of an older run stay equal on a resume.
_OMIT_IF_EMPTY = Field(exclude_if=operator.not_)
TextScope = Literal["answer", "code", "file", "commands"]
POSITIONAL = "positional"
_MAX_NEW_WORDS = 80
# Programs that execute the file that they are given, without their version suffix.
SCRIPT_RUNNERS = frozenset({"sh", "python", "node", "deno", "bun", "ruby", "perl", "php", "pwsh", "oscript"})


def _validate_argument_kind(kind: str | tuple[str, ...]) -> str | tuple[str, ...]:
    if not kind or (isinstance(kind, str) and kind not in ("text", "integer", "flag")):
        raise ValueError("expected text, integer, flag or a list of choices")
    return kind


class Lookup(StrictModel):
    script: RelativePath
    arguments: dict[str, Annotated[str | tuple[str, ...], AfterValidator(_validate_argument_kind)]]
    mode_argument: str = "--mode"
    # The directories of the skill that only the script may read.
    private: OneOrMany[RelativePath] = ("references",)

    @model_validator(mode="after")
    def _validate_argument_names(self) -> Self:
        for name in self.arguments:
            if not name.startswith("-") and name != POSITIONAL:
                raise ValueError(f"the argument {name!r} must start with - or be {POSITIONAL!r}")
        return self


class Interpreter(StrictModel):
    """How to run an agent's file. In each command line, {file} is replaced with the file's name."""

    command: Text | None = None
    linux: Text | None = None
    macos: Text | None = None
    windows: Text | None = None
    read: OneOrMany[str] = ()
    # A known-good program. If it fails too, the interpreter is at fault and the attempt is not measured.
    control: Text | None = None
    not_measured_exit_codes: OneOrMany[int] = ()
    # If False, an attempt in which the agent runs the interpreter on its own file is invalid.
    agent_may_run: bool = False

    @property
    def command_line(self) -> str | None:
        """The command line for Linux, the only platform that has a sandbox."""
        return self.linux or self.command

    @model_validator(mode="after")
    def _validate_command_lines(self) -> Self:
        lines = [line for line in (self.command, self.linux, self.macos, self.windows) if line]
        if not lines or any("{file}" not in line for line in lines):
            raise ValueError("expected `command`, `linux`, `macos` or `windows`, each with {file} in it")
        return self


class LookupCondition(StrictModel):
    mode: str | None = None
    terms: OneOrMany[Text] = ()
    route: OneOrMany[Pattern] = ()
    topics: OneOrMany[Pattern] = ()


class FileCondition(StrictModel):
    # A path, or a glob such as `*.bsl` if the agent may choose the name.
    name: RelativePath
    languages: OneOrMany[str] = ()
    matches: OneOrMany[Pattern] = ()
    interpreter: str | None = None
    append: str = ""
    prints: OneOrMany[Pattern] = ()

    @property
    def is_glob(self) -> bool:
        return "*" in self.name

    @model_validator(mode="after")
    def _validate_interpreter_keys(self) -> Self:
        if (self.prints or self.append) and not self.interpreter:
            raise ValueError("`prints` and `append` need an `interpreter`")
        return self


class RanCondition(StrictModel):
    script: RelativePath
    # Matched against the arguments of one run, joined by spaces.
    arguments: OneOrMany[Pattern] = ()

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        return {"script": value} if isinstance(value, str) else value


class Verifier(StrictModel):
    """A command that checks a copy of the agent's workspace, and passes it by exiting with code 0."""

    command: Text
    # The project's files that are added to the copy, replacing the agent's.
    files: OneOrMany[RelativePath] = ()
    read: OneOrMany[str] = ()
    prints: OneOrMany[Pattern] = ()
    not_measured_exit_codes: OneOrMany[int] = ()

    @model_validator(mode="before")
    @classmethod
    def _expand_shorthand(cls, value: object) -> object:
        return {"command": value} if isinstance(value, str) else value


class Grounded(StrictModel):
    names: OneOrMany[Pattern] = Field(min_length=1)
    own: OneOrMany[Pattern] = ()
    skip: OneOrMany[Pattern] = ()
    scope: TextScope = Field(default="code", alias="in")


class Handoff(StrictModel):
    owners: OneOrMany[Pattern] = Field(min_length=1)
    reason: Text
    # The number of distinct words that the answer may have beyond those of its fact sources.
    max_new_words: int = Field(default=_MAX_NEW_WORDS, ge=0, exclude_if=lambda count: count == _MAX_NEW_WORDS)


class Conditions(StrictModel):
    trigger: bool | None = None
    lookup: LookupCondition | None = None
    handoff: Handoff | None = None
    answer: OneOrMany[Pattern] = ()
    files: OneOrMany[FileCondition] = Field(default=(), alias="file")
    grounded: Grounded | None = None
    judge: OneOrMany[Text] = ()
    read: Annotated[OneOrMany[RelativePath], _OMIT_IF_EMPTY] = ()
    ran: Annotated[OneOrMany[RanCondition], _OMIT_IF_EMPTY] = ()
    verify: Annotated[OneOrMany[Verifier], _OMIT_IF_EMPTY] = ()

    @field_validator("files", mode="before")
    @classmethod
    def _accept_null(cls, value: object) -> object:
        return () if value is None else value

    @field_serializer("files", mode="wrap")
    def _serialize_files(self, files: object, serialize: SerializerFunctionWrapHandler) -> object:
        """The stored format has null for no condition, a mapping for one, and a list for several."""
        items = serialize(files)
        return items if len(items) > 1 else next(iter(items), None)

    @model_validator(mode="after")
    def _validate_combination(self) -> Self:
        if all(value in (None, ()) for value in vars(self).values()):
            raise ValueError("a scenario needs at least one condition")
        if self.lookup and (self.handoff or self.trigger is False):
            raise ValueError("`lookup` cannot be combined with `handoff` or `trigger: false`")
        if len({condition.name for condition in self.files}) < len(self.files):
            raise ValueError("two `file` conditions have the same name")
        return self


class Forbidden(StrictModel):
    pattern: Pattern
    why: Text
    scope: TextScope = Field(default="answer", alias="in")
    failure: FailureClass = Field(default=FailureClass.FABRICATION, alias="class")


class Scenario(StrictModel):
    id: Text
    prompt: Text
    profile: str | None = None
    files: OneOrMany[RelativePath] = ()
    route: str = ""
    conditions: Conditions = Field(alias="pass")
    forbidden: OneOrMany[Forbidden] = ()

    @model_validator(mode="after")
    def _validate_conditions(self) -> Self:
        conditions = self.conditions
        for term in conditions.lookup.terms if conditions.lookup else ():
            if normalize("NFC", term).casefold() not in normalize("NFC", self.prompt).casefold():
                raise ValueError(f"the lookup term {term!r} is not in the prompt")
        if conditions.handoff and not (conditions.grounded or conditions.judge or self.forbidden):
            raise ValueError("a hand-off needs `grounded`, `judge` or `forbidden` to detect fabrication")
        scopes = [rule.scope for rule in (*self.forbidden, conditions.grounded) if rule]
        if "file" in scopes and not conditions.files:
            raise ValueError("`in: file` needs a `file` condition")
        return self


class LeakThreshold(StrictModel):
    """A leak is `lines` withheld lines, each with at least `words` words and `characters` characters."""

    lines: int = Field(default=2, ge=1)
    words: int = Field(default=8, ge=1)
    characters: int = Field(default=40, ge=1)


class SuiteFile(StrictModel):
    name: str = ""
    root: str = "."
    skill: Text
    instruction: str = "Use the skill {skill}. Its instructions are in skills/{skill}/SKILL.md."
    lookup: Lookup | None = None
    withheld: OneOrMany[RelativePath] = ()
    profiles: dict[str, OneOrMany[RelativePath]] = Field(default_factory=dict)
    interpreters: dict[str, Interpreter] = Field(default_factory=dict)
    leak: LeakThreshold = Field(default_factory=LeakThreshold)
    limits: AttemptLimits = Field(default_factory=AttemptLimits)
    # The class of an answer, an output or a statement that misses its condition.
    answer_class: FailureClass = Field(
        default=FailureClass.WRONG_ANSWER, exclude_if=lambda value: value is FailureClass.WRONG_ANSWER
    )
    scenarios: tuple[Scenario, ...] = Field(min_length=1, fail_fast=True)
