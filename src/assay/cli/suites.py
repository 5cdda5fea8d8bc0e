"""The registry through which `assay verify` and `assay diff` find the suite of a run."""

from collections.abc import Callable, Mapping
from typing import Any
lazy from importlib.metadata import entry_points

from assay.core.errors import InputError, describe_unknown
from assay.runs.store import MANIFEST_FILE, Run
from assay.runs.suite import Suite
lazy from assay.accept.suite import AcceptSuite
lazy from assay.bench.suite import BenchSuite
lazy from assay.pipeline.suite import PipelineSuite
lazy from assay.skills.suite import SkillSuite

# Another package registers its Suite class in this group, under the suite's name.
ENTRY_POINT_GROUP = "assay.suites"
# The lambdas defer each import until its suite is needed.
BUILT_IN_SUITES: Mapping[str, Callable[[], Suite[Any, Any, Any]]] = frozendict(
    bench=lambda: BenchSuite(),
    accept=lambda: AcceptSuite(),
    skill=lambda: SkillSuite(),
    pipeline=lambda: PipelineSuite(),
)


def find_suite(run: Run) -> Suite[Any, Any, Any]:
    name = run.manifest.suite
    if name in BUILT_IN_SUITES:
        return BUILT_IN_SUITES[name]()
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        cause = describe_unknown("suite", name, [*BUILT_IN_SUITES, *installed.names])
        raise InputError(cause, run.path / MANIFEST_FILE)
    suite: Suite[Any, Any, Any] = installed[name].load()()
    return suite
