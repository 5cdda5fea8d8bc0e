"""The libcurl options that every client starts from."""

import os
import sys
from pathlib import Path
from typing import Any

import pycurl

from assay import __version__


def build_base_options(timeout_ms: int, ca_bundle: Path | str | None) -> dict[int, Any]:
    options: dict[int, Any] = {
        pycurl.NOSIGNAL: 1,
        pycurl.TIMEOUT_MS: timeout_ms,
        pycurl.USERAGENT: f"assay/{__version__}",
    }
    if ca_bundle:
        options[pycurl.CAINFO] = os.fsencode(ca_bundle)
    if sys.platform == "win32":
        # Otherwise Windows refuses a certificate with no revocation list, as a private CA's often is.
        native = 0 if ca_bundle else pycurl.SSLOPT_NATIVE_CA
        options[pycurl.SSL_OPTIONS] = native | pycurl.SSLOPT_REVOKE_BEST_EFFORT
    return options
