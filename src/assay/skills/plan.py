"""A suite and the files that it refers to. A run stores the plan, and the judge stage reads it back."""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO, TextIOWrapper
from typing import NamedTuple

import regex

from assay.core import exact_json
from assay.core.files import read_bytes
from assay.runs.store import Run
from assay.skills.schema import FailureClass, Scenario, SuiteFile, Verifier

_RULES_FILE, _SOURCE_FILE, _FILES_PREFIX = "rules.json", "suite.txt", "files/"
# Stored in a run's settings. Increase it with any change to a verdict, a check's name or its evidence.
JUDGE_VERSION = 2
_FRONT_MATTER = regex.compile(r"\A\s*---[ \t]*\n(.*?)\n---[ \t]*$", regex.DOTALL | regex.MULTILINE)


def read_judge_version(run: Run) -> int:
    return int(run.manifest.settings.get("judge_version", 1))


def is_within(path: str, directories: Iterable[str]) -> bool:
    """Return True if `path` equals one of `directories` or lies under one."""
    return any(path == directory or path.startswith(f"{directory}/") for directory in directories)


class Manual(NamedTuple):
    """The parts of SKILL.md. Agents always list `front_matter`, and load `body` on demand."""

    front_matter: str
    body: str


@dataclass(frozen=True)
class Plan:
    suite: SuiteFile
    skill_name: str
    # The suite file's original text.
    source: str
    # Keyed by path in the workspace, where the skill is always at skills/<name>.
    files: Mapping[str, bytes]
    judge_version: int = JUDGE_VERSION

    @property
    def is_legacy(self) -> bool:
        """True for a run of judge version 1, whose report must be recomputed with that version's checks."""
        return self.judge_version == 1

    @property
    def answer_class(self) -> FailureClass:
        return FailureClass.APPLICATION if self.is_legacy else self.suite.answer_class

    def normalize_text(self, text: str) -> str:
        """Return the form in which texts and patterns are compared."""
        return text if self.is_legacy else unicodedata.normalize("NFC", text)

    @property
    def skill_directory(self) -> str:
        return f"skills/{self.skill_name}"

    @property
    def manual_path(self) -> str:
        return f"{self.skill_directory}/SKILL.md"

    @property
    def script_path(self) -> str | None:
        return f"{self.skill_directory}/{self.suite.lookup.script}" if self.suite.lookup else None

    @cached_property
    def private_directories(self) -> list[str]:
        """The directories that only the lookup script may read."""
        return (
            [f"{self.skill_directory}/{name}" for name in self.suite.lookup.private]
            if self.suite.lookup
            else []
        )

    @property
    def evals_directory(self) -> str:
        return f"{self.skill_directory}/evals"

    @cached_property
    def hidden_files(self) -> list[str]:
        """The files that no agent may see."""
        directories = [*self.private_directories, *self.suite.withheld, self.evals_directory]
        return [path for path in self.files if is_within(path, directories)]

    @cached_property
    def skill_files(self) -> list[str]:
        """The files that the lookup script can read: all of the skill except evals/."""
        paths = (path for path in self.files if is_within(path, [self.skill_directory]))
        return [path for path in paths if not is_within(path, [self.evals_directory])]

    @cached_property
    def manual(self) -> Manual:
        text = self.read_text(self.manual_path)
        match = _FRONT_MATTER.match(text)
        return Manual(match[1], text[match.end() :]) if match else Manual("", text)

    @cached_property
    def listed_name(self) -> str:
        """The name in the front matter, which may differ from the directory's name."""
        match = regex.search(r"""(?m)^name:[ \t"']*([^"'\n#]+)""", self.manual.front_matter)
        return match[1].strip() if match else self.skill_name

    @cached_property
    def scenarios(self) -> dict[str, Scenario]:
        return {scenario.id: scenario for scenario in self.suite.scenarios}

    @cached_property
    def _public_files(self) -> list[str]:
        return sorted(self.files.keys() - set(self.hidden_files))

    def read_text(self, path: str) -> str:
        return self.normalize_text(TextIOWrapper(BytesIO(self.files[path]), "utf-8-sig", "replace").read())

    def select_verifier_files(self, verifier: Verifier) -> dict[str, bytes]:
        return {path: content for path, content in self.files.items() if is_within(path, verifier.files)}

    @property
    def verifiers(self) -> list[Verifier]:
        return [verifier for scenario in self.suite.scenarios for verifier in scenario.conditions.verify]

    def list_visible_files(self, scenario: Scenario, *, baseline: bool = False) -> list[str]:
        profile = self.suite.profiles[scenario.profile] if scenario.profile else (self.skill_directory,)
        paths = [path for path in self._public_files if is_within(path, (*profile, *scenario.files))]
        return [path for path in paths if not (baseline and is_within(path, [self.skill_directory]))]

    def build_prompt(self, scenario: Scenario, *, baseline: bool = False) -> str:
        """Prepend the suite's `instruction`, which names the skill, except in a baseline or trigger test."""
        if baseline or scenario.conditions.trigger is not None or not self.suite.instruction:
            return scenario.prompt
        return f"{self.suite.instruction.replace('{skill}', self.skill_name)}\n\n{scenario.prompt}"

    def to_inputs(self) -> dict[str, bytes | str]:
        rules = exact_json.dumps({"skill": self.skill_name, "suite": self.suite}, indent=1)
        return {
            _RULES_FILE: rules,
            _SOURCE_FILE: self.source,
            **{_FILES_PREFIX + path: content for path, content in self.files.items()},
        }

    @staticmethod
    def from_run(run: Run) -> Plan:
        rules = exact_json.loads(read_bytes(run.inputs_directory / _RULES_FILE))
        names = [name for name in run.manifest.inputs if name.startswith(_FILES_PREFIX)]
        files = {name.removeprefix(_FILES_PREFIX): read_bytes(run.inputs_directory / name) for name in names}
        source = read_bytes(run.inputs_directory / _SOURCE_FILE).decode()
        return Plan(
            SuiteFile.model_validate(rules["suite"]), rules["skill"], source, files, read_judge_version(run)
        )
