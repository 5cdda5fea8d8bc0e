"""The router's accuracy on held-out queries. Only totals are printed, so that the queries stay held out.

python benchmarks/pipeline/intents.py [QUERIES.json]
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from assay.codeqa.query.question import parse_question
from assay.codeqa.query.router import classify_question

sys.path.append(str(Path(__file__).parents[2] / "tools"))
from train_router import iter_examples

QUERIES = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "data" / "intent_queries.json"


def tokenize_query(query):
    return tuple(re.findall(r"\w+", parse_question(query).masked_text))


training_queries = {tokenize_query(query) for query, _, _ in iter_examples()}
groups = defaultdict(list)
for item in json.loads(QUERIES.read_text(encoding="utf-8")):
    route = classify_question(parse_question(item["query"]))
    # A test query can coincide with a training query once the names in both are masked.
    novelty = "wording shared" if tokenize_query(item["query"]) in training_queries else "wording new"
    for group in ("all", novelty, item["language"], item["intent"]):
        groups[group].append(route.intent == item["intent"])
    groups["sub-intent"].append(route.sub_intent == item["sub_intent"])
for group, results in sorted(groups.items()):
    print(f"{group:14} {sum(results):3} of {len(results):3}  {sum(results) / len(results):.1%}")
