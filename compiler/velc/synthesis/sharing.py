"""Work that other processes do ahead of its turn. The answers are the same as without them."""

import contextlib
import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from typing import Generic, TypeVar

from velc.pool import Pool

ALONE_SECONDS = 1.0  # About what starting a process costs.

Job = TypeVar("Job", bound=Hashable)
Answer = TypeVar("Answer")


class Sharing(Generic[Job, Answer]):
    """`work` must pickle. A context manager, which stops the helpers on leaving."""

    def __init__(self, work: Callable[[Job], Answer], cores: int) -> None:
        self.work, self.cores, self.began = work, cores, time.monotonic()
        self.pool: Pool | None = None
        self.futures: dict[Job, Future[Answer]] = {}

    def __enter__(self) -> "Sharing[Job, Answer]":
        return self

    def __exit__(self, *_: object) -> None:
        if self.pool:
            self.pool.close()

    def answer(self, job: Job, likely: Sequence[Job]) -> Answer:
        """`likely` are the jobs that may be asked for later, the soonest first."""
        if self.cores > 1 and time.monotonic() - self.began > ALONE_SECONDS:
            with contextlib.suppress(BrokenExecutor):
                return self._shared(job, likely)
            self.cores = 1
        return self.work(job)

    def _shared(self, job: Job, likely: Sequence[Job]) -> Answer:
        self.pool = self.pool or Pool(self.cores)
        while job not in self.futures or not self.futures[job].done():
            running = [future for future in self.futures.values() if not future.done()]
            for other in [each for each in (job, *likely) if each not in self.futures][: self.cores - len(running)]:
                self.futures[other] = self.pool.submit(self.work, other)
                running.append(self.futures[other])
            wait(running, return_when=FIRST_COMPLETED)
        return self.futures.pop(job).result()
