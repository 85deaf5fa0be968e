"""What a command is doing, on stderr: one live line on a terminal, and plain lines elsewhere."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import click


class _Relay(logging.Handler):
    def __init__(self, show: Callable[[str], object]) -> None:
        super().__init__(logging.INFO)
        self.show = show

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # The work is worth finishing even if nobody can be told of it.
            self.show(record.getMessage())


@contextmanager
def progress(package: str) -> Iterator[None]:
    """Shows what that package logs at INFO."""
    logger = logging.getLogger(package)
    with ExitStack() as stack:
        relay = _Relay(stack.enter_context(_live_line()) if sys.stderr.isatty() else partial(click.echo, err=True))
        stack.callback(logger.setLevel, logger.level)
        stack.callback(logger.removeHandler, relay)
        logger.setLevel(logging.INFO)
        logger.addHandler(relay)
        yield


@contextmanager
def _live_line() -> Iterator[Callable[[str], object]]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as line:
        task = line.add_task("reading", total=None)
        yield lambda sentence: line.update(task, description=sentence)
