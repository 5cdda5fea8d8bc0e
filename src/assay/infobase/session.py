"""Opens a BSL session that runs server code against an infobase."""

from datetime import datetime
from typing import Final

from assay.bsl.dialect import ONEC
from assay.bsl.runtime.context import Limits
from assay.bsl.session import Session
from assay.infobase.platform import PLATFORM
from assay.infobase.storage.database import Infobase
lazy from assay.infobase.project.loading import attach_modules

# The clock is fixed so that verdicts do not depend on the current date. Fixture dates default to it.
DEFAULT_NOW: Final = datetime(2026, 7, 15, 12)


def open_session(
    infobase: Infobase, limits: Limits | None = None, now: datetime = DEFAULT_NOW
) -> Session[Infobase]:
    session = Session[Infobase](ONEC, limits, now, library=PLATFORM, host=infobase)
    if infobase.configuration.project is not None:
        attach_modules(session)
    return session
