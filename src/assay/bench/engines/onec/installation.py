"""Locates the user's 1C container image and probes its version."""

import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Final

from assay.bench.engines.sandboxing import get_sandbox
from assay.core.errors import InputError
from assay.sandbox import Job, Limits, SandboxError

IMAGE_VARIABLE: Final = "ASSAY_1C_IMAGE"
# The launcher script that the Dockerfile installs.
PROGRAM: Final = "assay-1cv8"
DOCKERFILE: Final = Path(__file__).with_name("Dockerfile")

_MIN_VERSION: Final = (8, 3, 27)
_PROBE_TIMEOUT_SECONDS: Final = 120


@dataclass(frozen=True, slots=True)
class Installation:
    sandbox: str
    image: str
    version: str


def find_installation(sandbox: str, image: str | None) -> Installation:
    """Probe `image`, or else $ASSAY_1C_IMAGE.

    There is no default image, so that no container daemon is contacted until the user has configured one.
    """
    if not (image_name := image or os.environ.get(IMAGE_VARIABLE)):
        raise InputError(f"{IMAGE_VARIABLE} is not set; set it to a 1C image built from {DOCKERFILE}")
    return _probe_image(sandbox, image_name)


@cache
def _probe_image(sandbox: str, image: str) -> Installation:
    if not re.fullmatch(r"\w[\w./:@-]*", image, re.ASCII):
        raise InputError(f"{IMAGE_VARIABLE} is {image!r}, which is not the name of an image")
    try:
        container_engine = get_sandbox(sandbox)
    except SandboxError as error:
        raise InputError(f"the 1c engine needs Docker or Podman: {error}") from None
    hint = f"build it with `{container_engine.name} build -t {image} -f {DOCKERFILE} INSTALLER_DIRECTORY`"
    try:
        result = container_engine.run(
            Job([PROGRAM, "--version"], Path("/"), limits=Limits(_PROBE_TIMEOUT_SECONDS), image=image)
        )
    except SandboxError as error:
        raise InputError(f"the image {image} does not start ({error}); {hint}") from None
    version = result.stdout.decode(errors="replace").strip()
    if not re.fullmatch(r"\d+(\.\d+){3}", version, re.ASCII):
        raise InputError(f"the image {image} does not report its 1C version; {hint}")
    if tuple(map(int, version.split("."))) < _MIN_VERSION:
        min_version = ".".join(map(str, _MIN_VERSION))
        raise InputError(f"the image {image} has 1C {version}, and category B needs {min_version} or later")
    return Installation(sandbox, image, version)
