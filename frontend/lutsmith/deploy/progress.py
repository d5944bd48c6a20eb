"""Progress bars, for long work on a terminal."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_PATIENCE = 0.5
"""Work that ends within so many seconds shows nothing."""

Report = Callable[[float], None]


@contextmanager
def _bar(activity: str) -> Iterator[Report]:
    from rich.console import Console  # Importing it takes a while.
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(activity, total=1)
        yield lambda fraction: bar.update(task, completed=fraction)


@contextmanager
def progress(activity: str) -> Iterator[Report | None]:
    """Gives what to call with the fraction that is done, or None if nobody is watching."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and sys.stderr and sys.stderr.isatty()):
        yield None
        return
    start = time.monotonic()
    update: Report | None = None

    def report(fraction: float) -> None:
        nonlocal update
        if time.monotonic() - start >= _PATIENCE:
            update = update or shown.enter_context(_bar(activity))
            update(fraction)

    with ExitStack() as shown:
        yield report
