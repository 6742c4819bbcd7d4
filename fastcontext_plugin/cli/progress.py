"""A progress bar for a long first index, on a terminal only."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_QUIET_SECONDS = 0.5


@contextmanager
def index_progress() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    show_from = time.monotonic() + _QUIET_SECONDS
    bar = None

    def report(done: int, total: int) -> None:
        nonlocal bar
        if bar is None and time.monotonic() > show_from:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            bar.add_task("Indexing", total=total, completed=done)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield report
