"""Load a suite and the files that it names, and check that it can run."""

import os
from dataclasses import dataclass
from pathlib import Path

from assay.core.errors import describe_unknown
from assay.core.files import read_bytes
from assay.core.loading import Document, read_document
from assay.core.strict_yaml import KeyPath
from assay.skills.load.credentials import register_credentials
from assay.skills.load.evals import import_evals, is_evals_file
from assay.skills.load.files import AGENTS_FILE, SourceLocator, read_files
from assay.skills.load.interpreters import load_interpreters
from assay.skills.load.verifiers import load_verifiers
from assay.skills.plan import Plan, is_within
from assay.skills.schema import Scenario, SuiteFile


@dataclass(frozen=True)
class Project:
    """A plan, and the host paths from which it was loaded."""

    plan: Plan
    suite_file: Path
    locator: SourceLocator
    # The base directory of each interpreter's relative paths.
    interpreter_directories: dict[str, Path]


def load_project(path: Path) -> Project:
    document = read_document(path)
    is_imported = is_evals_file(document)
    suite = import_evals(document) if is_imported else document.validate_as(SuiteFile)
    root = (path.parent / suite.root.replace("\\", "/")).resolve()
    skill = Path(os.path.normpath(root / suite.skill.replace("\\", "/")))
    if not (skill / "SKILL.md").is_file():
        raise document.make_error(f"file not found: {skill / 'SKILL.md'}", "skill")
    if not read_bytes(skill / "SKILL.md").strip():
        raise document.make_error(f"{skill / 'SKILL.md'} is empty", "skill")
    scenarios_key, locator = "evals" if is_imported else "scenarios", SourceLocator(root, skill)
    suite = load_verifiers(Plan(suite, skill.name, document.text, files={}), document, locator)
    empty_plan = Plan(suite, skill.name, document.text, files={})
    files = read_files(empty_plan, document, _find_requested_paths(empty_plan, scenarios_key), locator)
    interpreters, directories = load_interpreters(suite, document, root, locator.locate_source(AGENTS_FILE))
    suite = suite.model_copy(update={"interpreters": interpreters, "name": suite.name or skill.name})
    plan = Plan(suite, skill.name, document.text, files)
    register_credentials(plan)
    _check_lookup(plan, document)
    scenario_ids = set()
    for index, scenario in enumerate(suite.scenarios):
        if scenario.id in scenario_ids:
            raise document.make_error(f"the id {scenario.id!r} is repeated", scenarios_key, index, "id")
        scenario_ids.add(scenario.id)
        _check_scenario(plan, scenario, document, index)
    return Project(plan, path.resolve(), locator, directories)


def _find_requested_paths(plan: Plan, scenarios_key: str) -> dict[str, KeyPath]:
    """Map each path that the suite makes visible to the key that names it, for error messages."""
    requested: dict[str, KeyPath] = {plan.skill_directory: ("skill",)}
    for name, entries in plan.suite.profiles.items():
        requested |= {entry: ("profiles", name, index) for index, entry in enumerate(entries)}
    for index, scenario in enumerate(plan.suite.scenarios):
        requested |= dict.fromkeys(scenario.files, (scenarios_key, index, "files"))
    return requested


def _check_lookup(plan: Plan, document: Document) -> None:
    if plan.script_path and plan.script_path not in plan.files:
        raise document.make_error(f"file not found: {plan.script_path}", "lookup", "script")
    for directory in plan.private_directories:
        if not any(is_within(path, [directory]) for path in plan.files):
            raise document.make_error(
                f"the private directory {directory} is missing or empty", "lookup", "private"
            )


def _check_scenario(plan: Plan, scenario: Scenario, document: Document, index: int) -> None:
    suite, conditions = plan.suite, scenario.conditions

    def require_that(condition: object, cause: str, *location: str) -> None:
        if not condition:
            raise document.make_error(cause, "scenarios", index, *location)

    if scenario.profile is not None:
        cause = describe_unknown("profile", scenario.profile, suite.profiles)
        require_that(scenario.profile in suite.profiles, cause, "profile")
    visible = plan.list_visible_files(scenario)
    require_that(plan.manual_path in visible, f"the profile must include {plan.manual_path}", "profile")
    if conditions.lookup:
        require_that(suite.lookup, "the suite declares no `lookup`", "pass", "lookup")
        require_that(
            plan.script_path in visible, f"the profile must include {plan.script_path}", "pass", "lookup"
        )
    if conditions.lookup and conditions.lookup.mode and suite.lookup:
        modes = suite.lookup.arguments.get(suite.lookup.mode_argument, ())
        cause = describe_unknown("mode", conditions.lookup.mode, () if isinstance(modes, str) else modes)
        require_that(modes == "text" or conditions.lookup.mode in modes, cause, "pass", "lookup", "mode")
    for key, paths in (("read", conditions.read), ("ran", [item.script for item in conditions.ran])):
        for path in paths:
            require_that(path in visible, describe_unknown("visible file", path, visible), "pass", key)
    for name in filter(None, (condition.interpreter for condition in conditions.files)):
        cause = (
            f"{describe_unknown('interpreter', name, suite.interpreters)} (looked here and in {AGENTS_FILE})"
        )
        require_that(name in suite.interpreters, cause, "pass", "file", "interpreter")
