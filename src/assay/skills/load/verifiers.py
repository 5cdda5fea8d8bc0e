"""Check the verifiers of a suite, and add each one's script to its files."""

import posixpath

from assay.agents.process_graph import normalize_program_name
from assay.agents.programs import parse_assignments, split_command
from assay.core.loading import Document
from assay.core.secrets import register_inline_secrets
from assay.skills.load.files import SourceLocator
from assay.skills.plan import Plan, is_within
from assay.skills.schema import SCRIPT_RUNNERS, Scenario, SuiteFile, Verifier


def load_verifiers(plan: Plan, document: Document, locator: SourceLocator) -> SuiteFile:
    """Return the suite of `plan`, in which each verifier's `files` include the script that it starts."""
    scenarios = []
    for scenario_index, scenario in enumerate(plan.suite.scenarios):
        verifiers = []
        for index, verifier in enumerate(scenario.conditions.verify):
            try:
                verifiers.append(_complete_verifier(plan, scenario, verifier, locator))
            except ValueError as error:
                location = ("scenarios", scenario_index, "pass", "verify")
                is_list = isinstance(document.data["scenarios"][scenario_index]["pass"]["verify"], list)
                raise document.make_error(str(error), *location, *[index] * is_list) from None
        conditions = scenario.conditions.model_copy(update={"verify": tuple(verifiers)})
        scenarios.append(scenario.model_copy(update={"conditions": conditions}))
    return plan.suite.model_copy(update={"scenarios": tuple(scenarios)})


def _complete_verifier(
    plan: Plan, scenario: Scenario, verifier: Verifier, locator: SourceLocator
) -> Verifier:
    register_inline_secrets(verifier.command)
    _, (program, *arguments) = parse_assignments(split_command(verifier.command))
    for path in verifier.files:
        if not locator.locate_source(path).exists():
            raise ValueError(f"path does not exist: {locator.locate_source(path)}")
    operands = [word for word in arguments if not word.startswith("-")]
    has_runner = normalize_program_name(program) in SCRIPT_RUNNERS
    script = posixpath.normpath(operands[0] if has_runner and operands else program)
    # The agent may change or create these, so the verifier gets the agent's version.
    agent_paths = [
        *plan.suite.profiles.get(scenario.profile or "", ()),
        *scenario.files,
        *(condition.name for condition in scenario.conditions.files),
    ]
    files = list(verifier.files)
    for path in map(posixpath.normpath, (program, *operands)):
        is_project_file = not path.startswith(("/", "..")) and locator.locate_source(path).is_file()
        is_skill_file = is_within(path, [plan.skill_directory])
        if (
            is_project_file
            and not is_within(path, files)
            and (is_skill_file or not is_within(path, agent_paths))
        ):
            if path != script and not is_skill_file:
                raise ValueError(
                    f"the command names the project's file {path}; list it in the verifier's `files`"
                )
            files.append(path)
    return verifier.model_copy(update={"files": tuple(files)})
