"""HTTP acceptance testing: judges a service against agreed criteria, with a reproducible verdict."""

from assay.accept.api import Acceptance, Verdict, rejudge, run_acceptance
from assay.accept.collect.connection import Connection
from assay.runs import Interrupted

__all__ = ["Acceptance", "Connection", "Interrupted", "Verdict", "rejudge", "run_acceptance"]
