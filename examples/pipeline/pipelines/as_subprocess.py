"""--pipeline "command:python examples/pipeline/pipelines/as_subprocess.py"

Reads one JSON line per case from stdin, and writes one to stdout. Logs must go to stderr.
"""

import json
import sys

from grep_qa import answer_query

for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(answer_query(request["query"], request["mode"], request["repo_path"])), flush=True)
