"""Builds the experiment file from the checkpoint. Every total is recomputed from the replies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

from assay import __version__
from assay.bench.generation.checkpoint import AnswerKey, AnswerState, ExperimentSetup, sum_unconfirmed_cost
from assay.bench.generation.dialogue import Exchange
from assay.bench.scoring.experiment import Experiment
from assay.core.hashing import compute_digest
from assay.models import Usage

NOT_REQUESTED = "not asked yet: continue the experiment with --resume"


def build_experiment(
    name: str, setup: ExperimentSetup, answers: Mapping[AnswerKey, AnswerState]
) -> Experiment:
    results = [
        _build_task_result(setup, task, model, answers) for task in setup.tasks for model in setup.models
    ]
    runs = [run for result in results for run in result["runs"]]
    models = {key: model.model_dump(exclude={"lookup", "base_url"}) for key, model in setup.models.items()}
    return Experiment.model_validate(
        {
            "experiment_name": name,
            "category": setup.category,
            "timestamp": setup.created,
            "assay_version": __version__,
            "edition": setup.edition,
            "axes": setup.axes,
            "models_used": list(setup.models),
            "tasks_count": len(setup.tasks),
            "runs_per_task": setup.runs,
            "task_results": results,
            "total_tokens": _sum_over_runs(runs, "tokens_total"),
            "total_cost": _sum_over_runs(runs, "cost_total"),
            "total_time": round(sum(run["elapsed_time"] for run in runs), 3),
            "unconfirmed_cost": sum_unconfirmed_cost(answers),
            "models": models,
            "prompts": {key: task.messages for key, task in setup.tasks.items()},
        }
    )


def _sum_known(values: Iterable[Any]) -> Any:
    """Return the sum of `values`, or None if there are none or any of them is None."""
    items = list(values)
    return sum(items) if items and None not in items else None


def _sum_over_runs(runs: Iterable[Mapping[str, Any]], key: str) -> Any:
    return _sum_known(run[key] for run in runs if run["requests"])


def _build_task_result(
    setup: ExperimentSetup, task: str, model: str, answers: Mapping[AnswerKey, AnswerState]
) -> dict[str, Any]:
    keys = [AnswerKey(task, model, run) for run in range(setup.runs)]
    runs = [_build_run(setup, key, answers[key]) for key in keys]
    answered = [run for run in runs if run["success"]]
    answered_seconds = sum(run["elapsed_time"] for run in answered)
    objects = {*setup.tasks[task].shown, *(name for key in keys for name in answers[key].opened_objects)}
    tool_replies = [
        exchange.reply for key in keys for exchange in answers[key].exchanges if exchange.reply.tool_calls
    ]
    return {
        "task_id": task,
        "task_name": setup.tasks[task].name,
        "model_id": setup.models[model].id,
        "model_name": model,
        "context_loaded": bool(objects),
        "context_objects": sorted(objects),
        "context_analysis_cost": _sum_known(reply.cost for reply in tool_replies) if tool_replies else 0.0,
        "runs": runs,
        "determinism": _summarize_determinism([run["response_hash"] for run in answered]),
        "total_tokens": _sum_over_runs(runs, "tokens_total"),
        "total_cost": _sum_over_runs(runs, "cost_total"),
        "avg_time": round(answered_seconds / len(answered), 3) if answered else None,
    }


def _summarize_determinism(hashes: list[str]) -> dict[str, Any]:
    counts = Counter(hashes)
    most_common_hash, most_common_count = counts.most_common(1)[0] if hashes else (None, 0)
    return {
        "total_runs": len(hashes),
        "unique_responses": len(counts),
        "match_rate": most_common_count / len(hashes) if hashes else None,
        "most_common_hash": most_common_hash,
        "most_common_count": most_common_count,
        "hashes": hashes,
    }


def _build_run(setup: ExperimentSetup, key: AnswerKey, answer: AnswerState) -> dict[str, Any]:
    replies = [exchange.reply for exchange in answer.exchanges]
    response = replies[-1].text if answer.done else ""
    usages = [reply.usage for reply in replies if reply.usage]
    usage = sum(usages, Usage()) if usages and len(usages) == len(replies) else None
    cost: Decimal | None = _sum_known(reply.cost for reply in replies)
    input_cost: Decimal | None = _sum_known(answer.input_costs)
    parameters = setup.get_parameters(key)
    run = {
        "run_index": key.run,
        "seed": parameters.get("seed"),
        "temperature": parameters.get("temperature"),
        "response": response,
        "response_hash": compute_digest(response),
        "tokens_input": usage and usage.input,
        "tokens_output": usage and usage.output,
        "tokens_total": usage and usage.input + usage.output,
        "elapsed_time": round(sum(reply.seconds for reply in replies), 3),
        "cost_input": input_cost,
        "cost_output": None if cost is None or input_cost is None else cost - input_cost,
        "cost_total": cost,
        "success": answer.done,
        "error": None if answer.done else answer.error or NOT_REQUESTED,
        "finish_reason": replies[-1].finish.value if answer.done else None,
        "served_by": replies[-1].served_by if replies else None,
        "requests": len(replies),
        "failed_attempts": answer.failed_attempts,
        "tool_calls": _list_tool_calls(answer.exchanges),
    }
    if setup.repairs:
        repair_indexes = [index for index, exchange in enumerate(answer.exchanges) if exchange.turn.repair]
        run["repairs"] = len(repair_indexes)
        if repair_indexes:
            run["first_response"] = replies[repair_indexes[0] - 1].text
        else:
            run["first_response"] = response if answer.done else None
    return run


def _list_tool_calls(exchanges: Sequence[Exchange]) -> list[dict[str, str]]:
    calls = (call for exchange in exchanges for call in exchange.reply.tool_calls)
    return [{"name": call.name, "arguments": call.arguments} for call in calls]
