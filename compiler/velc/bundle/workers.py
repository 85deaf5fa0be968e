"""Who runs the searches of many builds: processes on this machine, or a Dask cluster."""

import logging
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, as_completed, wait
from contextlib import ExitStack, closing

from velc.bundle.folder import Files
from velc.bundle.options import Options
from velc.bundle.searching import Found, search_sources, usable_cores
from velc.pool import Pool

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10

Search = tuple[Files, str, Options, Files | None]  # the arguments of `search_sources`
Finished = Generator[tuple[int, Future[Found]], None, None]  # each search by its index; closing it stops the rest


class NoCluster(Exception):
    """`str()` is the reason."""


def search_locally(searches: Sequence[Search]) -> Finished:
    """One process for each core. Each is a pool of its own, so that one that dies fails only its own search."""
    waiting = list(enumerate(searches))[::-1]
    running: dict[Future[Found], tuple[int, Pool]] = {}
    with ExitStack() as pools:

        def start(pool: Pool | None) -> None:
            if waiting:
                (index, search), pool = waiting.pop(), pool or pools.enter_context(closing(Pool(1)))
                running[pool.submit(search_sources, *search)] = index, pool

        for _ in range(usable_cores()):
            start(None)
        while running:
            done = {future: running.pop(future) for future in wait(running, return_when=FIRST_COMPLETED).done}
            for future, (_, pool) in done.items():
                start(None if isinstance(future.exception(), BrokenExecutor) else pool)
            yield from ((index, future) for future, (index, _) in done.items())


def search_on_cluster(searches: Sequence[Search], scheduler: str) -> Finished:
    """The scheduler hands the searches of a lost worker to another."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise NoCluster('that needs Dask; in a clone of velc, run: pip install ".[distributed]"') from None
    try:
        get_address_host_port(scheduler)  # A client that is given a malformed address hangs as it closes.
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NoCluster(str(error)) from None
    with client:
        if not client.nthreads():
            log.info("waiting for a worker to join %s", scheduler)
        executor = client.get_executor(pure=False)
        running = {executor.submit(search_sources, *search): index for index, search in enumerate(searches)}
        yield from ((running.pop(future), future) for future in as_completed(running))
