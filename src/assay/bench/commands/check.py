"""`assay bench check`: the definition gate, which validates the rules and the tasks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from assay.bench.commands.doctor import check_embedded_engine
from assay.bench.engines.protocol import Engine
from assay.bench.engines.registry import open_engine
from assay.bench.expert_review.protocol import check_expert_protocol
from assay.bench.generation.checks import check_catalogue, check_editions
from assay.bench.scoring.measurement import Measurer, create_worker_pool
from assay.bench.scoring.rules import DEFAULT_METRICS_DIRECTORY, load_rules
from assay.bench.tasks.bank import DEFAULT_BANK
from assay.bench.tasks.schema import TagsFile
from assay.bench.tasks.task import CANONICAL_FILE, TASK_FILE
from assay.bench.validation.bank_validation import (
    BANK_SUBJECT,
    find_tags_file,
    load_valid_tasks,
    validate_bank_totals,
    validate_kill_rates,
)
from assay.bench.validation.findings import Finding, Level, run_checks
from assay.bench.validation.mutation.strength import Strength, measure_strength
from assay.bench.validation.rules_validation import RULES_SUBJECT, validate_taxonomy
from assay.bench.validation.task_validation import validate_solutions, validate_task_files
from assay.core.errors import InputError
from assay.core.loading import load_model
from assay.core.paths import StrPath, to_optional_path
from assay.report.terminal import OnProgress

_INSTALLATION_CHECKS = frozendict(
    {
        "expert protocol": check_expert_protocol,
        "catalogue": check_catalogue,
        "editions": check_editions,
        "required tools": check_embedded_engine,
    }
)


@dataclass(frozen=True, slots=True)
class CheckResult:
    tasks: list[str]
    findings: list[Finding]
    # One entry for each task whose canonical solution passes. Empty unless `mutate` is set.
    strengths: list[Strength]

    @property
    def passed(self) -> bool:
        return all(finding.level is not Level.ERROR for finding in self.findings)


def check(
    bank: StrPath | None = None,
    *,
    tasks: Sequence[str] | None = None,
    category: str | None = None,
    metrics: StrPath | None = None,
    mutate: bool = False,
    strict: bool = False,
    jobs: int | None = None,
    engine: Engine | str | None = None,
    on_progress: OnProgress | None = None,
) -> CheckResult:
    """Validate the rules and `bank`. `strict` turns advice into errors, and the bundled bank implies it."""
    bank_directory = to_optional_path(bank) or DEFAULT_BANK
    loaded_tasks, findings = load_valid_tasks(bank_directory, tasks, category)
    try:
        rules = load_rules(to_optional_path(metrics))
    except InputError as error:
        return CheckResult([], [Finding.from_error(error, RULES_SUBJECT), *findings], [])
    measurer = Measurer(rules, create_worker_pool(rules, jobs), open_engine(engine), on_progress=on_progress)
    findings += validate_taxonomy(rules, to_optional_path(metrics) or DEFAULT_METRICS_DIRECTORY)
    vocabulary = None
    try:
        vocabulary = load_model(find_tags_file(bank_directory), TagsFile)
    except InputError as error:
        findings.append(Finding.from_error(error, BANK_SUBJECT))
    runnable = []
    for task in loaded_tasks:
        findings += validate_task_files(task, vocabulary)
        try:
            measurer.engine.validate(task)
        except InputError as error:
            findings.append(Finding.from_error(error, task.id))
        else:
            if CANONICAL_FILE in task.files:
                runnable.append(task)
    solved, execution_findings = validate_solutions(runnable, measurer)
    findings += execution_findings
    strengths = measure_strength(solved, measurer) if mutate else []
    findings += validate_kill_rates(strengths, loaded_tasks, rules)
    if tasks is None and not (bank_directory / TASK_FILE).exists():
        findings += validate_bank_totals(loaded_tasks, strengths, rules, bank_directory)
    if strict or bank_directory.resolve().is_relative_to(DEFAULT_BANK.resolve()):
        findings = [replace(finding, level=Level.ERROR) for finding in findings]
    findings += [finding for finding in run_checks(_INSTALLATION_CHECKS) if finding.level is not Level.OK]
    return CheckResult([task.id for task in loaded_tasks], findings, strengths)
