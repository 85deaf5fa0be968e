"""Worker processes that never outlive the process that they work for."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, TypeVar

_WATCH_SECONDS = 0.2

Answer = TypeVar("Answer")


class Pool:
    """`close` kills the workers. If one dies, all work raises `BrokenExecutor`."""

    def __init__(self, size: int) -> None:
        from multiprocessing import resource_tracker

        from loky import ProcessPoolExecutor  # Unlike the standard one, it does not run the user's script again.

        if os.name == "posix":
            resource_tracker.ensure_running()  # Otherwise it starts within `submit`, and lets Ctrl-C through there.
        self._executor = ProcessPoolExecutor(size, initializer=_serve, initargs=(os.getpid(),))

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)

    def submit(self, work: Callable[..., Answer], *arguments: Any) -> Future[Answer]:
        with _ctrl_c_held():
            future: Future[Answer] = self._executor.submit(work, *arguments)
        return future


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Ctrl-C goes to the workers too. Those started meanwhile inherit the hold, so it cannot hit them as they load."""
    if os.name != "posix":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, and end if the parent is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
