"""The judge stage: computing a run's report from its evidence."""

from assay.bench.scoring.evidence import AnswerSample, Evidence
from assay.bench.scoring.report_schema import (
    AnswerGroup,
    AnswerRecord,
    BankEntry,
    BenchReport,
    RankingThresholds,
)
from assay.bench.tasks.bank import natural_sort_key
from assay.core.hashing import compute_digest
from assay.runs.store import Run


def judge_run(run: Run) -> BenchReport:
    """Return the report of `run` with an empty `leaderboard`, which the analysis layer computes."""
    evidence = Evidence.read(run)
    rules, settings = evidence.rules, run.manifest.settings
    bank = {
        task.id: BankEntry(
            name=task.name,
            category=task.category,
            difficulty=task.difficulty,
            tags=task.tags,
            hash=task.fingerprint,
        )
        for task in evidence.tasks.values()
    }
    report = BenchReport(
        experiment_id=run.manifest.name,
        evaluator_id="auto_l1",
        edition=settings["edition"],
        engine=settings["engine"],
        engine_versions=settings["engine_versions"],
        constitution_version=rules.constitution.version,
        protocol_version=rules.protocol.version,
        rules_hash=rules.fingerprint,
        bank=bank,
        tasks=_build_groups(evidence),
        leaderboard=[],
    )
    if ranking := rules.protocol.ranking:
        report["ranking"] = RankingThresholds(
            min_coverage=float(ranking.min_coverage),
            min_measured_share=float(ranking.min_measured_share),
            min_measured_count=ranking.min_measured_count,
        )
    if not run.manifest.complete:
        report["complete"] = False
    return report


def _build_groups(evidence: Evidence) -> list[AnswerGroup]:
    """Return the records grouped by task and model, sorted by task, model and run index."""
    task_ids = sorted(evidence.tasks, key=natural_sort_key)
    task_indexes = {task_id: index for index, task_id in enumerate(task_ids)}
    groups: dict[tuple[str, str], AnswerGroup] = {}
    for key in sorted(evidence.answers, key=lambda key: (task_indexes[key[0]], key[1:])):
        task_id, model_name, _ = key
        answer = evidence.answers[key]
        new_group = AnswerGroup(task_id=task_id, model_id=answer["model_id"], model_name=model_name, runs=[])
        groups.setdefault((task_id, model_name), new_group)["runs"].append(_build_record(evidence, answer))
    return list(groups.values())


def _build_record(evidence: Evidence, answer: AnswerSample) -> AnswerRecord:
    code = answer.get("code")
    # mypy wrongly requires `**` to supply the optional key "first".
    record: AnswerRecord = {
        "run_index": answer["run_index"],
        "response_hash": answer["response_hash"],
        "code_hash": compute_digest(code["text"]) if code else None,
        "engine": evidence.get_engine_name(answer),
        "extraction": code["extraction"] if code else None,
        "finish_reason": answer["finish_reason"],
        **evidence.judge_answer(answer),  # type: ignore[typeddict-item]
        "usage": {
            name: value if isinstance(value, int) else float(value) for name, value in answer["usage"].items()
        },
    }
    if "first" in answer:
        record["first"] = evidence.judge_answer(answer, first_attempt=True)
    return record
