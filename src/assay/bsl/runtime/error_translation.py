"""Translates an exception from compiled code into an `EngineError` that has a BSL line number."""

from types import FrameType
from typing import Final, Protocol

from assay.bsl.errors import BslError, Limit, LimitExceeded, Location, Unsupported
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import create_ordering_error

MODULE_FILE: Final = "<bsl>"
# An error in the source of `Выполнить` is reported at the line of the statement that ran it.
FRAGMENT_FILE: Final = "<bsl fragment>"

EngineError = BslError | LimitExceeded | Unsupported


class _ProgramSource(Protocol):
    """The part of `Program` that locates an error. Compiled code has it as the global `program`."""

    def locate_line(self, line: int) -> Location: ...


def translate_error(error: Exception) -> EngineError:
    if isinstance(error, EngineError) and error.line:
        return error
    program: _ProgramSource | None = None
    line, raising_frame = 0, None
    traceback = error.__traceback__
    while traceback is not None:
        filename = traceback.tb_frame.f_code.co_filename
        raising_frame = traceback.tb_frame if filename in (MODULE_FILE, FRAGMENT_FILE) else None
        if filename == MODULE_FILE:
            program, line = traceback.tb_frame.f_globals["program"], traceback.tb_lineno
        traceback = traceback.tb_next
    engine_error = _convert_exception(error, raising_frame)
    if program is not None:
        location = program.locate_line(line)
        engine_error.file, engine_error.line = location.file, location.line
        if isinstance(engine_error, BslError):
            engine_error.module, engine_error.source_line = location.module, location.text
    return engine_error


def _convert_exception(error: Exception, frame: FrameType | None) -> EngineError:
    """Convert `error`. `frame` is the frame that raised it if that is compiled code, otherwise None."""
    if isinstance(error, EngineError):
        return error
    if isinstance(error, IndexError) and frame:
        return messages.INDEX_OUT_OF_RANGE()
    if isinstance(error, TypeError) and frame and "not supported between" in str(error):
        return create_ordering_error(frame.f_locals["left"], frame.f_locals["right"])
    if isinstance(error, RecursionError):
        return LimitExceeded(Limit.DEPTH, "calls or values are nested too deep")
    if isinstance(error, MemoryError):
        return LimitExceeded(Limit.MEMORY, "the memory ran out")
    internal = Unsupported(f"internal error: {error!r}")
    internal.__cause__ = error
    return internal
