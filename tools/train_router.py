"""Fit the router's weights to router_examples.txt by softmax regression.

    python tools/train_router.py            writes src/assay/codeqa/data/router_weights.tsv
    python tools/train_router.py --folds 5  writes nothing, and lists the errors of a cross-validation

It needs NumPy and SciPy, which come with the development dependencies.
"""

import argparse
import random
import re
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from assay.codeqa.query.question import parse_question
from assay.codeqa.query.router import WEIGHT_SCALE, WEIGHTS_PATH, Intent, extract_features

L2_PENALTY = 0.3
# A feature whose weights are all smaller than this is omitted from the file.
MIN_WEIGHT = 0.04
# The number of questions that are generated from a line with this placeholder.
EXPANSION_COUNTS = {"{topic}": 5, "{тема}": 5, "{term}": 25, "{things}": 15, "{что}": 15}
# Each line is also trained with one of these prefixes, which carry no intent. The first tuple is Russian.
NEUTRAL_PREFIXES = (
    ("подскажи,", "слушай, а", "привет!", "скажи, пожалуйста,", "а", "вопрос:", "не подскажешь,", "кстати,"),
    ("hey,", "quick question:", "can you tell me", "ok so", "I'd like to know", "please", "hi!", "btw"),
)
INTENTS = list(Intent)


def iter_examples():
    """Yield (question, intent index, index of the template line that the question was generated from)."""
    sections = {}
    for line in Path(__file__).with_name("router_examples.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = sections[line.strip("[]")] = []
        elif not line.startswith("#"):
            section.append(line)
    fillers = sections | {"symbol": ["some_name"], "file": ["src/some.py"]}
    rng = random.Random(0)
    lines = [(line, label) for label, intent in enumerate(INTENTS) for line in sections[intent]]
    for line_index, (line, label) in enumerate(lines):
        counts = [count for placeholder, count in EXPANSION_COUNTS.items() if placeholder in line]
        for _ in range(max(counts, default=1)):
            query = re.sub(r"{(\w+)}", lambda match: rng.choice(fillers[match[1]]), line)
            yield query, label, line_index
        prefix = rng.choice(NEUTRAL_PREFIXES[query.isascii()])
        yield f"{prefix} {query}", label, line_index


def fit_weights(feature_matrix, labels):
    one_hot_labels = np.eye(len(INTENTS))[labels]

    def compute_loss(flat_weights):
        weights = flat_weights.reshape(-1, len(INTENTS))
        log_probabilities = special.log_softmax(feature_matrix @ weights, axis=1)
        gradient = feature_matrix.T @ (np.exp(log_probabilities) - one_hot_labels) + 2 * L2_PENALTY * weights
        return L2_PENALTY * (weights**2).sum() - (one_hot_labels * log_probabilities).sum(), gradient.ravel()

    initial_weights = np.zeros(feature_matrix.shape[1] * len(INTENTS))
    result = optimize.minimize(
        compute_loss, initial_weights, jac=True, method="L-BFGS-B", options={"maxiter": 80, "maxcor": 5}
    )
    return result.x.reshape(-1, len(INTENTS))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folds", type=int)
    folds = parser.parse_args().folds
    queries, labels, line_indexes = map(np.array, zip(*iter_examples(), strict=True))
    feature_lists = [sorted(extract_features(parse_question(query))) for query in queries]
    columns = {
        name: index for index, name in enumerate(sorted({name for names in feature_lists for name in names}))
    }
    nonzero_cells = np.array(
        [(row, columns[name]) for row, names in enumerate(feature_lists) for name in names]
    )
    feature_matrix = sparse.csr_array((np.ones(len(nonzero_cells)), nonzero_cells.T))
    if not folds:
        lines = (
            f"{name}\t{' '.join(str(round(weight * WEIGHT_SCALE)) for weight in weights)}\n"
            for name, weights in zip(columns, fit_weights(feature_matrix, labels), strict=True)
            if abs(weights).max() >= MIN_WEIGHT or name == "^"
        )
        WEIGHTS_PATH.write_text("".join(lines), encoding="utf-8")
        return
    fold_by_example, predictions = line_indexes % folds, labels.copy()
    for test_mask in (fold_by_example == fold for fold in range(folds)):
        fold_weights = fit_weights(feature_matrix[~test_mask], labels[~test_mask])
        predictions[test_mask] = (feature_matrix[test_mask] @ fold_weights).argmax(axis=1)
    for index in np.flatnonzero(predictions != labels):
        print(f"{INTENTS[labels[index]]} as {INTENTS[predictions[index]]}: {queries[index]}")
    print(f"accuracy {(predictions == labels).mean():.1%} of {len(labels)}")


if __name__ == "__main__":
    main()
