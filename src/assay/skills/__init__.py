"""Evaluate an agent skill under enforced isolation, with verbatim evidence.

`schema` defines the suite file. `load`, `collect`, `judge` and `render` are the stages that `suite` connects
to the common run lifecycle.
"""

from assay.agents import AgentSetup
from assay.skills.api import rejudge, run_suite
from assay.skills.report_schema import SkillReport
from assay.skills.schema import FailureClass

__all__ = ["AgentSetup", "FailureClass", "SkillReport", "rejudge", "run_suite"]
