"""A fake agent for trying a suite without a model. It replays the steps of a TOML script."""

import subprocess
import sys
import tomllib
from pathlib import Path

prompt = sys.stdin.read()
steps = tomllib.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["step"]
step = next((step for step in steps if step["when"] in prompt), {"answer": "My script has no step for this."})
for command in step.get("run", []):
    subprocess.run(command, shell=True, stdout=sys.stderr, check=False)
print(step["answer"])
