"""Adapters that call a pipeline. Each is a callable that implements the `Pipeline` protocol."""

import os
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from assay.core.errors import InputError
from assay.core.secrets import register_inline_secrets
from assay.pipeline.schema.contract import Pipeline
lazy from assay.pipeline.collect.adapters.command import CommandAdapter
lazy from assay.pipeline.collect.adapters.endpoint import EndpointAdapter

DEFAULT_TIMEOUT = 120.0


@contextmanager
def connect_pipeline(
    spec: str, *, timeout: float = DEFAULT_TIMEOUT, pass_env: Sequence[str] = (), token_env: str | None = None
) -> Iterator[Pipeline]:
    """Yield an adapter for `spec`: `python:FILE_OR_MODULE:NAME`, `command:PROGRAM ARGUMENTS` or a URL."""
    register_inline_secrets(spec)
    scheme, _, target = spec.partition(":")
    if scheme in ("http", "https"):
        yield EndpointAdapter(spec, timeout, token_env)
        return

    if scheme == "python" and ":" in target:
        arguments = [sys.executable, "-P", "-m", "assay.pipeline.collect.adapters.host", target]
    elif scheme == "command" and target.strip():
        try:
            # A backslash is a path separator on Windows, not an escape.
            arguments = shlex.split(target.replace("\\", "\\\\") if os.name == "nt" else target)
        except ValueError as error:
            raise InputError(f"cannot parse the pipeline's command: {error}") from None
    else:
        raise InputError(
            f"cannot parse the pipeline {spec!r}; expected python:FILE_OR_MODULE:NAME, "
            "command:PROGRAM ARGUMENTS, or a URL that starts with http:// or https://"
        )
    with closing(CommandAdapter(arguments, timeout, pass_env, signals_ready=scheme == "python")) as adapter:
        yield adapter
