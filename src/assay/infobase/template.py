"""Builds a task's infobase once, as a SQLite image, and opens each session on a private copy of it."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.runtime import messages
from assay.bsl.runtime.context import Limits, get_context
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import Value
from assay.bsl.session import Session
from assay.core.loading import Document, read_document
from assay.infobase.fixtures.spec import FixturesSpec, GrowthSpec
from assay.infobase.fixtures.writer import FixtureWriter, write_initial_data
from assay.infobase.metadata.model import Configuration, Kind
from assay.infobase.metadata.spec import ConfigSpec, SpecError
from assay.infobase.metadata.spec_loader import build_configuration
from assay.infobase.objects.managers import ItemManager
from assay.infobase.objects.reference_members import REFERENCE_CLASSES
from assay.infobase.objects.session_state import get_session_state
from assay.infobase.platform import PLATFORM
from assay.infobase.session import DEFAULT_NOW, open_session
from assay.infobase.storage.database import Infobase, get_infobase
lazy from assay.infobase.metadata.project import Project
lazy from assay.infobase.metadata.project_loader import ProjectConfiguration

# The clock advances by this much after the fixtures load. Otherwise a balance at `ТекущаяДата()` would
# exclude the fixture records that have the default date.
LOADING_TIME: Final = timedelta(minutes=1)

# The tables of a small `config_spec.yaml` are created in the image, which is faster than once per session.
_MAX_PRECREATED_TABLES: Final = 100

_EMPTY_CONFIG: Final = Document(Path("config_spec.yaml"), "", {})


@contextmanager
def _locate_errors(document: Document, *path_prefix: str) -> Iterator[None]:
    """Convert a `SpecError` to an `InputError` that gives the file and line in `document`."""
    try:
        yield
    except SpecError as error:
        raise document.make_error(str(error), *path_prefix, *error.path) from None


@contextmanager
def _disable_events() -> Iterator[None]:
    """Fixtures are data: they must not depend on the project's handlers, which may be the code under test."""
    state = get_session_state()
    modules, state.modules = state.modules, None
    try:
        yield
    finally:
        state.modules = modules


def _load_configuration(config: Document | Project) -> Configuration:
    if not isinstance(config, Document):
        return ProjectConfiguration(config, REFERENCE_CLASSES)
    with _locate_errors(config):
        return build_configuration(config.validate_as(ConfigSpec), REFERENCE_CLASSES)


class InfobaseTemplate:
    """A configuration with two database images: `empty_image` without the fixtures, and `image` with them.

    An image holds only the tables in use, and is None if there are none. An invalid input file raises
    `InputError`.
    """

    def __init__(
        self,
        config: Document | Project = _EMPTY_CONFIG,
        fixtures: Document | None = None,
        now: datetime = DEFAULT_NOW,
    ) -> None:
        self.configuration = _load_configuration(config)
        self.now = now
        self._fixtures = fixtures if fixtures and fixtures.data is not None else None
        with self._open_build_session(None) as infobase:
            if self.configuration.project is None:
                if len(self.configuration.tables) <= _MAX_PRECREATED_TABLES:
                    for table in self.configuration.tables:
                        infobase.create_table(table)
                write_initial_data()
            self.empty_image = infobase.save_image()
            self._aliases = self._write_fixtures().aliases
            self.image = infobase.save_image()

    @classmethod
    def read(cls, directory: Path, now: datetime = DEFAULT_NOW) -> InfobaseTemplate:
        fixtures = directory / "fixtures.yaml"
        config = read_document(directory / "config_spec.yaml")
        return cls(config, read_document(fixtures) if fixtures.exists() else None, now)

    @classmethod
    def read_project(
        cls,
        directory: Path,
        extensions: Iterable[Path] = (),
        fixtures: Document | None = None,
        now: datetime = DEFAULT_NOW,
    ) -> InfobaseTemplate:
        """`directory` and each of `extensions` is a Designer dump or an EDT project."""
        return cls(Project(directory, extensions), fixtures, now)

    @cached_property
    def script_library(self) -> Library:
        """The platform library plus `СоздатьФикстуры` and `Спр`, which only a task's scripts may call."""

        @global_function("СоздатьФикстуры")
        def create_fixtures() -> None:
            self._add_fixtures()

        @global_function("Спр")
        def find_item(catalog: str, description: str) -> Value:
            if (table := self.configuration.find_table(Kind.CATALOG, catalog)) is None:
                raise messages.UNKNOWN_PROPERTY(catalog)
            return ItemManager(table).find_by_description(description, exact=True)

        return Library((create_fixtures, find_item), PLATFORM)

    def open_session(self, limits: Limits | None = None, image: bytes | None = None) -> Session[Infobase]:
        """Open a session on a copy of `image`, which defaults to the image with the fixtures."""
        infobase = Infobase(self.configuration, image or self.image)
        return open_session(infobase, limits, self.now + LOADING_TIME)

    def open_empty_session(self, limits: Limits | None = None) -> Session[Infobase]:
        """Open a session on a copy that has no fixtures until the script calls `СоздатьФикстуры()`."""
        return open_session(Infobase(self.configuration, self.empty_image), limits, self.now)

    def build_grown_image(self, perf: Document, unit_count: int) -> bytes:
        """Return an image with the fixtures plus `unit_count` units of the `grow` section of `perf`."""
        spec = perf.validate_as(GrowthSpec, "grow")
        with (
            self._open_build_session(self.image) as infobase,
            _locate_errors(perf, "grow"),
            _disable_events(),
        ):
            FixtureWriter(self._aliases).write_growth(spec, unit_count)
            return infobase.connection.serialize()

    def _add_fixtures(self) -> None:
        """Load the fixtures into the current infobase, unless they are already loaded."""
        infobase, context = get_infobase(), get_context()
        if context.now != self.now:
            return
        # Restoring the image is much faster, but would discard earlier writes and an open transaction.
        if self.image and not (infobase.connection.total_changes or infobase.transaction_depth):
            infobase.restore_image(self.image)
        else:
            self._write_fixtures()
        context.now += LOADING_TIME

    def _write_fixtures(self) -> FixtureWriter:
        writer = FixtureWriter()
        if self._fixtures is not None:
            with _locate_errors(self._fixtures), _disable_events():
                writer.write_fixtures(self._fixtures.validate_as(FixturesSpec))
        return writer

    @contextmanager
    def _open_build_session(self, image: bytes | None) -> Iterator[Infobase]:
        infobase = Infobase(self.configuration, image)
        with closing(infobase.connection), open_session(infobase, Limits(sys.maxsize), self.now).activate():
            yield infobase
