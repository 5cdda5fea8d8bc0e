"""Results on stdout; notes and progress on stderr."""

import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

lazy from rich import progress as bars
lazy from rich.cells import cell_len
lazy from rich.console import Console

from assay.core import exact_json
from assay.core.secrets import redact_text
from assay.report.text import escape_unprintable, format_one_line

OnProgress = Callable[[int, int], None]

_LOG_INTERVAL_SECONDS = 60
_GAP = "  "
_MIN_TEXT_WIDTH = 12


def print_text(text: str = "") -> None:
    print(escape_unprintable(redact_text(text)))


def print_note(text: str) -> None:
    print(escape_unprintable(redact_text(text)), file=sys.stderr)


def print_run_path(directory: Path) -> None:
    print_note(f"The run is in {directory}")


def print_json(value: object) -> None:
    print(redact_text(exact_json.dumps(value, indent=2)))


def print_table(
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    numeric: Container[int] = (),
    optional: Sequence[int] = (),
) -> None:
    """Print a table. The `numeric` column indexes align right; a narrow terminal omits the `optional`."""
    # rich's tables take a millisecond a row, and cut numbers short where they do not fit.

    table = [[format_one_line(redact_text(str(cell))) for cell in row] for row in (header, *rows)]
    columns = list(zip_longest(*table, fillvalue=""))
    widths = {index: max(map(cell_len, column)) for index, column in enumerate(columns)}
    if sys.stdout.isatty():
        min_widths = {index: min(width, _MIN_TEXT_WIDTH) for index, width in widths.items()}
        for index in filter(numeric.__contains__, widths):
            min_widths[index] = max(map(cell_len, " ".join(columns[index]).split()), default=0)
        widths = _fit_column_widths(widths, min_widths, optional, shutil.get_terminal_size().columns)

    def align_cell(text: str, index: int) -> str:
        padding = " " * (widths[index] - cell_len(text))
        return padding + text if index in numeric else text + padding

    lines: list[str] = []
    for row in zip(*(columns[index] for index in widths), strict=True):
        cells = zip(row, widths.values(), strict=True)
        wrapped = [[cell] if cell_len(cell) <= width else textwrap.wrap(cell, width) for cell, width in cells]
        rule = [] if lines else ["─" * _compute_table_width(widths.values())]
        lines += [
            _GAP.join(map(align_cell, parts, widths, strict=False)).rstrip()
            for parts in zip_longest(*wrapped, fillvalue="")
        ]
        lines += rule
    print("\n".join(lines))


def _compute_table_width(widths: Iterable[int]) -> int:
    return sum(width + len(_GAP) for width in widths) - len(_GAP)


def _fit_column_widths(
    widths: dict[int, int], min_widths: dict[int, int], optional: Sequence[int], max_width: int
) -> dict[int, int]:
    """Shrink the column with the most slack until the table fits or all are at their minimum."""
    for index in optional:
        if _compute_table_width(min_widths.values()) > max_width:
            del min_widths[index]
    fitted = {index: max(min(widths[index], max_width), min_widths[index]) for index in min_widths}
    while _compute_table_width(fitted.values()) > max_width and fitted != min_widths:
        fitted[max(fitted, key=lambda index: fitted[index] - min_widths[index])] -= 1
    return fitted


def _create_progress_logger(label: str) -> OnProgress:
    last = time.monotonic()

    def update(done: int, total: int) -> None:
        nonlocal last
        if (now := time.monotonic()) - last >= _LOG_INTERVAL_SECONDS:
            last = now
            print_note(f"{label}: {done:,} of {total:,}")

    return update


@contextmanager
def show_spinner(label: str) -> Iterator[None]:
    """Show a spinner on a terminal, for work of unknown length."""
    if not sys.stderr.isatty():
        yield
        return

    with Console(stderr=True).status(label, spinner="line", refresh_per_second=4):
        yield


@contextmanager
def show_progress(label: str) -> Iterator[OnProgress]:
    """Yield `update(done, total)`, which draws a bar on a terminal and otherwise logs each minute."""
    if not sys.stderr.isatty():
        yield _create_progress_logger(label)
        return

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    display = bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=4
    )
    with display:
        bar = display.add_task(format_one_line(label), total=None)
        yield lambda done, total: display.update(bar, completed=done, total=total)
