"""The part of a build that another process or machine can do. Nothing that it returns is trusted."""

import os
import threading

from attrs import frozen

from velc.bundle.checking import Accepted, prove, verdict
from velc.bundle.folder import Files
from velc.bundle.options import Options, unusable
from velc.bundle.results import Distance, Invalid
from velc.controller import Certificate, Malformed
from velc.language import Model, read_sources

_ONE_AT_A_TIME = threading.Lock()  # A cluster's worker has threads, and CasADi's symbols are not safe among them.


@frozen
class Missed:
    message: str
    nearest: Certificate | None = None


@frozen
class Learned:
    """`distances` is as for `Distilled`, or empty for a teacher that is not the user's."""

    certificate: Certificate
    distances: dict[str, Distance]


Found = Certificate | Learned | Missed | Invalid


def search(model: Model, options: Options, last: Files | None, cores: int = 1) -> Found:
    """`last` is the bundle that the build will replace, unchecked."""
    from velc.synthesis import NoProof, synthesise  # Only a search pays for loading the optimiser.
    from velc.synthesis.earlier import Earlier

    try:
        if options.teacher:
            return _learn(model, options)
        earlier = verdict("", lambda: prove(last)) if last else None
        start = Earlier(earlier.model, earlier.document.certificate) if isinstance(earlier, Accepted) else None
        return synthesise(model, options.precision, options.time_limit, start, cores)
    except NoProof as error:
        return Missed(str(error), error.nearest)
    except Malformed as error:
        return Missed(f"error: the controller that was found does not fit in a certificate\n  {error}")


def search_sources(files: Files, entry: str, options: Options, last: Files | None) -> Found:
    """A search by a worker, which needs none of the user's files on its own disk."""
    with _ONE_AT_A_TIME:
        return search(read_sources(files, entry), options, last)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _learn(model: Model, options: Options) -> Learned | Invalid:
    from velc.synthesis.learning.network import Unusable
    from velc.synthesis.learning.settings import Methods, Tally
    from velc.synthesis.learning.taught import learn

    methods = Methods(surrogate=options.guided, barrier=options.guided)
    try:
        taught = learn(model, options.precision, options.time_limit, options.network, methods, options.seed, Tally())
    except Unusable as error:
        return unusable(options.teacher, error)
    return Learned(taught.certificate, {name: Distance(*sizes) for name, sizes in taught.distances.items()})
