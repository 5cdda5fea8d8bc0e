"""A module's code from the cache. The source is parsed only for a method that is not stored yet."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from assay.bsl.compiler.layout import Layout
from assay.bsl.compiler.linking import Unit, link_unit
from assay.bsl.dialect import ONEC
from assay.bsl.errors import BslError, Location, Unsupported
from assay.bsl.program import Program
from assay.bsl.syntax.sources import Source, locate_line
from assay.infobase.platform import PLATFORM
from assay.infobase.project.store import get_or_compute
from assay.infobase.project.uncertainty import MissingScope, find_uncertain


class StoredProgram:
    def __init__(
        self, name: str, sources: Sequence[Source], key: str, compile_program: Callable[[], Program]
    ) -> None:
        """`key` is a digest of everything that `compile_program` depends on."""
        self.name = name
        self._sources = sources
        self._key = key
        self._get_program = cache(compile_program)
        self.get_unit = cache(self._load_unit)

    @cached_property
    def layout(self) -> Layout:
        """Raises `BslError` if the module does not compile, as 1C does on a module's first use."""
        return get_or_compute(self._key, self._compile_layout)

    def get_fragment(self, source: str, is_expression: bool, names: tuple[str, ...]) -> Unit:
        return self._get_program().get_fragment(source, is_expression, names)

    def locate_line(self, line: int) -> Location:
        return locate_line(self._sources, line)

    def _compile_layout(self) -> Layout:
        program = self._get_program()
        if program.ok:
            return program.layout
        uncertain = find_uncertain(program.diagnostics, self._sources, MissingScope.NOTHING)
        diagnostic = min(program.diagnostics, key=uncertain.__contains__)
        location = self.locate_line(diagnostic.line)
        if diagnostic in uncertain:
            unsupported = Unsupported(f"a module with this error: {diagnostic.message}")
            unsupported.file, unsupported.line = location.file, location.line
            raise unsupported
        error = BslError(f"Ошибка инициализации модуля: {diagnostic.message}", diagnostic.kind)
        error.module, error.file, error.line = location.module, location.file, location.line
        error.source_line = location.text
        raise error

    def _load_unit(self, slot: str) -> Unit:
        unit = get_or_compute(f"{self._key} {slot}", lambda: self._get_program().generate_unit(slot))
        return link_unit(unit, PLATFORM, ONEC)
