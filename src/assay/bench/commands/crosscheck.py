"""`assay bench crosscheck`: scores the same answers on two engines and compares the verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Final

from assay.bench.commands.demo import load_sample_experiment
from assay.bench.engines.protocol import Engine
from assay.bench.engines.registry import open_engine
from assay.bench.scoring.evidence import SUITE_NAME, Evidence
from assay.bench.scoring.extraction import extract_code
from assay.bench.scoring.measurement import CACHE_DIRECTORY, Candidate, Measurer, open_executor
from assay.bench.scoring.report_schema import format_record_name
from assay.bench.scoring.rules import AXES, Rules, load_rules
from assay.bench.scoring.verdict import Verdict, has_gap
from assay.bench.tasks.bank import load_bank
from assay.bench.tasks.task import BASELINE_FILE, CANONICAL_FILE
from assay.core.errors import InputError, select_names
from assay.core.paths import StrPath, to_optional_path
from assay.report.terminal import OnProgress
from assay.runs.store import Run
from assay.workers.cache import Cache

COMPILES: Final = "compiles"


@dataclass(frozen=True, slots=True)
class Difference:
    record: str
    # `compiles` or an axis name.
    what: str
    # Each pair is in the order of `CrosscheckResult.engines`.
    values: tuple[float | None, float | None]
    outcomes: tuple[str, str]


@dataclass(frozen=True, slots=True)
class CrosscheckResult:
    engines: tuple[str, str]
    records: int
    # Maps `compiles` or an axis name to (records that agree, records compared).
    agreement: dict[str, tuple[int, int]]
    differences: list[Difference]
    # Maps a record to the reason why an engine could not measure it. `agreement` excludes these.
    not_measured: dict[str, str]


def crosscheck(
    engine: Engine | str,
    run: StrPath | None = None,
    *,
    against: Engine | str | None = None,
    sample: int | None = None,
    seed: int = 0,
    axes: Sequence[str] | None = None,
    bank: StrPath | None = None,
    tasks: Sequence[str] | None = None,
    sandbox: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cache: bool = True,
    on_progress: OnProgress | None = None,
) -> CrosscheckResult:
    """Score the answers of `run` on `against` and on `engine`, and compare the verdicts.

    Without `run`, the answers are the bank's canonical and baseline solutions and the bundled samples.
    """
    engines = open_engine(against, sandbox), open_engine(engine, sandbox)
    if engines[0] == engines[1]:
        raise InputError(f"both engines are {engines[0].name}; name another with --engine or --against")
    if run is not None and bank is not None:
        raise InputError("--bank cannot be combined with a run, which contains its own tasks")
    selected_axes = select_names("axis", axes and [axis.upper() for axis in axes], AXES)
    rules, answers = (
        _load_bank_answers(to_optional_path(bank)) if run is None else _load_run_answers(Path(run))
    )
    task_ids = select_names("task", tasks, (candidate.task.id for candidate in answers.values()))
    categories = set(engines[0].categories) & set(engines[1].categories)
    names = [
        name
        for name, candidate in answers.items()
        if candidate.task.id in task_ids and candidate.task.category in categories
    ]
    if not names:
        raise InputError(f"none of these answers is in a category that {engines[1].name} runs")
    if sample is not None and sample < len(names):
        names = [names[index] for index in sorted(Random(seed).sample(range(len(names)), sample))]
    candidates = [Candidate(answers[name].task, answers[name].code, selected_axes) for name in names]
    with open_executor(rules, jobs, cluster) as executor:
        cache_directory = CACHE_DIRECTORY if cache else None
        measurers = [
            Measurer(rules, executor, opened_engine, Cache(cache_directory), on_progress=on_progress)
            for opened_engine in engines
        ]
        # Reject an unusable engine before the other engine does any work.
        for measurer in measurers:
            measurer.get_setup(candidates[0].task.category)
        first, second = (measurer.judge_candidates(candidates) for measurer in measurers)
    pairs = dict(zip(names, zip(first, second, strict=True), strict=True))
    return _compare_verdicts((engines[0].name, engines[1].name), pairs, selected_axes)


def _load_run_answers(path: Path) -> tuple[Rules, dict[str, Candidate]]:
    evidence = Evidence.read(Run.open(path, SUITE_NAME))
    return evidence.rules, {
        format_record_name(*key): Candidate(evidence.tasks[key[0]], answer["code"]["text"])
        for key, answer in evidence.answers.items()
        if "code" in answer
    }


def _load_bank_answers(bank: Path | None) -> tuple[Rules, dict[str, Candidate]]:
    tasks, rules = load_bank(bank), load_rules()
    answers = {
        f"{task.id} {file}": Candidate(task, task.files[file])
        for task in tasks.values()
        for file in (CANONICAL_FILE, BASELINE_FILE)
        if file in task.files
    }
    for result, answer in load_sample_experiment().iter_answers() if bank is None else ():
        name = format_record_name(result.task_id, result.model_name, answer.run_index)
        task = tasks[result.task_id]
        extraction = extract_code(answer.response or "", rules.protocol.extraction, task.entry_point_patterns)
        answers[name] = Candidate(task, extraction.code)
    return rules, answers


def _compare_verdicts(
    engines: tuple[str, str], pairs: dict[str, tuple[Verdict, Verdict]], axes: Sequence[str]
) -> CrosscheckResult:
    result = CrosscheckResult(engines, len(pairs), {}, [], {})
    for name, pair in pairs.items():
        if gaps := [
            f"{engine}: {_get_gap_reason(verdict)}"
            for engine, verdict in zip(engines, pair, strict=True)
            if has_gap(verdict)
        ]:
            result.not_measured[name] = "; ".join(gaps)
            continue
        first, second = ({COMPILES: verdict["compiles"], **verdict["scores"]} for verdict in pair)
        for field in (COMPILES, *axes):
            values = first[field], second[field]
            if values != (None, None):
                agreed, compared = result.agreement.get(field, (0, 0))
                result.agreement[field] = agreed + (values[0] == values[1]), compared + 1
            if values[0] != values[1]:
                outcomes = _describe_outcome(pair[0], field), _describe_outcome(pair[1], field)
                result.differences.append(Difference(name, field, values, outcomes))
    return result


def _get_gap_reason(verdict: Verdict) -> str:
    return next(gap["reason"] for gap in verdict["not_measured"].values() if gap["blame"] != "subject")


def _describe_outcome(verdict: Verdict, field: str) -> str:
    if field in verdict["not_measured"]:
        return verdict["not_measured"][field]["reason"]
    if field == "O":
        detail = verdict["detail"]["O"]
        return detail.get("note") or detail.get("decided_by") or f"costs {detail['costs']}"
    return verdict["outcome"]["message"] or verdict["outcome"]["code"]
