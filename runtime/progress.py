"""Progress and notes, on standard error. Bars appear only on a terminal, so cron stays quiet."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

Value = TypeVar("Value")

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    console=_console,
    transient=True,
    redirect_stdout=False,
)
_bars_lock = threading.Lock()


def note(message: str) -> None:
    """Tell the user something that is not a result."""
    _console.print(message)


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs. Yields a function that advances it by an amount."""
    if not _console.is_terminal:
        yield lambda amount: None
        return
    with _bars_lock:
        task = _bars.add_task(description, total=total)
        _bars.start()
    try:
        yield lambda amount: _bars.advance(task, amount)
    finally:
        with _bars_lock:
            _bars.remove_task(task)
            if not _bars.tasks:
                _bars.stop()


def tracked(description: str, values: Iterable[Value], total: int) -> Iterator[Value]:
    """The values, with a bar that counts them."""
    with step(description, total) as advance:
        for value in values:
            yield value
            advance(1)
