"""Who runs the searches of many builds: processes on this machine, or a Dask cluster."""

import logging
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from velc.bundle.searching import Found, search_sources, usable_cores

log = logging.getLogger(__name__)

CONNECT_SECONDS = 10

Submit = Callable[..., Future[Found]]  # takes the arguments of `search_sources`


class NoCluster(Exception):
    """`str()` is the reason."""


@contextmanager
def local_workers(jobs: int) -> Iterator[Submit]:
    """One process for each core. One that dies fails only its own search, and all are stopped on leaving."""
    from pebble import ProcessPool

    pool = ProcessPool(min(jobs, usable_cores()), context=multiprocessing.get_context("spawn"))
    try:
        yield lambda *arguments: pool.schedule(search_sources, arguments)
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()


@contextmanager
def cluster_workers(scheduler: str) -> Iterator[Submit]:
    """The scheduler hands the searches of a lost worker to another."""
    try:
        from distributed import Client
        from distributed.comm import get_address_host_port
    except ImportError:
        raise NoCluster("that needs Dask: pip install 'velc[distributed]'") from None
    try:
        get_address_host_port(scheduler)  # A client that is given a malformed address hangs as it closes.
        client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise NoCluster(str(error)) from None
    with client:
        if not client.nthreads():
            log.info("waiting for a worker to join %s", scheduler)
        executor = client.get_executor(pure=False)
        yield lambda *arguments: executor.submit(search_sources, *arguments)
