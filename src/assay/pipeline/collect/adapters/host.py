"""Serves a Python pipeline over stdin and stdout, so that a crash or a hang cannot abort the run."""

import asyncio
import inspect
import json
import os
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from typing import Any

from assay.core import exact_json
from assay.pipeline.schema.contract import Mode, Request, format_crash


def _load_pipeline(target: str) -> Any:
    source, _, name = target.rpartition(":")
    file = Path(source)
    if file.suffix == ".py" and not file.is_file():
        sys.exit(f"no such file: {source}")
    sys.path.insert(0, str(file.resolve().parent if file.suffix == ".py" else Path.cwd()))
    attribute = attrgetter(name)(import_module(file.stem if file.suffix == ".py" else source))
    pipeline = attribute() if inspect.isclass(attribute) else attribute
    if not callable(pipeline):
        sys.exit(f"{name} cannot be called; a pipeline is a function or an object with __call__")
    return pipeline


def serve_requests(target: str) -> None:
    # Redirect stdout to stderr, so that the pipeline's own output is not parsed as a response.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    pipeline = _load_pipeline(target)
    with replies, asyncio.Runner() as loop:
        replies.write(b"\n")
        replies.flush()
        for line in sys.stdin.buffer:
            fields = json.loads(line)
            try:
                response = pipeline(Request(**fields | {"mode": Mode(fields["mode"])}))
                reply = exact_json.dumps(loop.run(response) if inspect.iscoroutine(response) else response)
            except Exception as error:
                # Exiting would reload the pipeline, and possibly its models, for the next case.
                reply = exact_json.dumps({"error": format_crash(error)})
            replies.write(exact_json.encode_text(reply) + b"\n")
            replies.flush()


if __name__ == "__main__":
    serve_requests(sys.argv[1])
