"""The supervisor's limits without confinement: for `none`, and inside a container."""

import os
from collections.abc import Sequence

from assay.sandbox.protocol import UNCONFINED_GAP
from assay.sandbox.supervisor import linux
from assay.sandbox.supervisor.confinement import Confinement


class LimitsOnly(Confinement):
    @staticmethod
    def list_gaps() -> Sequence[str]:
        return [UNCONFINED_GAP]

    def confine_child(self) -> Sequence[str]:
        # A container's supervisor hides its memory, but the tracer has to read that of this child.
        linux.prctl(linux.PR_SET_DUMPABLE, 1)
        os.chdir(self.job.cwd)
        return self.job.command
