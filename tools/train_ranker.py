"""Fit the weights of the retriever's signals, and measure them by leaving one repository out.

    python tools/train_ranker.py CHECKOUTS LABELS.json... [--write]

The arguments are those of benchmarks/pipeline/retrieval.py. Each repository is ranked with weights that were
fitted to the other repositories. `--write` stores the weights fitted to all of them in ranking.toml.
It needs NumPy and SciPy, which come with the development dependencies.
"""

import argparse
import json
import re
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy import optimize

from assay.codeqa import CodeQA, Snapshot, index
from assay.codeqa.retrieval.search_state import select_top
from assay.codeqa.rules import DATA_DIRECTORY, load_rules
from assay.pipeline.judge.metrics import compute_ranking_metrics

# The fit starts from these (short, long) weights and is penalized for leaving them. Other signals start at 0.
PRIOR_WEIGHTS = {
    "best_chunk": (1.0, 1.0),
    "whole_file": (0.6, 1.5),
    "file_name": (0.8, 0.6),
    "folder_name": (0.2, 0.2),
    "further_chunks": (0.4, 0.4),
    "words_in_chunk": (0.3, 0.3),
    "words_in_file": (0.3, 0.3),
    "defines": (1.0, 1.2),
    "defines_possible": (0.5, 0.2),
    "handles_event": (0.5, 0.5),
    "named_file": (1.5, 1.5),
    "mentions": (0.4, 0.4),
    "referenced": (0.4, 0.5),
    "counterpart": (0.3, 0.4),
    "intended": (2.5, 2.0),
}
L2_PENALTY = 15
SOFTMAX_SCALE = 3
CANDIDATE_COUNT = 25


class Example(NamedTuple):
    repository: str
    is_long: bool
    # One row per candidate file: its signals, times the weight of its role.
    features: np.ndarray
    is_relevant: np.ndarray


def build_example(pipeline, snapshot, repository, item):
    """Return the candidates for `item`, or None if none of them is relevant."""
    state, scores = pipeline.rank_files(item["query"])
    if not scores:
        return None
    names, files = list(load_rules("ranking")["signals"]), select_top(scores, CANDIDATE_COUNT)
    features = np.zeros((len(files), len(names)))
    for name, values in state.signals:
        features[:, names.index(name)] += [values.get(file, 0) for file in files]
    features *= [[scores[file] / (state.file_scores[file] or 1)] for file in files]
    is_relevant = np.array([snapshot.layout.files[file].path in item["relevant"] for file in files])
    return Example(repository, state.question.is_long, features, is_relevant) if is_relevant.any() else None


def fit_column(examples, prior):
    """Minimize the softmax loss of each relevant file against its question's irrelevant files."""

    def compute_loss(weights):
        loss, gradient = L2_PENALTY * np.sum((weights - prior) ** 2), 2 * L2_PENALTY * (weights - prior)
        for _, _, features, is_relevant in examples:
            scores = SOFTMAX_SCALE * features @ weights
            odds = np.exp(scores - scores.max())
            totals = odds[is_relevant] + odds[~is_relevant].sum()
            probabilities = odds[is_relevant] / totals
            loss -= np.log(probabilities).mean()
            slopes = odds * (1 / totals).mean()
            slopes[is_relevant] = (probabilities - 1) / len(totals)
            gradient += SOFTMAX_SCALE * slopes @ features
        return loss, gradient

    return optimize.minimize(compute_loss, prior, jac=True, bounds=[(0, None)] * len(prior), tol=1e-5).x


def fit_weights(examples, priors):
    columns = [
        fit_column(
            [example for example in examples if example.is_long == is_long],
            np.array([pair[is_long] for pair in priors.values()], dtype=float),
        )
        for is_long in (False, True)
    ]
    return dict(zip(priors, np.column_stack(columns).round(2).tolist(), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    rules = load_rules("ranking")
    rules["signals"] = priors = {name: PRIOR_WEIGHTS.get(name, (0, 0)) for name in rules["signals"]}
    examples, cases_by_repository, ndcg_by_set = [], defaultdict(list), defaultdict(list)
    with ExitStack() as exit_stack:
        for path in options.labels:
            labels = json.loads(path.read_text(encoding="utf-8"))
            session_id = index(options.checkouts / path.stem / labels["root"]).rag_session_id
            pipeline = CodeQA(snapshot := exit_stack.enter_context(Snapshot(session_id)))
            for item in labels["queries"]:
                examples += filter(None, [build_example(pipeline, snapshot, labels["repository"], item)])
                cases_by_repository[labels["repository"]].append(
                    (path.stem.partition("_")[0], pipeline, item)
                )
        for repository, cases in cases_by_repository.items():
            other_examples = [example for example in examples if example.repository != repository]
            rules["signals"] = fit_weights(other_examples, priors)
            for set_name, pipeline, item in cases:
                paths = [hit.path for hit in pipeline.retrieve(item["query"]).hits]
                ndcg_by_set[set_name].append(compute_ranking_metrics(paths, item["relevant"], 10)["ndcg"])
    for set_name, values in ndcg_by_set.items():
        print(f"{set_name:8} held-out NDCG@10 {fmean(values):.3f} over {len(values)} questions")
    if options.write:
        path = DATA_DIRECTORY / "ranking.toml"
        text = path.read_text(encoding="utf-8")
        for name, pair in fit_weights(examples, priors).items():
            text = re.sub(rf"(?m)^{name} = \[.*\]$", f"{name} = {pair}", text)
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
