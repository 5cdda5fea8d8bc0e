"""Ranking quality and abstention of the built-in pipeline, with default settings.

    python benchmarks/pipeline/retrieval.py CHECKOUTS LABELS.json... [--code-only] [--worst N]

A label file names a repository, a revision, the directory to index and each query's relevant files.
CHECKOUTS has that revision in a directory named after the file: `sweqa_flask` for `sweqa_flask.json`.
"""

import argparse
import json
import os
import random
import re
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from assay.codeqa import AnswerMode, CodeQA, Snapshot, index, words
from assay.core.bootstrap import compute_mean_interval
from assay.pipeline.judge.metrics import compute_ranking_metrics

ABSENT_NAME_TEMPLATES = (
    "Where is {} defined?",
    "How does {} work?",
    "who calls {}",
    "Which tests cover `{}`?",
    "What does {} return when its argument is empty?",
    "What do the docs say about {}?",
    "Why does {} keep its own copy of the state instead of sharing it with the objects that create it?",
    "How does {real} use {}?",
    "What is the relationship between {real} and {} when the same operation is repeated with other options?",
    "{}",
    "Как работает {}?",
    "Где используется {}?",
    "покажи определение {}",
    "Есть ли тесты на {}?",
)
ABSENT_NAMES_PER_REPOSITORY = 100
ABSENT_TOPICS = Path(__file__).parents[1] / "data" / "absent_topics.txt"


def generate_absent_name_queries(root, snapshot):
    """Yield queries about names that are recombined from existing ones and occur nowhere in `root`."""
    rng = random.Random(0)
    text = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())
    text = text.decode(errors="replace").lower().replace("_", "")
    names = sorted({symbol.short_name for (_, symbol), *_ in snapshot.definitions_by_name.values()})
    names = [
        name
        for name in names
        if len(words.split_identifier(name)) > 1 and re.match(r"(?i)(?!test)[^\W_]", name)
    ]
    query_count = 0
    while query_count < ABSENT_NAMES_PER_REPOSITORY:
        first, second, real = rng.sample(names, 3)
        pieces = [*words.split_identifier(first)[:2], words.split_identifier(second)[-1]]
        if "".join(pieces) not in text:
            name = "_".join(pieces) if first.islower() else "".join(map(str.title, pieces))
            yield ABSENT_NAME_TEMPLATES[query_count % len(ABSENT_NAME_TEMPLATES)].format(name, real=real)
            query_count += 1


def measure_repository(labels, checkouts, code_only):
    label_data = json.loads(labels.read_text(encoding="utf-8"))
    root = checkouts / labels.stem / label_data["root"]
    non_code_files = [
        path for path in root.rglob("*") if path.is_file() and path.suffix not in (".py", ".go")
    ]
    with Snapshot(index(root, exclude=non_code_files if code_only else ()).rag_session_id) as snapshot:
        pipeline, rows = CodeQA(snapshot), []
        for item in label_data["queries"]:
            answer = pipeline.ask(item["query"])
            paths = list(dict.fromkeys(hit.path for hit in answer.hits))
            figures = compute_ranking_metrics(paths, set(item["relevant"]), 10)
            rows.append(item | figures | {"paths": paths, "intent": answer.route.intent, "mode": answer.mode})
        topics = ABSENT_TOPICS.read_text(encoding="utf-8").splitlines()
        query_sets = (generate_absent_name_queries(root, snapshot), topics)
        return rows, *([pipeline.ask(query).mode for query in queries] for queries in query_sets)


def format_abstentions(modes):
    return f"{sum(mode is not AnswerMode.NORMAL for mode in modes)} of {len(modes)}"


def print_summary(name, rows, symbols, topics):
    values = [row["ndcg"] for row in rows]
    interval = compute_mean_interval(values)
    print(
        f"{name:16} NDCG@10 {fmean(values):.3f} ({interval.low:.3f} to {interval.high:.3f}),"
        f" MRR {fmean(row['mrr'] for row in rows):.3f};"
        f" abstains on {format_abstentions([row['mode'] for row in rows])} labelled,"
        f" {format_abstentions(symbols)} absent symbols, {format_abstentions(topics)} absent topics"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("labels", type=Path, nargs="+")
    parser.add_argument("--code-only", action="store_true", help="index only .py and .go files")
    parser.add_argument("--worst", type=int, default=0, help="list this many queries of each file")
    options = parser.parse_args()
    groups = defaultdict(lambda: ([], [], []))
    for labels in options.labels:
        rows, *absent = measure_repository(labels, options.checkouts, options.code_only)
        print_summary(labels.stem, rows, *absent)
        for row in sorted(rows, key=lambda row: row["ndcg"])[: options.worst]:
            print(f"  {row['ndcg']:.2f} {row['intent']} {row['mode']}: {row['query']}")
            print(f"       expected {row['relevant']}, got {row['paths'][:5]}")
        for total, part in zip(groups[labels.stem.partition("_")[0]], (rows, *absent), strict=True):
            total += part
    for name, totals in groups.items():
        print_summary(f"{name}, all", *totals)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["ASSAY_INDEX_DIR"]:
        main()
