"""A progress bar on a terminal's stderr, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

QUIET_SECONDS = 2.0
_REFRESH_SECONDS = 0.2


class Progress:
    """A context in which `show` may be called at any rate. `share_done` runs from 0 to 1."""

    def __init__(self, label: str, share_done: Callable[[], float]) -> None:
        self._label, self._share_done = label, share_done
        self._next_time = time.monotonic() + QUIET_SECONDS
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()

    def show(self) -> None:
        if time.monotonic() < self._next_time or not (sys.stderr and sys.stderr.isatty()):
            return
        self._next_time = time.monotonic() + _REFRESH_SECONDS
        if self._bar is None:
            self._bar = _new_bar(self._label)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=self._share_done(), refresh=True)


def _new_bar(label: str) -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(
        console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False
    )
    bar.add_task(label, total=1)
    return bar
